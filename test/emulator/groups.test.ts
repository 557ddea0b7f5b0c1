import { expect, test } from "vitest";
import { link, open, REGION, ZONE } from "./client.ts";
import { GROUP, IN_TURN, openGroup, REGIONAL, TEMPLATES, WITH_DATA } from "./group-client.ts";

const STATEFUL = { statefulPolicy: { preservedState: { disks: { "persistent-disk-0": {} } } } };

test("a group keeps its template and its instance group in use, and takes its VMs along", async () => {
  const { emulator, call, change, read, refusal, vms } = await openGroup({ baseInstanceName: "web-##[7]" });
  const members = `${ZONE}/instanceGroups/web`;
  expect((await vms()).map(({ name }) => name)).toEqual(["web-07", "web-08", "web-09"]);
  expect(await refusal(`${TEMPLATES}/t0`, undefined, "DELETE")).toMatch(
    /^400 resourceInUse.*instanceGroupManagers\/web/,
  );
  expect(await refusal(members, undefined, "DELETE")).toMatch(/^400 resourceInUse/);
  const namedPorts = [{ name: "http", port: 80 }];
  await change(`${members}/setNamedPorts`, { namedPorts });
  await call("/abandonInstances", { instances: [`${ZONE}/instances/web-07`] });
  await call("/deleteInstances", { instances: [`${ZONE}/instances/web-08`] });
  expect(await read(members)).toMatchObject({ size: 1, namedPorts });
  const { items } = await read("projects/p/aggregated/instanceGroupManagers");
  expect(items["zones/us-central1-a"].instanceGroupManagers).toMatchObject([{ targetSize: 1, namedPorts }]);
  await call("", undefined, "DELETE");
  expect(emulator.list(`${ZONE}/disks`).map(({ name }) => name)).toEqual(["web-07"]);
  expect(emulator.get(members)).toBeUndefined();
});

test("a patch merges, a null removes, and a stale fingerprint is refused", async () => {
  const { patch, read, refusal } = await openGroup({
    description: "a",
    allInstancesConfig: { properties: { labels: { a: "1", b: "2" } } },
  });
  const { fingerprint } = await read(GROUP);
  await patch({
    fingerprint,
    description: null,
    allInstancesConfig: { properties: { labels: { a: null } } },
    updatePolicy: { maxSurge: { fixed: 2 } },
  });
  const group = await read(GROUP);
  expect([group.description, group.allInstancesConfig]).toEqual([undefined, { properties: { labels: { b: "2" } } }]);
  expect(group.updatePolicy).toMatchObject({ maxSurge: { calculated: 2 }, maxUnavailable: { fixed: 1 } });
  expect(await refusal(GROUP, { fingerprint }, "PATCH")).toMatch(/^412/);
  expect(await refusal(GROUP, { updatePolicy: { minReadySec: 1 } }, "PATCH")).toMatch(/Unknown name "minReadySec"/);
  expect((await read(`beta/${GROUP}`)).updatePolicy.minReadySec).toBe(0);
});

test("the policies that Google refuses", async () => {
  const { emulator, refusal } = await open();
  const instanceTemplate = emulator.add(`${TEMPLATES}/t`).selfLink;
  const policy = (updatePolicy) => ({ updatePolicy });
  for (const [scope, fields, why] of [
    [ZONE, policy({ replacementMethod: "RECREATE", maxSurge: { fixed: 1 } }), /maxSurge must be equal to 0/],
    [ZONE, policy({ maxSurge: { fixed: 0 }, maxUnavailable: { fixed: 0 } }), /cannot both be 0/],
    [REGION, policy({ maxSurge: { percent: 20 } }), /size at least 10/],
    [ZONE, policy({ mostDisruptiveAllowedAction: "RESTART" }), /minimalAction/],
    [ZONE, { versions: [{ instanceTemplate, targetSize: { fixed: 1 } }] }, /Exactly one version/],
    [ZONE, { ...STATEFUL, ...policy({ type: "PROACTIVE" }) }, /needs RECREATE/],
    [ZONE, { statefulPolicy: { preservedState: { disks: { absent: {} } } } }, /not defined in the instance template/],
    [REGION, policy({ maxSurge: { fixed: 1 } }), /number of zones/],
    [REGION, STATEFUL, /needs NONE/],
    [
      REGION,
      { distributionPolicy: { targetShape: "ANY" }, ...policy({ instanceRedistributionType: "PROACTIVE" }) },
      /EVEN/,
    ],
  ]) {
    expect(
      await refusal(`${scope}/instanceGroupManagers`, { name: "web", targetSize: 3, instanceTemplate, ...fields }),
    ).toMatch(why);
  }
});

test("a regional group spreads its VMs, and evens them out again unless its shape is ANY", async () => {
  const { call, patch, vms } = await openGroup({ targetSize: 6 }, { path: REGIONAL });
  const zones = async () =>
    (await vms())
      .map(({ zone }) => zone.at(-1))
      .sort()
      .join("");
  expect(await zones()).toBe("aabbcc");
  const inA = (await vms()).filter(({ zone }) => zone.endsWith("a"));
  await call("/deleteInstances", { instances: inA.map(({ selfLink }) => selfLink) });
  expect(await zones()).toMatch(/^ab+c+$/);
  await patch({ distributionPolicy: { targetShape: "ANY" } });
  await call("/deleteInstances", {
    instances: (await vms()).filter(({ zone }) => zone.endsWith("a")).map(({ selfLink }) => selfLink),
  });
  expect(await zones()).toMatch(/^b+c+$/);
});

test("stateful disks and addresses outlive a replacement, and follow their rule at a delete", async () => {
  const preservedState = {
    disks: { data: { autoDelete: "NEVER" } },
    internalIPs: { nic0: { autoDelete: "ON_PERMANENT_INSTANCE_DELETION" } },
  };
  const fields = { targetSize: 1, statefulPolicy: { preservedState }, updatePolicy: { type: "PROACTIVE", ...IN_TURN } };
  const { emulator, call, patch, template, vms } = await openGroup(fields, { properties: WITH_DATA });
  const [before] = await vms();
  const data = emulator.get(before.disks[1].source);
  await patch({ instanceTemplate: template({ canIpForward: true }) });
  const [after] = await vms();
  expect(after.id).not.toBe(before.id);
  expect(after.networkInterfaces[0].networkIP).toBe(before.networkInterfaces[0].networkIP);
  expect(emulator.list(`${REGION}/addresses`)).toHaveLength(1);
  await call("/resize?size=0");
  expect(emulator.list(`${ZONE}/disks`).map(({ id }) => id)).toEqual([data.id]);
  expect(emulator.list(`${REGION}/addresses`)).toEqual([]);
});

test("a per-instance config makes a VM, waits to be applied, and leaves the VM when it goes", async () => {
  const { emulator, begin, call, refusal } = await openGroup({ targetSize: 0 });
  const config = (role) => [{ name: "db", preservedState: { metadata: { role } } }];
  const configs = async () =>
    (await begin("POST", `${GROUP}/listPerInstanceConfigs`)).items?.map(({ status }) => status);
  const role = () => emulator.get(`${ZONE}/instances/db`).metadata.items.find(({ key }) => key === "role")?.value;
  await call("/createInstances", { instances: config("a") });
  await call("/patchPerInstanceConfigs", { perInstanceConfigs: config("b") });
  expect([emulator.get(GROUP).targetSize, role(), await configs()]).toEqual([1, "a", ["UNAPPLIED"]]);
  await call("/applyUpdatesToInstances", { allInstances: true });
  expect([role(), await configs()]).toEqual(["b", ["EFFECTIVE"]]);
  await call("/deletePerInstanceConfigs", { names: ["db"] });
  await call("/applyUpdatesToInstances", { allInstances: true });
  expect([role(), await configs(), emulator.outages()]).toEqual([undefined, undefined, []]);
  expect(await refusal(`${GROUP}/createInstances`, { instances: config("a") })).toMatch(/already a member/);
});

test("a standby pool is filled, and a scale-out draws on it", async () => {
  const { call, vms } = await openGroup({
    targetSize: 1,
    targetStoppedSize: 1,
    targetSuspendedSize: 1,
    standbyPolicy: { mode: "SCALE_OUT_POOL" },
  });
  const statuses = async () => (await vms()).map(({ status }) => status);
  expect(await statuses()).toEqual(["RUNNING", "SUSPENDED", "TERMINATED"]);
  await call("/resize?size=2");
  expect(await statuses()).toEqual(["RUNNING", "RUNNING", "TERMINATED", "SUSPENDED"]);
  await call("/stopInstances", { instances: [(await vms())[0].selfLink] });
  expect(await statuses()).toEqual(["TERMINATED", "RUNNING", "TERMINATED", "SUSPENDED"]);
});

test("a flexible group takes the best machine type that has capacity", async () => {
  const instanceSelections = {
    a: { rank: 1, machineTypes: ["n2-standard-2"] },
    b: { rank: 2, machineTypes: ["e2-small"] },
  };
  const { emulator, call, patch, vms } = await openGroup(
    { targetSize: 1, instanceFlexibilityPolicy: { instanceSelections } },
    { path: REGIONAL },
  );
  emulator.setCapacity("n2-standard-2", false);
  await call("/resize?size=2");
  expect((await vms()).map(({ machineType }) => machineType.replace(/.*\//, ""))).toEqual([
    "n2-standard-2",
    "e2-small",
  ]);
  const unranked = { machineTypes: ["e2-small"] };
  await patch({ instanceFlexibilityPolicy: { instanceSelections: { a: null, b: unranked } } });
  expect(emulator.get(REGIONAL).instanceFlexibilityPolicy.instanceSelections).toEqual({ b: unranked });
});

test("an autoscaler owns the size until it is off", async () => {
  const { emulator, call, change, refusal, status, vms } = await openGroup({ targetSize: 0 }, { path: REGIONAL });
  const autoscalers = `${REGION}/autoscalers`;
  await change(autoscalers, {
    name: "web",
    target: REGIONAL,
    autoscalingPolicy: { minNumReplicas: 2, maxNumReplicas: 5 },
  });
  expect([status().autoscaler, emulator.get(REGIONAL).targetSize]).toEqual([link(`${autoscalers}/web`), 2]);
  emulator.scaleGroup(REGIONAL, 4);
  await emulator.idle();
  expect(await vms()).toHaveLength(4);
  expect(() => emulator.scaleGroup(REGIONAL, 6)).toThrow(/from 2 to 5/);
  expect(await refusal(`${REGIONAL}/resize?size=3`)).toMatch(/^412/);
  expect(await refusal(REGIONAL, undefined, "DELETE")).toMatch(/resourceInUse/);
  await change(`${autoscalers}?autoscaler=web`, { autoscalingPolicy: { mode: "OFF" } }, "PATCH");
  await call("/resize?size=1");
  await change(`${autoscalers}/web`, undefined, "DELETE");
  expect([status().autoscaler, (await vms()).length]).toEqual([undefined, 1]);
});

test("a seeded group adopts the VMs that name it, and a node pool's group stays a count", async () => {
  const source = await openGroup();
  const { emulator, change, refusal } = await open();
  emulator.seed(
    [TEMPLATES, `${ZONE}/instances`, `${ZONE}/disks`, `${ZONE}/instanceGroupManagers`].flatMap((path) =>
      source.emulator.list(path),
    ),
  );
  await change(`${GROUP}/resize?size=4`);
  await emulator.idle();
  const vms = emulator.list(`${ZONE}/instances`);
  expect(vms).toHaveLength(4);
  expect(vms.map(({ id }) => id)).toEqual(expect.arrayContaining((await source.vms()).map(({ id }) => id)));

  const pool = emulator.add("projects/p/locations/us-central1-a/clusters/demo/nodePools/web", { initialNodeCount: 2 });
  const nodes = pool.instanceGroupUrls[0].replace(/.*?projects/, "projects");
  expect(await refusal(`${nodes}/resize?size=1`)).toMatch(/as a count of VMs/);
  expect(await refusal(nodes, undefined, "DELETE")).toMatch(/a node pool/);
});

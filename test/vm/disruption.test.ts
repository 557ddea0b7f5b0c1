import { expect } from "vitest";
import { account, project, rawKey, seedCompute, zone } from "../properties/world.ts";
import { bootFrom, VM } from "../scenarios/parts.ts";
import { type Body, ref, test, unknown, valueAt } from "../support/index.ts";
import { expectRefusal, names, sized, web } from "./parts.ts";

test("many changes make one list of steps with one stop, as the warning said", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(
    web({
      machine_type: "n1-standard-2",
      min_cpu_platform: "Intel Haswell",
      network_interface: [{ network: "default", access_config: [{}] }],
    }),
  );
  const ip = valueAt(direct.state(VM), "network_interface[0].access_config[0].nat_ip");
  const applied = await direct.converge(
    web({
      machine_type: "n2-standard-2",
      min_cpu_platform: "Intel Ice Lake",
      network_interface: [{ subnetwork: "app", access_config: [{}] }],
      service_account: { email: account("app"), scopes: ["gke-default"] },
      tags: ["a"],
      ...sized(50),
    }),
  );
  const expected = [
    "resize",
    "setTags",
    "stop",
    "setMinCpuPlatform",
    "setMachineType",
    "setMinCpuPlatform",
    "updateNetworkInterface",
    "setServiceAccount",
    "start",
  ];
  expect(names(applied)).toEqual(expected);
  expect(applied.warnings).toHaveLength(1);
  expect(applied.warnings[0]?.detail).toContain(`Calls: ${expected.join(", ")}`);
  expect(applied.warnings[0]?.detail).toContain(`the ephemeral external IP ${ip}`);
  expect(valueAt(direct.state(VM), "service_account.scopes")).toHaveLength(6);
  await direct.expectEmptyPlan();
});

test("a reserved IP is not announced as lost, and stays known through a restart", async ({ direct }) => {
  seedCompute(direct.emulator);
  const network_interface = [{ network: "default", access_config: [{ nat_ip: "203.0.113.1" }] }];
  await direct.converge(web({ network_interface }));
  const { plan, warnings } = await direct.converge(web({ network_interface, machine_type: "e2-medium" }));
  expect(warnings[0]?.detail).not.toContain("Lost");
  expect(valueAt(plan.details[VM]?.planned, "network_interface[0].access_config[0].nat_ip")).toBe("203.0.113.1");
});

test("the maintenance policy and GPUs change in an order that the API takes", async ({ direct }) => {
  const gpu = {
    machine_type: "n1-standard-2",
    scheduling: { on_host_maintenance: "TERMINATE" },
    guest_accelerator: [{ type: "nvidia-tesla-t4", count: 1 }],
  };
  await direct.converge(web());
  expect(names(await direct.converge(web(gpu)))).toEqual([
    "stop",
    "setMachineType",
    "setScheduling",
    "setMachineResources",
    "start",
  ]);
  expect(names(await direct.converge(web()))).toEqual([
    "stop",
    "setMachineResources",
    "setScheduling",
    "setMachineType",
    "start",
  ]);
});

test("adding an alias range never removes the others", async ({ direct }) => {
  const aliased = (...ranges: string[]) =>
    web({
      network_interface: [{ network: "default", alias_ip_range: ranges.map((ip_cidr_range) => ({ ip_cidr_range })) }],
    });
  await direct.converge(aliased("10.128.1.0/24", "10.128.2.0/24"));
  const { requests } = await direct.converge(aliased("10.128.3.0/24", "10.128.1.0/24"));
  expect(requests.map(({ body }) => body?.aliasIpRanges)).toEqual([
    [{ ipCidrRange: "10.128.1.0/24" }],
    [{ ipCidrRange: "10.128.1.0/24" }, { ipCidrRange: "10.128.3.0/24" }],
  ]);
});

test("external IPv6 is added and removed on a running VM", async ({ direct }) => {
  seedCompute(direct.emulator);
  const dual = { subnetwork: "outer", stack_type: "IPV4_IPV6", ipv6_access_config: [{ network_tier: "PREMIUM" }] };
  await direct.converge(web({ network_interface: [{ subnetwork: "outer" }] }));
  expect(await direct.converge(web({ network_interface: [dual] }))).toMatchObject({
    calls: ["instances.updateNetworkInterface web"],
    warnings: [],
  });
  const removed = await direct.converge(web({ network_interface: [{ subnetwork: "outer" }] }));
  expect(removed).toMatchObject({
    calls: ["instances.updateNetworkInterface web"],
    warnings: [{ detail: expect.stringContaining("IPv6 address") }],
  });
  await direct.expectEmptyPlan();
});

test("a whole-object update keeps what Steady does not model", async ({ direct }) => {
  await direct.converge(web());
  direct.emulator.edit(`${zone}/instances/web`, (held) =>
    Object.assign(held.scheduling as object, { maintenanceFreezeDurationHours: 9 }),
  );
  const { requests } = await direct.converge(web({ description: "new", scheduling: { automatic_restart: false } }));
  expect(requests.find(({ name }) => name === "update")?.query.mostDisruptiveAllowedAction).toBe("REFRESH");
  expect(direct.emulator.get(`${zone}/instances/web`)?.scheduling).toMatchObject({
    maintenanceFreezeDurationHours: 9,
    automaticRestart: false,
  });
});

test("a new disk is attached live, although its link is unknown in the plan", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web({ attached_disk: [{ source: "one" }] }));
  const attached_disk = [{ source: ref("google_compute_disk.new", "self_link") }, { source: "one" }];
  const applied = await direct.converge({
    "google_compute_disk.new": { name: "new" },
    ...web({ attached_disk, max_disruption: "live" }),
  });
  expect(applied.calls).toEqual(["disks.insert new", "instances.attachDisk web"]);
  await direct.expectEmptyPlan();
});

test("an unknown value is planned at its worst, and a replacement for one is called final", async ({ direct }) => {
  await direct.converge(web());
  const restart = await direct.converge(web({ machine_type: unknown("e2-small") }));
  expect(restart).toMatchObject({ calls: [], warnings: [{ summary: expect.stringContaining("restart") }] });
  const { warnings } = await direct.write(web({ hostname: unknown("") })).plan();
  expect(warnings[0]?.detail).toContain("A planned replacement is final");
});

test("a VM with a customer-supplied key is started with it, and is not stopped without it", async ({ direct }) => {
  const locked = { boot_disk: { ...(bootFrom("debian-12").boot_disk as Body), disk_encryption_key_raw: rawKey("k") } };
  await direct.converge(web(locked));
  expect(names(await direct.converge(web({ ...locked, machine_type: "e2-medium" })))).toEqual([
    "stop",
    "setMachineType",
    "startWithEncryptionKey",
  ]);
  direct.stored.clear();
  await direct.import(VM, "web");
  await expectRefusal(direct, web(), "the config lacks the key of disk web");
  expect(names(await direct.converge(web(locked)))).toEqual(["stop", "setMachineType", "startWithEncryptionKey"]);
});

test("a stop that discards local SSD data needs the resource's own consent", async ({ direct }) => {
  const ssd = (rest: Body) => web({ machine_type: "n2-standard-2", scratch_disk: [{ interface: "NVME" }], ...rest });
  await direct.converge(ssd({}));
  const provider = { max_disruption: "replace" };
  await expectRefusal(direct, { provider, ...ssd({ machine_type: "n2-standard-4" }) }, "all data on its local SSDs");
  await expectRefusal(direct, ssd({ desired_status: "TERMINATED" }), "would lose stored data");
  const { requests } = await direct.converge(ssd({ machine_type: "n2-standard-4", max_disruption: "replace" }));
  expect(requests[0]).toMatchObject({ name: "stop", query: { discardLocalSsd: "true" } });
});

test("the cap is the resource's, else the provider's, else the variable's", async ({ openDirect }) => {
  const direct = await openDirect({ env: { STEADY_MAX_DISRUPTION: "live" } });
  await direct.converge(web());
  await expectRefusal(direct, web({ machine_type: "e2-medium" }), 'above max_disruption = "live"');
  await expectRefusal(
    direct,
    { provider: { max_disruption: "interrupt" }, ...web({ machine_type: "e2-medium" }) },
    '"interrupt"',
  );
  expect(names(await direct.converge(web({ machine_type: "e2-medium", max_disruption: "restart" })))).toContain("stop");
  expect((await direct.destroy()).calls).toEqual(["instances.delete web"]);
});

test("a boot disk that would shrink fails the plan", async ({ direct }) => {
  await direct.converge(web(sized(50)));
  await expectRefusal(direct, web(sized(20)), "a disk cannot shrink to 20 GB");
});

test.for([{ deletion_protection: true }, { deletion_policy: "PREVENT" }])(
  "%j fails a plan that replaces or destroys",
  async (guard, { direct }) => {
    await direct.converge(web(guard));
    await expectRefusal(direct, web({ hostname: "a.example.com" }), "may not be deleted");
    await expectRefusal(direct, {}, "may not be deleted");
  },
);

test("ABANDON forgets the object and leaves it running", async ({ direct }) => {
  await direct.converge({ provider: { deletion_policy: "ABANDON" }, ...web() });
  expect((await direct.destroy()).calls).toEqual([]);
  expect(direct.state(VM)).toBeUndefined();
  expect(direct.emulator.get(`${zone}/instances/web`)?.status).toBe("RUNNING");
});

test("a family that cannot be checked gives a warning and no change", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web(bootFrom("one")));
  direct.emulator.add(`${project}/global/images/newer`, { family: "one" });
  direct.emulator.remove(`${project}/global/images/build-one`);
  expect(await direct.expectEmptyPlan()).toEqual([]);
  direct.stored.clear();
  await direct.import(VM, "web");
  expect(await direct.expectEmptyPlan()).toMatchObject([{ summary: expect.stringContaining("Cannot check") }]);
});

test("a project's number is the same as its id", async ({ direct }) => {
  await direct.converge(web());
  const account = String(direct.emulator.get(project)?.defaultServiceAccount);
  const number = account.replace(/-.*/, "");
  expect(number).toMatch(/^\d+$/);
  await direct
    .write(web({ project: number, network_interface: [{ network: `projects/${number}/global/networks/default` }] }))
    .expectEmptyPlan();
});

test("an address's description says that the IP would be lost", async ({ direct }) => {
  const address = (description: string) => ({ "google_compute_address.ip": { name: "ip", description } });
  await direct.converge(address("old"));
  const { warnings } = await direct.write(address("new")).plan();
  expect(warnings[0]?.detail).toContain(`Lost: the reserved IP ${direct.state("google_compute_address.ip")?.address}`);
});

test("a disk is detached and its snapshot taken before it is deleted", async ({ direct }) => {
  const disk = { name: "data", create_snapshot_before_destroy: true, disk_encryption_key: { raw_key: rawKey("k") } };
  const attached_disk = [{ source: ref("google_compute_disk.data", "id"), disk_encryption_key_raw: rawKey("k") }];
  await direct.converge({ "google_compute_disk.data": disk, ...web({ attached_disk }) });
  direct.stored.delete(VM);
  expect((await direct.destroy()).calls).toEqual([
    "instances.detachDisk web",
    expect.stringMatching(/^snapshots.insert data-\d{8}-\d{6}$/),
    "disks.delete data",
  ]);
});

test("an interface that leaves a host project joins the VM's own network of that name", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(
    web({ network_interface: [{ subnetwork: "app", subnetwork_project: "host", network: "shared" }] }),
  );
  await direct.converge(web());
  expect(valueAt(direct.state(VM), "network_interface[0].network")).toContain(`${project}/global/networks/default`);
  await direct.expectEmptyPlan();
});

test("a boot disk that is unreadable or detached for a rescue is no reason to replace the VM", async ({ direct }) => {
  await direct.converge(web());
  const warned = [{ summary: 'Cannot read the boot disk of VM "web"' }];
  direct.emulator.inject({ method: "disks.get", effect: "permission" });
  expect(await direct.expectEmptyPlan()).toMatchObject(warned);
  direct.emulator.edit(`${zone}/instances/web`, (held) => Object.assign(held, { status: "TERMINATED", disks: [] }));
  expect(await direct.expectEmptyPlan()).toMatchObject(warned);
});

test("a run limit that the config drops is cleared explicitly", async ({ direct }) => {
  await direct.converge(
    web({ scheduling: { max_run_duration: { seconds: 600 }, instance_termination_action: "DELETE" } }),
  );
  const { requests } = await direct.converge(web());
  expect(requests[1]?.body).toMatchObject({ maxRunDuration: null, instanceTerminationAction: null });
  await direct.expectEmptyPlan();
});

test("a Resource Manager tag that the config drops is said to stay bound", async ({ direct }) => {
  await direct.converge(web({ params: { resource_manager_tags: { "tagKeys/1": "tagValues/1" } } }));
  const applied = await direct.converge(web());
  expect(applied).toMatchObject({
    calls: [],
    warnings: [{ detail: expect.stringContaining("tagKeys/1 may stay bound") }],
  });
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("an alias range given by its size is drawn anew in a new subnetwork", async ({ direct }) => {
  seedCompute(direct.emulator);
  const within = (subnetwork: string) =>
    web({ network_interface: [{ subnetwork, alias_ip_range: [{ ip_cidr_range: "/24" }] }] });
  await direct.converge(within("app"));
  const { warnings } = await direct.converge(within("db"));
  expect(warnings[0]?.detail).toContain("the alias range 10.1.");
  expect(valueAt(direct.state(VM), "network_interface[0].alias_ip_range[0].ip_cidr_range")).toMatch(/^10\.2\..*\/24$/);
  await direct.expectEmptyPlan();
});

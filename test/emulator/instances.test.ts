import { describe, expect, test } from "vitest";
import { bootDisk, link, machineType, open, REGION, VM, vmBody, ZONE } from "./client.ts";

const NIC = `${VM}/updateNetworkInterface?networkInterface=nic0`;

describe("insert", () => {
  test("a VM reads back in Google's forms", async () => {
    const { emulator, insert } = await open();
    const { address } = emulator.add(`${REGION}/addresses/db`, { addressType: "INTERNAL" });
    const vm = await insert({
      machineType: machineType("n2-custom-4-16384"),
      minCpuPlatform: "Automatic",
      tags: { items: ["a", "b"] },
      scheduling: { provisioningModel: "SPOT", nodeAffinities: [null], onHostMaintenance: "" },
      params: { resourceManagerTags: { "tagKeys/1": "tagValues/2" } },
      disks: [bootDisk({ diskSizeGb: 20 })],
      networkInterfaces: [
        { networkIP: `${REGION}/addresses/db`, accessConfigs: [{}], aliasIpRanges: [{ ipCidrRange: "/24" }] },
      ],
    });
    expect(vm).toMatchObject({
      machineType: link(`${ZONE}/machineTypes/n2-standard-4`),
      tags: { items: ["b", "a"] },
      labelFingerprint: "42WmSpB8rSM=",
      disks: [{ deviceName: "persistent-disk-0", diskSizeGb: "20", source: link(`${ZONE}/disks/vm`) }],
      networkInterfaces: [
        {
          subnetwork: link(`${REGION}/subnetworks/default`),
          networkIP: address,
          accessConfigs: [{ name: "external-nat", networkTier: "PREMIUM" }],
          aliasIpRanges: [{ ipCidrRange: "10.128.1.0/24" }],
        },
      ],
    });
    expect(vm.scheduling).toEqual({
      provisioningModel: "SPOT",
      preemptible: true,
      automaticRestart: false,
      onHostMaintenance: "TERMINATE",
      instanceTerminationAction: "STOP",
    });
    expect(JSON.stringify(vm)).not.toMatch(/initializeParams|params|minCpuPlatform/);
    expect(emulator.get(`${REGION}/addresses/db`)).toMatchObject({ status: "IN_USE", users: [link(VM)] });
  });

  test("what cannot work is refused, and leaves no disk behind", async () => {
    const { emulator, refusal } = await open();
    emulator.add(`${ZONE}/instances/other`, { networkInterfaces: [{ networkIP: "10.128.0.9" }] });
    const gpu = [{ acceleratorCount: 1, acceleratorType: "zones/us-central1-a/acceleratorTypes/nvidia-tesla-t4" }];
    for (const [fields, why] of [
      [{ networkInterfaces: [{ networkIP: "10.128.0.9" }] }, /already being used/],
      [{ networkInterfaces: [{ networkIP: "10.9.9.9" }] }, /outside the subnetwork/],
      [{ networkInterfaces: [{ accessConfigs: [{ natIP: "203.0.113.1" }] }] }, /not found in region/],
      [{ networkInterfaces: [{ stackType: "IPV4_IPV6" }] }, /subnetwork is IPV4_ONLY/],
      [{ networkInterfaces: [{ subnetwork: "regions/us-west1/subnetworks/default" }] }, /region us-central1/],
      [{ serviceAccounts: [{ email: "default", scopes: ["cloud-platform"] }] }, /scopes are invalid/],
      [{ minCpuPlatform: "AMD Milan" }, /CPU platform/],
      [{ machineType: machineType("n1-standard-1"), guestAccelerators: gpu }, /live migration/],
      [{ scheduling: { preemptible: true, automaticRestart: true } }, /automaticRestart/],
      [{ labels: { Team: "a" } }, /Label key/],
      [{ disks: [bootDisk({ diskSizeGb: 5 })] }, /from 10 to/],
    ]) {
      expect(await refusal(`${ZONE}/instances`, vmBody(fields))).toMatch(why);
    }
    expect(emulator.get(`${ZONE}/disks/vm`)).toBeUndefined();
  });

  test("a machine type brings its GPUs and local SSDs, and a stop must say what becomes of those", async () => {
    const { insert, refusal, change } = await open();
    const vm = await insert({ machineType: machineType("a2-ultragpu-2g") });
    expect(vm.guestAccelerators).toMatchObject([{ acceleratorCount: 2 }]);
    expect(vm.disks.map((disk) => disk.deviceName)).toEqual(["persistent-disk-0", "local-ssd-0", "local-ssd-1"]);
    expect(await refusal(`${VM}/stop`)).toMatch(/discardLocalSsd/);
    await change(`${VM}/stop?discardLocalSsd=true`);
  });

  test("interfaces get their names and IPv6 addresses", async () => {
    const { emulator, insert } = await open();
    const dual = (name, ipv6AccessType) =>
      emulator.add(`${REGION}/subnetworks/${name}`, { stackType: "IPV4_IPV6", ipv6AccessType }).selfLink;
    const attachment = emulator.add(`${REGION}/networkAttachments/psc`);
    const vm = await insert({
      networkInterfaces: [
        { subnetwork: dual("outer", "EXTERNAL"), stackType: "IPV4_IPV6", ipv6AccessConfigs: [{}] },
        { subnetwork: dual("inner", "INTERNAL"), stackType: "IPV4_IPV6", vlan: 7 },
        { networkAttachment: attachment.selfLink },
      ],
    });
    expect(vm.networkInterfaces).toMatchObject([
      { name: "nic0", ipv6AccessConfigs: [{ externalIpv6: "2600:1900:4000:1:0:1:0:0", externalIpv6PrefixLength: 96 }] },
      { name: "nic0.7", parentNicName: "nic0", ipv6Address: "fd20:0:0:1:0:1:0:0", ipv6AccessType: "INTERNAL" },
      { name: "nic1", subnetwork: link(`${REGION}/subnetworks/default`) },
    ]);
  });
});

describe("changes", () => {
  test("a fingerprint goes stale on drift", async () => {
    const { emulator, insert, refusal, change } = await open();
    const vm = await insert();
    emulator.edit(VM, (object) => {
      object.labels = { a: "b" };
      object.tags.items = ["a"];
      object.metadata.items = [{ key: "a", value: "" }];
      object.networkInterfaces[0].igmpQuery = "IGMP_QUERY_V2";
    });
    expect(await refusal(`${VM}/setLabels`, { labelFingerprint: vm.labelFingerprint })).toMatch(/^412 conditionNotMet/);
    expect(await refusal(`${VM}/setTags`, vm.tags)).toMatch(/^412/);
    expect(await refusal(`${VM}/setMetadata`, vm.metadata)).toMatch(/^412/);
    expect(await refusal(NIC, { fingerprint: vm.networkInterfaces[0].fingerprint }, "PATCH")).toMatch(/^412/);
    expect(await refusal(NIC, {}, "PATCH")).toMatch(/^400/);
    expect(await refusal(VM, vm, "PUT")).toMatch(/^412/);
    await change(`${VM}/setTags`, { fingerprint: emulator.get(VM).tags.fingerprint });
    expect(emulator.get(VM).tags).toEqual(vm.tags);
  });

  test("a running VM refuses what a stopped one takes", async () => {
    const { emulator, insert, refusal, change } = await open();
    await insert();
    await change(`${VM}/setScheduling`, { automaticRestart: false, onHostMaintenance: "TERMINATE" });
    const calls = [
      ["setMachineType", { machineType: machineType("n1-standard-1") }],
      ["setMinCpuPlatform", { minCpuPlatform: "Intel Skylake" }],
      ["setServiceAccount", { email: "a@p.iam.gserviceaccount.com" }],
      ["setScheduling", { maxRunDuration: { seconds: 60 }, instanceTerminationAction: "STOP" }],
      ["setMachineResources", {}],
      ["updateDisplayDevice", { enableDisplay: true }, "PATCH"],
      ["updateShieldedInstanceConfig", { enableSecureBoot: true }, "PATCH"],
      ["setName", { currentName: "vm", name: "renamed" }],
    ];
    for (const [name, body, verb] of calls)
      expect(await refusal(`${VM}/${name}`, body, verb)).toMatch(/must be stopped/);
    await change(`${VM}/stop`);
    expect(await refusal(`${VM}/setMinCpuPlatform`, calls[1][1])).toMatch(/n2-standard-2 does not run on/);
    for (const [name, body, verb] of calls) await change(`${VM}/${name}`, body, verb);
    expect(emulator.list(`${ZONE}/instances`)).toMatchObject([
      {
        name: "renamed",
        minCpuPlatform: "Intel Skylake",
        shieldedInstanceConfig: { enableSecureBoot: true, enableVtpm: true },
      },
    ]);
    expect(emulator.get(`${ZONE}/disks/vm`).users).toEqual([link(`${ZONE}/instances/renamed`)]);
  });

  test("a stop releases an ephemeral IP and keeps a reserved one", async () => {
    const { emulator, insert, change, refusal } = await open();
    const natIP = () => emulator.get(VM).networkInterfaces[0].accessConfigs[0].natIP;
    await insert({ networkInterfaces: [{ accessConfigs: [{}] }] });
    const first = natIP();
    await change(`${VM}/stop`);
    expect(natIP()).toBeUndefined();
    await change(`${VM}/start`);
    const second = natIP();
    expect(second).not.toBe(first);
    await change(`${REGION}/addresses`, { name: "kept", address: second, labels: { a: "b" } });
    await change(`${VM}/suspend`);
    expect(natIP()).toBe(second);
    expect(await refusal(`${REGION}/addresses/kept`, undefined, "DELETE")).toMatch(/resourceInUseByAnotherResource/);
    await change(`${VM}/deleteAccessConfig?networkInterface=nic0&accessConfig=external-nat`);
    const address = emulator.get(`${REGION}/addresses/kept`);
    expect([address.status, address.users, address.labels]).toEqual(["RESERVED", undefined, undefined]);
  });

  test("an interface moves only when stopped, and keeps its IP otherwise", async () => {
    const { emulator, insert, refusal, change } = await open();
    const subnetwork = emulator.add(`${REGION}/subnetworks/app`, { ipCidrRange: "10.1.0.0/24" }).selfLink;
    await insert({ networkInterfaces: [{ aliasIpRanges: [{ ipCidrRange: "10.128.3.1" }] }] });
    const patch = (fields) => ({ fingerprint: emulator.get(VM).networkInterfaces[0].fingerprint, ...fields });
    expect(await refusal(NIC, patch({ aliasIpRanges: [{ ipCidrRange: "/28" }] }), "PATCH")).toMatch(/add and remove/);
    await change(NIC, patch({ aliasIpRanges: [] }), "PATCH");
    const early = patch({ subnetwork });
    expect(await refusal(NIC, early, "PATCH")).toMatch(/must be stopped/);
    await change(`${VM}/stop`);
    expect(await refusal(NIC, early, "PATCH")).toMatch(/^412/);
    expect(await refusal(NIC, patch({ networkIP: "10.128.0.77" }), "PATCH")).toMatch(
      /only together with the subnetwork/,
    );
    await change(NIC, patch({ subnetwork }), "PATCH");
    expect(emulator.get(VM).networkInterfaces).toMatchObject([{ subnetwork, networkIP: "10.1.0.2" }]);
  });

  test("update replaces the whole VM, under its ceiling, but for its interfaces", async () => {
    const { emulator, insert, refusal, change } = await open();
    const { lastStartTimestamp } = await insert({ labels: { a: "b" } });
    const put = (ceiling, fields) => [
      `${VM}?mostDisruptiveAllowedAction=${ceiling}`,
      { ...emulator.get(VM), ...fields },
      "PUT",
    ];
    const larger = { machineType: machineType("n2-standard-4") };
    expect(await refusal(...put("RESTART", { networkInterfaces: [{}] }))).toMatch(
      /'networkInterface' is not supported/,
    );
    expect(await refusal(...put("NO_EFFECT", { description: "x" }))).toMatch(/requires the action REFRESH/);
    expect(await refusal(...put("REFRESH", larger))).toMatch(/INFEASIBLE.*RESTART/);
    await change(...put("REFRESH", { description: "x", labels: undefined }));
    expect(emulator.get(VM)).toMatchObject({ description: "x", lastStartTimestamp, labelFingerprint: "42WmSpB8rSM=" });
    await change(...put("RESTART", larger));
    expect(emulator.get(VM)).toMatchObject({ status: "RUNNING", lastStopTimestamp: expect.any(String) });
  });

  test("a protected VM stays, and a deleted one takes only its auto-delete disks", async () => {
    const { emulator, insert, refusal, change } = await open();
    await insert({
      deletionProtection: true,
      disks: [bootDisk(), { source: emulator.add(`${ZONE}/disks/data`).selfLink }],
    });
    expect(await refusal(VM, undefined, "DELETE")).toMatch(/protected/);
    await change(`${VM}/setDeletionProtection?deletionProtection=false`);
    await change(VM, undefined, "DELETE");
    expect(emulator.list(`${ZONE}/disks`).map((disk) => [disk.name, disk.users])).toEqual([["data", undefined]]);
  });
});

test("access configs count towards an interface's fingerprint only while the VM runs", async () => {
  const { emulator, insert, change } = await open();
  const fingerprint = () => emulator.get(VM).networkInterfaces[0].fingerprint;
  const created = (await insert()).networkInterfaces[0].fingerprint;
  await change(`${VM}/addAccessConfig?networkInterface=nic0`, { name: "nat" });
  expect(fingerprint()).not.toBe(created);
  await change(`${VM}/stop`);
  const stopped = fingerprint();
  await change(`${VM}/deleteAccessConfig?networkInterface=nic0&accessConfig=nat`);
  expect(fingerprint()).toBe(stopped);
});

test("setScheduling keeps what it leaves out, and clears what it sends empty", async () => {
  const { emulator, insert, change, refusal } = await open();
  const nodeAffinities = [{ key: "group", operator: "IN", values: ["a"] }];
  await insert({ scheduling: { provisioningModel: "SPOT", maxRunDuration: { seconds: "600" }, nodeAffinities } });
  await change(`${VM}/stop`);
  await change(`${VM}/setScheduling`, { provisioningModel: "STANDARD", preemptible: false });
  expect(emulator.get(VM).scheduling).toMatchObject({ maxRunDuration: { seconds: "600" }, nodeAffinities });
  expect(await refusal(`${VM}/setScheduling`, { maxRunDuration: null })).toMatch(/no termination action/);
  await change(`${VM}/setScheduling`, { maxRunDuration: null, instanceTerminationAction: null, nodeAffinities: [] });
  expect(emulator.get(VM).scheduling).toEqual({
    provisioningModel: "STANDARD",
    preemptible: false,
    automaticRestart: false,
    onHostMaintenance: "TERMINATE",
  });
});

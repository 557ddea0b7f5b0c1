import { expect } from "vitest";
import { project, region, seedCompute, zone } from "../properties/world.ts";
import { ignoring, VM, vm } from "../scenarios/parts.ts";
import { type Body, type Direct, ref, test, valueAt } from "../support/index.ts";

const PATH = `${zone}/instances/web`;
const DISK = `${zone}/disks/web`;
const web = (changes?: Body) => ({ [VM]: vm("web", changes) });
const metadataOf = ({ emulator }: Direct) =>
  Object.fromEntries(
    ((valueAt(emulator.get(PATH), "metadata.items") ?? []) as Body[]).map(({ key, value }) => [key, value]),
  );
const setMetadata = ({ emulator }: Direct, entries: Record<string, string>) =>
  emulator.edit(PATH, (held) =>
    Object.assign(held.metadata as object, { items: Object.entries(entries).map(([key, value]) => ({ key, value })) }),
  );

/** The state as the incumbent would have left it: refreshed, with nothing of ours beside it. */
async function forgetOwnership(direct: Direct) {
  await direct.apply();
  for (const stored of direct.stored.values()) stored.memory = { version: 1 };
}

test("labels that others add are kept, also when we write labels", async ({ direct }) => {
  await direct.converge(web({ labels: { team: "a", old: "x" } }));
  direct.emulator.edit(PATH, (held) => Object.assign(held.labels as object, { scanner: "seen" }));
  await direct.expectEmptyPlan();
  const { calls } = await direct.converge(web({ labels: { team: "b" } }));
  expect(calls).toEqual(["instances.setLabels web"]);
  expect(direct.emulator.get(PATH)?.labels).toEqual({
    team: "b",
    scanner: "seen",
    "goog-terraform-provisioned": "true",
  });
  expect(direct.state(VM)).toMatchObject({ labels: { team: "b" }, effective_labels: { scanner: "seen" } });
});

test("a label added since the refresh survives, through a stale fingerprint", async ({ direct }) => {
  await direct.converge(web());
  const held = direct.emulator.inject({ method: "setLabels", effect: "holdBefore" });
  // The late label is in the state but was not in the plan, which the driver reports.
  const applied = direct
    .write(web({ labels: { team: "a" } }))
    .apply()
    .catch((error) => error.message);
  await held.arrived;
  direct.emulator.edit(PATH, (object) => Object.assign(object.labels as object, { late: "yes" }));
  held.release();
  expect(await applied).toContain("effective_labels");
  expect(
    direct.emulator
      .mutations()
      .slice(-2)
      .map(({ status }) => status),
  ).toEqual([412, 200]);
  expect(direct.emulator.get(PATH)?.labels).toMatchObject({ team: "a", late: "yes" });
  await direct.expectEmptyPlan();
});

test("default labels and the attribution label follow the provider", async ({ direct }) => {
  const labels = () => direct.emulator.get(PATH)?.labels;
  const config = (provider: Body) => ({ provider, ...web({ labels: { env: "own" } }) });
  await direct.converge(
    config({ default_labels: { env: "shared", cost: "1" }, add_terraform_attribution_label: false }),
  );
  expect(labels()).toEqual({ env: "own", cost: "1" });
  await direct.converge(config({}));
  expect(labels()).toEqual({ env: "own" });
  await direct.converge(config({ terraform_attribution_label_addition_strategy: "PROACTIVE" }));
  expect(labels()).toEqual({ env: "own", "goog-terraform-provisioned": "true" });
});

test("ssh-keys and windows-keys are kept unless declared, and other metadata is reverted", async ({ direct }) => {
  await direct.converge(web({ metadata: { app: "1" } }));
  setMetadata(direct, { app: "1", "ssh-keys": "me:key", "windows-keys": "{}" });
  await direct.expectEmptyPlan();
  setMetadata(direct, { app: "1", "ssh-keys": "me:key", "enable-oslogin": "FALSE" });
  await direct.converge();
  expect(metadataOf(direct)).toEqual({ app: "1", "ssh-keys": "me:key" });
  await direct.converge(web({ metadata: { "ssh-keys": "you:key" } }));
  expect(metadataOf(direct)).toEqual({ "ssh-keys": "you:key" });
  await direct.converge(web());
  expect(metadataOf(direct)).toEqual({});
});

test("metadata keys that name properties of every object are ordinary keys", async ({ direct }) => {
  const metadata = JSON.parse('{"__proto__": "a", "constructor": "b"}');
  await direct.converge(web({ metadata }));
  expect(Object.entries(metadataOf(direct)).sort()).toEqual(Object.entries(metadata));
  await direct.expectEmptyPlan();
  await direct.converge(web());
  expect(Object.keys(metadataOf(direct))).toEqual([]);
});

test("tags, an external IP and a service account that others add are reverted", async ({ direct }) => {
  await direct.converge(web({ allow_stopping_for_update: true }));
  direct.emulator.edit(PATH, (held) => {
    Object.assign(held.tags as object, { items: ["open"] });
    Object.assign(valueAt(held, "networkInterfaces[0]") as object, {
      accessConfigs: [{ name: "External NAT", type: "ONE_TO_ONE_NAT", natIP: "34.9.9.9" }],
    });
    held.serviceAccounts = [{ email: "x@y.iam.gserviceaccount.com", scopes: [] }];
  });
  const { requests } = await direct.converge();
  expect(requests.map(({ name }) => name)).toEqual([
    "deleteAccessConfig",
    "setTags",
    "stop",
    "setServiceAccount",
    "start",
  ]);
  expect(requests[0]?.query.accessConfig).toBe("External NAT");
});

test("a disk attached by google_compute_attached_disk is left alone, and the two never fight", async ({ direct }) => {
  seedCompute(direct.emulator);
  const attachment = { "google_compute_attached_disk.one": { instance: ref(VM, "id"), disk: "one" } };
  await direct.converge({ ...web(), ...attachment });
  expect(await direct.expectEmptyPlan()).toEqual([]);
  const added = await direct.converge({ ...web({ attached_disk: [{ source: "two" }] }), ...attachment });
  expect(added.calls).toEqual(["instances.attachDisk web"]);
  const removed = await direct.converge({ ...web(), ...attachment });
  expect(removed.calls).toEqual(["instances.detachDisk web"]);
  expect(direct.emulator.get(`${zone}/disks/one`)?.users).toHaveLength(1);
});

test("a claim on a disk ends once it is seen detached, so an attachment may take over", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web({ attached_disk: [{ source: "one" }] }));
  // The detach was made, but its run was killed before it stored anything.
  const stored = structuredClone(direct.stored.get(VM));
  await direct.converge(web());
  direct.stored.set(VM, stored);
  await direct.converge({ ...web(), "google_compute_attached_disk.one": { instance: ref(VM, "id"), disk: "one" } });
  expect(direct.emulator.get(`${zone}/disks/one`)?.users).toHaveLength(1);
});

test("what ignore_changes hides does not become ours", async ({ direct }) => {
  seedCompute(direct.emulator);
  const attachment = { "google_compute_attached_disk.one": { instance: ref(VM, "id"), disk: "one" } };
  await direct.converge({ ...web(), ...attachment });
  await direct.converge({ ...web({ tags: ["a"], ...ignoring("attached_disk") }), ...attachment });
  await direct.write({ ...web({ tags: ["a"] }), ...attachment }).expectEmptyPlan();
});

test("a boot disk's labels and policy that others add are kept", async ({ direct }) => {
  seedCompute(direct.emulator);
  const boot = (labels: Body) => web({ boot_disk: { initialize_params: { image: "debian-12", labels } } });
  await direct.converge(boot({ a: "1" }));
  direct.emulator.edit(DISK, (disk) => {
    Object.assign(disk.labels as object, { backup: "daily" });
    disk.resourcePolicies = [`https://www.googleapis.com/compute/v1/${region}/resourcePolicies/backup-one`];
  });
  await direct.expectEmptyPlan();
  expect((await direct.converge(boot({ b: "2" }))).calls).toEqual(["disks.setLabels web"]);
  expect(direct.emulator.get(DISK)).toMatchObject({
    labels: { b: "2", backup: "daily" },
    resourcePolicies: [expect.any(String)],
  });
});

test("local SSDs and GPUs that come with the machine type are kept", async ({ direct }) => {
  const scheduling = { on_host_maintenance: "TERMINATE" };
  const config = {
    [VM]: vm("web", { machine_type: "g2-standard-4", scheduling }),
    "google_compute_instance.ssd": vm("ssd", { machine_type: "c3-standard-4-lssd" }),
  };
  await direct.converge(config);
  expect(direct.state(VM)?.guest_accelerator).toHaveLength(1);
  expect(direct.state("google_compute_instance.ssd")?.scratch_disk).toHaveLength(1);
  await direct.expectEmptyPlan();
  await forgetOwnership(direct);
  await direct.expectEmptyPlan();
});

test("in the incumbent's state, an entry that it would remove counts as declared", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web({ attached_disk: [{ source: "one" }], metadata: { "ssh-keys": "me:key" } }));
  await forgetOwnership(direct);
  expect((await direct.converge(web())).calls).toEqual(["instances.detachDisk web", "instances.setMetadata web"]);
});

test("after an import, an undeclared disk is kept with a warning", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web({ attached_disk: [{ source: "one" }] }));
  direct.stored.clear();
  await direct.import(VM, "web");
  expect(await direct.write(web()).expectEmptyPlan()).toMatchObject([{ summary: 'Keeping disk one of "web"' }]);
});

test.for([{ metadata: { "startup-script": "echo" } }, { metadata_startup_script: "echo" }])(
  "an imported VM plans no change with %j",
  async (script, { direct }) => {
    await direct.converge(web({ metadata_startup_script: "echo", labels: { a: "1" } }));
    direct.stored.clear();
    await direct.import(VM, `${project}/zones/us-central1-a/instances/web`);
    await direct.write(web({ ...script, labels: { a: "1" } })).expectEmptyPlan();
  },
);

test("a script that moves between its two arguments makes no call, and is then edited live", async ({ direct }) => {
  await direct.converge(web({ metadata_startup_script: "echo 1" }));
  expect((await direct.converge(web({ metadata: { "startup-script": "echo 1" } }))).calls).toEqual([]);
  const { calls } = await direct.converge(web({ metadata: { "startup-script": "echo 2" } }));
  expect(calls).toEqual(["instances.setMetadata web"]);
  expect(metadataOf(direct)).toEqual({ "startup-script": "echo 2" });
  expect((await direct.converge(web({ metadata_startup_script: "echo 2" }))).calls).toEqual([]);
  setMetadata(direct, { "startup-script": "tampered" });
  expect((await direct.converge()).calls).toEqual(["instances.setMetadata web"]);
});

test.for([{ "startup-script": "tampered" }, {}])(
  "a script that drifted to %j is put back live",
  async (drift, { direct }) => {
    await direct.converge(web({ metadata_startup_script: "echo" }));
    setMetadata(direct, drift as Record<string, string>);
    expect((await direct.converge()).calls).toEqual(["instances.setMetadata web"]);
    expect(metadataOf(direct)).toEqual({ "startup-script": "echo" });
  },
);

test("a VM that its owner stopped is changed without a restart, and stays stopped", async ({ direct }) => {
  await direct.converge(web());
  direct.emulator.edit(PATH, (held) => Object.assign(held, { status: "TERMINATED" }));
  await direct.expectEmptyPlan();
  const { calls, warnings } = await direct.converge(web({ machine_type: "e2-medium", max_disruption: "live" }));
  expect({ calls, warnings }).toEqual({ calls: ["instances.setMachineType web"], warnings: [] });
});

test("a label stays ours when its update is cancelled while the operation runs", async ({ direct }) => {
  await direct.converge(web());
  const [cancel, running] = [
    new AbortController(),
    direct.emulator.inject({ method: "setLabels", effect: "holdOperation" }),
  ];
  void direct.emulator.inject({ method: "wait", effect: "holdBefore" }).arrived.then(() => cancel.abort());
  await direct.write(web({ labels: { team: "a" } })).apply({ signal: cancel.signal });
  running.release();
  direct.emulator.clearFaults();
  expect((await direct.converge(web())).calls).toEqual(["instances.setLabels web"]);
  expect(direct.emulator.get(PATH)?.labels).not.toHaveProperty("team");
});

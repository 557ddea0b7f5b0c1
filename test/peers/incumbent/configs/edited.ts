// With the edits of updated.ts, these ask for the changes that need permissions of their own.
import type { Emulator } from "../../../../src/emulator/index.ts";
import { bootFrom, vm } from "../../../scenarios/parts.ts";
import { type Body, type Config, PROJECT, REGION, ref, ZONE } from "../../../support/index.ts";

const kmsKey = (name: string) => `projects/${PROJECT}/locations/${REGION}/keyRings/ring/cryptoKeys/${name}`;
const inRegion = (path: string) => `projects/${PROJECT}/regions/${REGION}/${path}`;
const policy = (name: string) => inRegion(`resourcePolicies/${name}`);
const TWIN = "google_compute_region_disk.edit-twin";

export function surroundEdits(emulator: Emulator): void {
  for (const name of ["early", "late"]) emulator.add(policy(name), { instanceSchedulePolicy: {} });
  emulator.add(policy("edit-nightly"), { snapshotSchedulePolicy: {} });
  const network = `projects/${PROJECT}/global/networks/edits`;
  emulator.add(network, { autoCreateSubnetworks: false });
  emulator.add(inRegion("subnetworks/edits"), { network, ipCidrRange: "10.77.0.0/24" });
  emulator.add(inRegion("subnetworks/moved"), { network, ipCidrRange: "10.78.0.0/24" });
  emulator.add(inRegion("addresses/edit-ptr"), { address: "203.0.113.77" });
  emulator.add(inRegion("addresses/edit-inner"), {
    addressType: "INTERNAL",
    address: "10.78.0.9",
    subnetwork: inRegion("subnetworks/moved"),
  });
  emulator.add(`projects/${PROJECT}/zones/${ZONE}/disks/edit-spare`, { sizeGb: "10" });
  emulator.add(`projects/${PROJECT}/zones/${ZONE}/instances/edit-user`);
}

const named = (more: Body) => ({ network_interface: [nic({ access_config: [{ nat_ip: "203.0.113.77", ...more }] })] });
const locked = {
  boot_disk: {
    ...(bootFrom("debian-12").boot_disk as Body),
    disk_encryption_key_raw: Buffer.alloc(32, "k").toString("base64"),
  },
};
const nic = (more: Body = {}) => ({ network: "default", ...more });
const gpu = (count: number) => ({
  machine_type: "n1-standard-4",
  scheduling: { on_host_maintenance: "TERMINATE" },
  guest_accelerator: [{ type: "nvidia-tesla-t4", count }],
});
const bootDisk = (more: Body, auto_delete = true) => ({
  boot_disk: { auto_delete, initialize_params: { image: "debian-cloud/debian-12", ...more } },
});
const hyperdisk = (provisioned_iops: number) => ({
  machine_type: "c3-standard-4",
  ...bootDisk({ type: "hyperdisk-balanced", size: 100, provisioned_iops }),
});

/** Each VM has one change, since a replacement would hide the others. */
const VMS: Record<string, [Body, Body]> = {
  platform: [{ machine_type: "n2-standard-2" }, { machine_type: "n2-standard-2", min_cpu_platform: "Intel Ice Lake" }],
  display: [{}, { enable_display: true }],
  gpu: [gpu(1), gpu(2)],
  schedule: [{ resource_policies: [policy("early")] }, { resource_policies: [policy("late")] }],
  asleep: [{}, { desired_status: "SUSPENDED" }],
  awake: [{ desired_status: "SUSPENDED" }, { desired_status: "RUNNING" }],
  ptr: [named({}), named({ public_ptr_domain_name: "web.example.com." })],
  moved: [
    { network_interface: [{ subnetwork: "edits" }] },
    { network_interface: [{ subnetwork: "moved", network_ip: inRegion("addresses/edit-inner") }] },
  ],
  detached: [{ attached_disk: [{ source: "edit-spare" }] }, {}],
  locked: [locked, { ...locked, machine_type: "e2-medium" }],
  "boot-schedule": [{}, bootDisk({ resource_policies: [policy("edit-nightly")] })],
  alias: [{}, { network_interface: [nic({ alias_ip_range: [{ ip_cidr_range: "/32" }] })] }],
  "vlan-on": [{}, { network_interface: [nic(), { subnetwork: "edits", vlan: 7 }] }],
  "vlan-off": [{ network_interface: [nic(), { subnetwork: "edits", vlan: 7 }] }, {}],
  "boot-size": [bootDisk({ size: 20 }), bootDisk({ size: 30 })],
  "boot-labels": [bootDisk({ labels: { a: "1" } }), bootDisk({ labels: { a: "2" } })],
  "boot-iops": [hyperdisk(3100), hyperdisk(3200)],
  "boot-kept": [bootDisk({}, false), bootDisk({})],
  "boot-key": [
    { boot_disk: { ...(bootFrom("debian-12").boot_disk as Body), kms_key_self_link: kmsKey("a") } },
    { boot_disk: { ...(bootFrom("debian-12").boot_disk as Body), kms_key_self_link: kmsKey("b") } },
  ],
};

const stage = (index: number): Config => ({
  ...Object.fromEntries(
    Object.entries(VMS).map(([name, sides]) => [
      `google_compute_instance.edit-${name}`,
      vm(`edit-${name}`, { zone: ZONE, allow_stopping_for_update: true, ...sides[index] }),
    ]),
  ),
  [TWIN]: { name: "edit-twin", size: 200, replica_zones: [ZONE, `${REGION}-b`] },
  // The attachment is abandoned, so the disk's own delete must detach it.
  "google_compute_attached_disk.edit-twin": {
    instance: "edit-user",
    disk: ref(TWIN, "id"),
    deletion_policy: "ABANDON",
  },
  "google_compute_disk.edit-key": {
    name: "edit-key",
    disk_encryption_key: { kms_key_self_link: kmsKey(["a", "b"][index]) },
  },
});

export const [BEFORE, AFTER] = [stage(0), stage(1)];

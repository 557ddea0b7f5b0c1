import {
  atCreation,
  type Difference,
  defineResource,
  Failure,
  fieldsOf,
  method,
  type Reader,
  record,
  replace,
  unlessUnrecorded,
  warning,
} from "../../core/declare/index.ts";
import { mustExist } from "../../google/address.ts";
import { vmCall } from "../../google/calls.ts";
import { publicImageLookUps } from "../../google/kinds/image.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import type { Disk } from "../../google/types.ts";
import { labelChanges } from "../../parts/common/labels.ts";
import { type Policies, policyCalls } from "../../parts/disk/methods.ts";
import { bootDiskOf, type InstanceWithDisk } from "../../parts/instance/boot-disk.ts";
import { checkVmConfig, checkVmPlan } from "./checks.ts";
import { diskChangesOfVm } from "./disk-methods.ts";
import { instances, type Vm, type VmWork, virtualMachine, vmField } from "./fields.ts";
import { machineChanges } from "./machine-methods.ts";
import { metadataChanges } from "./metadata-methods.ts";
import { power } from "./power.ts";
import { RANKS } from "./ranks.ts";
import { autoDeletedBootDisk, removeVm } from "./removal.ts";
import { vmReplacement } from "./replacement.ts";
import { rollout } from "./rollout/groups.ts";
import { bootDiskIn } from "./swap/disks.ts";
import { asBeforeSwap, swap } from "./swap/swap.ts";
import { bindTags, updateLive, updateStopped } from "./update.ts";
import { usesOfVm } from "./uses.ts";

const setTags = method("setTags", "live", ({ address, later, path }: VmWork) => [
  vmCall(address, "setTags", {
    body: later(({ request, live }) => ({ items: request.tags?.items ?? [], fingerprint: live.tags?.fingerprint })),
    unknownAfter: [path("tags_fingerprint")],
  }),
]);

const setProtection = method("setDeletionProtection", "live", ({ address, want }: VmWork) => [
  vmCall(address, "setDeletionProtection", {
    query: { deletionProtection: String(want.deletion_protection === true) },
  }),
]);

const setPolicies = method(
  "removeResourcePolicies, addResourcePolicies",
  "live",
  ({ address }: VmWork, changes: readonly Difference<Policies>[]) =>
    changes.flatMap((change) => policyCalls(address, change)),
);

const setServiceAccount = method("setServiceAccount", "restart", ({ address, later }: VmWork) => [
  vmCall(address, "setServiceAccount", {
    body: later(({ request }) => request.serviceAccounts?.[0] ?? {}),
    rank: RANKS.reshape,
  }),
]);

const DISK_PATH = /^projects\/[^/]+\/(zones|regions)\/[^/]+\/disks\/[^/]+$/;

/** A refresh reads it alongside the VM, as it is nearly always the boot disk still. A later read reports any trouble. */
async function lastBootDisk(stored: Vm, reader: Reader): Promise<Disk | undefined> {
  const disk = bootDiskIn(stored);
  if (reader.fresh !== false || !DISK_PATH.test(disk)) return undefined;
  const answer = await reader.get(addressOfLink(disk)).catch(() => undefined);
  return answer?.status === "found" ? mustExist<Disk>(answer) : undefined;
}

/**
 * If the boot disk cannot be seen, as while it is detached for a rescue, the state keeps what it had: that must not
 * look like a change that replaces the VM. An import has no state to keep.
 */
async function observeVm(stored: Vm, reader: Reader): Promise<InstanceWithDisk | undefined> {
  const [vm, known] = await Promise.all([instances.members.observe(stored, reader), lastBootDisk(stored, reader)]);
  if (!vm) return undefined;
  const swapping = await asBeforeSwap(vm, stored, reader);
  if (swapping) return swapping;
  const source = bootDiskOf(vm)?.source;
  if (known && known.selfLink === source) return { ...vm, $bootDisk: known };
  const answer = source ? await reader.get(addressOfLink(source)) : undefined;
  if (answer?.status === "found") return { ...vm, $bootDisk: mustExist<Disk>(answer) };
  const reason = answer?.message ?? "It has no boot disk attached.";
  if (!stored.id) throw new Failure("refused", `Cannot read its boot disk. ${reason}`);
  const detail = `${reason}\nThe state keeps what it last knew of the disk, so drift there goes unnoticed.`;
  reader.warn(warning(`Cannot read the boot disk of VM "${vm.name}"`, detail, vmField("boot_disk")));
  return vm;
}

export const instance = defineResource(virtualMachine, {
  ...instances.members,
  type: "google_compute_instance",
  doc: "A virtual machine.",
  noun: "VM",
  version: 6,
  movesFrom: { google_compute_instance_from_template: { version: 0, drops: ["source_instance_template"] } },
  identityVersion: 1,
  identitySince: "7.42.0",
  timeouts: { create: "20m", update: "20m", delete: "20m" },
  via: {
    ...instances.via,
    description: updateLive,
    hostname: replace,
    ...machineChanges,
    ...diskChangesOfVm,
    can_ip_forward: updateLive,
    tags: setTags,
    ...labelChanges,
    ...metadataChanges,
    service_account: setServiceAccount,
    workload_identity_config: updateStopped,
    resource_policies: setPolicies,
    params: bindTags,
    instance_encryption_key: replace,
    key_revocation_action_type: replace,
    erase_windows_vss_signature: atCreation,
    deletion_protection: setProtection,
    desired_status: [unlessUnrecorded, { ...record, name: "start, stop, suspend or resume", level: "restart" }],
    allow_stopping_for_update: [unlessUnrecorded, record],
    rollout: record,
    swap_boot_disk: record,
    snapshot_before_delete: record,
  },
  observe: observeVm,
  likelyLookUps: ({ boot_disk }) => publicImageLookUps(fieldsOf(fieldsOf(boot_disk).initialize_params).image),
  remove: removeVm,
  check: checkVmConfig,
  checkPlan: checkVmPlan,
  power,
  rollout,
  swap,
  deletion: {
    birthField: "creation_timestamp",
    protection: ({ deletion_protection }) =>
      deletion_protection
        ? "It has deletion_protection. To delete it, first apply deletion_protection = false on its own."
        : undefined,
    precautions: ["snapshot_before_delete"],
    autoDeletes: autoDeletedBootDisk,
  },
  replacement: vmReplacement,
  relations: { uses: usesOfVm, links: { field: "attached_disk", kept: ["device_name"] } },
});

import {
  advising,
  block,
  blocksOf,
  bool,
  defaultTo,
  fieldsOf,
  isEmpty,
  keepLive,
  listOf,
  type Maybe,
  matching,
  mount,
  mountEach,
  oneOf,
  optional,
  output,
  part,
  pathsIn,
  replace,
  required,
  resetTo,
  type Site,
  type StateOf,
  type TableFor,
  text,
  type WorkOn,
} from "../../core/declare/index.ts";
import { policyLink } from "../../google/kinds/link.ts";
import type { Instance } from "../../google/types.ts";
import { paramsField, zonalCollection } from "../../parts/common/collection.ts";
import { keyFields, kmsKeyField } from "../../parts/common/keys.ts";
import { labelFields } from "../../parts/common/labels.ts";
import { rolloutField, snapshotField, swapField } from "../../parts/common/safeguards.ts";
import { bootDiskField, type InstanceWithDisk } from "../../parts/instance/boot-disk.ts";
import { dataDiskFields } from "../../parts/instance/data-disks.ts";
import type { KeyedDisk } from "../../parts/instance/disk-keys.ts";
import { machineFields } from "../../parts/instance/machine.ts";
import { metadataFields } from "../../parts/instance/metadata.ts";
import { networkInterface } from "../../parts/instance/network.ts";
import { partnerMetadataField } from "../../parts/instance/partner-metadata.ts";
import { hardwareOf, scheduling } from "../../parts/instance/scheduling.ts";
import { serviceAccountField } from "../../parts/instance/service-account.ts";
import { keyRevocationField, trafficFields, workloadIdentityField } from "../../parts/instance/settings.ts";
import { lastInterfaces } from "./dynamic-interfaces.ts";
import { interfaceChanges } from "./network-methods.ts";
import { schedulingChanges } from "./scheduling-methods.ts";

export const instances = zonalCollection<Instance>("instances");

const { kms_key_service_account, sha256 } = keyFields;

export const virtualMachine = part<InstanceWithDisk>()({
  ...instances.fields,
  instance_id: output(text, "The number that the API gave it.", { api: "id" }),
  description: optional(text, "Free text."),
  hostname: optional(
    matching(/^[^.\s]+(\.[^.\s]+)+\.?$/, "a fully qualified name, such as web.example.com"),
    "A fully qualified name for the guest.",
  ),
  ...machineFields,
  scheduling: optional(
    mount(scheduling, { via: schedulingChanges, context: hardwareOf }),
    "How it is placed, maintained and ended.",
    {
      unset: resetTo({}, { initial: {} }),
    },
  ),
  boot_disk: bootDiskField,
  ...dataDiskFields,
  network_interface: required(
    mountEach(networkInterface, {
      via: interfaceChanges,
      atEnd: lastInterfaces,
      otherwise: advising(
        replace,
        "Only an interface with a vlan can be added or removed in place, at the end of the list.",
      ),
    }),
    "The interfaces, in order.",
    { api: "networkInterfaces" },
  ),
  ...trafficFields,
  ...labelFields,
  ...metadataFields,
  partner_metadata: partnerMetadataField,
  service_account: serviceAccountField,
  workload_identity_config: workloadIdentityField,
  resource_policies: optional(listOf(policyLink, { max: 1 }), "A schedule or placement policy.", {
    unset: resetTo([], { computed: false }),
  }),
  params: paramsField,
  instance_encryption_key: optional(
    block({ kms_key_self_link: kmsKeyField(keepLive()), kms_key_service_account, sha256 }),
    "The key for suspended memory and local SSDs.",
  ),
  key_revocation_action_type: keyRevocationField,
  erase_windows_vss_signature: optional(bool, "Erase the VSS signature of disks that are restored from snapshots.", {
    unset: keepLive({ initial: false, computed: false }),
    beta: true,
  }),
  deletion_protection: optional(bool, "Refuse to delete or replace it.", { unset: defaultTo(false) }),
  desired_status: optional(
    oneOf("RUNNING", "TERMINATED", "SUSPENDED"),
    "The power state to hold. Default: leave it as it is.",
    {
      api: {
        read: ({ status }: Instance, { owner }: Site<{ desired_status: Maybe<string> }>) =>
          isEmpty(owner.desired_status) ? null : status,
      },
    },
  ),
  current_status: output(text, "The power state.", { api: "status" }),
  allow_stopping_for_update: optional(bool, "Allow changes that need a restart.", { api: {} }),
  rollout: rolloutField,
  swap_boot_disk: swapField,
  snapshot_before_delete: snapshotField,
});

export type Vm = StateOf<typeof virtualMachine>;
export type VmWork = WorkOn<typeof virtualMachine>;
/** The entries of a VM's table that some of its methods fill. */
export type VmChanges<Names extends keyof TableFor<typeof virtualMachine>> = Pick<
  TableFor<typeof virtualMachine>,
  Names
>;

export const vmField = pathsIn<Vm>();

export const disksOf = (vm: Vm): KeyedDisk[] => [fieldsOf(vm.boot_disk), ...blocksOf(vm.attached_disk)];

import { controls } from "../../core/declare/controls.ts";
import { optional, output } from "../../core/declare/field.ts";
import { block, listOf, mapOf, setOf } from "../../core/declare/kind.ts";
import { method, record, replace, unlessUnrecorded } from "../../core/declare/method.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { bool, implying, matching, oneOf, text } from "../../core/declare/scalars.ts";
import { at, isEmpty } from "../../core/value.ts";
import { computeCollection, post } from "../../google/collection.ts";
import { keyBlock, SUPPLIED_KEY_ADVICE } from "../../google/kinds/keys.ts";
import { policyLink } from "../../google/kinds/link.ts";
import { labelFields } from "../../google/labels.ts";
import { nameKind } from "../../google/place.ts";
import { policyCalls } from "../disk/methods.ts";
import { bootDisk, withBootDisk } from "./boot-disk.ts";
import { checkConfig, checkPlan } from "./checks.ts";
import { dataDiskFields } from "./data-disks.ts";
import { disksOf, suppliedKeyOf } from "./disk-keys.ts";
import { machineFields } from "./machine.ts";
import { metadataFields } from "./metadata.ts";
import { networkInterface } from "./network.ts";
import { power } from "./power.ts";
import { autoDeletedBootDisk, removeVm } from "./removal.ts";
import { checkNewVm, KEEP_THE_DISK } from "./replacement.ts";
import { scheduling } from "./scheduling.ts";
import { serviceAccount } from "./service-account.ts";
import { bindTags, updateLive } from "./update.ts";
import { usesOfVm } from "./uses.ts";

const setTags = method("setTags", "live", ({ address, request, live }) => {
  const body = { items: at(request, "tags", "items") ?? [], fingerprint: at(live, "tags", "fingerprint") };
  return [post(address, "setTags", body, { unsettles: [["tags_fingerprint"]] })];
});

const setProtection = method("setDeletionProtection", "live", ({ address, want }) => [
  post(address, "setDeletionProtection", undefined, {
    query: { deletionProtection: String(want.deletion_protection === true) },
  }),
]);

const setPolicies = method("removeResourcePolicies, addResourcePolicies", "live", ({ address }, changes) =>
  changes.flatMap((change) => policyCalls(address, change)),
);

const common = computeCollection("instances", "zone");

export const instance: Resource = {
  ...common,
  type: "google_compute_instance",
  doc: "A virtual machine.",
  noun: "VM",
  version: 6,
  fields: {
    ...common.fields,
    instance_id: output(text, "The number that the API gave it.", { api: "id" }),
    description: optional(text, "Free text.", { via: [updateLive] }),
    hostname: optional(
      matching(/^[^.\s]+(\.[^.\s]+)+\.?$/, "a fully qualified name, such as web.example.com"),
      "A fully qualified name for the guest.",
      { via: [replace] },
    ),
    ...machineFields,
    scheduling,
    boot_disk: bootDisk,
    ...dataDiskFields,
    network_interface: networkInterface,
    can_ip_forward: optional(bool, "Let it send and receive packets for other addresses.", {
      default: false,
      via: [updateLive],
    }),
    tags: optional(setOf(nameKind), "Network tags, which firewall rules match.", { api: "tags.items", via: [setTags] }),
    tags_fingerprint: output(text, "The fingerprint of the tags.", { api: "tags.fingerprint" }),
    ...labelFields,
    ...metadataFields,
    service_account: serviceAccount,
    resource_policies: optional(listOf(policyLink, { max: 1 }), "A schedule or placement policy.", {
      via: [setPolicies],
    }),
    params: optional(
      block({ resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind.") }),
      "Values that are sent but never returned.",
      {
        api: { write: "params" },
        via: bindTags,
      },
    ),
    instance_encryption_key: optional(keyBlock([], { unset: "keep" }), "The key for suspended memory and local SSDs.", {
      via: [replace],
    }),
    key_revocation_action_type: optional(
      implying(oneOf("STOP", "NONE"), "NONE"),
      "What to do when its KMS key is revoked.",
      { via: [replace] },
    ),
    deletion_protection: optional(bool, "Refuse to delete or replace it.", { default: false, via: [setProtection] }),
    desired_status: optional(
      oneOf("RUNNING", "TERMINATED", "SUSPENDED"),
      "The power state to hold. Default: leave it as it is.",
      {
        api: { read: ({ status }, { owner }) => (isEmpty(owner.desired_status) ? null : status) },
        via: [unlessUnrecorded, { ...record, name: "start, stop, suspend or resume", level: "restart" }],
      },
    ),
    current_status: output(text, "The power state.", { api: "status" }),
    allow_stopping_for_update: optional(bool, "Allow changes that need a restart.", {
      api: {},
      via: [unlessUnrecorded, record],
    }),
    ...controls({ create: "20m", update: "20m", delete: "20m" }),
  },
  check: checkConfig,
  checkPlan,
  power,
  progressField: "current_status",

  async observe(value, reader) {
    const vm = await common.observe(value, reader);
    return vm && withBootDisk(vm, value, reader);
  },

  protection: ({ deletion_protection }) =>
    deletion_protection
      ? "It has deletion_protection. To delete it, first apply deletion_protection = false on its own."
      : undefined,
  remove: removeVm,
  deletesAlong: autoDeletedBootDisk,
  uses: usesOfVm,
  links: { field: "attached_disk", kept: ["device_name"] },
  keepAdvice: KEEP_THE_DISK,
  adviseOnReplacement: ({ root }) => (disksOf(root).some(suppliedKeyOf) ? [SUPPLIED_KEY_ADVICE] : []),
  checkReplacement: checkNewVm,
};

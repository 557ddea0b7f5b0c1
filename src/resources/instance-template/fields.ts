// What global and regional templates have in common.
import {
  adapted,
  asText,
  block,
  blocks,
  bool,
  clear,
  countingZero,
  type Difference,
  defaultTo,
  defer,
  equal,
  hasUnknown,
  keepLive,
  listOf,
  type Maybe,
  mapOf,
  optional,
  output,
  replace,
  resetTo,
  type Site,
  type State,
  text,
  when,
} from "../../core/declare/index.ts";
import { relativePath } from "../../google/kinds/link.ts";
import { machineType } from "../../google/kinds/machine-type.ts";
import { nameKind, settingsOf } from "../../google/place.ts";
import type { Instance, InstanceTemplate } from "../../google/types.ts";
import { fixedLabelChanges, fixedLabelFields } from "../../parts/common/labels.ts";
import { prefixChanges, prefixedNames } from "../../parts/common/name-prefix.ts";
import { accelerators, acceleratorType, machineFields } from "../../parts/instance/machine.ts";
import { metadataFields, type WithMetadata, wholeMetadata } from "../../parts/instance/metadata.ts";
import { partnerMetadataField } from "../../parts/instance/partner-metadata.ts";
import { serviceAccountField } from "../../parts/instance/service-account.ts";
import { keyRevocationField, trafficFields, workloadIdentityField } from "../../parts/instance/settings.ts";
import { asApplied } from "../../parts/template/as-applied.ts";
import { byName, policyName } from "../../parts/template/kinds.ts";
import { replacingAll, unreadChanges } from "./changes.ts";
import { disksField } from "./disks.ts";
import { interfacesField } from "./network.ts";
import { schedulingField } from "./scheduling.ts";

/** A template with its properties at the top, where a VM has them, so that a VM's fields can read and write it. */
export type Flattened = Instance &
  Pick<InstanceTemplate, "region"> & {
    resourceManagerTags?: Record<string, string> | null;
    /** The template's own. `description` is that of its VMs. */
    $description?: string | null;
  };

export const flatten = ({ properties, description, ...own }: InstanceTemplate): Flattened => ({
  ...properties,
  ...own,
  $description: description,
});

export const names = prefixedNames(63);

/**
 * hashicorp/google compares a VM's `source_instance_template` as text, so a link that is spelt anew replaces the VM.
 * It therefore stays as state has it. A new one is spelt as the provider that Steady stands in for would spell it.
 */
export function linkOf(template: Flattened, { owner, world }: Site<{ self_link: Maybe<string> }>): string {
  const [held, live] = [asText(owner.self_link), asText(template.selfLink)];
  if (relativePath(held) === relativePath(live)) return held;
  const version = settingsOf(world).beta_outputs ? "beta" : "v1";
  return live.replace(/\/compute\/\w+\/projects\//, `/compute/${version}/projects/`);
}

const { cpu_platform: _, ...machine } = machineFields;
const shielding = machine.shielded_instance_config.kind.fields;

const features = machine.advanced_machine_features.kind.fields;

/** hashicorp/google takes STANDARD for unset, so a config that it has applied may leave that out. */
const usualUnit = (
  _: Site<{ performance_monitoring_unit: Maybe<string> }>,
  prior: { performance_monitoring_unit: Maybe<string> } | null,
) => (prior?.performance_monitoring_unit === "STANDARD" ? "STANDARD" : null);

/** A change to any of these replaces the template. */
const plainFields = {
  description: optional(text, "Free text about the template.", { api: "$description" }),
  instance_description: optional(text, "Free text for each VM.", { api: "description" }),
  ...machine,
  machine_type: adapted(machine.machine_type, { kind: byName(machineType) }),
  min_cpu_platform: adapted(machine.min_cpu_platform, { unset: clear() }),
  guest_accelerator: adapted(machine.guest_accelerator, {
    kind: blocks(
      { ...accelerators.fields, type: adapted(accelerators.fields.type, { kind: byName(acceleratorType) }) },
      { key: ["type"] },
    ),
    doc: "GPUs, besides those that come with the machine type.",
    unset: clear(),
  }),
  enable_display: optional(bool, machine.enable_display.doc, {
    api: "displayDevice.enableDisplay",
    unset: resetTo(false, { computed: false }),
    beta: true,
  }),
  // Without the block each VM gets its image's settings, so a block that turns everything off still says something.
  shielded_instance_config: adapted(machine.shielded_instance_config, {
    kind: block({ ...shielding, enable_vtpm: adapted(shielding.enable_vtpm, { kind: countingZero(bool) }) }),
  }),
  advanced_machine_features: adapted(machine.advanced_machine_features, {
    kind: block({
      ...features,
      performance_monitoring_unit: adapted(features.performance_monitoring_unit, { unset: defaultTo(usualUnit) }),
    }),
  }),
  reservation_affinity: adapted(machine.reservation_affinity, { unset: clear() }),
  ...trafficFields,
  partner_metadata: adapted(partnerMetadataField, { doc: "JSON that the guest can read, by namespace." }),
  service_account: serviceAccountField,
  workload_identity_config: workloadIdentityField,
  resource_policies: optional(listOf(policyName, { max: 1 }), "A schedule or placement policy for each VM."),
  key_revocation_action_type: keyRevocationField,
};

export const templateFields = {
  name: optional(nameKind, "The name. Default: a generated one.", { unset: keepLive() }),
  name_prefix: names.field,
  self_link: output(text, "The full link. It keeps the API version that it was first stored with.", {
    api: { read: linkOf },
  }),
  numeric_id: output(text, "The number that the API gave it.", { api: "id" }),
  ...plainFields,
  scheduling: schedulingField,
  disk: disksField,
  network_interface: interfacesField,
  ...fixedLabelFields,
  ...metadataFields,
  metadata: adapted(metadataFields.metadata, { doc: "Values that the guest can read.", unset: clear() }),
  metadata_startup_script: adapted(metadataFields.metadata_startup_script, { doc: "A script to run at boot." }),
  resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind to each VM.", {
    api: {
      read: (template: Flattened, site: Site<{ resource_manager_tags: unknown }>) =>
        asApplied(site.owner.resource_manager_tags, template.resourceManagerTags, site),
      write: "resourceManagerTags",
    },
  }),
};

export type Template = State<typeof templateFields>;

const saysTheSame = ({ before, after }: Difference<unknown, WithMetadata>) =>
  !hasUnknown(after.owner.metadata) && equal(wholeMetadata(before.owner), wholeMetadata(after.owner));

const metadataChanges = [when("the startup script only moves between the two arguments", saysTheSame, defer), replace];

export const templateChanges = {
  ...replacingAll(plainFields),
  name_prefix: prefixChanges,
  ...fixedLabelChanges,
  metadata: metadataChanges,
  metadata_startup_script: metadataChanges,
  resource_manager_tags: unreadChanges,
};

// The arguments and outputs of a managed group.
import {
  block,
  blocks,
  bool,
  countingZero,
  defaultTo,
  implying,
  integer,
  isEmpty,
  isUnknown,
  keepLive,
  longId,
  type Maybe,
  mapOf,
  matching,
  oneOf,
  optional,
  orNewer,
  output,
  part,
  required,
  resetTo,
  type Site,
  type State,
  setOf,
  text,
} from "../../core/declare/index.ts";
import { labelMap } from "../../google/kinds/labels.ts";
import { policyLink, selfLink } from "../../google/kinds/link.ts";
import { lastSegment, locationKind, type Place } from "../../google/place.ts";
import type { compute, InstanceGroupManager } from "../../google/types.ts";
import { paramsField } from "../common/collection.ts";
import { flexibilityField } from "./flexibility.ts";
import { healthCheckLink, targetPoolLink, templateLink } from "./kinds.ts";
import type { Amount } from "./policy.ts";
import { statefulFields } from "./stateful.ts";
import { regionalPolicyField, secondsKind, type UpdatePolicy } from "./update-policy.ts";
import type { Version } from "./versions.ts";

type Share = Record<"fixed" | "percent", Maybe<number>>;

const count = countingZero(integer());
const yesOrNo = implying(oneOf("YES", "NO"), "NO");

const share = part<Amount>()({
  fixed: optional(count, "A number of VMs.", {
    tidy: (fixed: Maybe<number>, { owner }: Site<Share>) => fixed ?? (owner.percent === 0 ? 0 : null),
  }),
  percent: optional(integer(0, 100), "A share of the group's size, rounded up."),
});

const version = part<Version>()({
  name: optional(text, "The name of the version. A new name makes its VMs out of date."),
  instance_template: required(templateLink, "The template of its VMs."),
  target_size: optional(
    { ...share, zeroCounts: true as const },
    "Makes it a canary of this size, which may be 0. The version without a size gets the other VMs.",
    {
      api: {
        // Every version is read with a calculated size.
        read: ({ targetSize: size }: Version) => ((size?.fixed ?? size?.percent) == null ? null : size),
        write: "targetSize",
      },
      tidy: (size: Maybe<Share>) => (!isUnknown(size) && (size?.fixed ?? size?.percent) == null ? null : size),
    },
  ),
});

const flag = (doc: string) => output(bool, doc);
const alone = <T>(value: T | null | undefined): T[] => [value ?? ({} as T)];
type Status = compute.Schema$InstanceGroupManagerStatus;

const status = blocks({
  is_stable: flag("Whether the group is doing nothing to any VM."),
  version_target: output(blocks({ is_reached: flag("Whether every VM has its version.") }), "The versions.", {
    api: { read: ({ versionTarget }: Status) => alone(versionTarget) },
  }),
  all_instances_config: output(
    blocks({ effective: flag("Whether every VM has it."), current_revision: output(text, "When it last changed.") }),
    "The config of all VMs.",
    { api: { read: ({ allInstancesConfig }: Status) => alone(allInstancesConfig) } },
  ),
  stateful: output(
    blocks({
      has_stateful_config: flag("Whether it has a stateful rule or a per-instance config."),
      per_instance_configs: output(blocks({ all_effective: flag("Whether each is applied.") }), "Those configs.", {
        api: { read: (one: compute.Schema$InstanceGroupManagerStatusStateful) => alone(one.perInstanceConfigs) },
      }),
    }),
    "What it preserves.",
    { api: { read: ({ stateful }: Status) => alone(stateful) } },
  ),
});

const lifecycle = part<compute.Schema$InstanceGroupManagerInstanceLifecyclePolicy>()({
  default_action_on_failure: optional(implying(oneOf("REPAIR", "DO_NOTHING"), "REPAIR"), "What a failed VM gets.", {
    unset: defaultTo("REPAIR"),
  }),
  on_failed_health_check: optional(
    implying(oneOf("DEFAULT_ACTION", "REPAIR", "DO_NOTHING"), "DEFAULT_ACTION"),
    "What an unhealthy VM gets.",
    { unset: resetTo("DEFAULT_ACTION", { computed: false }) },
  ),
  force_update_on_repair: optional(yesOrNo, "Whether a repair also applies the current template.", {
    unset: defaultTo("NO"),
  }),
  on_repair: optional(
    block({ allow_changing_zone: optional(yesOrNo, "Whether a repair may move the VM.", { unset: defaultTo("NO") }) }),
    "How VMs are repaired.",
    { unset: resetTo({}) },
  ),
});

/** Those of both types. */
export const groupFields = {
  base_instance_name: required(
    matching(
      /^[a-z][-a-z0-9]{0,57}(-#{1,10}(\[\d{1,10}\])?)?$/,
      "up to 58 lower-case letters, digits and hyphens, starting with a letter",
    ),
    "What the name of each VM starts with.",
  ),
  description: optional(text, "A description."),
  version: required(blocks(version.fields), "The templates of its VMs: one, or a second as a canary.", {
    api: "versions",
  }),
  target_size: optional(count, "How many VMs run. An autoscaler's size stands.", { unset: keepLive({ initial: 0 }) }),
  target_stopped_size: optional(count, "How many stopped VMs it keeps.", { unset: keepLive() }),
  target_suspended_size: optional(count, "How many suspended VMs it keeps.", { unset: keepLive() }),
  target_size_policy: optional(
    blocks({ mode: required(oneOf("INDIVIDUAL", "BULK"), "BULK makes all the VMs at once, or none.") }),
    "How it reaches its size.",
    {
      api: {
        read: ({ targetSizePolicy: policy }: InstanceGroupManager) => [
          { mode: policy?.mode === "BULK" ? "BULK" : "INDIVIDUAL" },
        ],
        write(group: InstanceGroupManager, [policy]: { mode?: string }[]) {
          group.targetSizePolicy = policy;
        },
      },
      unset: keepLive(),
    },
  ),
  standby_policy: optional(
    block({
      mode: optional(
        implying(oneOf("MANUAL", "SCALE_OUT_POOL"), "MANUAL"),
        "SCALE_OUT_POOL grows by waking standby VMs.",
        {
          unset: resetTo("MANUAL"),
        },
      ),
      initial_delay_sec: optional(countingZero(secondsKind), "How long a new VM runs before it is put on standby.", {
        unset: resetTo(0),
      }),
    }),
    "How it uses its stopped and suspended VMs.",
    { unset: resetTo({}) },
  ),
  all_instances_config: optional(
    block({ labels: optional(labelMap, "Labels."), metadata: optional(mapOf(text), "Metadata.") }),
    "What every VM gets on top of its template. A change makes them all out of date.",
    { api: "allInstancesConfig.properties" },
  ),
  auto_healing_policies: optional(
    block({
      health_check: required(healthCheckLink, "The health check."),
      initial_delay_sec: required(secondsKind, "How long a new VM may fail it."),
    }),
    "Re-creates the VMs that fail a health check.",
    {
      api: {
        read: ({ autoHealingPolicies: all }: InstanceGroupManager) => all?.find((one) => !isEmpty(one)) ?? null,
        write(group: InstanceGroupManager, policy: compute.Schema$InstanceGroupManagerAutoHealingPolicy) {
          group.autoHealingPolicies = [policy];
        },
      },
    },
  ),
  instance_lifecycle_policy: optional(lifecycle, "What it does to VMs that fail.", { unset: resetTo({}) }),
  ...statefulFields,
  named_port: optional(
    blocks(
      { name: required(text, "The name."), port: required(integer(1, 65_535), "The port.") },
      { type: "set", key: ["name", "port"] },
    ),
    "Ports that backend services refer to by name.",
    { api: "namedPorts" },
  ),
  target_pools: optional(setOf(targetPoolLink), "The target pools that its VMs join."),
  resource_policies: optional(
    block({ workload_policy: optional(policyLink, "The workload policy.") }),
    "The policies that place its VMs.",
  ),
  list_managed_instances_results: optional(
    implying(oneOf("PAGELESS", "PAGINATED"), "PAGELESS"),
    "Whether the API lists its VMs in pages.",
    { unset: defaultTo("PAGELESS") },
  ),
  params: optional(paramsField.kind, paramsField.doc, { api: { write: "params" }, beta: true }),
  wait_for_instances: optional(bool, "After a create or an update, wait until its VMs are ready.", {
    api: {},
    unset: defaultTo(false),
  }),
  wait_for_instances_status: optional(
    oneOf("STABLE", "UPDATED"),
    "UPDATED also waits for per-instance configs, and warns of VMs that an opportunistic group leaves behind.",
    { api: {}, unset: defaultTo("STABLE") },
  ),
  instance_group_manager_id: output(longId, "The server's number for it.", {
    api: { read: ({ id }: InstanceGroupManager) => id ?? null },
  }),
  instance_group: output(selfLink, "The link of its instance group, for a backend service."),
  fingerprint: output(text, "Changes with each edit."),
  status: output(status, "How far its VMs are, as last read.", {
    api: { read: (group: InstanceGroupManager) => alone(group.status) },
  }),
};

export const regionalFields = {
  distribution_policy_zones: optional(setOf(locationKind), "The zones of its VMs. Default: Google's choice.", {
    api: {
      read: ({ distributionPolicy }: InstanceGroupManager) => distributionPolicy?.zones?.map(({ zone }) => zone ?? ""),
      write(group: InstanceGroupManager, zones: string[]) {
        group.distributionPolicy = { zones: zones.map((zone) => ({ zone: `zones/${lastSegment(zone)}` })) };
      },
    },
    unset: keepLive(),
  }),
  distribution_policy_target_shape: optional(
    orNewer(oneOf("EVEN", "BALANCED", "ANY", "ANY_SINGLE_ZONE")),
    "How its VMs are spread over the zones. Default: EVEN.",
    { api: "distributionPolicy.targetShape", unset: keepLive() },
  ),
  update_policy: regionalPolicyField,
  instance_flexibility_policy: flexibilityField,
};

type Regional = State<typeof regionalFields>;

/** A group of either type. */
export type Group = Place &
  State<typeof groupFields> &
  Partial<Omit<Regional, "update_policy">> & { readonly update_policy: Maybe<Partial<UpdatePolicy>> };

/** The arguments behind each property of the API's object that a patch can change. */
export const ARGUMENTS = {
  description: ["description"],
  versions: ["version"],
  targetSize: ["target_size"],
  targetStoppedSize: ["target_stopped_size"],
  targetSuspendedSize: ["target_suspended_size"],
  standbyPolicy: ["standby_policy"],
  updatePolicy: ["update_policy"],
  allInstancesConfig: ["all_instances_config"],
  autoHealingPolicies: ["auto_healing_policies"],
  instanceLifecyclePolicy: ["instance_lifecycle_policy"],
  statefulPolicy: ["stateful_disk", "stateful_internal_ip", "stateful_external_ip"],
  targetPools: ["target_pools"],
  resourcePolicies: ["resource_policies"],
  listManagedInstancesResults: ["list_managed_instances_results"],
  distributionPolicy: ["distribution_policy_target_shape"],
  instanceFlexibilityPolicy: ["instance_flexibility_policy"],
} as const satisfies Partial<Record<keyof InstanceGroupManager, readonly (keyof Group)[]>>;

export type Property = keyof typeof ARGUMENTS;

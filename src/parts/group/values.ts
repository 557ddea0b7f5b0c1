// A group as a state or a plan holds it, in the form that the model takes. Where a setting is not known until apply, it
// gets the value that costs most.
import {
  asText,
  blocksOf,
  fieldsOf,
  firstOf,
  hasUnknown,
  isUnknown,
  itemsOf,
  type Maybe,
  mapValues,
  recordOf,
  UNKNOWN,
} from "../../core/declare/index.ts";
import { relativePath } from "../../google/kinds/link.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import type { Group } from "./fields.ts";
import type { Amount } from "./policy.ts";
import { templateKey, withoutUniqueId } from "./template-key.ts";
import type { Version } from "./versions.ts";

/** Stands for a text that is not known. No real one equals it. */
export const OPEN = "\0";

export const textOr = (value: unknown, ifUnknown: string): string => (isUnknown(value) ? ifUnknown : asText(value));
const wordOr = (value: unknown, ifUnknown: string) => textOr(value, ifUnknown).toUpperCase();
const sizeOf = (value: unknown) => (isUnknown(value) ? null : typeof value === "number" ? value : undefined);
const flagOf = (value: unknown) => (typeof value === "boolean" ? value : undefined);
export const textsOf = (map: Maybe<Readonly<Record<string, unknown>>>): Record<string, string> =>
  isUnknown(map) ? { [OPEN]: OPEN } : mapValues(recordOf(map), (value) => textOr(value, OPEN));

/** The percentage counts unless it is 0. */
function amountOf(fixed: Maybe<number>, percent: Maybe<number>, ifUnknown: Amount): Amount {
  if (typeof percent === "number" && percent > 0) return { percent };
  return isUnknown(fixed) || isUnknown(percent) ? ifUnknown : { fixed: fixed ?? 0 };
}

function policyOf({ update_policy }: Group): InstanceGroupManager["updatePolicy"] {
  if (!update_policy) return undefined;
  const policy = fieldsOf(update_policy);
  const ceiling = wordOr(policy.most_disruptive_allowed_action, "REPLACE");
  return {
    type: wordOr(policy.type, "PROACTIVE"),
    minimalAction: wordOr(policy.minimal_action, ceiling),
    mostDisruptiveAllowedAction: ceiling,
    replacementMethod: wordOr(policy.replacement_method, "RECREATE") || "SUBSTITUTE",
    instanceRedistributionType: wordOr(policy.instance_redistribution_type, "PROACTIVE"),
    maxSurge: amountOf(policy.max_surge_fixed, policy.max_surge_percent, { fixed: 0 }),
    maxUnavailable: amountOf(policy.max_unavailable_fixed, policy.max_unavailable_percent, { percent: 100 }),
  };
}

function versionsOf({ version, project }: Group): Version[] {
  const blocks = blocksOf(isUnknown(version) ? [version] : version);
  const amounts = blocks.map(({ target_size: size }) => {
    const { fixed, percent } = fieldsOf(size);
    return size && blocks.length > 1 ? amountOf(fixed, percent, { fixed: 0 }) : undefined;
  });
  // Beside a version with a size, an empty `target_size` block gives none.
  const hasCanary = amounts.some((amount) => amount?.fixed || amount?.percent);
  return blocks.map(({ name, instance_template: link }, index) => ({
    name: textOr(name, OPEN),
    instanceTemplate: isUnknown(link) ? undefined : templateKey(asText(link), asText(project)),
    targetSize: hasCanary && amounts[index]?.fixed === 0 ? undefined : amounts[index],
  }));
}

export const hasStatefulRule = (group: Group): boolean =>
  [group.stateful_disk, group.stateful_internal_ip, group.stateful_external_ip].some(
    (rules) => itemsOf<unknown>(rules).length > 0,
  );

export function groupOf(group: Group): InstanceGroupManager {
  const status = firstOf(group.status);
  const stateful = firstOf(status.stateful);
  const lifecycle = fieldsOf(group.instance_lifecycle_policy);
  const common = fieldsOf(group.all_instances_config);
  const check = textOr(fieldsOf(group.auto_healing_policies).health_check, OPEN);
  return {
    region: asText(group.region) || undefined,
    versions: versionsOf(group),
    updatePolicy: policyOf(group),
    targetSize: sizeOf(group.target_size),
    targetStoppedSize: sizeOf(group.target_stopped_size),
    targetSuspendedSize: sizeOf(group.target_suspended_size),
    allInstancesConfig: { properties: { labels: textsOf(common.labels), metadata: textsOf(common.metadata) } },
    autoHealingPolicies: check ? [{ healthCheck: relativePath(check) }] : [],
    distributionPolicy: {
      targetShape: wordOr(group.distribution_policy_target_shape, "EVEN"),
      zones: itemsOf(group.distribution_policy_zones).map((zone) => ({ zone: asText(zone) })),
    },
    instanceLifecyclePolicy: {
      forceUpdateOnRepair: wordOr(lifecycle.force_update_on_repair, ""),
      defaultActionOnFailure: wordOr(lifecycle.default_action_on_failure, ""),
    },
    status: {
      versionTarget: { isReached: flagOf(firstOf(status.version_target).is_reached) },
      allInstancesConfig: { effective: flagOf(firstOf(status.all_instances_config).effective) },
      stateful: {
        hasStatefulConfig: hasStatefulRule(group) || flagOf(stateful.has_stateful_config),
        perInstanceConfigs: { allEffective: flagOf(firstOf(stateful.per_instance_configs).all_effective) },
      },
    },
  };
}

/** Both sides of an update, spelt so that they can be compared. */
export function sidesOf(prior: Group, planned: Group) {
  const [before, after] = [groupOf(prior), groupOf(planned)];
  const [old = [], next = []] = [before.versions, after.versions];
  // Unique ids are compared only if both links have one.
  for (const version of next) {
    const key = version.instanceTemplate ?? "";
    const fits = ({ instanceTemplate: other }: Version) =>
      other === withoutUniqueId(key) || withoutUniqueId(other ?? "") === key;
    version.instanceTemplate = old.find(fits)?.instanceTemplate ?? version.instanceTemplate;
  }
  // The incumbent's state drops a canary's size of 0, so that two versions have none. The plan then says which is which.
  if (old.length === 2 && old.every(({ targetSize }) => !targetSize)) {
    const stays = ({ instanceTemplate }: Version) => next.some((one) => one.instanceTemplate === instanceTemplate);
    const canary = old[next.findIndex(({ targetSize }) => targetSize)] ?? old.findLast(stays) ?? old[1];
    if (canary) canary.targetSize = { fixed: 0 };
  }
  const isSplitOpen =
    planned.version === UNKNOWN ||
    blocksOf(planned.version).some(({ target_size }) => hasUnknown(target_size, "config"));
  return { before, after, isSplitOpen, isPolicyOpen: hasUnknown(planned.update_policy, "config") };
}

// A group or a per-instance config as a plan holds it, in the API's form. Where a setting is not known until apply, it
// gets the value that costs most.
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  hasUnknown,
  isUnknown,
  mapValues,
  type Value,
} from "../../core/value.ts";
import { relativePath } from "../../google/kinds/link.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import type { PreservedState } from "../../parts/group/member.ts";
import type { Amount } from "../../parts/group/policy.ts";
import type { Version } from "../../parts/group/versions.ts";
import { templateKey, withoutUniqueId } from "./neighbours.ts";

/** Stands for a text that is not known. No real one equals it. */
const OPEN = "\0";

export const textOr = (value: Value | undefined, ifUnknown: string): string =>
  isUnknown(value) ? ifUnknown : asText(value);
const sizeOf = (value: Value | undefined) => (isUnknown(value) ? null : typeof value === "number" ? value : undefined);
const flagOf = (value: Value | undefined) => (typeof value === "boolean" ? value : undefined);
const textsOf = (map: Value | undefined): Record<string, string> =>
  isUnknown(map) ? { [OPEN]: OPEN } : mapValues(asObject(map), (value) => textOr(value, OPEN));

/** The provider sends the percentage unless it is 0. */
function amountOf(fixed: Value | undefined, percent: Value | undefined, ifUnknown: Amount): Amount {
  if (typeof percent === "number" && percent > 0) return { percent };
  return isUnknown(fixed) || isUnknown(percent) ? ifUnknown : { fixed: Number(fixed ?? 0) };
}

function policyOf(policy: Value | undefined): InstanceGroupManager["updatePolicy"] {
  if (!policy) return undefined;
  const ceiling = textOr(at(policy, "most_disruptive_allowed_action"), "REPLACE");
  const amount = (name: string, ifUnknown: Amount) =>
    amountOf(at(policy, `${name}_fixed`), at(policy, `${name}_percent`), ifUnknown);
  return {
    type: textOr(at(policy, "type"), "PROACTIVE"),
    minimalAction: textOr(at(policy, "minimal_action"), ceiling),
    mostDisruptiveAllowedAction: ceiling,
    replacementMethod: textOr(at(policy, "replacement_method"), "RECREATE") || "SUBSTITUTE",
    instanceRedistributionType: textOr(at(policy, "instance_redistribution_type"), "PROACTIVE"),
    maxSurge: amount("max_surge", { fixed: 0 }),
    maxUnavailable: amount("max_unavailable", { percent: 100 }),
  };
}

function versionsOf({ version, project }: Attributes): Version[] {
  const blocks = isUnknown(version) ? [version] : asList(version);
  const amounts = blocks.map((block) => {
    const size = at(block, "target_size", 0);
    return size === undefined ? undefined : amountOf(at(size, "fixed"), at(size, "percent"), { fixed: 0 });
  });
  // Beside a version with a size, an empty `target_size` block gives none.
  const hasCanary = amounts.some((amount) => amount?.fixed || amount?.percent);
  return blocks.map((block, index) => {
    const [link, amount] = [at(block, "instance_template"), amounts[index]];
    return {
      name: textOr(at(block, "name"), OPEN),
      instanceTemplate: isUnknown(link) ? undefined : templateKey(asText(link), asText(project)),
      targetSize: hasCanary && amount?.fixed === 0 ? undefined : amount,
    };
  });
}

export function groupOf(group: Attributes): InstanceGroupManager {
  const status = (...path: (string | number)[]) => flagOf(at(group, "status", 0, ...path));
  const lifecycle = (name: string) => asText(at(group, "instance_lifecycle_policy", 0, name));
  const common = (name: string) => textsOf(at(group, "all_instances_config", 0, name));
  const check = textOr(at(group, "auto_healing_policies", 0, "health_check"), OPEN);
  const keepsState = ["disk", "internal_ip", "external_ip"].some(
    (kind) => asList(group[`stateful_${kind}`]).length > 0,
  );
  return {
    region: asText(group.region) || undefined,
    versions: versionsOf(group),
    updatePolicy: policyOf(at(group, "update_policy", 0)),
    targetSize: sizeOf(group.target_size),
    targetStoppedSize: sizeOf(group.target_stopped_size),
    targetSuspendedSize: sizeOf(group.target_suspended_size),
    allInstancesConfig: { properties: { labels: common("labels"), metadata: common("metadata") } },
    autoHealingPolicies: check ? [{ healthCheck: relativePath(check) }] : [],
    distributionPolicy: {
      targetShape: textOr(group.distribution_policy_target_shape, "EVEN"),
      zones: asList(group.distribution_policy_zones).map((zone) => ({ zone: asText(zone) })),
    },
    instanceLifecyclePolicy: {
      forceUpdateOnRepair: lifecycle("force_update_on_repair"),
      defaultActionOnFailure: lifecycle("default_action_on_failure"),
    },
    status: {
      versionTarget: { isReached: status("version_target", 0, "is_reached") },
      allInstancesConfig: { effective: status("all_instances_config", 0, "effective") },
      stateful: {
        hasStatefulConfig: keepsState || status("stateful", 0, "has_stateful_config"),
        perInstanceConfigs: { allEffective: status("stateful", 0, "per_instance_configs", 0, "all_effective") },
      },
    },
  };
}

/** Both sides of an update, spelt so that they can be compared. */
export function sidesOf(prior: Attributes, planned: Attributes) {
  const [before, after] = [groupOf(prior), groupOf(planned)];
  const [old = [], next = []] = [before.versions, after.versions];
  // The provider compares unique ids only if both links have one.
  for (const version of next) {
    const key = version.instanceTemplate ?? "";
    const fits = ({ instanceTemplate: other }: Version) =>
      other === withoutUniqueId(key) || withoutUniqueId(other ?? "") === key;
    version.instanceTemplate = old.find(fits)?.instanceTemplate ?? version.instanceTemplate;
  }
  // State drops a canary's size of 0, so that two versions have none. The plan's versions then say which is which.
  if (old.length === 2 && old.every(({ targetSize }) => !targetSize)) {
    const stays = ({ instanceTemplate }: Version) => next.some((one) => one.instanceTemplate === instanceTemplate);
    const canary = old[next.findIndex(({ targetSize }) => targetSize)] ?? old.findLast(stays) ?? old[1];
    if (canary) canary.targetSize = { fixed: 0 };
  }
  const isSplitOpen = asList(planned.version).some((block) => hasUnknown(at(block, "target_size")));
  return { before, after, isSplitOpen };
}

/** Undefined if a disk or an IP is not known yet. */
export function preservedStateOf(config: Attributes): PreservedState | undefined {
  const state = at(config, "preserved_state", 0);
  const keyed = <T>(kind: string, key: string, read: (entry: Attributes) => T) =>
    Object.fromEntries(asList(at(state, kind)).map((entry) => [asText(at(entry, key)), read(asObject(entry))]));
  const link = (value: Value | undefined) => relativePath(textOr(value, OPEN));
  const ip = (entry: Attributes) => ({
    autoDelete: textOr(entry.auto_delete, OPEN),
    ipAddress: { address: link(at(entry, "ip_address", 0, "address")) },
  });
  const keys = { disk: "device_name", internal_ip: "interface_name", external_ip: "interface_name" };
  const isOpen = ([kind, key]: [string, string]) =>
    isUnknown(at(state, kind)) || asList(at(state, kind)).some((entry) => isUnknown(at(entry, key)));
  if (Object.entries(keys).some(isOpen)) return undefined;
  return {
    metadata: textsOf(at(state, "metadata")),
    disks: keyed("disk", keys.disk, (disk) => ({
      source: link(disk.source),
      mode: textOr(disk.mode, OPEN),
      autoDelete: textOr(disk.delete_rule, OPEN),
    })),
    internalIPs: keyed("internal_ip", keys.internal_ip, ip),
    externalIPs: keyed("external_ip", keys.external_ip, ip),
  };
}

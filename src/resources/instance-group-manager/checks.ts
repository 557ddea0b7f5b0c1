// The settings that Google refuses together.
import {
  asText,
  blocksOf,
  type Diagnostic,
  error,
  type FieldPath,
  fieldsOf,
  hasUnknown,
  ifKnown,
  isUnknown,
  itemsOf,
  type Site,
} from "../../core/declare/index.ts";
import { parseReference } from "../../google/kinds/link.ts";
import { lastSegment, regionOf, regionOfLocation } from "../../google/place.ts";
import { atMostOne } from "../../parts/common/checks.ts";
import { actionOf, isHarsher } from "../../parts/group/action.ts";
import type { Group } from "../../parts/group/fields.ts";
import { templateIdOf } from "../../parts/group/kinds.ts";
import { zonesOf } from "../../parts/group/policy.ts";
import { isEven } from "../../parts/group/update-policy.ts";
import { groupOf, hasStatefulRule } from "../../parts/group/values.ts";
import { groupField } from "./paths.ts";

const LEAST_FOR_PERCENT = 10;
const LIMITS = ["max_surge", "max_unavailable"] as const;

const refusing = (holds: unknown, path: FieldPath, why: string): Diagnostic[] =>
  holds ? [error("Google refuses these settings of a group", why, path)] : [];
const wordOf = (value: unknown) => asText(value).toUpperCase();

/** What the config alone shows. */
export function checkConfig(config: Group): Diagnostic[] {
  const { version, update_policy, target_size_policy, distribution_policy_target_shape: shape } = config;
  const [versions, policy] = [blocksOf(version), fieldsOf(update_policy)];
  const sizes = versions.map(({ target_size }) => fieldsOf(target_size));
  const unsized = sizes.filter(({ fixed, percent }) => (fixed ?? percent) == null).length;
  return [
    ...refusing(
      itemsOf(target_size_policy).length > 1,
      groupField("target_size_policy"),
      "A group has one such policy.",
    ),
    ...refusing(versions.length > 2, groupField("version"), "A group has at most two versions."),
    ...refusing(
      unsized > 1 || (unsized === 0 && sizes.length > 0 && !hasUnknown(sizes)),
      groupField("version"),
      "Exactly one version must have no target_size. It gets the VMs that the other leaves.",
    ),
    ...sizes.flatMap((size, at) => atMostOne(size, ["fixed", "percent"], groupField("version", at, "target_size"))),
    ...LIMITS.flatMap((name) => atMostOne(policy, [`${name}_fixed`, `${name}_percent`], groupField("update_policy"))),
    ...refusing(
      wordOf(policy.instance_redistribution_type) === "PROACTIVE" && !isEven(shape),
      groupField("update_policy", "instance_redistribution_type"),
      "Only a group whose distribution_policy_target_shape is EVEN can redistribute its VMs. Set this to NONE.",
    ),
  ];
}

function checkPolicy(group: Group): Diagnostic[] {
  const policy = fieldsOf(group.update_policy);
  const field = (name: keyof typeof policy) => groupField("update_policy", name);
  const amounts = (name: (typeof LIMITS)[number]) => [policy[`${name}_fixed`], policy[`${name}_percent`]];
  const [floor, ceiling] = [wordOf(policy.minimal_action), wordOf(policy.most_disruptive_allowed_action)];
  const isRecreated = wordOf(policy.replacement_method) === "RECREATE";
  const zones = group.region && !hasUnknown(group.distribution_policy_zones, "config") ? zonesOf(groupOf(group)) : 1;
  const mayRedistribute = group.region && isEven(group.distribution_policy_target_shape);
  return [
    ...refusing(
      isHarsher(actionOf(floor, "NONE"), actionOf(ceiling, "REPLACE")),
      field("minimal_action"),
      `minimal_action is ${floor}, which is above most_disruptive_allowed_action = ${ceiling}.`,
    ),
    ...refusing(
      LIMITS.map(amounts).every(([fixed, percent]) => fixed === 0 && !percent),
      field("max_unavailable_fixed"),
      "max_surge and max_unavailable are both 0, so no VM could ever be updated. Raise one of them. A limit that the config leaves out keeps the value that the group has.",
    ),
    ...refusing(
      isRecreated && amounts("max_surge").some((amount) => typeof amount === "number" && amount > 0),
      field("replacement_method"),
      "RECREATE gives a new VM the old one's name, so max_surge must be 0.",
    ),
    ...LIMITS.flatMap((name) => {
      const [fixed] = amounts(name);
      const why = `${name}_fixed is ${fixed}. In a regional group it must be 0, or at least its ${zones} zones.`;
      return refusing(typeof fixed === "number" && fixed > 0 && fixed < zones, field(`${name}_fixed`), why);
    }),
    ...refusing(
      hasStatefulRule(group) &&
        wordOf(policy.type) === "PROACTIVE" &&
        !isRecreated &&
        !isUnknown(policy.replacement_method),
      field("replacement_method"),
      'A stateful group updates its VMs proactively only with replacement_method = "RECREATE".',
    ),
    ...refusing(
      hasStatefulRule(group) &&
        mayRedistribute &&
        !hasUnknown([policy.instance_redistribution_type, group.distribution_policy_target_shape], "config") &&
        wordOf(policy.instance_redistribution_type) !== "NONE",
      groupField("update_policy"),
      'A stateful regional group needs an update_policy with instance_redistribution_type = "NONE".',
    ),
  ];
}

/** A percentage that is set already outlasts a smaller size. */
function checkPercentages({ region, target_size: size, update_policy }: Group, prior: Group | null): Diagnostic[] {
  if (!region || typeof size !== "number" || size >= LEAST_FOR_PERCENT) return [];
  return LIMITS.flatMap((limit) => {
    const name = `${limit}_percent` as const;
    const percent = fieldsOf(update_policy)[name];
    return refusing(
      typeof percent === "number" && percent > 0 && percent !== fieldsOf(prior?.update_policy)[name],
      groupField("update_policy", name),
      `A regional group takes a percentage only from ${LEAST_FOR_PERCENT} VMs on, and this one has ${size}. Use ${limit}_fixed.`,
    );
  });
}

function checkPlaces(site: Site<Group>): Diagnostic[] {
  const { version, distribution_policy_zones: zones } = site.owner;
  const region = ifKnown(() => regionOf(site.owner));
  const ids = blocksOf(version).map(({ instance_template: link }) =>
    asText(link) ? ifKnown(() => templateIdOf(asText(link), site)) : undefined,
  );
  const templateAt = (index: number) => groupField("version", index, "instance_template");
  return [
    ...refusing(ids[0] && ids[0] === ids[1], templateAt(1), "The two versions need different templates."),
    ...ids.flatMap((id = "", index) => {
      const home = parseReference(id)?.location;
      const why = `The template is in ${home}, and serves no group in ${region}.`;
      return refusing(region && home && home !== region, templateAt(index), why);
    }),
    ...itemsOf(zones).flatMap((link) => {
      const zone = lastSegment(asText(link));
      const isStray = region && zone && regionOfLocation(zone) !== region;
      return refusing(isStray, groupField("distribution_policy_zones"), `${zone} is no zone of ${region}.`);
    }),
  ];
}

/** What a group has already, Google has accepted, whatever these rules say. */
export function checkPlan(planned: Site<Group>, prior: Group | null): Diagnostic[] {
  const accepted = prior ? checkPolicy(prior).map(({ detail }) => detail) : [];
  return [
    ...checkPolicy(planned.owner).filter(({ detail }) => !accepted.includes(detail)),
    ...checkPercentages(planned.owner, prior),
    ...checkPlaces(planned),
  ];
}

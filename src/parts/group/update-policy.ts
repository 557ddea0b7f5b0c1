// How a group brings its VMs up to date.
import {
  asText,
  countingZero,
  defaultTo,
  fieldsOf,
  implying,
  integer,
  itemsOf,
  keepLive,
  type Maybe,
  oneOf,
  optional,
  part,
  required,
  requireKnown,
  resetTo,
  type Site,
  type StateOf,
} from "../../core/declare/index.ts";
import type { compute } from "../../google/types.ts";
import { ACTIONS } from "./action.ts";

type Api = compute.Schema$InstanceGroupManagerUpdatePolicy;
type Limit = "max_surge" | "max_unavailable";
type Limits = Record<`${Limit}_${"fixed" | "percent"}`, Maybe<number>> & { replacement_method: Maybe<string> };

export const secondsKind = integer(0, 3600);
const action = oneOf(...ACTIONS);
const isPositive = (value: Maybe<number>) => Number(requireKnown(value)) > 0;

/** `other` is the limit that can make up for this one's being 0. */
function fixedOptions(own: Limit, other: Limit) {
  const mustBeZero = ({ owner }: Site<Limits>) =>
    isPositive(owner[`${own}_percent`]) ||
    (own === "max_surge" && asText(requireKnown(owner.replacement_method)).toUpperCase() === "RECREATE");
  return {
    tidy: (fixed: Maybe<number>, site: Site<Limits>) => fixed ?? (mustBeZero(site) ? 0 : null),
    // Beside the other limit, hashicorp/google starts this one at 0, and configs count on that.
    unset: keepLive({
      initial: ({ owner }: Site<Limits>) =>
        isPositive(owner[`${other}_fixed`]) || isPositive(owner[`${other}_percent`]) ? 0 : null,
    }),
  };
}

/** The percentage is written second, and takes the number's place. */
const percentApi = (key: "maxSurge" | "maxUnavailable") => ({
  read: (policy: Api) => policy[key]?.percent ?? undefined,
  write(policy: Api, percent: number) {
    policy[key] = { percent };
  },
});

const count = countingZero(integer());
const UNSET = "Unset, it starts at 0 beside the other limit, and else at the number of zones.";

const policyFields = {
  type: required(oneOf("OPPORTUNISTIC", "PROACTIVE"), "PROACTIVE updates running VMs by itself."),
  minimal_action: required(action, "The least that an update does to a VM."),
  most_disruptive_allowed_action: optional(action, "An update that needs more than this fails. Default: REPLACE."),
  replacement_method: optional(
    implying(oneOf("SUBSTITUTE", "RECREATE"), "SUBSTITUTE"),
    "RECREATE keeps each VM's name, and allows no surge.",
    { unset: defaultTo("SUBSTITUTE") },
  ),
  max_surge_fixed: optional(count, `How many extra VMs an update may run. ${UNSET}`, {
    api: "maxSurge.fixed",
    ...fixedOptions("max_surge", "max_unavailable"),
  }),
  max_surge_percent: optional(integer(0, 100), "The same as a share of the size, rounded up.", {
    api: percentApi("maxSurge"),
  }),
  max_unavailable_fixed: optional(count, `How many VMs an update may have down. ${UNSET}`, {
    api: "maxUnavailable.fixed",
    ...fixedOptions("max_unavailable", "max_surge"),
  }),
  max_unavailable_percent: optional(integer(0, 100), "The same as a share of the size, rounded down.", {
    api: percentApi("maxUnavailable"),
  }),
  min_ready_sec: optional(secondsKind, "How long a new VM must be up before it counts as available.", {
    beta: true,
    unset: resetTo(null, { computed: false }),
  }),
};

const regionalPolicy = part<Api>()({
  ...policyFields,
  instance_redistribution_type: optional(
    implying(oneOf("PROACTIVE", "NONE"), "PROACTIVE"),
    "PROACTIVE deletes VMs to keep the zones even. Default: that for the shape EVEN, and else NONE.",
    { unset: resetTo("PROACTIVE", { computed: false }) },
  ),
});

export type UpdatePolicy = StateOf<typeof regionalPolicy>;

const DOC = "What a new template does to running VMs. Without it, nothing.";

const usualFor = (zones: number) =>
  ({ type: "OPPORTUNISTIC", minimal_action: "REPLACE", max_surge_fixed: zones, max_unavailable_fixed: zones }) as const;

export const zonalPolicyField = optional(part<Api>()(policyFields), DOC, { unset: resetTo(usualFor(1)) });

interface Spread {
  distribution_policy_zones: Maybe<readonly Maybe<string>[]>;
  distribution_policy_target_shape: Maybe<string>;
  update_policy: Maybe<UpdatePolicy>;
}

export const isEven = (shape: Maybe<string>): boolean => (asText(shape) || "EVEN").toUpperCase() === "EVEN";

export const regionalPolicyField = optional(regionalPolicy, DOC, {
  tidy(policy: Maybe<UpdatePolicy>, { owner }: Site<Spread>) {
    const given = fieldsOf(policy);
    if (!policy || given.instance_redistribution_type) return policy;
    const shape = requireKnown(owner.distribution_policy_target_shape);
    return isEven(shape) ? policy : { ...given, instance_redistribution_type: "NONE" };
  },
  // Turning redistribution on would delete VMs, so that stands.
  unset: resetTo(({ owner }: Site<Spread>, prior: Spread | null) => ({
    ...usualFor(itemsOf(owner.distribution_policy_zones).length),
    instance_redistribution_type: fieldsOf(prior?.update_policy).instance_redistribution_type,
  })),
});

import { amend } from "../../core/codec.ts";
import { camelCase, type Field, optional, type Rule, required } from "../../core/declare/field.ts";
import { block, blocks, setOf } from "../../core/declare/kind.ts";
import { type Change, type Difference, ignore, method, type Work, when } from "../../core/declare/method.ts";
import { bool, implying, int64, integer, oneOf, text, timestamp } from "../../core/declare/scalars.ts";
import { enter, ifKnown, knownText } from "../../core/scope.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  equal,
  filterKeys,
  isEmpty,
  mapValues,
  textAt,
  UNKNOWN,
} from "../../core/value.ts";
import { post } from "../../google/collection.ts";
import { lastSegment } from "../../google/place.ts";
import { changesMachineType } from "./machine.ts";
import { RANKS } from "./ranks.ts";

const isSpot = (scheduling: Attributes) => knownText(scheduling.provisioning_model).toUpperCase() === "SPOT";
const isEvictable = (scheduling: Attributes) => isSpot(scheduling) || scheduling.preemptible === true;
const isE2 = (vm: Attributes) => lastSegment(textAt(vm, "machine_type")).startsWith("e2-");

const usualMaintenance: Rule = ({ owner, root }) => {
  if (root.guest_accelerator === UNKNOWN) return UNKNOWN;
  const cannotMigrate =
    isEvictable(owner) || asList(root.guest_accelerator).length > 0 || !isEmpty(root.confidential_instance_config);
  return cannotMigrate ? "TERMINATE" : "MIGRATE";
};

const usualTermination: Rule = ({ owner }) =>
  isSpot(owner) || !isEmpty(owner.max_run_duration) || !isEmpty(owner.termination_time) ? "STOP" : null;

/** These must suit the provisioning model. Where the config leaves them to the server, they change with it. */
const FOLLOW_THE_MODEL: Record<string, Rule> = {
  provisioning_model: ({ owner }) => (owner.preemptible ? null : "STANDARD"),
  on_host_maintenance: usualMaintenance,
  instance_termination_action: usualTermination,
};
const MODEL_FIELDS = ["provisioning_model", "preemptible"];

const setScheduling = method("setScheduling", "live", (work, changes) => {
  const { address, live, current, request, want, scope, declares } = work;
  const changed = changes.map(({ path }) => String(path[1]));
  const remodelled = changed.some((name) => MODEL_FIELDS.includes(name));
  const following = filterKeys(
    FOLLOW_THE_MODEL,
    (name) => remodelled && !changed.includes(name) && !declares(["scheduling", name]),
  );
  const inside = enter(scope, "scheduling", asObject(want.scheduling));
  const followed = Object.entries(following).map(([name, rule]) => [
    camelCase(name),
    asText(ifKnown(() => rule(inside, null))) || null,
  ]);
  // The call merges, so what is to go must be sent empty.
  const cleared = mapValues(asObject(live.scheduling), (held) => (Array.isArray(held) ? [] : null));
  const body = {
    ...cleared,
    ...amend(live.scheduling, current.scheduling, request.scheduling),
    ...Object.fromEntries(followed),
  };
  const unsettles = Object.keys(following).map((name) => ["scheduling", name]);
  return [post(address, "setScheduling", body, { rank: rankOf(work, changes), unsettles })];
});

/** GPUs need TERMINATE and E2 needs MIGRATE, so the maintenance policy changes while the VM's shape allows both. */
function rankOf(work: Work, changes: readonly Change[]): number | undefined {
  const { have, want } = work;
  const reshaped = changesMachineType(work) || !equal(have.guest_accelerator, want.guest_accelerator);
  if (!reshaped || !changes.some(({ path }) => path[1] === "on_host_maintenance")) return undefined;
  const toMigrate = textAt(want, "scheduling", "on_host_maintenance").toUpperCase() === "MIGRATE";
  return (toMigrate ? isE2(want) : !isE2(have)) ? RANKS.beforeMachineType : RANKS.afterMachineType;
}

const live = { via: [setScheduling] };
const stopped = { via: [{ ...setScheduling, level: "restart" as const }] };

const staysSpot = ({ before, after }: Difference) => isSpot(before.owner) && isSpot(after.owner);

const span = block({
  seconds: required(int64(), "Whole seconds."),
  nanos: optional(integer(0, 999_999_999), "The fraction of a second, in nanoseconds."),
});

const affinity = blocks(
  {
    key: required(text, "A node label."),
    operator: required(oneOf("IN", "NOT_IN"), "Whether to seek or avoid such nodes."),
    values: required(setOf(text), "That label's values."),
  },
  { type: "set", key: ["key", "operator", "values"] },
);

export const scheduling: Field = optional(
  block({
    provisioning_model: optional(
      implying(oneOf("STANDARD", "SPOT", "FLEX_START", "RESERVATION_BOUND"), "STANDARD"),
      "How its capacity is obtained.",
      { unset: { reset: "STANDARD" }, ...stopped },
    ),
    preemptible: optional(bool, "Whether Google may stop it at any time. Default: true for Spot, else false.", {
      default: ({ owner }) => isSpot(owner),
      via: [when("it is a Spot VM, which is always preemptible", staysSpot, ignore), ...stopped.via],
    }),
    automatic_restart: optional(bool, "Restart it after a host failure. Default: true unless it is preemptible.", {
      default: ({ owner }) => (owner.preemptible === UNKNOWN ? UNKNOWN : !isEvictable(owner)),
      ...live,
    }),
    on_host_maintenance: optional(oneOf("MIGRATE", "TERMINATE"), "What host maintenance does to it.", {
      unset: { reset: usualMaintenance },
      ...live,
    }),
    max_run_duration: optional(span, "How long it may run before the termination action.", stopped),
    termination_time: optional(timestamp, "When to take the termination action.", stopped),
    instance_termination_action: optional(oneOf("STOP", "DELETE"), "What preemption or the end of its time does.", {
      unset: { reset: usualTermination },
      computed: false,
      ...live,
    }),
    on_instance_stop_action: optional(
      block({ discard_local_ssd: optional(bool, "Discard local SSD data.", { default: false }) }),
      "What happens when the termination action stops it.",
      stopped,
    ),
    local_ssd_recovery_timeout: optional(span, "How long to try to recover local SSD data after a host failure.", {
      unset: { reset: null },
      computed: false,
      ...stopped,
    }),
    node_affinities: optional(affinity, "The sole-tenant nodes that it may run on.", stopped),
    min_node_cpus: optional(integer(), "The fewest vCPUs that it takes on a sole-tenant node.", live),
    availability_domain: optional(integer(), "Its domain within a spread placement policy.", live),
  }),
  "How it is placed, maintained and ended.",
  { unset: { reset: {} }, default: {} },
);

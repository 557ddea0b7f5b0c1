import {
  block,
  blocks,
  bool,
  defaultTo,
  implying,
  int64,
  integer,
  isEmpty,
  itemsOf,
  knownText,
  type Maybe,
  oneOf,
  optional,
  orNewer,
  part,
  type Quirk,
  required,
  resetTo,
  type Scalar,
  type Site,
  type State,
  setOf,
  text,
  timestamp,
  UNKNOWN,
} from "../../core/declare/index.ts";
import type { Instance, Scheduling } from "../../google/types.ts";
import type { machineFields } from "./machine.ts";

/** What decides a VM's usual scheduling. */
export interface Hardware {
  machineType: Maybe<string>;
  accelerators: Maybe<readonly unknown[]>;
  confidential: Maybe<object>;
}

export const hardwareOf = ({
  owner,
}: Site<
  Pick<State<typeof machineFields>, "machine_type" | "guest_accelerator" | "confidential_instance_config">
>): Hardware => ({
  machineType: owner.machine_type,
  accelerators: owner.guest_accelerator,
  confidential: owner.confidential_instance_config,
});

export interface Model {
  provisioning_model: Maybe<string>;
  preemptible: Maybe<boolean>;
}

export const isSpot = ({ provisioning_model }: Model): boolean =>
  knownText(provisioning_model).toUpperCase() === "SPOT";
export const isEvictable = (model: Model) => isSpot(model) || model.preemptible === true;

export function usualMaintenance({ owner, context }: Site<Model, Hardware>) {
  const { accelerators, confidential } = context();
  if (accelerators === UNKNOWN) return UNKNOWN;
  return isEvictable(owner) || itemsOf(accelerators).length > 0 || !isEmpty(confidential) ? "TERMINATE" : "MIGRATE";
}

export const usualTermination = ({ owner }: Site<Model & Record<"max_run_duration" | "termination_time", unknown>>) =>
  isSpot(owner) || !isEmpty(owner.max_run_duration) || !isEmpty(owner.termination_time) ? "STOP" : null;

const nanos = integer(0, 999_999_999);
const NANOS_DOC = "The fraction of a second, in nanoseconds.";
export const span = block({ seconds: required(int64(), "Whole seconds."), nanos: optional(nanos, NANOS_DOC) });

const NANOS_ARE_DROPPED: Quirk = { says: "It may read back as 0.", explains: (_, returned) => isEmpty(returned) };

const gracefulShutdown = block({
  enabled: required(bool, "Give the guest time to finish its work before a stop or a delete."),
  max_duration: optional(
    block({
      seconds: required(int64(1, 3600), "Whole seconds."),
      nanos: optional(nanos, NANOS_DOC, { quirk: NANOS_ARE_DROPPED }),
    }),
    "The longest that this may take. Default: 10 minutes.",
  ),
});

const hostErrorTimeout: Scalar<number> = {
  ...integer(),
  expects: (value) => (value >= 90 && value <= 330 && value % 30 === 0 ? undefined : "90 to 330, in steps of 30"),
};

const affinity = blocks(
  {
    key: required(text, "A node label."),
    operator: required(oneOf("IN", "NOT_IN"), "Whether to seek or avoid such nodes."),
    values: required(setOf(text), "That label's values."),
  },
  { type: "set", key: ["key", "operator", "values"] },
);

export const scheduling = part<Scheduling, Hardware, Pick<Instance, "scheduling">>()({
  provisioning_model: optional(
    implying(orNewer(oneOf("STANDARD", "SPOT", "FLEX_START", "RESERVATION_BOUND")), "STANDARD"),
    "How its capacity is obtained.",
    { unset: resetTo("STANDARD") },
  ),
  preemptible: optional(bool, "Whether Google may stop it at any time. Default: true for Spot, else false.", {
    unset: defaultTo(({ owner }: Site<Model>) => isSpot(owner)),
  }),
  automatic_restart: optional(bool, "Restart it after a host failure. Default: true unless it is preemptible.", {
    unset: defaultTo(({ owner }: Site<Model>) => (owner.preemptible === UNKNOWN ? UNKNOWN : !isEvictable(owner))),
  }),
  on_host_maintenance: optional(orNewer(oneOf("MIGRATE", "TERMINATE")), "What host maintenance does to it.", {
    unset: resetTo(usualMaintenance),
  }),
  max_run_duration: optional(span, "How long it may run before the termination action."),
  termination_time: optional(timestamp, "When to take the termination action."),
  instance_termination_action: optional(
    orNewer(oneOf("STOP", "DELETE")),
    "What preemption or the end of its time does.",
    {
      unset: resetTo(usualTermination, { computed: false }),
    },
  ),
  on_instance_stop_action: optional(
    block({ discard_local_ssd: optional(bool, "Discard local SSD data.", { unset: defaultTo(false) }) }),
    "What happens when the termination action stops it.",
  ),
  local_ssd_recovery_timeout: optional(span, "How long to try to recover local SSD data after a host failure.", {
    unset: resetTo(null, { computed: false }),
  }),
  node_affinities: optional(affinity, "The sole-tenant nodes that it may run on."),
  min_node_cpus: optional(integer(), "The fewest vCPUs that it takes on a sole-tenant node."),
  availability_domain: optional(integer(), "Its domain within a spread placement policy."),
  host_error_timeout_seconds: optional(hostErrorTimeout, "How long to wait for a host that does not answer.", {
    unset: resetTo(null, { computed: false }),
  }),
  maintenance_interval: optional(
    orNewer(oneOf("AS_NEEDED", "PERIODIC", "RECURRENT")),
    "How often its host is maintained.",
    { unset: resetTo(null, { computed: false }), beta: true },
  ),
  graceful_shutdown: optional(gracefulShutdown, "How it ends before it is stopped or deleted.", {
    unset: resetTo(null, { computed: false }),
  }),
  skip_guest_os_shutdown: optional(bool, "Power it off without waiting for the guest to shut down.", {
    unset: resetTo(false, { computed: false }),
  }),
  preemption_notice_duration: optional(span, "How long before its preemption a Spot VM is told.", {
    unset: resetTo(null, { computed: false }),
  }),
});

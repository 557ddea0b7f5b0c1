import {
  adapted,
  blocks,
  defaultTo,
  type Maybe,
  mount,
  optional,
  part,
  resetTo,
  type Site,
  UNKNOWN,
} from "../../core/declare/index.ts";
import type { compute, Instance, Scheduling } from "../../google/types.ts";
import {
  type Hardware,
  hardwareOf,
  isEvictable,
  isSpot,
  type Model,
  scheduling,
  span,
  usualMaintenance,
} from "../../parts/instance/scheduling.ts";
import { replacingAll } from "./changes.ts";

const { fields } = scheduling;

// The API holds a template to fewer rules than a VM. So a Spot template may lack the two settings that a VM's has.

const usualPreemption = ({ owner }: Site<Model>, prior: Model | null) =>
  isSpot(owner) && prior && isSpot(prior) ? prior.preemptible : isSpot(owner);

type Restarting = Model & { automatic_restart: Maybe<boolean> };

function usualRestart({ owner }: Site<Restarting>, prior: Restarting | null) {
  if (owner.preemptible === UNKNOWN) return UNKNOWN;
  return !isEvictable(owner) || (prior?.automatic_restart ?? false);
}

const templateScheduling = part<Scheduling, Hardware, Pick<Instance, "scheduling">>()({
  ...fields,
  preemptible: adapted(fields.preemptible, { unset: defaultTo(usualPreemption) }),
  automatic_restart: adapted(fields.automatic_restart, { unset: defaultTo(usualRestart) }),
  on_host_maintenance: adapted(fields.on_host_maintenance, {
    unset: resetTo(usualMaintenance, {
      initial: ({ owner }: Site<Model, Hardware>) => (isEvictable(owner) ? "TERMINATE" : null),
    }),
  }),
  // The incumbent has a list here, which gives it another name and type in Pulumi.
  local_ssd_recovery_timeout: optional(blocks(span.fields, { max: 1 }), fields.local_ssd_recovery_timeout.doc, {
    api: {
      read: ({ localSsdRecoveryTimeout: timeout }: Scheduling) => (timeout ? [timeout] : []),
      write(body: Scheduling, [timeout]: compute.Schema$Duration[]) {
        body.localSsdRecoveryTimeout = timeout;
      },
    },
    unset: resetTo([], { computed: false }),
  }),
});

export const schedulingField = optional(
  mount(templateScheduling, { via: replacingAll(templateScheduling.fields), context: hardwareOf }),
  "How each VM is placed, maintained and ended.",
  { unset: resetTo({}, { initial: {} }) },
);

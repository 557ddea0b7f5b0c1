import type { Resource } from "../declare/resource.ts";
import { parseImportId } from "../import-id.ts";
import type { Intent, Outgoing } from "../memory.ts";
import { warnOfRename } from "../relations/objections.ts";
import { rootScope, type World } from "../scope.ts";
import type { Attributes } from "../value.ts";
import type { PlanContext } from "./context.ts";
import type { Plan } from "./plan.ts";
import { checkReplacement, idIfKnown } from "./preflight.ts";
import { hide, propose } from "./propose.ts";
import { planRemoval } from "./removal.ts";

const isSwapping = ({ swap }: Resource, { stored }: Outgoing) => swap !== undefined && swap.field in stored;

/** A create, or the second call for a replacement, which gets the intent of the first. */
export function planCreate(resource: Resource, config: Attributes, world: World, context: PlanContext): Plan {
  const blank = { ...world, memory: {} };
  const { planned, selectors, hidden } = propose(resource.fields, config, null, blank);
  resource.checkPlan?.(rootScope(world, planned), null).forEach(world.report);
  const id = idIfKnown(resource, planned);
  const outgoing = world.memory.intent?.outgoing ?? (id === undefined ? undefined : context.taintedAs(id));

  // Unless the first call planned the delete, the engine asks for it: `-replace`, a trigger or a taint.
  const requested =
    outgoing && !world.memory.intent?.removal
      ? planRemoval(
          resource,
          {
            state: { ...parseImportId(resource, outgoing.id, world), ...outgoing.stored, id: outgoing.id },
            successor: { id: id ?? "", cap: planned.max_disruption ?? null, config, planned },
            cause: { requested: true },
          },
          {
            ...world,
            memory: { findings: { managed: outgoing.managed }, unfinished: { swap: isSwapping(resource, outgoing) } },
          },
          context,
        )
      : undefined;
  const removal = requested?.removal ?? world.memory.intent?.removal;
  const objections = requested?.announce() ?? [];
  if (outgoing && removal) {
    checkReplacement(resource, planned, { ...outgoing, losses: removal.losses }, blank, context).forEach(world.report);
  }

  if (id !== undefined) {
    context.notes.noteCreate(id);
    warnOfRename(id, context.notes).forEach(world.report);
  }
  // The delete of a replacement is handed this memory, and stores it again if it fails.
  const intent: Intent = { level: "live", selectors, hidden, removal };
  return {
    planned: hide(planned, hidden),
    memory: { ...world.memory, intent },
    changes: [],
    steps: requested?.steps ?? [],
    replace: [],
    cost: requested?.cost,
    objections,
  };
}

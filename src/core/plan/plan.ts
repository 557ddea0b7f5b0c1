import { withNamedChildren } from "../children.ts";
import type { Cost } from "../cost/cost.ts";
import type { Change } from "../declare/method.ts";
import type { Resource } from "../declare/resource.ts";
import type { Diagnostic } from "../diagnostic.ts";
import { type Memory, NO_INTENT } from "../memory.ts";
import { withOwnership } from "../ownership.ts";
import type { World } from "../scope.ts";
import type { Attributes, Path } from "../value.ts";
import { isolatedContext, type PlanContext } from "./context.ts";
import { planCreate } from "./create.ts";
import { noteOutlook } from "./preview.ts";
import { planRemoval } from "./removal.ts";
import type { Step } from "./steps.ts";
import { planUpdate } from "./update.ts";

export interface Plan {
  /** Null for a destroy. */
  planned: Attributes | null;
  memory: Memory;
  changes: Change[];
  /** Those of the update, or of the delete. */
  steps: Step[];
  /** The fields that force a replacement. */
  replace: Path[];
  /** Absent unless an existing object changes or goes. */
  cost?: Cost;
  /** The errors that come from a conflict with another object's plan. They are reported too. */
  objections: Diagnostic[];
}

/** It looks things up only through `world.ask` and `context`, and reports through `world.report`. */
export function planChange(
  resource: Resource,
  prior: Attributes | null,
  unnamed: Attributes | null,
  given: World,
  context: PlanContext = isolatedContext(),
): Plan {
  const reported: Diagnostic[] = [];
  const report = (diagnostic: Diagnostic) => void reported.push(diagnostic);
  const world = { ...given, report, previewOf: (id: string) => context.notes.previewOf(id) };
  const config = unnamed && withNamedChildren(resource.fields, unnamed, prior, world.memory, context.written);
  const plan = !config
    ? planDestroy(resource, prior, world, context)
    : prior
      ? planUpdate(resource, prior, config, withOwnership(resource, prior, world), context)
      : planCreate(resource, config, world, context);
  if (plan.planned && plan.replace.length === 0) noteOutlook(resource, plan.planned, context.notes);
  const said = reported.flatMap(({ ifReplaced, ...plain }) =>
    ifReplaced && plan.replace.length > 0 ? ifReplaced : plain,
  );
  [...said, ...plan.objections].forEach(given.report);
  return plan;
}

function planDestroy(resource: Resource, state: Attributes | null, world: World, context: PlanContext): Plan {
  const { memory } = world;
  const nothing = { planned: null, memory, changes: [], steps: [], replace: [], objections: [] };
  if (!state) return nothing;
  const { steps, cost, removal, announce } = planRemoval(
    resource,
    { state, cause: { requested: true } },
    world,
    context,
  );
  const intent = { ...NO_INTENT, removal };
  return { ...nothing, steps, cost, memory: { ...memory, intent }, objections: announce() };
}

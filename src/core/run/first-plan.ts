// The engine plans an update again as it applies it, and hands the apply only that second plan. The first one, which the
// user has read, may have guessed what an unknown link stands for. So it leaves word of what it announced.
import { openLoss } from "../cost/loss.ts";
import type { Resource } from "../declare/resource.ts";
import { isLevel } from "../level.ts";
import type { Plan } from "../plan/plan.ts";
import type { Board } from "../relations/notes.ts";
import { type Attributes, asList, asObject, hasUnknown, type Json } from "../value.ts";

/** The plan, with an intent that permits no more than the first plan of the same update did. */
export function heldToFirstPlan(
  resource: Resource,
  prior: Attributes,
  config: Attributes,
  plan: Plan,
  board: Board,
): Plan {
  const { intent } = plan.memory;
  if (!(resource.members || resource.basis) || !intent || plan.steps.length === 0 || plan.replace.length > 0)
    return plan;
  // Word of a plan that was never applied must not bind one that starts from another state.
  const key = JSON.stringify(prior);
  if (hasUnknown(config)) {
    board.keep?.(key, { level: intent.level, losses: intent.losses ?? [] } as unknown as Json);
    return plan;
  }
  const { level, losses } = asObject(board.take?.(key));
  if (!isLevel(level)) return plan;
  return {
    ...plan,
    memory: { ...plan.memory, intent: { ...intent, level, losses: asList(losses).flatMap(openLoss) } },
  };
}

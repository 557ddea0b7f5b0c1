import type { Change } from "../declare/method.ts";
import type { Resource } from "../declare/resource.ts";
import type { Level } from "../level.ts";
import { levelOf, type Step } from "../plan/steps.ts";
import { type Attributes, at, distinct, hasUnknown, type Path, showPath, showPaths } from "../value.ts";
import type { Loss } from "./loss.ts";

/** What a change does to a running object, from mildest to harshest. */
export type Outcome =
  | "change"
  | "interrupt"
  | "restart"
  | "roll"
  | "pool"
  | "members"
  | "stop"
  | "suspend"
  | "down"
  | "swap"
  | "replace"
  | "delete";

/** What a change costs, as plain data. The planner makes it, and so does the table of what hashicorp/google does. */
export interface Cost {
  outcome: Outcome;
  level: Level;
  /** The fields that bring it to that level. */
  causes: Path[];
  calls: string[];
  losses: Loss[];
  notes: string[];
  /** The notes that hold even if the change disrupts nothing. */
  advice: string[];
  obstacles: Obstacle[];
  /** The engine asks for it, and no edited argument does: a destroy, a removed block, `-replace`, a taint. */
  requested?: boolean;
}

/** Something that stands in the way of a change, whatever the cap. */
export type Obstacle =
  | { kind: "protection"; reason: string }
  | { kind: "restartForbidden"; reason: string }
  /** The config declares a value that the change gives up and cannot ask for again. */
  | { kind: "declaredValue"; loss: Loss }
  /** A replacement that no edit asks for. `now` is what the live object has. */
  | { kind: "drift"; path: Path; now: string }
  /** hashicorp/google or the engine is expected to fail. That is their business, so it forbids nothing. */
  | { kind: "expectedFailure"; reason: string };

export const costAt = (outcome: Outcome, level: Level, rest?: Partial<Cost>): Cost => ({
  outcome,
  level,
  causes: [],
  calls: [],
  losses: [],
  notes: [],
  advice: [],
  obstacles: [],
  ...rest,
});

/** One warning, since the engines fold those with the same summary. */
export const asOneAdvice = (notes: readonly string[]): string[] => (notes.length > 0 ? [notes.join("\n")] : []);

export const expectedFailures = (reasons: readonly string[]): Obstacle[] =>
  reasons.map((reason) => ({ kind: "expectedFailure", reason }));

export const adviceOn = (changes: readonly Change[]): string[] =>
  distinct(changes.flatMap((change) => change.method.advice?.(change) ?? []));

export const unknownAmong = (changes: readonly Change[]): string =>
  showPaths(changes.filter(({ to }) => hasUnknown(to, "config")).map(({ path }) => path));

export const lossesOf = (steps: readonly Step[]): Loss[] => distinct(steps.flatMap(({ losses = [] }) => losses));

function outcomeOf({ power, members }: Resource, level: Level, steps: readonly Step[]): Outcome {
  if (steps.some(({ ofSwap }) => ofSwap === "forward")) return "swap";
  if (level === "live") return "change";
  if (members) return "members";
  if (level === "interrupt") return "interrupt";
  if (!power) return level === "replace" ? "pool" : "roll";
  const last = steps.findLast((step) => step.power !== undefined);
  if (!last || steps.some((step) => step.power === "pause")) return "restart";
  return last.power === "down" ? "stop" : "suspend";
}

/** The cost of an update's steps. `written` is the config without `ignore_changes` applied, as far as it is known. */
export function costOfSteps(resource: Resource, steps: readonly Step[], want: Attributes, written: Attributes): Cost {
  const level = levelOf(steps);
  const losses = lossesOf(steps);
  // To ask for a swap is to allow its stop.
  const isAllowed = steps.some(({ ofSwap, needsStop }) => ofSwap && needsStop);
  const reason = !isAllowed && steps.some(({ power }) => power === "pause") && resource.power?.forbidsRestart(want);
  const declared = losses.filter(({ certain, path, object }) => certain && path && at(written, ...path) === object);
  const rolled = resource.power ? [] : steps.flatMap((step) => (step.level === "restart" ? step.address : []));
  const rolls = Math.max(0, ...rolled.map((address) => rolled.filter((other) => other === address).length));
  const which = distinct(rolled).length > 1 ? "Some nodes are" : "Every node is";
  const notes = distinct(steps.flatMap(({ notes = [] }) => notes));
  return costAt(outcomeOf(resource, level, steps), level, {
    causes: distinct(steps.filter((step) => step.level === level).flatMap(({ paths, causes = paths }) => causes)),
    calls: steps.map(({ name }) => name),
    losses,
    notes: [...(rolls > 1 ? [`${which} re-created ${rolls} times, once for each of ${rolls} updates.`] : []), ...notes],
    advice: resource.members ? asOneAdvice(notes) : [],
    obstacles: [
      ...expectedFailures(steps.flatMap(({ fails = [] }) => fails)),
      ...(reason ? [{ kind: "restartForbidden", reason } as const] : []),
      ...declared.map((loss) => ({ kind: "declaredValue", loss }) as const),
    ],
  });
}

/** The same with what a plan has to say about the changes themselves. */
export function withAdvice(cost: Cost, changes: readonly Change[]): Cost {
  const causes = cost.causes.map(showPath);
  const nested = changes.flatMap((change) => [change, ...(change.parts ?? [])]);
  const unknown = unknownAmong(nested.filter(({ path }) => causes.includes(showPath(path))));
  const advice = adviceOn(changes);
  // What members suffer is worded with its own doubts.
  const gentler =
    unknown && cost.outcome !== "members"
      ? [`${unknown} is not known until apply, so the update may prove gentler than this.`]
      : [];
  return { ...cost, advice: [...cost.advice, ...advice], notes: distinct([...cost.notes, ...advice, ...gentler]) };
}

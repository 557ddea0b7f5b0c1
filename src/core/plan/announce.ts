import { isAbandoned, undeletable } from "../declare/controls.ts";
import type { Change } from "../declare/method.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { type Diagnostic, error, warning } from "../diagnostic.ts";
import { exceeds, isLevel, type Level } from "../level.ts";
import { type Attributes, hasUnknown, type Path, showPath } from "../value.ts";
import { levelOf, type Step } from "./steps.ts";

/** What a planned update or replacement costs. */
export interface Cost {
  level: Level;
  /** The fields that bring it to that level. */
  causes: Path[];
  calls: string[];
  loses: string[];
  notes: string[];
  /** The notes that hold even if the change disrupts nothing. */
  advice: string[];
}

const distinct = <T>(items: readonly T[]): T[] => [...new Set(items)];

export function costOf(
  resource: Resource,
  prior: Attributes,
  changes: readonly Change[],
  steps: readonly Step[],
): Cost {
  const replacing = changes.filter(({ method }) => method.effect === "replace");
  const adviceOn = (list: readonly Change[]) => list.flatMap((change) => change.method.advice?.(change) ?? []);
  const open = (list: readonly Change[]) =>
    list
      .filter(({ to }) => hasUnknown(to, "config"))
      .map(({ path }) => showPath(path))
      .join(", ");

  if (replacing.length > 0) {
    const notes = [...adviceOn(replacing), ...(resource.adviseOnReplacement?.(prior) ?? [])];
    if (open(replacing)) {
      notes.push(
        `${open(replacing)} is not known until apply. A planned replacement is final, even if the value proves ` +
          "unchanged. To find out, apply what it depends on first, with -target.",
      );
    }
    return {
      level: "replace",
      causes: replacing.map(({ path }) => path),
      calls: isAbandoned(prior) ? ["create"] : ["delete", "create"],
      loses: isAbandoned(prior) ? [] : resource.loses(prior, replacing[0]?.before),
      notes: distinct(notes),
      advice: [],
    };
  }
  const level = levelOf(steps);
  const causes = steps.filter((step) => step.level === level).flatMap(({ paths }) => paths);
  const shown = causes.map(showPath);
  const unknown = open(changes.filter(({ path }) => shown.includes(showPath(path))));
  return {
    level,
    causes: causes.filter((path, index) => shown.indexOf(showPath(path)) === index),
    calls: steps.map(({ name }) => name),
    advice: distinct(adviceOn(changes)),
    loses: distinct(steps.flatMap(({ loses = [] }) => loses)),
    notes: distinct([
      ...steps.flatMap(({ notes = [] }) => notes),
      ...adviceOn(changes),
      ...(unknown ? [`${unknown} is not known until apply, so the update may prove gentler than this.`] : []),
    ]),
  };
}

function detailOf({ causes, calls, loses, notes }: Cost): string {
  return [
    `Caused by: ${causes.map(showPath).join(", ")}`,
    `Calls: ${calls.join(", ")}`,
    ...(loses.length > 0 ? [`Lost: ${loses.join("; ")}`] : []),
    ...notes,
  ].join("\n");
}

export interface Verdict {
  resource: Resource;
  prior: Attributes;
  planned: Attributes;
  defaults: Attributes;
  cost: Cost;
  steps: readonly Step[];
}

/** The warning for a disruptive change, or the errors that forbid it. */
export function announce(verdict: Verdict): Diagnostic[] {
  const { resource, prior, cost } = verdict;
  const name = describe(resource, prior);
  const [path] = cost.causes;
  const refusals = refusalsOf(verdict);
  if (refusals.length > 0) {
    return refusals.map(([summary, reason]) => error(`${name} ${summary}`, `${reason}\n\n${detailOf(cost)}`, path));
  }
  if (cost.level === "live") return cost.advice.map((advice) => warning(`Check the change to ${name}`, advice));
  return [warning(`${name} ${outcomeOf(verdict)} (disruption: ${cost.level})`, detailOf(cost), path)];
}

function outcomeOf({ resource, cost, steps }: Verdict): string {
  if (cost.level === "replace") return "will be replaced";
  if (cost.level === "interrupt") return "will lose something that may be in use";
  const last = steps.findLast(({ power }) => power !== undefined);
  if (last && !steps.some(({ power }) => power === "pause"))
    return last.power === "down" ? "will be stopped" : "will be suspended";
  return resource.restartMeans ?? "will be restarted";
}

function refusalsOf({ resource, prior, planned, defaults, cost, steps }: Verdict): [string, string][] {
  const refusals: [string, string][] = [];
  const own = planned.max_disruption;
  const cap = own || defaults.max_disruption;
  // For an update, an unknown cap is checked when the engine plans again at apply time, before any call.
  if (isLevel(cap) && exceeds(cost.level, cap)) {
    const source = own ? "this resource" : "the provider or in STEADY_MAX_DISRUPTION";
    refusals.push([
      `needs a change at level ${cost.level}, above max_disruption = "${cap}"`,
      `The cap is set on ${source}. To allow the change, set max_disruption = "${cost.level}" on this resource.`,
    ]);
  }
  if (cost.level === "replace") {
    if (hasUnknown(cap)) {
      refusals.push([
        "cannot be replaced under a cap that is not known yet",
        "The engine would delete it before max_disruption is known.",
      ]);
    }
    const reason = undeletable(resource, prior);
    if (reason) refusals.push(["must be replaced, but may not be deleted", reason]);
    return refusals;
  }
  const forbidden = steps.some(({ power }) => power === "pause") && resource.power?.forbidsRestart(planned);
  if (forbidden) refusals.push(["needs a restart, which is not allowed", forbidden]);
  if (steps.some(({ discardsData }) => discardsData) && own !== "replace" && !hasUnknown(own)) {
    refusals.push(["would lose stored data", 'To accept the loss, set max_disruption = "replace" on this resource.']);
  }
  return refusals;
}

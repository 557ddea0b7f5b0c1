// A delete against the object that it affects. Either may be planned first, so whichever comes second makes this check.
import { allowedFor, approval } from "../cost/allow.ts";
import { costAt } from "../cost/cost.ts";
import { namesOf, verdictOn } from "../cost/verdict.ts";
import { type Diagnostic, error, warning } from "../diagnostic.ts";
import type { PlannedRemoval } from "../memory.ts";
import { type Attributes, asText } from "../value.ts";
import type { HandOver, Notes, Removal, Staying } from "./notes.ts";
import type { Blocker, Effect, Neighbour } from "./relation.ts";

interface Run {
  notes: Notes;
  defaults: Attributes;
}

/** Why the object `id`, which stays, rules the removal out. */
export function objectionsTo(
  removal: Removal,
  id: string,
  { subject, wants, drops }: Staying,
  { notes, defaults }: Run,
): Diagnostic[] {
  const { title, successor } = removal;
  const isWanted = (keys: string[]) => keys.some((key) => wants.includes(key));
  const verb = successor === undefined ? "deleted" : "replaced";

  const follower = removal.blockers.find(({ by, follows }) => by.id === id && follows);
  if (follower && removal.goesFirst) return [objectionOfFollower(removal, follower, { notes, defaults })];
  // A replacement that is created first has another name, whatever its plan shows.
  if (follower && successor === removal.id) return [];

  // Under the same name the old one must go first, and the engine updates its users only afterwards.
  const blocker = removal.blockers.find(
    ({ by, kind, keys }) =>
      by.id === id && (kind === "owner" || (kind === "user" && (successor === removal.id || isWanted(keys)))),
  );
  if (blocker) {
    const summary = `${title} cannot be ${verb} while ${subject.title} stays`;
    const advice = `If you pass -replace for ${subject.title} too, set ${approval(subject.names[0] ?? id, "replace", defaults)}`;
    if (successor !== removal.id && blocker.keys.every((key) => drops.includes(key))) {
      const order =
        `This plan gives ${subject.title} another, but the engine may delete the old one first, which fails and ` +
        "changes nothing. Set create_before_destroy on it, or keep it in the config until the swap is applied.";
      return [warning(`${title} can be ${verb} only after the swap`, order)];
    }
    if (successor !== removal.id && isWanted(blocker.keys)) return [error(summary, blocker.reason)];
    // The engine tells of -replace or a trigger only after this plan has passed.
    const mayGoToo =
      (removal.requested && successor !== undefined) ||
      allowedFor(subject.names, defaults, { exactly: true }) === "replace" ||
      notes.hasTriggers();
    const risk = `Unless this plan shows ${subject.title} as replaced, the apply fails before it deletes this object.`;
    return [mayGoToo ? warning(summary, `${blocker.reason}\n${risk}`) : error(summary, `${blocker.reason}\n${advice}`)];
  }

  return removal.effects
    .filter(({ on }) => on.id === id)
    .flatMap(({ keys, level, losses }) => {
      const comesBack = successor === removal.id || successor === "" || notes.isCreated(removal.id);
      if (keys.includes(removal.id) && wants.includes(removal.id) && !comesBack) {
        const detail = `${title} is ${verb} by this plan, and the config still names it. Remove it there too, or keep it.`;
        return [error(`${subject.title} would lose a value that its config declares`, detail)];
      }
      const cost = costAt("interrupt", level, { losses, notes: [`Caused by: ${title} is ${verb}`] });
      const { refusals, diagnostics } = verdictOn(subject, cost, { defaults });
      return removal.capped && refusals.length > 0 ? diagnostics : [];
    });
}

/** The objections of all the neighbours that have been planned so far. */
export function objectionsOfNeighbours(removal: Removal, run: Run): Diagnostic[] {
  const ids = new Set([...removal.effects.map(({ on }) => on.id), ...removal.blockers.map(({ by }) => by.id)]);
  return [...ids].flatMap((id) => {
    const staying = run.notes.stayingOf(id);
    return staying ? objectionsTo(removal, id, staying, run) : [];
  });
}

/** Whether the plans so far take it from its holder. */
export function isGivenUp(holder: string, { key, claim }: Pick<HandOver, "key" | "claim">, notes: Notes): boolean {
  const isTaken = ({ effects }: Removal) => effects.some(({ keys }) => keys.includes(key));
  const removal = notes.removalOf(holder);
  return (
    notes.removalsAffecting(holder).some(isTaken) ||
    (removal !== undefined && !removal.wants?.includes(claim)) ||
    notes.stayingOf(holder)?.drops.includes(key) === true
  );
}

/** Against the replacements that need what the object `id`, which has just been planned, turns out to keep. */
export const objectionsOfHolder = (id: string, notes: Notes): Diagnostic[] =>
  notes.handOversFrom(id).flatMap((handOver) => (isGivenUp(id, handOver, notes) ? [] : handOver.refusal));

/** Why a user that has been planned to stay rules out a replacement that it cannot follow. */
function objectionOfFollower({ title }: Removal, { by, reason }: Blocker, { notes, defaults }: Run): Diagnostic {
  const summary = `${title} cannot be replaced while ${by.title} uses it`;
  const names = namesOf(by.id);
  // The engine tells of -replace or a trigger only after this plan has passed.
  if (allowedFor(names, defaults, { exactly: true }) === "replace" || notes.hasTriggers())
    return warning(summary, `${reason}\n${riskOf(by)}`);
  const approve = approval(names[0] ?? by.id, "replace", defaults);
  return error(summary, `${reason}\nIf you pass -replace for ${by.title} too, set ${approve}`);
}

const riskOf = ({ title }: Neighbour) =>
  `Unless this plan deletes or replaces ${title}, the apply fails before it deletes this object.`;

/** For the followers that have had no plan yet. One may come later, or never, as for an object of another state. */
export function warnOfFollowers({ title, blockers, goesFirst }: Removal, notes: Notes): Diagnostic[] {
  return blockers
    .filter(({ follows, by }) => goesFirst && follows && !notes.isPlanned(by.id))
    .map(({ by, reason }) => warning(`${title} is replaced, and ${by.title} uses it`, `${riskOf(by)}\n${reason}`));
}

/**
 * A saved plan may be applied under another cap than it was made under. The neighbours' own caps are not known by then,
 * so the provider's stands for them.
 */
export function objectionsOfNewCap(
  planned: PlannedRemoval,
  title: string,
  effects: readonly Effect[],
  defaults: Attributes,
): Diagnostic[] {
  const { providerCap, requested } = planned;
  if (providerCap === undefined || providerCap === asText(defaults.max_disruption)) return [];
  return effects.flatMap(({ on, level, losses }) => {
    const neighbour = { title: on.title, names: namesOf(on.id), cap: null };
    const cost = costAt("interrupt", level, { losses, requested, notes: [`Caused by: the delete of ${title}`] });
    const { refusals, diagnostics } = verdictOn(neighbour, cost, { defaults });
    return refusals.length > 0 ? diagnostics : [];
  });
}

/** For an object that one block deletes and another creates. Whichever is planned second says so. */
export function warnOfRename(id: string, notes: Notes): Diagnostic[] {
  const removal = notes.removalOf(id);
  if (!removal || removal.successor !== undefined || removal.begun || !notes.isCreated(id)) return [];
  const detail =
    "If its block was only renamed, or its key changed, add a `moved` block, and the object stays as it is.";
  return [warning(`${removal.title} is both deleted and created by this plan`, detail)];
}

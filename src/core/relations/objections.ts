// A delete against the object that it affects. Either may be planned first, so whichever comes second makes this check.
import { costAt } from "../cost/cost.ts";
import { verdictOn } from "../cost/verdict.ts";
import { type Diagnostic, error, warning } from "../diagnostic.ts";
import type { Attributes } from "../value.ts";
import type { Notes, Removal, Staying } from "./notes.ts";

/** Why the object `id`, which stays, rules the removal out. */
export function objectionsTo(
  removal: Removal,
  id: string,
  { subject, wants }: Staying,
  { notes, defaults }: { notes: Notes; defaults: Attributes },
): Diagnostic[] {
  const { title, successor } = removal;
  const isWanted = (keys: string[]) => keys.some((key) => wants.includes(key));
  const verb = successor === undefined ? "deleted" : "replaced";

  // Under the same name the old one must go first, and the engine updates its users only afterwards.
  const blocker = removal.blockers.find(
    ({ by, kind, keys }) =>
      by.id === id && (kind === "owner" || (kind === "user" && (successor === removal.id || isWanted(keys)))),
  );
  if (blocker) return [error(`${title} cannot be ${verb} while ${subject.title} stays`, blocker.reason)];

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
export function objectionsOfNeighbours(removal: Removal, run: { notes: Notes; defaults: Attributes }): Diagnostic[] {
  const ids = new Set([...removal.effects.map(({ on }) => on.id), ...removal.blockers.map(({ by }) => by.id)]);
  return [...ids].flatMap((id) => {
    const staying = run.notes.stayingOf(id);
    return staying ? objectionsTo(removal, id, staying, run) : [];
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

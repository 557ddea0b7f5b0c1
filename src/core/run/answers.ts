// Which differences between a config and a freshly written object are the server's answers. See ../baseline.ts.
import { baselineOf, discrepanciesIn, isDisruptive } from "../baseline.ts";
import { setsBeta } from "../beta.ts";
import { encode } from "../codec.ts";
import type { Call, Change } from "../declare/method.ts";
import type { Resource } from "../declare/resource.ts";
import type { Discrepancy } from "../memory.ts";
import { changesBetween } from "../plan/changes.ts";
import { propose } from "../plan/propose.ts";
import { rebase } from "../plan/rebase.ts";
import { workFor } from "../plan/work.ts";
import type { World } from "../scope.ts";
import { type Attributes, asList, at, equal, isEmpty, overlap, type Path, put } from "../value.ts";
import { isUnchanged } from "./read-back.ts";
import type { Target } from "./record.ts";

/** What the next plan would change if it knew no baseline. That includes values which the server has added unasked. */
export const changesAhead = ({ fields }: Resource, config: Attributes, state: Attributes, world: World): Change[] =>
  changesBetween(fields, state, propose(fields, config, state, world).planned, world);

export function insertFor(
  resource: Resource,
  target: Pick<Target, "planned" | "written" | "declares">,
  world: World,
): Call {
  const { planned: want, written, declares } = target;
  const { fields } = resource;
  const api = { live: {}, current: {}, request: encode(fields, want, world) };
  const work = workFor({ fields, address: resource.address(want), have: {}, want, world, declares, api });
  return { ...resource.create(work, written), beta: setsBeta(fields, want) };
}

/** What only a restart or a replacement could set later is in the insert. The power state takes a call of its own. */
const mustBeInInsert = ({ power }: Resource, change: Change): boolean =>
  isDisruptive(change) && change.path[0] !== power?.field;

/** Whether the insert had the say over this value. An address's labels, for one, need a call of their own. */
export function isSetByInsert(resource: Resource, change: Change, world: World): boolean {
  if (change.method.followsCreate) return false;
  // In a read, a mirrored block stands beside what it mirrors, so a request built from that would not show its part.
  const isMirrored = change.path.length > 1 && resource.mirrors?.includes(String(change.path[0]));
  const mayFollow = resource.createsInSteps && change.method.effect === "call" && !change.parts && !isMirrored;
  if (!mayFollow && mustBeInInsert(resource, change)) return true;
  const requestWith = (value: Change["to"]) => {
    const want = put(change.after.root, change.path, value);
    return JSON.stringify(insertFor(resource, { planned: want, written: want, declares: () => true }, world));
  };
  return requestWith(change.to) !== requestWith(change.from);
}

/** For a create whose result was not read, when only its plan is left. A null in that may stand for any value. */
export function answersToInsert(resource: Resource, planned: Attributes, state: Attributes, world: World) {
  const { fields } = resource;
  const want = rebase(fields, { prior: state, planned, live: state }, world);
  const changes = changesBetween(fields, state, want, world).filter(
    (change) => mustBeInInsert(resource, change) && isSetByInsert(resource, change, world),
  );
  const wasSet = ({ path, declared, isEntry }: Discrepancy) => !isEmpty(isEntry ? at(planned, ...path) : declared);
  return discrepanciesIn(changes).filter(wasSet);
}

const costsNothing = ({ method }: Change): boolean => method.effect !== "refuse" && method.level === "live";

/** For an update that a later run has seen succeed. Others have had time to edit the object, so a free change is drift. */
export function answersToAwaited({ fields }: Resource, awaited: Discrepancy[], state: Attributes, world: World) {
  const holding = (side: "declared" | "returned") => awaited.reduce((all, one) => put(all, one.path, one[side]), state);
  const [prior, planned] = [holding("returned"), holding("declared")];
  const changes = changesBetween(fields, state, rebase(fields, { prior, planned, live: state }, world), world);
  const costly = changes.filter((change) => !costsNothing(change));
  return discrepanciesIn(costly).filter((one) => !isUnchanged(one, prior, baselineOf(world.memory)));
}

/** The object around an update, and what that has written. */
interface Written {
  before: Attributes;
  paths: Path[];
  /** Where the object differs from the plan. */
  unmet: Discrepancy[];
}

/**
 * The next plan's changes, `ahead`, also show what came in place of a missing entry, and what our calls changed on the
 * side. Someone else may have done the latter meanwhile, so it is left to show as drift where that costs nothing.
 */
export function answersToUpdate({ before, paths, unmet }: Written, ahead: Change[]): Discrepancy[] {
  const isNew = ({ path, returned, isEntry }: Discrepancy) => {
    const old = at(before, ...path) ?? null;
    return isEntry ? returned !== null && !asList(old).some((entry) => equal(entry, returned)) : !equal(old, returned);
  };
  const isOurDoing = (change: Change) =>
    !costsNothing(change) ||
    unmet.some(({ path }) => overlap(path, change.path)) ||
    (change.field.kind.shape === "block" && paths.some((path) => equal(path, change.path))) ||
    (change.field.kind.shape === "scalar" && change.path.length > 1 && paths.some(([top]) => top === change.path[0]));
  const found = discrepanciesIn(ahead.filter(isOurDoing)).filter(isNew);
  const isRefined = ({ path, declared }: Discrepancy) =>
    found.some((other) => equal([other.path, other.declared], [path, declared]));
  return [...unmet.filter((one) => !isRefined(one)), ...found];
}

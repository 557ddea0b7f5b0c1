import { apartFrom, asDeclared, baselineOf, stillUnmet } from "../baseline.ts";
import { mayHaveBeta, observe, setsBeta } from "../beta.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { failedAs, messageOf, warning } from "../diagnostic.ts";
import { type Memory, type Suspected, withFindings } from "../memory.ts";
import { withOwnership, withoutLapsedClaims } from "../ownership.ts";
import { changesBetween } from "../plan/changes.ts";
import { rememberDrift } from "../plan/drift.ts";
import { type Attributes, equal, type JsonObject } from "../value.ts";
import { answersToAwaited, answersToInsert } from "./answers.ts";
import { withBasisRead } from "./basis.ts";
import { readUntil } from "./lag.ts";
import type { Outcome, Runtime } from "./ports.ts";
import { keepingClaims } from "./record.ts";
import { stateOf } from "./state.ts";
import { type Limit, Task } from "./task.ts";

/** How long a refresh waits for an operation of ours. A pool's update may take hours. */
const REFRESH_PATIENCE: Limit = { ms: 2 * 60_000, text: "2m" };

export async function refresh(
  resource: Resource,
  stored: Attributes,
  remembered: Memory,
  task: Task,
): Promise<Outcome> {
  const caughtUp = await catchUpBriefly(resource, stored, remembered, task);
  const hasEnded = remembered.unfinished?.operation !== caughtUp.unfinished?.operation;
  // The wait is brief, as the stored state may have shown the operation's work already.
  const mayLag = ({ state }: Outcome) => hasEnded && state && equal(keepingClaims(resource, state, stored), stored);
  const read = () => readAs(resource, stored, caughtUp, task);
  const seen = await readUntil(task, read, (one) => !mayLag(one), { briefly: true });
  const outcome = await withBasisRead(resource, seen, task.runtime);
  const { state, memory } = outcome;
  const isAccountedFor = remembered.unfinished?.operation || remembered.unfinished?.creating;
  if (!state || !resource.resendsFailedUpdates || isAccountedFor || memory.ownership?.imported) return outcome;
  const suspected = await suspectedUpdate(resource, stored, state, memory, task);
  return { ...outcome, memory: { ...memory, unfinished: { ...memory.unfinished, suspected } } };
}

/** A value that changed may be one whose update is running, or has failed. The plan decides whose update that is. */
async function suspectedUpdate(
  resource: Resource,
  stored: Attributes,
  state: Attributes,
  memory: Memory,
  task: Task,
): Promise<Suspected | undefined> {
  const changes = await task.compute(memory, (world) => changesBetween(resource.fields, state, stored, world), {
    quiet: true,
  });
  const changed = changes.filter(({ method }) => method.effect === "call").map(({ path, to }) => ({ path, value: to }));
  const earlier = memory.unfinished?.suspected;
  if (changed.length === 0 && !earlier) return undefined;
  const joined = (older: Suspected["values"] = []) => [
    ...older,
    ...changed.filter(({ path }) => !older.some((known) => equal(known.path, path))),
  ];
  try {
    const operation = await task.runtime.cloud.unfinishedUpdate(resource.address(stored), task.watch);
    const values = joined((earlier?.operation ?? operation) === operation ? earlier?.values : []);
    return operation && values.length > 0 ? { operation, values } : undefined;
  } catch (cause) {
    if (!failedAs(cause, "lost")) throw cause;
    task.warn(
      warning(`Cannot tell whether the last update of ${describe(resource, stored)} succeeded`, messageOf(cause)),
    );
    return { ...earlier, values: joined(earlier?.values) };
  }
}

async function readAs(resource: Resource, stored: Attributes, remembered: Memory, task: Task): Promise<Outcome> {
  const { creating, swap: _, awaited = [], ...rest } = remembered.unfinished ?? {};
  const isRunning = rest.operation !== undefined;
  const unfinished = isRunning && awaited.length > 0 ? { ...rest, awaited } : rest;
  const look = async () =>
    (!stored.id && (await withBetaArguments(resource, stored, task))) ||
    observe(resource, stored, task, remembered.findings?.basis?.beta);
  const live = await readUntil(task, look, (seen) => seen !== undefined || !creating || isRunning);
  // While its create runs, an object may be missing or half made.
  if (creating && isRunning) return { state: stored, memory: remembered, diagnostics: task.diagnostics };
  if (!live) return { state: null, memory: {}, diagnostics: task.diagnostics };

  const stop = await resource.power?.lastStop(live, remembered.findings?.stop, task);
  const swap = resource.swap?.isUnfinished(live) || undefined;
  const { state, memory } = await task.compute(
    withFindings({ ...remembered, unfinished: { ...unfinished, swap } }, { stop }),
    (world) => {
      const seen = stateOf(resource, live, stored, world);
      const state = isRunning ? keepingClaims(resource, seen, stored) : seen;
      const ended = isRunning ? [] : awaited;
      const older = apartFrom(
        stillUnmet(baselineOf(remembered), state),
        ended.map(({ path }) => path),
      );
      const known = creating
        ? answersToInsert(resource, stored, state, world)
        : [...older, ...(ended.length > 0 ? answersToAwaited(resource, ended, state, world) : [])];
      const owned = withoutLapsedClaims(resource, asDeclared(state, known), withOwnership(resource, stored, world));
      return { state, memory: withFindings(owned, { baseline: known.length > 0 ? known : undefined }) };
    },
  );
  // What an import starts from is no state.
  const [was, now] = [asDeclared(stored, baselineOf(memory)), asDeclared(state, baselineOf(memory))];
  const drift = stored.id ? rememberDrift(resource.fields, was, now, remembered.ownership?.drift) : undefined;
  return { state, memory: { ...memory, ownership: { ...memory.ownership, drift } }, diagnostics: task.diagnostics };
}

/** An import has no state to tell whether the object needs the beta API, so it looks. Without that API it goes on. */
async function withBetaArguments(resource: Resource, located: Attributes, task: Task): Promise<JsonObject | undefined> {
  if (!mayHaveBeta(resource.fields)) return undefined;
  const live = await observe(resource, located, task, true).catch((cause) => {
    if (!failedAs(cause, "refused")) throw cause;
  });
  if (!live) return undefined;
  const state = await task.compute({}, (world) => stateOf(resource, live, located, world), { quiet: true });
  return setsBeta(resource.fields, state) ? live : undefined;
}

/** Remembers which of the objects that would go with this one have a resource, as the run that deletes it may not see them. */
export function withManaged(resource: Resource, outcome: Outcome, { notes }: Runtime): Outcome {
  const { state, memory } = outcome;
  const along = (state && resource.deletion?.autoDeletes?.(state)) ?? [];
  const managed = along.filter((id) => memory.findings?.managed?.includes(id) || notes.isManaged(id));
  return { ...outcome, memory: withFindings(memory, { managed: managed.length > 0 ? managed : undefined }) };
}

/** Awaits the operation that an earlier run stopped watching. Returns the memory to store from then on. */
export async function catchUp(resource: Resource, stored: Attributes, remembered: Memory, task: Task): Promise<Memory> {
  const { intent: _, ...memory } = remembered;
  const { operation, creating, fields, awaited, swap } = memory.unfinished ?? {};
  if (!operation) return memory;
  try {
    await task.wait(operation);
    return { ...memory, unfinished: { creating, awaited, swap } };
  } catch (cause) {
    if (failedAs(cause, "cancelled", "timeout")) throw cause;
    // Operations expire, so one that cannot be followed must not stand in the way for ever.
    const lost = failedAs(cause, "lost", "refused");
    const summary = `An earlier operation on ${describe(resource, stored)} ${lost ? "cannot be followed" : "did not succeed"}`;
    task.warn(warning(summary, messageOf(cause)));
    return { ...memory, unfinished: { fields, swap, creating: lost ? creating : undefined } };
  }
}

/** The same, except that an update or a delete which goes on is left to the next apply. */
async function catchUpBriefly(
  resource: Resource,
  stored: Attributes,
  remembered: Memory,
  outer: Task,
): Promise<Memory> {
  const { intent: _, ...memory } = remembered;
  if (!memory.unfinished?.operation) return memory;
  // The stand-in for a new object lacks what the server assigns, so nothing can be planned from it.
  if (memory.unfinished.creating) return catchUp(resource, stored, memory, outer);
  const limit = { ...REFRESH_PATIENCE, ms: REFRESH_PATIENCE.ms * (outer.runtime.pace ?? 1) };
  return Task.run(outer.runtime, limit, true, async (task) => {
    try {
      return await catchUp(resource, stored, memory, task);
    } catch (cause) {
      if (!failedAs(cause, "timeout")) throw cause;
      const detail = `The plan stopped waiting after ${limit.text}. An apply that changes the object waits for it.`;
      task.warn(warning(`An earlier operation on ${describe(resource, stored)} is still running`, detail));
      return memory;
    } finally {
      task.diagnostics.forEach(outer.warn);
    }
  });
}

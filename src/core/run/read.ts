import { decode } from "../codec.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { failedAs, messageOf, warning } from "../diagnostic.ts";
import { type Memory, withFindings } from "../memory.ts";
import { withOwnership, withoutLapsedClaims } from "../ownership.ts";
import { changesBetween } from "../plan/changes.ts";
import { rememberDrift } from "../plan/drift.ts";
import { type Attributes, showPath } from "../value.ts";
import type { Outcome, Runtime } from "./ports.ts";
import type { Task } from "./task.ts";

export async function refresh(
  resource: Resource,
  stored: Attributes,
  remembered: Memory,
  task: Task,
): Promise<Outcome> {
  const outcome = await readAs(resource, stored, await catchUp(resource, stored, remembered, task), task);
  const { state, memory } = outcome;
  if (!state || !resource.resendsFailedUpdates || remembered.unfinished?.operation || memory.ownership?.imported)
    return outcome;

  // A killed run remembers nothing, so a value that changed may be one whose update is running, or has failed.
  const changes = await task.compute(memory, (world) => changesBetween(resource.fields, state, stored, world), {
    quiet: true,
  });
  const changed = changes.filter(({ method }) => method.effect === "call").map(({ path }) => showPath(path));
  if (changed.length === 0) return outcome;
  const ending = await endOf(resource, stored, task, async () => {
    const operation = await task.runtime.cloud.lastUpdate(resource.address(stored), task.watch);
    if (operation) await task.wait(operation);
  });
  const fields = [...new Set([...(memory.unfinished?.fields ?? []), ...changed])];
  return readAs(resource, stored, ending === "failed" ? { ...memory, unfinished: { fields } } : memory, task);
}

async function readAs(resource: Resource, stored: Attributes, memory: Memory, task: Task): Promise<Outcome> {
  const live = await resource.observe(stored, task);
  if (!live) return { state: null, memory: {}, diagnostics: task.diagnostics };
  const stop = await resource.power?.lastStop(live, memory.findings?.stop, task);
  const result = await task.compute(withFindings(memory, { stop }), (world) => {
    const state = decode(resource.fields, live, stored, world);
    return { state, memory: withoutLapsedClaims(resource, state, withOwnership(resource, stored, world)) };
  });
  // What an import starts from is no state.
  const drift = stored.id ? rememberDrift(resource.fields, stored, result.state, memory.ownership?.drift) : undefined;
  return {
    state: result.state,
    memory: { ...result.memory, ownership: { ...result.memory.ownership, drift } },
    diagnostics: task.diagnostics,
  };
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
  const { operation, ...rest } = memory.unfinished ?? {};
  if (!operation) return memory;
  const ending = await endOf(resource, stored, task, () => task.wait(operation));
  return { ...memory, unfinished: ending === "succeeded" ? {} : rest };
}

async function endOf(resource: Resource, stored: Attributes, task: Task, wait: () => Promise<void>) {
  try {
    await wait();
    return "succeeded";
  } catch (cause) {
    if (failedAs(cause, "cancelled", "timeout")) throw cause;
    // Operations expire, so one that cannot be followed must not stand in the way for ever.
    const lost = failedAs(cause, "lost", "refused");
    const summary = `An earlier operation on ${describe(resource, stored)} ${lost ? "cannot be followed" : "did not succeed"}`;
    task.warn(warning(summary, messageOf(cause)));
    return lost ? "unknown" : "failed";
  }
}

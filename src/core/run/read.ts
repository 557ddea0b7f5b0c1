import { decode } from "../codec.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { failedAs, messageOf, warning } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import { withOwnership } from "../ownership.ts";
import type { Attributes } from "../value.ts";
import type { Outcome } from "./ports.ts";
import type { Task } from "./task.ts";

export async function refresh(
  resource: Resource,
  stored: Attributes,
  remembered: Memory,
  task: Task,
): Promise<Outcome> {
  const memory = await catchUp(resource, stored, remembered, task);
  const live = await resource.observe(stored, task);
  if (!live) return { state: null, memory: {}, diagnostics: task.diagnostics };
  memory.stop = await resource.power?.lastStop(live, memory.stop, task);
  const result = await task.compute(memory, (world) => ({
    state: decode(resource.fields, live, stored, world),
    memory: withOwnership(resource, stored, world).memory,
  }));
  return { ...result, diagnostics: task.diagnostics };
}

/** Awaits the operation that an earlier run stopped watching. Returns the memory to store from then on. */
export async function catchUp(resource: Resource, stored: Attributes, remembered: Memory, task: Task): Promise<Memory> {
  const { intent: _, operation, ...memory } = remembered;
  if (!operation) return memory;
  try {
    await task.wait(operation);
    return { ...memory, unfinished: undefined };
  } catch (cause) {
    if (failedAs(cause, "cancelled", "timeout")) throw cause;
    // Operations expire, so one that cannot be followed must not stand in the way for ever.
    const verdict = failedAs(cause, "lost") ? "can no longer be followed" : "did not succeed";
    task.warn(warning(`An earlier operation on ${describe(resource, stored)} ${verdict}`, messageOf(cause)));
    return memory;
  }
}

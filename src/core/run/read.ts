import { decode } from "../codec.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { isUnsettled, messageOf, warning } from "../diagnostic.ts";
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
  const { intent: _, operation, ...memory } = remembered;
  if (operation) {
    try {
      await task.wait(operation);
      memory.unfinished = undefined;
    } catch (cause) {
      if (isUnsettled(cause)) throw cause;
      task.warn(warning(`An earlier operation on ${describe(resource, stored)} did not succeed`, messageOf(cause)));
    }
  }
  const live = await resource.observe(stored, task);
  if (!live) return { state: null, memory: {}, diagnostics: task.diagnostics };
  memory.stop = await resource.power?.lastStop(live, memory.stop, task);
  const result = await task.compute(memory, (world) => ({
    state: decode(resource.fields, live, stored, world),
    memory: withOwnership(resource, stored, world).memory,
  }));
  return { ...result, diagnostics: task.diagnostics };
}

import { isAbandoned, undeletable } from "../declare/controls.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { diagnose, failedAs, InputError, isUnsettled } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import { rootScope } from "../scope.ts";
import type { Attributes } from "../value.ts";
import type { Outcome } from "./ports.ts";
import { newRequestId } from "./request-id.ts";
import type { Task } from "./task.ts";

export async function remove(resource: Resource, prior: Attributes, memory: Memory, task: Task): Promise<Outcome> {
  const name = describe(resource, prior);
  const reason = undeletable(resource, prior);
  if (reason) throw new InputError(`${name} may not be deleted`, reason);
  const gone = { state: null, memory: {}, diagnostics: task.diagnostics };
  const live = isAbandoned(prior) ? undefined : await resource.observe(prior, task);
  if (!live) return gone;

  const calls = await task.compute(memory, (world) =>
    resource.remove({
      address: resource.address(prior),
      have: prior,
      want: {},
      scope: rootScope(world, prior),
      live,
      current: {},
      request: {},
      declares: () => false,
    }),
  );
  let operation: string | undefined;
  try {
    for (const call of calls) {
      operation = undefined;
      operation = await task.submit(call, newRequestId());
      await task.wait(operation);
    }
    return gone;
  } catch (cause) {
    // A 404 may be about something else that the call names, so only a read proves that the object is gone.
    if (failedAs(cause, "missing") && !(await resource.observe(prior, task))) return gone;
    const { intent: _, ...kept } = memory;
    return {
      state: prior,
      memory: { ...kept, operation: isUnsettled(cause) ? operation : undefined },
      diagnostics: [...task.diagnostics, diagnose(`Could not delete ${name}`, cause)],
    };
  }
}

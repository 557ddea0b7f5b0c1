import { decode } from "../codec.ts";
import { isAbandoned, undeletable } from "../declare/controls.ts";
import type { Call } from "../declare/method.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { diagnose, InputError, isUnsettled, warning } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import { rootScope, type World } from "../scope.ts";
import { type Attributes, asText, type JsonObject } from "../value.ts";
import { Attempt } from "./attempt.ts";
import { wasTakenOver } from "./evidence.ts";
import type { Outcome } from "./ports.ts";
import { catchUp } from "./read.ts";
import { LAST_READ_LIMIT, type Task } from "./task.ts";

export async function remove(resource: Resource, prior: Attributes, stored: Memory, task: Task): Promise<Outcome> {
  const name = describe(resource, prior);
  const reason = undeletable(resource, prior);
  if (reason) throw new InputError(`${name} may not be deleted`, reason);
  const gone = { state: null, memory: {}, diagnostics: task.diagnostics };
  if (isAbandoned(prior)) return gone;
  if (wasTakenOver(asText(prior.id), task.runtime.journal)) {
    const detail = "This apply took the same object over as its replacement, so it was left alone.";
    task.warn(warning(`${name} was not replaced`, detail));
    return gone;
  }

  const memory = await catchUp(resource, prior, stored, task);
  const live = await resource.observe(prior, task);
  const calls = live ? await task.compute(memory, (world) => callsFor(resource, prior, live, world)) : [];
  let attempt: Attempt | undefined;
  const send = async (call: Call, count = 1): Promise<void> => {
    attempt = new Attempt(call);
    try {
      await attempt.run(task);
    } catch (cause) {
      if (!(await task.backOff(cause, count))) throw cause;
      await send(call, count + 1);
    }
  };
  try {
    for (const call of calls) await send(call);
    return gone;
  } catch (cause) {
    // Only a read proves anything: a 404 may be about something else, and a delete that we lost may have worked.
    const isGone = async (last: Task) => !(await resource.observe(prior, last));
    if (await task.regardless(LAST_READ_LIMIT, isGone).catch(() => false)) return gone;
    return {
      state: prior,
      memory: { ...memory, operation: isUnsettled(cause) ? attempt?.operation : undefined },
      diagnostics: [...task.diagnostics, diagnose(`Could not delete ${name}`, cause)],
    };
  }
}

function callsFor(resource: Resource, prior: Attributes, live: JsonObject, world: World): Call[] {
  const { birthField } = resource;
  const born = birthField && asText(prior[birthField]);
  // Such as its own replacement, if `create_before_destroy` found the name free.
  if (born && Date.parse(born) < Date.parse(asText(decode(resource.fields, live, prior, world)[birthField]))) {
    const detail = "The object of that name was created after the one that the plan was to delete, and was left alone.";
    world.report(warning(`${describe(resource, prior)} was gone already`, detail));
    return [];
  }
  return resource.remove({
    address: resource.address(prior),
    have: prior,
    want: {},
    scope: rootScope(world, prior),
    live,
    current: {},
    request: {},
    declares: () => false,
  });
}

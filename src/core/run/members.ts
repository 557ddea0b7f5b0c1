// The wait for an object's members, once its own calls are done.
import { observe } from "../beta.ts";
import type { Resource } from "../declare/resource.ts";
import { failedAs, messageOf } from "../diagnostic.ts";
import { type Attributes, filterKeys } from "../value.ts";
import { stateOf } from "./state.ts";
import { LAST_READ_LIMIT, type Task } from "./task.ts";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5_000;

export interface Waited {
  state: Attributes;
  /** Why the wait ended before they were ready. */
  trouble?: string;
  isNoneUp?: boolean;
}

/** Never throws: the change is made, and must be stored whatever becomes of the wait. */
export async function awaitMembers(resource: Resource, state: Attributes, task: Task): Promise<Waited> {
  const { members } = resource;
  if (!members?.isAwaited(state)) return { state };
  let pending: string | undefined;
  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      pending = await members.pending(state, task);
      if (!pending) return { state: await withFreshOutputs(resource, state, task) };
      await task.sleep(pause);
    }
  } catch (cause) {
    const { troubles, isNoneUp } = await task
      .uncancellable(LAST_READ_LIMIT, (last) => members.examine(state, last))
      .catch((refusal) => ({ troubles: [`Steady could not ask why: ${messageOf(refusal)}`], isNoneUp: false }));
    const trouble = [messageOf(cause), pending ?? [], troubles].flat().join("\n");
    // A wait that was cut short proves nothing about them.
    return { state, trouble, isNoneUp: isNoneUp && failedAs(cause, "timeout") };
  }
}

/** What others have edited during the wait is left for the next refresh, which knows it for drift. */
async function withFreshOutputs(resource: Resource, state: Attributes, task: Task): Promise<Attributes> {
  const live = await observe(resource, state, task);
  if (!live) return state;
  const fresh = await task.compute({}, (world) => stateOf(resource, live, state, world), { quiet: true });
  return { ...state, ...filterKeys(fresh, (name) => resource.fields[name]?.role === "output") };
}

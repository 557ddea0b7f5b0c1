// A disk that is replaced under its own name is detached from its VMs on the way. Their configs still name it, and the
// engine may never ask about them, so the create puts it back.
import { describe, type Resource } from "../declare/resource.ts";
import { messageOf, warning } from "../diagnostic.ts";
import { deletionOf, effectsOf, NO_CLAIMS } from "../plan/removal.ts";
import type { Step } from "../plan/steps.ts";
import type { Attributes } from "../value.ts";
import { Attempt } from "./attempt.ts";
import { Executor } from "./executor.ts";
import { readUntil } from "./lag.ts";
import type { Task } from "./task.ts";
import { inTurn } from "./turns.ts";

/** Returns the state, which shows its users. Trouble is a warning, as an error would taint the new object. */
export async function reattach(
  resource: Resource,
  created: Attributes,
  steps: readonly Step[],
  task: Task,
): Promise<Attributes> {
  const { activity } = task.runtime;
  const id = resource.id(created);
  const executor = new Executor(resource, created);
  for (const { affects, undo } of steps) {
    if (!affects || !undo) continue;
    const user = affects.on;
    const isAttached = async () => {
      const { have } = await executor.observe(task);
      const { steps: links } = await task.compute({}, (world) => deletionOf(resource, have, world, NO_CLAIMS));
      return effectsOf(links).some(({ on }) => on.id === user.id);
    };
    const attach = async () => {
      if (activity.giversOf(id).includes(user.id) || (await isAttached())) return;
      await new Attempt(undo(created)).runPatiently(task);
      // The VM's own update may come next, and would not drop a disk that its read does not show yet.
      await readUntil(task, isAttached, Boolean).catch(() => {});
    };
    await inTurn(user.id, attach).catch((cause) => {
      const summary = `${describe(resource, created)} was created, but is not attached to ${user.title} again`;
      task.warn(warning(summary, `${messageOf(cause)}\nIf its config names it, the next plan shows what is left.`));
    });
  }
  return executor.observe(task).then(
    ({ have }) => have,
    () => created,
  );
}

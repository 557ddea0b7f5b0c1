import { withoutUnknowns } from "../codec.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { error, failedAs, InputError, isUnsettled, messageOf } from "../diagnostic.ts";
import type { Memory } from "../memory.ts";
import { changesBetween } from "../plan/changes.ts";
import { wantedPower } from "../plan/plan.ts";
import { type Attributes, asObject, put, showPath } from "../value.ts";
import { Executor } from "./executor.ts";
import type { Outcome } from "./ports.ts";
import { type ApplyRequest, selectionsIn, type Target, targetOf } from "./record.ts";
import { restorePower } from "./restore.ts";
import type { Limit, Task } from "./task.ts";

/** For the one read that makes the state true after a failure. */
export const LAST_READ_LIMIT: Limit = { ms: 20_000, text: "20s" };

export async function update(
  resource: Resource,
  prior: Attributes,
  shown: Attributes,
  request: ApplyRequest,
  task: Task,
): Promise<Outcome> {
  const { intent: _, ...memory } = request.memory;
  const target = await targetOf(resource, shown, request, task);
  const { planned, intent, declared, declares } = target;
  const executor = new Executor(resource, await withRecorded(resource, prior, planned, memory, task), memory);
  const stopOf = async (reader: Task) => executor.live && resource.power?.lastStop(executor.live, memory.stop, reader);
  let stop = memory.stop;
  try {
    const have = await executor.observe(task);
    stop = await stopOf(task);
    // Only a start that the plan showed is made.
    const stranded = memory.stop?.ours ? { stop } : {};
    const power = (first: Attributes) => wantedPower(resource, first, planned, stranded);
    await executor.converge({ prior, planned, ceiling: intent.level, declares, power }, task, have);
    const state = await executor.stateFrom(task, planned, true);
    const selectors = selectionsIn(state, intent.selectors, memory.selectors);
    // A stop that the config now asks for is no longer ours to undo.
    stop =
      resource.power?.state(state) === "stopped" && stop
        ? { ...stop, ours: stop.ours && !resource.power.wanted(planned) }
        : undefined;
    return { state, memory: { declared, selectors, stop }, diagnostics: task.diagnostics };
  } catch (cause) {
    const failed = executor.current;
    const unfinished = new Set(executor.unfinished);
    if (resource.resendsFailedUpdates && failed && (failed.operation || isUnsettled(cause))) {
      for (const path of failed.step.paths) unfinished.add(showPath(path));
    }
    const restored = await restorePower(resource, executor, cause, stop?.ours === true, task);
    const { state, readBack } = await task.regardless(LAST_READ_LIMIT, async (last) => {
      const readBack = await executor
        .observe(last)
        .then(
          async () => {
            stop = await stopOf(last);
            return true;
          },
          () => false,
        )
        .catch(() => true);
      return { state: executor.live ? await executor.stateFrom(last, executor.known) : prior, readBack };
    });
    const detail = [
      failed ? `${failed.step.name}: ${messageOf(cause)}` : messageOf(cause),
      ...restored,
      readBack ? standing(resource, state) : "Steady could not read it afterwards; the next refresh will.",
    ];
    const path = cause instanceof InputError ? cause.path : undefined;
    const operation = isUnsettled(cause) ? executor.current?.operation : undefined;
    return {
      state: asObject(withoutUnknowns(state)),
      memory: { ...memory, ...ownershipAfterFailure(memory, target), unfinished: [...unfinished], operation, stop },
      diagnostics: [
        ...task.diagnostics,
        error(
          `${failedAs(cause, "cancelled") ? "Cancelled the update of" : "Could not update"} ${describe(resource, prior)}`,
          detail.join("\n"),
          path,
        ),
      ],
    };
  }
}

/** The prior state with the changes that need no call. A map keeps its old keys too, until the update has succeeded. */
function withRecorded(resource: Resource, prior: Attributes, planned: Attributes, memory: Memory, task: Task) {
  return task.compute(
    memory,
    (world) =>
      changesBetween(resource.fields, prior, planned, world)
        .filter(({ method }) => method.effect === "record" || method.effect === "defer")
        .reduce(
          (known, { path, field, from, to }) =>
            put(known, path, field.kind.shape === "map" ? { ...asObject(from), ...asObject(to) } : to),
          prior,
        ),
    { quiet: true },
  );
}

/** What was to be removed may still be there, so it stays ours. */
const ownershipAfterFailure = ({ declared, inherited }: Memory, target: Target): Memory =>
  declared
    ? { declared: [...new Set([...declared, ...target.declared])] }
    : { inherited: [...new Set([...(inherited ?? []), ...target.declared])] };

function standing({ power, noun }: Resource, state: Attributes): string {
  const rest = "The state shows what was reached, and the next plan shows the rest.";
  return power ? `The ${noun} is ${power.state(state)}. ${rest}` : rest;
}

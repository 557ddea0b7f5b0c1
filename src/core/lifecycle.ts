// What a front end calls. Nothing here throws: every failure comes back as a diagnostic.

import { decode } from "./codec.ts";
import { timeoutOf } from "./declare/controls.ts";
import { type DataSource, describe, type Resource } from "./declare/resource.ts";
import { type Diagnostic, diagnose, hasErrors, InputError } from "./diagnostic.ts";
import { parseImportId } from "./import-id.ts";
import type { Memory } from "./memory.ts";
import { type Plan, planChange } from "./plan/plan.ts";
import { checkTargets } from "./plan/preflight.ts";
import { planRepair } from "./plan/replan.ts";
import { create } from "./run/create.ts";
import { anticipate } from "./run/evidence.ts";
import type { Journal, Outcome, Runtime } from "./run/ports.ts";
import { refresh } from "./run/read.ts";
import type { ApplyRequest } from "./run/record.ts";
import { remove } from "./run/remove.ts";
import { type Limit, READ_LIMIT, Task } from "./run/task.ts";
import { inTurn } from "./run/turns.ts";
import { update } from "./run/update.ts";
import type { Attributes } from "./value.ts";

export { validate } from "./validate.ts";
export type { ApplyRequest, Outcome, Plan, Runtime };

/**
 * Call this whenever the engine shows a stored state. The engine then holds the object,
 * so its journal entry must never again let a create take it over.
 */
export function acknowledge(state: Attributes | null, journal: Journal): void {
  if (typeof state?.id === "string") journal.drop(state.id);
}

export async function read(resource: Resource, state: Attributes, memory: Memory, runtime: Runtime): Promise<Outcome> {
  acknowledge(state, runtime.journal);
  try {
    const fresh = memory.operation !== undefined;
    return await Task.run(runtime, READ_LIMIT, fresh, (task) => refresh(resource, state, memory, task));
  } catch (cause) {
    return { state, memory, diagnostics: [diagnose(`Could not read ${describe(resource, state)}`, cause)] };
  }
}

export interface PlanRequest {
  /** Null for a create. */
  prior: Attributes | null;
  /** With `ignore_changes` applied. Null for a destroy. */
  config: Attributes | null;
  /** For the create half of a replacement, what the plan of the change returned. */
  memory: Memory;
}

export async function plan(
  resource: Resource,
  request: PlanRequest,
  runtime: Runtime,
): Promise<Plan & { diagnostics: Diagnostic[] }> {
  const { prior, config, memory } = request;
  acknowledge(prior, runtime.journal);
  try {
    return await Task.run(runtime, READ_LIMIT, false, async (task) => {
      const result = await task.compute(memory, (world) => planChange(resource, prior, config, world));
      const { planned } = result;
      if (!prior && planned) anticipate(resource, planned, runtime.journal);
      const isOutdated = prior && config && planned === prior && runtime.cloud.hasCalled(resource.address(prior));
      const live = isOutdated && (await refresh(resource, prior, memory, task)).state;
      const repair =
        live &&
        (await task.compute(memory, (world) => planRepair(resource, prior, live, config, world), { quiet: true }));
      return { ...(repair || result), diagnostics: task.diagnostics };
    });
  } catch (cause) {
    const diagnostics = [diagnose(`Could not plan ${describe(resource, prior ?? config ?? {})}`, cause)];
    return { planned: prior, memory, changes: [], steps: [], replace: [], diagnostics };
  }
}

/** `engineLimit` is a time limit that the engine sets, in place of the resource's `timeouts`. */
export async function apply(
  resource: Resource,
  request: ApplyRequest,
  runtime: Runtime,
  engineLimit?: Limit,
): Promise<Outcome> {
  const { prior, planned, memory } = request;
  const subject = planned ?? prior;
  if (!subject) return { state: null, memory: {}, diagnostics: [] };
  acknowledge(prior, runtime.journal);
  const action = !planned ? "delete" : prior ? "update" : "create";
  const work = async (task: Task) => {
    if (!planned) return remove(resource, subject, memory, task);
    if (!prior) return create(resource, planned, request, task);
    if (memory.intent?.level !== "live") {
      const [problem] = await task.compute(memory, (world) => checkTargets(resource, prior, planned, world), {
        quiet: true,
      });
      if (problem) throw new InputError(problem.summary, problem.detail, problem.path);
    }
    return update(resource, prior, planned, request, task);
  };
  try {
    const limit = engineLimit ?? timeoutOf(resource, subject, action);
    return await inTurn(resource.address(prior ?? { ...subject, ...resource.generate?.(subject) }), () =>
      Task.run(runtime, limit, true, work),
    );
  } catch (cause) {
    const { intent: _, ...kept } = memory;
    return {
      state: prior,
      memory: kept,
      diagnostics: [diagnose(`Could not ${action} ${describe(resource, subject)}`, cause)],
    };
  }
}

/** The state is null, with no error, if there is no such object. */
export async function importObject(resource: Resource, id: string, runtime: Runtime): Promise<Outcome> {
  try {
    return await Task.run(runtime, READ_LIMIT, false, async (task) => {
      const located = await task.compute({}, (world) => parseImportId(resource, id, world));
      return refresh(resource, located, { inherited: [], imported: true }, task);
    });
  } catch (cause) {
    return { state: null, memory: {}, diagnostics: [diagnose(`Could not import ${resource.type}`, cause)] };
  }
}

export async function readData(
  source: DataSource,
  config: Attributes,
  runtime: Runtime,
): Promise<Omit<Outcome, "memory">> {
  try {
    return await Task.run(runtime, READ_LIMIT, false, async (task) => {
      const live = await source.find(config, task);
      const given = Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));
      const state = await task.compute({}, (world) => decode(source.fields, live, given, world));
      return { state: hasErrors(task.diagnostics) ? null : state, diagnostics: task.diagnostics };
    });
  } catch (cause) {
    return { state: null, diagnostics: [diagnose(`Could not read ${source.type}`, cause)] };
  }
}

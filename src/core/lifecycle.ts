// What a front end calls. Nothing here throws: every failure comes back as a diagnostic.

import { decode } from "./codec.ts";
import { timeoutOf } from "./declare/controls.ts";
import { type DataSource, describe, type Resource } from "./declare/resource.ts";
import { type Diagnostic, diagnose, hasErrors } from "./diagnostic.ts";
import { parseImportId } from "./import-id.ts";
import type { Memory } from "./memory.ts";
import type { Plan } from "./plan/plan.ts";
import { outgoingOf } from "./plan/preflight.ts";
import type { Use } from "./relations/relation.ts";
import { usesInConfig, usesOf } from "./relations/uses.ts";
import { actionOf, applyChange } from "./run/apply.ts";
import { reopenJournalEntry } from "./run/evidence.ts";
import { lookAhead, type PlanRequest, planOnCloud } from "./run/planning.ts";
import type { Journal, Outcome, Runtime } from "./run/ports.ts";
import { refresh, withManaged } from "./run/read.ts";
import type { ApplyRequest } from "./run/record.ts";
import { type Limit, READ_LIMIT, Task } from "./run/task.ts";
import { rootScope } from "./scope.ts";
import { type Attributes, asText } from "./value.ts";
import { withoutWriteOnly, withWriteOnly } from "./write-only.ts";

export { validate } from "./validate.ts";
export type { ApplyRequest, Outcome, Plan, PlanRequest, Runtime };

/**
 * Call this whenever the engine shows a stored state. The engine then holds the object,
 * so its journal entry must never again let a create take it over.
 */
export function acknowledge(state: Attributes | null, journal: Journal): void {
  if (typeof state?.id === "string") journal.drop(state.id);
}

/** Without an object's own project, the provider's stands in. */
const onBehalfOf = (object: Attributes | null, runtime: Runtime): Runtime => ({
  ...runtime,
  project: asText(object?.project) || asText(runtime.defaults.project),
});

const storable = ({ fields }: Resource, outcome: Outcome): Outcome => ({
  ...outcome,
  state: withoutWriteOnly(fields, outcome.state),
});

export async function read(resource: Resource, state: Attributes, stored: Memory, runtime: Runtime): Promise<Outcome> {
  acknowledge(state, runtime.journal);
  try {
    const operation = resource.pendingCreate?.(state);
    const memory = operation ? { ...stored, unfinished: { operation, creating: true } } : stored;
    const fresh = memory.unfinished?.operation !== undefined || memory.unfinished?.creating === true;
    const limit = timeoutOf(resource, state, "read");
    const work = () =>
      Task.run(onBehalfOf(state, runtime), limit, fresh, (task) => {
        lookAhead(resource, state, memory, task);
        return refresh(resource, state, memory, task);
      });
    const outcome = withManaged(resource, storable(resource, await runtime.activity.whilePlanning(work)), runtime);
    runtime.activity.isRefreshing ||= !memory.ownership?.imported;
    runtime.notes.noteRefresh(outcome.state ? outgoingOf(resource, outcome.state, outcome.memory) : undefined);
    return outcome;
  } catch (cause) {
    return { state, memory: stored, diagnostics: [diagnose(`Could not read ${describe(resource, state)}`, cause)] };
  }
}

export async function plan(
  resource: Resource,
  request: PlanRequest,
  runtime: Runtime,
): Promise<Plan & { diagnostics: Diagnostic[] }> {
  const { prior, config, memory } = request;
  acknowledge(prior, runtime.journal);
  try {
    const work = async (task: Task) => {
      const result = await planOnCloud(resource, request, task);
      if (!prior && result.planned) reopenJournalEntry(resource, result.planned, runtime.journal);
      return { ...result, planned: withoutWriteOnly(resource.fields, result.planned), diagnostics: task.diagnostics };
    };
    return await runtime.activity.whilePlanning(() =>
      Task.run(onBehalfOf(config?.project ? config : prior, runtime), READ_LIMIT, false, work),
    );
  } catch (cause) {
    const diagnostics = [diagnose(`Could not plan ${describe(resource, prior ?? config ?? {})}`, cause)];
    return { planned: prior, memory, changes: [], steps: [], replace: [], objections: [], diagnostics };
  }
}

/** Whether a replacement made from `config` would need something that the old object holds, and so must follow its delete. */
export function needsWhatItHas(
  resource: Resource,
  prior: Attributes,
  config: Attributes,
  runtime: Runtime,
): Promise<boolean> {
  return Task.run(onBehalfOf(prior, runtime), READ_LIMIT, false, (task) =>
    task.compute({}, (world) => {
      const held = usesOf(resource, prior, world);
      const id = resource.id(prior);
      const isHeld = (use: Use) => {
        const same = held.find(({ key }) => key === use.key);
        // The link of a reserved address has another key than its IP.
        return same ? same.exclusive || use.exclusive : use.holders().some((holder) => holder.id === id);
      };
      return usesInConfig(resource, config, prior, world).some(isHeld);
    }),
  );
}

/** Whether another object uses it in a way that rules its delete out. */
export function isInUse(resource: Resource, have: Attributes, runtime: Runtime): Promise<boolean> {
  const claims = { isManaged: () => false, isWanted: () => false };
  return Task.run(onBehalfOf(have, runtime), READ_LIMIT, false, (task) =>
    task.compute({}, (world) => {
      const work = { ...claims, address: resource.address(have), have, site: rootScope(world, have) };
      return resource.deletion?.blockers?.(work).some(({ kind }) => kind === "user") ?? false;
    }),
  );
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
  try {
    const whole = { ...request, planned: planned && withWriteOnly(resource.fields, planned, request.config) };
    return storable(resource, await applyChange(resource, whole, onBehalfOf(subject, runtime), engineLimit));
  } catch (cause) {
    const { intent: _, ...kept } = memory;
    return {
      state: prior,
      memory: kept,
      diagnostics: [diagnose(`Could not ${actionOf(request)} ${describe(resource, subject)}`, cause)],
    };
  }
}

/** The state is null, with no error, if there is no such object. */
export async function importObject(resource: Resource, id: string, runtime: Runtime): Promise<Outcome> {
  try {
    return await Task.run(runtime, READ_LIMIT, false, async (task) => {
      const located = await task.compute({}, (world) => parseImportId(resource, id, world));
      return storable(
        resource,
        await refresh(resource, located, { ownership: { inherited: [], imported: true } }, task),
      );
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
    return await Task.run(onBehalfOf(null, runtime), READ_LIMIT, false, async (task) => {
      const live = await source.find(config, task);
      const given = Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));
      const state = await task.compute({}, (world) => decode(source.fields, live, given, world));
      return { state: hasErrors(task.diagnostics) ? null : state, diagnostics: task.diagnostics };
    });
  } catch (cause) {
    return { state: null, diagnostics: [diagnose(`Could not read ${source.type}`, cause)] };
  }
}

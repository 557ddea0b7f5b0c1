// Runs the planner with what it asks of the API and of the run's other calls.

import { needsBeta, observe, setsBeta, withBetaArgumentsOf } from "../beta.ts";
import { describe, type Resource } from "../declare/resource.ts";
import { hasErrors } from "../diagnostic.ts";
import type { Memory, Outgoing } from "../memory.ts";
import { withOwnership } from "../ownership.ts";
import type { PlanContext } from "../plan/context.ts";
import { type Plan, planChange } from "../plan/plan.ts";
import { checkCatalogues } from "../plan/preflight.ts";
import { notePreview } from "../plan/preview.ts";
import { noteKeeper, objectionsOfBudgets } from "../rollout/budget.ts";
import { Pending, type World } from "../scope.ts";
import type { Attributes } from "../value.ts";
import { heldToFirstPlan } from "./first-plan.ts";
import { noteStanding, withStanding } from "./standing.ts";
import { stateOf } from "./state.ts";
import { type Limit, Task } from "./task.ts";

export interface PlanRequest {
  /** Null for a create. */
  prior: Attributes | null;
  /** With `ignore_changes` applied. Null for a destroy. */
  config: Attributes | null;
  /** The same as written, if the engine has shown that. */
  written?: Attributes;
  /** For the create half of a replacement, what the plan of the change returned. */
  memory: Memory;
  /** For an engine that plans and applies in one pass, and never refreshes for that. */
  interleaved?: { /** Something that the object depends on is being replaced. */ dependencyGoes: boolean };
}

const QUIET_MS = 1000;
const BRIEF_QUIET_MS = 100;
const CATALOGUE_LIMIT: Limit = { ms: 10_000, text: "10s" };

/** Saves the plan that follows a refresh one wait. That plan shares the read, and reports any trouble. */
export function lookAhead({ likelyLookUps }: Resource, stored: Attributes, memory: Memory, task: Task): void {
  if (!likelyLookUps || memory.ownership?.declared || !task.runtime.activity.mayLookAhead()) return;
  for (const address of likelyLookUps(stored)) task.get(address).catch(() => {});
}

export async function planOnCloud(resource: Resource, request: PlanRequest, task: Task): Promise<Plan> {
  const { prior, config: given, memory } = await withBetaFields(resource, request, task);
  const isPlannedTwice = prior && given && !request.interleaved;
  const config = isPlannedTwice ? withStanding(resource, prior, given, task.runtime.notes) : given;
  const context = contextFor(resource, request, task);
  const plan = await task.compute(memory, (world) => planChange(resource, prior, config, world, context));
  if (resource.preview && config && (!prior || plan.replace.length > 0)) {
    await leavePreview(resource, config, prior ? resource.id(prior) : memory.intent?.outgoing?.id, task);
  }
  noteKeeper(resource, prior, plan, task.runtime);
  // By the time an apply plans a create, the old object may be gone, and a refusal would leave it so.
  if (!task.runtime.activity.hasApplied || (plan.cost && request.interleaved)) {
    const objections = objectionsOfBudgets(task.runtime.notes, describe(resource, prior ?? config ?? {}));
    objections.forEach(task.warn);
    plan.objections.push(...objections);
  }
  // The create half of a replacement gets a call of its own.
  if (plan.planned && plan.planned !== prior && plan.replace.length === 0 && !hasErrors(task.diagnostics)) {
    await findTypos(resource, prior, plan.planned, memory, task);
  }
  if (!isPlannedTwice || !config) return plan;
  noteStanding(resource, prior, config, plan, task.runtime.notes);
  return heldToFirstPlan(resource, prior, config, plan, task.runtime.notes.board);
}

/**
 * The refresh has not read the beta arguments of an object that had none in its state. If the config now sets one, the
 * object may have it already, and must not be restarted or replaced for that.
 */
async function withBetaFields(resource: Resource, request: PlanRequest, task: Task): Promise<PlanRequest> {
  const { fields } = resource;
  const { prior, config, memory } = request;
  if (!prior || !config || !setsBeta(fields, config) || needsBeta(fields, prior, task.defaults)) return request;
  const live = await observe(resource, prior, { defaults: task.defaults, get: task.get, warn() {} }, true);
  if (!live) return request;
  const widen = (world: World) => ({
    ...request,
    prior: withBetaArgumentsOf(fields, prior, stateOf(resource, live, prior, world), config),
    // What the stored state lacks, no config has declared.
    memory: withOwnership(resource, prior, world).memory,
  });
  return task.compute(memory, widen, { quiet: true });
}

function contextFor(resource: Resource, request: PlanRequest, task: Task): PlanContext {
  const { notes, activity, journal } = task.runtime;
  const { config, written = {}, interleaved } = request;
  const mayBeApplying = interleaved !== undefined || !notes.hasRefreshed;
  const answers = new Map<string, Attributes | null>();
  const once = (topic: string, fetch: () => Promise<Attributes | null>) => {
    const answer = answers.get(topic);
    if (answer !== undefined) return answer;
    throw new Pending(async () => answers.set(topic, await fetch()));
  };
  const read = async (state: Attributes, fresh: boolean) => {
    const get = (address: string) => task.runtime.cloud.get(address, { ...task.watch, fresh });
    // The refresh has given the warnings about this object.
    const live = await observe(resource, state, { defaults: task.defaults, get, warn() {} });
    return live
      ? task.compute(request.memory, (world) => stateOf(resource, live, state, world), { quiet: true })
      : null;
  };
  const waitUntil = (topic: string, isDone: () => boolean, quietMs: number) => {
    // In a destroy the engine plans each object only after its dependants.
    if (isDone() || (mayBeApplying && !config)) return;
    once(topic, () => activity.awaitOthers(isDone, quietMs, (ms) => task.sleep(ms)).then(() => null));
  };
  // Then the prior state is this process's own read. While an operation runs, it shows what is claimed instead.
  const isRefreshed = (state: Attributes) =>
    state === request.prior &&
    !interleaved &&
    activity.isRefreshing &&
    !activity.hasApplied &&
    !request.memory.unfinished?.operation &&
    notes.unplanned(resource.id(state)) !== undefined;
  let tainted: Outgoing | undefined;
  const doubts = () => interleaved?.dependencyGoes ?? activity.mayCheckLinks();
  return {
    notes,
    written,
    mayBeApplying,
    reread: (state) => (isRefreshed(state) ? state : once("reread", () => read(state, false))),
    recheck: (state) => once("recheck", async () => (doubts() ? read(state, true) : state)),
    waitUntil: (topic, isDone) => waitUntil(topic, isDone, QUIET_MS),
    taintedAs(id) {
      // An object whose block was renamed is about to get a plan of its own.
      if (!tainted) waitUntil("tainted", () => !notes.unplanned(id), BRIEF_QUIET_MS);
      tainted ??= notes.unplanned(id);
      return tainted;
    },
    isJournalled: (id) => journal.has(id),
    hasRemoved: (id) => interleaved?.dependencyGoes !== false && notes.removalOf(id) !== undefined,
  };
}

/** A plan of new objects needs no credentials and no network, so if a look-up fails, the run goes on without it. */
async function ifOnline(outer: Task, look: (task: Task) => Promise<void>): Promise<void> {
  const { activity } = outer.runtime;
  if (activity.lacksCatalogues) return;
  try {
    await Task.run(outer.runtime, CATALOGUE_LIMIT, false, look);
  } catch {
    activity.lacksCatalogues = true;
  }
}

function leavePreview(resource: Resource, config: Attributes, replaced: string | undefined, outer: Task) {
  const leave = (task: Task) =>
    task.compute({}, (world) => notePreview(resource, config, replaced, world, task.runtime.notes), { quiet: true });
  // Without the note of a replacement, the plans that follow must assume the worst.
  return replaced ? leave(outer) : ifOnline(outer, leave);
}

function findTypos(resource: Resource, prior: Attributes | null, planned: Attributes, memory: Memory, outer: Task) {
  return ifOnline(outer, async (task) => {
    const problems = await task.compute(memory, (world) => checkCatalogues(resource, prior, planned, world));
    [...task.diagnostics, ...problems].forEach(outer.warn);
  });
}

// One change, among the others of its apply: it takes its turn on the object, and says what it gives up.
import { asDeclared, baselineOf, exchange } from "../baseline.ts";
import { withoutUnplannedBeta } from "../beta.ts";
import { timeoutOf } from "../declare/controls.ts";
import type { Resource } from "../declare/resource.ts";
import { hasErrors } from "../diagnostic.ts";
import { idIfKnown } from "../plan/preflight.ts";
import { awaitGivers, heldByOthers, holderOf, PATIENCE, Wait } from "../relations/hand-over.ts";
import { droppedBy, keysOf, usesOf } from "../relations/uses.ts";
import { asNewMember, type Holding } from "../rollout/creates.ts";
import type { Attributes } from "../value.ts";
import { checkBasisWasRead, withBasisApplied } from "./basis.ts";
import { create } from "./create.ts";
import type { Outcome, Runtime } from "./ports.ts";
import { withManaged } from "./read.ts";
import { reattach } from "./reattach.ts";
import { type ApplyRequest, targetOf } from "./record.ts";
import { remove } from "./remove.ts";
import { type Limit, Task } from "./task.ts";
import { inTurn } from "./turns.ts";
import { update } from "./update.ts";

/** Waiting for the turn does not count against the time limit. */
type Runner = <T>(work: (task: Task) => Promise<T>) => Promise<T>;

export async function applyChange(
  resource: Resource,
  request: ApplyRequest,
  runtime: Runtime,
  engineLimit?: Limit,
): Promise<Outcome> {
  const { prior, planned, memory } = request;
  runtime.activity.hasApplied = true;
  const limit = engineLimit ?? timeoutOf(resource, planned ?? prior ?? {}, actionOf(request));
  const run: Runner = (work) => Task.run(runtime, limit, true, work);
  const finish = (outcome: Outcome) =>
    withBasisApplied(resource, withManaged(resource, asPlanned(resource, outcome, request), runtime), request, runtime);
  if (!prior) {
    const make = (holding: Holding) => createInTurn(resource, planned ?? {}, request, run, runtime, holding);
    return finish(await asNewMember(resource, planned ?? {}, runtime, make));
  }

  if (planned) checkBasisWasRead(resource, memory);
  const holder = holderOf(resource, prior);
  const dropped = await run((task) => task.compute(memory, (world) => droppedBy(resource, prior, planned, world)));
  const givesUp = planned ? dropped : [resource.id(prior), ...dropped];
  const work = (task: Task) =>
    planned ? update(resource, prior, planned, request, task) : remove(resource, prior, memory, task);
  return finish(await runtime.activity.whileApplying(holder, givesUp, () => inTurn(holder, () => run(work))));
}

/**
 * Other objects were planned with the values of this plan. If the server's answers took their place now, the engine
 * would fail those objects, perhaps between a delete and its create. So the answers wait for the next refresh.
 */
function asPlanned({ fields }: Resource, outcome: Outcome, { prior, planned }: ApplyRequest): Outcome {
  const { state, memory, diagnostics } = outcome;
  if (!state || !planned || hasErrors(diagnostics)) return outcome;
  const promised = baselineOf(memory).filter((known) => exchange(planned, known, known.declared, known.returned));
  return { ...outcome, state: asDeclared(prior ? withoutUnplannedBeta(fields, state, planned) : state, promised) };
}

export const actionOf = ({ prior, planned }: ApplyRequest) => (!planned ? "delete" : prior ? "update" : "create");

/** A create waits outside of its turn, which the work that it waits for may need. */
async function createInTurn(
  resource: Resource,
  shown: Attributes,
  request: ApplyRequest,
  run: Runner,
  { activity }: Runtime,
  holding: Holding,
) {
  const named = { ...shown, ...resource.generate?.(shown) } as Attributes;
  const turn = holderOf(resource, named);
  const keys = await run(async (task) => {
    const { planned } = await targetOf(resource, named, request, task);
    const wait = new Wait(task, PATIENCE.taker);
    for (;;) {
      const held = await heldByOthers(resource, {}, planned, task).catch((cause) => wait.rethrow(cause));
      if (held.length === 0) break;
      await wait.forRelease(held);
    }
    const uses = await task.compute({}, (world) => usesOf(resource, planned, world), { quiet: true });
    return keysOf(uses.filter(({ exclusive }) => exclusive));
  });
  const attempt = () => holding(() => inTurn(turn, () => run((task) => create(resource, shown, request, task))));

  // No cheap look-up shows who has a name or an unreserved IP. If this apply frees one, the create is tried again.
  const id = idIfKnown(resource, named) ?? "";
  const ended = [id, ...keys].flatMap((key) => activity.giversOf(key)).filter((giver) => !activity.isWorkingOn(giver));
  let outcome = await attempt();
  const contested = outcome.refusal === "exists" ? [id] : keys;
  if (
    outcome.refusal &&
    contested.length > 0 &&
    (await run((task) => awaitGivers(contested, ended, task)).catch(() => false))
  ) {
    outcome = await attempt();
  }
  const { state, memory, diagnostics } = outcome;
  const detached = activity.detached.get(id) ?? [];
  activity.detached.delete(id);
  if (!state || detached.length === 0 || memory.unfinished?.operation || hasErrors(diagnostics))
    return { state, memory, diagnostics };
  return run(async (task) => ({
    state: await reattach(resource, state, detached, task),
    memory,
    diagnostics: [...diagnostics, ...task.diagnostics],
  }));
}

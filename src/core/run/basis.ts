// Remembers what an object's basis held, since that may be gone by the time the object gets another.
import { setsBeta } from "../beta.ts";
import type { Basis, Model } from "../declare/basis.ts";
import type { Resource } from "../declare/resource.ts";
import { Failure, hasErrors } from "../diagnostic.ts";
import { type MadeFrom, type Memory, withFindings } from "../memory.ts";
import { rootScope } from "../scope.ts";
import { type Attributes, asText, equal, type JsonObject } from "../value.ts";
import type { Outcome, Runtime } from "./ports.ts";
import type { ApplyRequest } from "./record.ts";
import { type Limit, Task } from "./task.ts";

const LOOK_LIMIT: Limit = { ms: 10_000, text: "10s" };

const birthOf = ({ deletion }: Resource, state: Attributes) => asText(state[deletion?.birthField ?? ""]);

const remembering = (outcome: Outcome, basis: MadeFrom | undefined): Outcome => ({
  ...outcome,
  memory: withFindings(outcome.memory, { basis }),
});

/** The object does not depend on its basis, so failing to read that fails nothing. */
function lookAt(basis: Basis, state: Attributes, runtime: Runtime): Promise<Model | undefined> {
  const limit = { ...LOOK_LIMIT, ms: LOOK_LIMIT.ms * Math.max(runtime.pace ?? 1, 0.2) };
  return Task.run(runtime, limit, false, async (task) => {
    const found = await task.compute({}, (world) => basis.read(asText(state[basis.field]), rootScope(world, state)));
    return typeof found === "string" ? undefined : found;
  }).catch(() => undefined);
}

async function recordOf(resource: Resource, state: Attributes, contents: JsonObject, runtime: Runtime) {
  const { basis, fields } = resource;
  const beta = await Task.run(runtime, LOOK_LIMIT, false, (task) =>
    task.compute({}, (world) => {
      const settings = basis?.compare([contents], { contents }, {}, rootScope(world, state));
      return setsBeta(fields, (settings?.now ?? {}) as Attributes);
    }),
  );
  return {
    link: asText(state[basis?.field ?? ""]),
    birth: birthOf(resource, state),
    contents,
    beta: beta || undefined,
  };
}

/** After a refresh. An object that Steady did not make gets its record here. */
export async function withBasisRead(resource: Resource, outcome: Outcome, runtime: Runtime): Promise<Outcome> {
  const { basis } = resource;
  const { state, memory } = outcome;
  const known = memory.findings?.basis;
  if (!state || !basis || !state[basis.field]) return known ? remembering(outcome, undefined) : outcome;
  const birth = birthOf(resource, state);
  // Another provider may have replaced the object since.
  const held = known?.birth === birth && (known.attempted || known.link === state[basis.field]) ? known : undefined;
  if (held?.attempted) return outcome;
  const model = await lookAt(basis, state, runtime);
  if (held) {
    return remembering(outcome, {
      ...held,
      found: equal(model?.contents, held.contents) ? undefined : model?.contents,
    });
  }
  // One that is younger than the object has only the name of the one that it was made from.
  const isOriginal = model && Date.parse(model.createdAt ?? "") <= Date.parse(birth);
  return remembering(outcome, isOriginal ? await recordOf(resource, state, model.contents, runtime) : undefined);
}

/** A plan may go by what another plan has foretold. An apply may not. */
export function checkBasisWasRead({ basis }: Resource, { intent }: Memory): void {
  if (basis && intent?.basis?.link === "")
    throw new Failure("refused", `Its new ${basis.noun} cannot be read, so nothing was changed. Plan again.`);
}

/** After a create or an update. */
export async function withBasisApplied(
  resource: Resource,
  outcome: Outcome,
  { prior, planned, memory }: ApplyRequest,
  runtime: Runtime,
): Promise<Outcome> {
  const { basis } = resource;
  const { state, diagnostics } = outcome;
  if (!basis || !state || !planned) return outcome;
  const next = prior ? memory.intent?.basis : await lookAt(basis, state, runtime);
  const contents = next?.contents;
  if (!contents) return outcome;
  const held = memory.findings?.basis;
  if (!prior || !hasErrors(diagnostics)) {
    const made = await recordOf(resource, state, contents, runtime).catch(() => undefined);
    return remembering(outcome, made);
  }
  if (!held?.attempted && equal(held?.contents, contents)) return outcome;
  const attempted = [...(held?.attempted ?? []).filter((one) => !equal(one, contents)), contents];
  return remembering(outcome, { link: "", birth: birthOf(resource, state), ...held, attempted });
}

// GKE shows a new value while its update runs, and after that has failed. It does not say who asked for the update, and a
// killed run remembers nothing. But the config tells: the update is ours if it made a change that the config asks for.
import type { Resource } from "../declare/resource.ts";
import type { Overwritten } from "../memory.ts";
import type { World } from "../scope.ts";
import { type Attributes, overlap, type Path, put, showPath } from "../value.ts";
import { proposeOnBaseline } from "./baseline.ts";
import { changesBetween } from "./changes.ts";

/** The world, with a suspected update as unfinished work if it is ours. */
export function withOwnUpdate({ fields }: Resource, prior: Attributes, config: Attributes, world: World): World {
  const { suspected, ...unfinished } = world.memory.unfinished ?? {};
  if (!suspected?.operation) return world;
  const quiet = { ...world, report() {} };
  const callsFrom = (state: Attributes): Path[] =>
    changesBetween(fields, state, proposeOnBaseline(fields, config, state, quiet).planned, quiet)
      .filter(({ method }) => method.effect === "call")
      .map(({ path }) => path);
  const left = callsFrom(prior);
  const wasAskedFor = ({ path, value }: Overwritten) =>
    !left.some((other) => overlap(other, path)) &&
    callsFrom(put(prior, path, value)).some((other) => overlap(other, path));
  const ours = suspected.values.filter(wasAskedFor).map(({ path }) => showPath(path));
  if (ours.length === 0) return world;
  // The success of an operation clears all unfinished fields, so it is kept only if it covers them.
  const earlier = (unfinished.fields ?? []).filter((field) => !ours.includes(field));
  const operation = earlier.length === 0 ? suspected.operation : undefined;
  return { ...world, memory: { ...world.memory, unfinished: { fields: [...earlier, ...ours], operation } } };
}

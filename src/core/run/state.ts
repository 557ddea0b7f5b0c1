import { asDeclared, baselineOf } from "../baseline.ts";
import { decode } from "../codec.ts";
import type { Resource } from "../declare/resource.ts";
import { locatingFields } from "../import-id.ts";
import type { World } from "../scope.ts";
import { type Attributes, asText, type JsonObject, type Value } from "../value.ts";

const nameIn = (value: Value | undefined) => asText(value).split("/").at(-1);

/** The state for a read of the object that `previous` locates. No answer can make it the state of another object. */
export function stateOf(resource: Resource, live: JsonObject, previous: Attributes, world: World): Attributes {
  const state = decode(resource.fields, live, asDeclared(previous, baselineOf(world.memory)), world);
  for (const name of locatingFields(resource)) {
    const known = asText(previous[name]);
    if (known && nameIn(known) !== nameIn(state[name])) state[name] = known;
  }
  return state;
}

// Opens what a state file holds, whichever provider or release wrote it.
import { describe, type Resource } from "../core/declare/resource.ts";
import { type Diagnostic, InputError, warning } from "../core/diagnostic.ts";
import { type Attributes, asObject, filterKeys, type Json, showPath, type Value } from "../core/value.ts";
import { INCUMBENT_SOURCE, isSteadySource } from "./source.ts";
import { decodeValue } from "./values.ts";
import { parseJson } from "./wire/json.ts";
import type { Message } from "./wire/protobuf.ts";

const UNTOUCHED = "The state was left as it is.";
const UPGRADE_FIRST =
  "Run `apply -refresh-only` once with hashicorp/google 7 or later, which upgrades it, and then move to Steady.";

const holdsSomething = (value: Value): boolean =>
  typeof value === "object" && value !== null ? Object.values(value).some(holdsSomething) : Boolean(value);

/** The stored attributes in today's schema. Those that it lacks are null, and blocks are empty. */
export function openStored(
  resource: Resource,
  version: number,
  stored: Message<"Stored"> | undefined,
): { state: Attributes; diagnostics: Diagnostic[] } {
  const refuse = (detail: string) => new InputError(`Cannot read the state of this ${resource.type}`, detail);
  if (version !== resource.version) {
    const advice =
      version < resource.version ? UPGRADE_FIRST : "Upgrade Steady, or keep it with the provider that wrote it.";
    throw refuse(
      `It has schema version ${version}, and Steady reads version ${resource.version}. ${advice} ${UNTOUCHED}`,
    );
  }
  if (!stored?.json?.length && stored?.flatmap?.size) {
    throw refuse(`It is in the flat format of Terraform 0.11 and older. ${UPGRADE_FIRST} ${UNTOUCHED}`);
  }

  // The engines delete unknown attributes first, except Terraform when a `moved` block changes the provider.
  const strays: string[] = [];
  const state = decodeValue(resource.fields, { json: stored?.json }, "the stored state", (path, value) => {
    if (holdsSomething(value)) strays.push(showPath(path));
  });
  if (!state) throw refuse(`It has no attributes. Restore the state from a backup. ${UNTOUCHED}`);
  if (strays.length === 0) return { state, diagnostics: [] };
  const summary = `The state of ${describe(resource, state)} has attributes that Steady does not know`;
  const detail =
    `These have a value: ${strays.join(", ")}. Steady does not manage them, and they are left out the next time ` +
    "that the state is saved. If you rely on them, keep this object with the provider that wrote them.";
  return { state, diagnostics: [warning(summary, detail)] };
}

/** Whether the resource can hold an object of that type. */
export const takesOver = ({ type, movesFrom = {} }: Resource, sourceType: string): boolean =>
  sourceType === type || Object.hasOwn(movesFrom, sourceType);

/** The state of another type for the same kind of object, as if this type had stored it. */
export function asOwnType(resource: Resource, { sourceType = "", sourceVersion = 0, stored }: Message<"MoveRequest">) {
  if (sourceType === resource.type) return { version: sourceVersion, stored };
  const { version: readable, drops = [] } = resource.movesFrom?.[sourceType] ?? {};
  if (sourceVersion !== readable) {
    throw new InputError(
      `Cannot move ${sourceType} to ${resource.type}`,
      `Its state has schema version ${sourceVersion}, and Steady reads version ${readable}. ${UPGRADE_FIRST} ${UNTOUCHED}`,
    );
  }
  const attributes = stored?.json?.length ? asObject(parseJson(stored.json) as Json) : undefined;
  const json = attributes && Buffer.from(JSON.stringify(filterKeys(attributes, (name) => !drops.includes(name))));
  return { version: resource.version, stored: { ...stored, json } };
}

/** A `moved` block may change an object's provider, but not what kind of object it is. */
export function checkMove(resource: Resource, sourceProvider: string, sourceType: string): void {
  // OpenTofu gives only the provider's short name.
  const isKnown =
    isSteadySource(sourceProvider) ||
    INCUMBENT_SOURCE.test(sourceProvider) ||
    /^(google(-beta)?|steady)$/.test(sourceProvider);
  if (takesOver(resource, sourceType) && isKnown) return;
  throw new InputError(
    `Cannot move ${sourceType} to ${resource.type}`,
    `The object is a ${sourceType} of ${sourceProvider}. Steady takes over only a ${resource.type} of ` +
      "hashicorp/google, hashicorp/google-beta or its own. Use a `removed` block and an `import` block instead.",
  );
}

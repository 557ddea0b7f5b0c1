// Some fields exist only in an API's beta version. An object goes through that version only while it needs to.

import { camelCase, type Field, type Fields } from "./declare/field.ts";
import type { Reader, Resource } from "./declare/resource.ts";
import { Failure } from "./diagnostic.ts";
import { oncePerObject } from "./once.ts";
import {
  type Attributes,
  asList,
  at,
  isEmpty,
  isObject,
  type Json,
  type JsonObject,
  type Path,
  put,
  SERVER_PICKS,
  type Value,
} from "./value.ts";

/** The same address in the API's beta version. */
export const inBeta = (address: string): string => address.replace("/", "@beta/");

export const wasReadInBeta = (live: JsonObject | undefined): boolean => live?.$beta === true;

interface BetaField {
  names: string[];
  field: Field;
}

const betaFieldsOf: (fields: Fields) => BetaField[] = oncePerObject((fields: Fields) =>
  Object.entries(fields).flatMap(([name, field]): BetaField[] => {
    if (field.beta) return [{ names: [name], field }];
    const inner = "fields" in field.kind ? betaFieldsOf(field.kind.fields) : [];
    return inner.map((one) => ({ ...one, names: [name, ...one.names] }));
  }),
);

/** The places where a field holds something, in each entry of the lists on the way. */
function pathsSet(value: Value | undefined, names: string[], within: Path = []): Path[] {
  const [name, ...rest] = names;
  if (name === undefined) return value === SERVER_PICKS || isEmpty(value) ? [] : [within];
  if (Array.isArray(value)) return value.flatMap((entry, index) => pathsSet(entry, names, [...within, index]));
  return isObject(value) ? pathsSet(value[name], rest, [...within, name]) : [];
}

/** A field's default is what v1 gives too. */
const pathsOf = (value: Attributes, { names, field }: BetaField): Path[] =>
  pathsSet(value, names).filter((path) => at(value, ...path) !== field.unset.initial);

const isSetAt = (value: Attributes, one: BetaField) => pathsOf(value, one).length > 0;

const isOutput = ({ field }: BetaField) => field.role === "output";

/** Whether a config or a state sets an argument that only the beta has. */
export const setsBeta = (fields: Fields, value: Attributes): boolean =>
  betaFieldsOf(fields).some((one) => !isOutput(one) && isSetAt(value, one));

/** An output counts once state holds it, or where the provider promises it by standing in for a beta provider. */
export const needsBeta = (fields: Fields, value: Attributes, defaults: Attributes): boolean =>
  betaFieldsOf(fields).some((one) => isSetAt(value, one) || (isOutput(one) && defaults.beta_outputs === true));

/** `prior` with what `seen` holds of the beta arguments that `config` sets. The same object if that is nothing. */
export const withBetaArgumentsOf = (fields: Fields, prior: Attributes, seen: Attributes, config: Attributes) =>
  betaFieldsOf(fields)
    .filter((one) => isSetAt(config, one))
    .flatMap((one) => pathsOf(seen, one))
    .filter((path) => at(prior, ...path.slice(0, -1)) != null)
    .reduce((state, path) => put(state, path, at(seen, ...path) ?? null), prior);

/** An update that takes an object to the beta sees fields that its plan did not. They wait for the next refresh. */
export const withoutUnplannedBeta = (fields: Fields, state: Attributes, planned: Attributes): Attributes =>
  betaFieldsOf(fields)
    .flatMap((one) => pathsOf(state, one))
    .filter((path) => isObject(at(planned, ...path.slice(0, -1))) && isEmpty(at(planned, ...path)))
    .reduce((rest, path) => put(rest, path, at(planned, ...path) ?? null), state);

/** Reads the object that `value` locates. What it refers to, such as a VM's boot disk, is read in the stable version. */
export async function observe(
  resource: Resource,
  value: Attributes,
  reader: Reader,
  beta = needsBeta(resource.fields, value, reader.defaults),
): Promise<JsonObject | undefined> {
  if (!beta) return resource.observe(value, reader);
  const own = resource.address(value);
  const get = (address: string) => reader.get(address === own ? inBeta(address) : address);
  const live = await resource.observe(value, { defaults: reader.defaults, warn: reader.warn, get });
  return live && { ...live, $beta: true };
}

/** Whether to look for beta arguments in an object that is not known to have any. Failing to look is no error. */
export const mayHaveBeta = (fields: Fields): boolean => betaFieldsOf(fields).some((one) => !isOutput(one));

/**
 * `live` as the beta shows it, if that has a setting which `live` lacks: a write of the whole object must send it back.
 * "unserved" if the endpoint has no beta version.
 */
export async function withBetaSettings(
  resource: Resource,
  value: Attributes,
  live: JsonObject,
  reader: Reader,
): Promise<JsonObject | "unserved" | undefined> {
  const answer = await reader.get(inBeta(resource.address(value)));
  if (answer.status === "forbidden" && answer.unserved) return "unserved";
  if (answer.status !== "found") {
    const why = "This change rewrites the whole object, and would erase the settings that only the beta API shows.";
    throw new Failure("refused", `${why} Steady could not read those: ${answer.message}`);
  }
  const outputs = betaFieldsOf(resource.fields).flatMap((one) => (isOutput(one) ? one.names.slice(-1) : []));
  if (!hasMore(answer.body, live, outputs.map(camelCase))) return undefined;
  const additions = Object.entries(live).filter(([key]) => key.startsWith("$"));
  return { ...answer.body, ...Object.fromEntries(additions), $beta: true };
}

function hasMore(wide: Json | undefined, narrow: Json | undefined, ignored: string[]): boolean {
  if (narrow === undefined) return !isEmpty(wide);
  if (Array.isArray(wide)) return wide.some((entry, index) => hasMore(entry, asList(narrow)[index], ignored));
  if (!isObject(wide)) return false;
  return Object.entries(wide).some(
    ([key, entry]) => !ignored.includes(key) && hasMore(entry, at(narrow, key), ignored),
  );
}

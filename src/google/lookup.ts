import type { Fields } from "../core/declare/field.ts";
import { type Attributes, asText, filterKeys, mapValues } from "../core/value.ts";
import { providerDefault } from "./place.ts";

/** A resource's fields as the outputs of its data source. */
export const lookedUp = (fields: Fields, names: readonly string[]): Fields =>
  mapValues(
    filterKeys(fields, (name) => names.includes(name)),
    ({ kind, doc, api }) => ({ kind, doc, api, role: "output", computed: true }),
  );

/** The fields that locate an object, with the provider's defaults for those that the config leaves out. */
export function placeOf(config: Attributes, within: "zone" | "region", defaults: Attributes): Record<string, string> {
  const given = (name: "project" | typeof within) => asText(config[name] || providerDefault(defaults, name));
  return { project: given("project"), [within]: given(within), name: asText(config.name) };
}

import {
  asOutput,
  asText,
  type Declared,
  filterKeys,
  mapValues,
  type Output,
  type Reader,
} from "../../core/declare/index.ts";
import { type Place, providerDefault, settingsOf } from "../../google/place.ts";

type Outputs<F, Names extends keyof F> = {
  [Name in Names]: F[Name] extends Declared<infer K, never | "required" | "optional" | "output", infer O>
    ? Output<K, O>
    : never;
};

/** Some of a resource's fields as the outputs of its data source, in the resource's order. */
export function lookedUp<F extends Record<string, Declared>, Names extends keyof F & string>(
  fields: F,
  names: readonly Names[],
) {
  const chosen = filterKeys(fields, (name) => names.some((wanted) => wanted === name));
  return mapValues(chosen, asOutput) as Outputs<F, Names>;
}

/** Where an object is, with the provider's defaults for what the config leaves out. */
export function locate(config: Place, within: "zone" | "region", reader: Reader): Place & { project: string } {
  const given = (name: "project" | typeof within) => asText(config[name] || providerDefault(settingsOf(reader), name));
  return { project: given("project"), [within]: given(within), name: asText(config.name) };
}

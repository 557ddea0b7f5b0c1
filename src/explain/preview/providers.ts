// The settings of the provider that serves a resource.
import { type Attributes, asObject, type JsonObject, mapValues, UNKNOWN } from "../../core/value.ts";
import { PACKAGE, parseUrn } from "../../pulumi/names.ts";
import { parseSettings, toAttributes } from "../../pulumi/values.ts";
import { checked, READ_SETTINGS } from "../configuration.ts";
import { sealed, secretsAsUnknown } from "./properties.ts";
import type { Step } from "./step.ts";

const read = (properties: JsonObject): Attributes =>
  mapValues(toAttributes(READ_SETTINGS, secretsAsUnknown(parseSettings(READ_SETTINGS, properties))), (value, name) => {
    const field = READ_SETTINGS[name];
    return field ? checked(field, value) : UNKNOWN;
  });

/** Gives the settings for a provider's URN. */
export function providersOf(preview: JsonObject, steps: readonly Step[]): (urn: string) => Attributes {
  const prefix = `${PACKAGE}:`;
  const config = Object.entries(sealed(preview.config)).filter(([key]) => key.startsWith(prefix));
  const byDefault = read(Object.fromEntries(config.map(([key, value]) => [key.slice(prefix.length), value])));
  const explicit = new Map(
    steps
      .filter(({ type }) => type === `pulumi:providers:${PACKAGE}`)
      .map(({ urn, oldState, newState }) => [urn, read(asObject(newState.inputs ?? oldState.inputs))]),
  );
  // A provider that does not change has a step only under --show-sames.
  const unseen = mapValues(READ_SETTINGS, () => UNKNOWN);
  return (urn) => (/^default(_\d.*)?$/.test(parseUrn(urn).name) ? byDefault : (explicit.get(urn) ?? unseen));
}

// Keeps what the plans mark as sensitive out of everything that is printed.
import { asList, asObject, at, type JsonObject } from "../../core/value.ts";
import { markedTexts, resourcesUnder } from "../sensitive.ts";

export const HIDDEN = "(sensitive)";
export type Hide = (text: string) => string;

function secretsOf(plan: JsonObject): string[] {
  const declared = at(plan, "configuration", "root_module", "variables");
  const changes = [
    ...asList(plan.resource_changes).map((entry) => at(entry, "change")),
    ...Object.values(asObject(plan.output_changes)),
  ];
  return [
    ...Object.entries(asObject(plan.variables)).flatMap(([name, given]) =>
      markedTexts(at(given, "value"), at(declared, name, "sensitive")),
    ),
    ...resourcesUnder(at(plan, "prior_state", "values", "root_module")).flatMap((object) =>
      markedTexts(at(object, "values"), at(object, "sensitive_values")),
    ),
    ...changes.flatMap((change) =>
      ["before", "after"].flatMap((side) => markedTexts(at(change, side), at(change, `${side}_sensitive`))),
    ),
  ];
}

const isWordy = (character = "") => /[\p{L}\p{N}]/u.test(character);

/** A secret may stand unmarked in another field, or in a provider's message. */
export function hiding(plans: JsonObject[]): Hide {
  // A message may quote only the name at the end of a link.
  const spell = (secret: string) => [secret, JSON.stringify(secret).slice(1, -1), secret.split("/").at(-1) ?? ""];
  const spellings = plans.flatMap(secretsOf).flatMap(spell);
  const secrets = [...new Set(spellings)].filter((secret) => secret.trim()).sort((a, b) => b.length - a.length);
  // Within a word, a short one is there by chance, and the gap would spell it out.
  const hideOne = (text: string, secret: string) =>
    text.replaceAll(secret, (_, index: number) =>
      secret.length < 8 && (isWordy(text[index - 1]) || isWordy(text[index + secret.length])) ? secret : HIDDEN,
    );
  return (text) => secrets.reduce(hideOne, text);
}

// Keeps what the plans mark as sensitive out of everything that is printed.
import { asList, asObject, at, type Json, type JsonObject } from "../../core/value.ts";
import { markedIn, piecesOf, Secrets } from "../../explain/secrets.ts";
import { type Marking, resourcesUnder } from "../sensitive.ts";

export type Hide = (text: string) => string;

const sidesOf = (change: Json | undefined) =>
  ["before", "after"].map((side): Marking => [at(change, side), at(change, `${side}_sensitive`)]);

function secretsOf(plan: JsonObject): string[] {
  const declared = at(plan, "configuration", "root_module", "variables");
  const inObjects = markedIn([
    ...resourcesUnder(at(plan, "prior_state", "values", "root_module")).map(
      (object): Marking => [at(object, "values"), at(object, "sensitive_values")],
    ),
    ...asList(plan.resource_changes).flatMap((entry) => sidesOf(at(entry, "change"))),
  ]);
  const elsewhere = markedIn([
    ...Object.entries(asObject(plan.variables)).map(
      ([name, given]): Marking => [at(given, "value"), at(declared, name, "sensitive")],
    ),
    ...Object.values(asObject(plan.output_changes)).flatMap(sidesOf),
  ]);
  // A provider copies the keys of a sensitive map too, as into effective_labels.
  return [...[...inObjects.texts, ...elsewhere.texts].flatMap(piecesOf), ...inObjects.keys];
}

/** A secret may stand unmarked in another field, or in a provider's message. */
export function hiding(plans: JsonObject[]): Hide {
  const secrets = new Secrets(plans.flatMap(secretsOf));
  return (text) => secrets.hide(text);
}

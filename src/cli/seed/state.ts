// The objects in a state. No message quotes the input, which holds secrets.
import { InputError, messageOf } from "../../core/diagnostic.ts";
import { asList, asObject, at, isObject, type Json, type JsonObject, textAt } from "../../core/value.ts";
import { decode } from "../../emulator/seed-file.ts";
import { markedIn } from "../../explain/secrets.ts";
import { type Marking, resourcesUnder } from "../sensitive.ts";

export const MAX_DEPTH = 200;
const STATE_VERSION = 4;
const HOW = "Give what `tofu state pull` or `terraform state pull` prints.";

export interface Stored {
  type: string;
  managed: boolean;
  values: JsonObject;
}

export interface State {
  objects: Stored[];
  /** The texts that it marks as sensitive. */
  secrets: string[];
  /** The keys of the maps that it marks as a whole. */
  secretKeys: string[];
}

const isDeeper = (value: Json | undefined, depth: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((item) => isDeeper(item, depth - 1)));

/** `name` is what messages call the input. */
export function readState(bytes: Uint8Array, name: string): State {
  const refuse = (what: string, advice = HOW) => new InputError(`${name} ${what}`, advice);
  let document: Json;
  try {
    const text = decode(bytes).trim();
    if (text === "") throw refuse("is empty", "Apply the config first, or select the workspace that has been applied.");
    document = JSON.parse(text);
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw cause instanceof SyntaxError ? refuse("is cut off, or is not JSON") : refuse("is not text", messageOf(cause));
  }
  if (isDeeper(document, MAX_DEPTH)) throw refuse(`is nested more than ${MAX_DEPTH} deep`, "That is the limit.");
  if (!isObject(document)) throw refuse("is not a state");
  if ("encrypted_data" in document) throw refuse("is encrypted");
  if ("planned_values" in document) throw refuse("is a plan, not a state");
  if ("deployment" in document) throw refuse("is a Pulumi stack", "Only a state of OpenTofu or Terraform can be read.");
  if ("backend" in document) throw refuse("only says where the state is");
  if ("format_version" in document) return shown(asObject(document.values));
  if (typeof document.version === "number" && document.version !== STATE_VERSION) {
    throw refuse(`is a state of version ${document.version}`, `This release reads version ${STATE_VERSION}.`);
  }
  if (document.version !== STATE_VERSION || !Array.isArray(document.resources)) throw refuse("is not a state");
  return stored(document);
}

function secretsIn(attributes: Marking[], { outputs }: JsonObject): Omit<State, "objects"> {
  const { texts, keys } = markedIn(attributes);
  const given = Object.values(asObject(outputs)).map(
    (output): Marking => [at(output, "value"), at(output, "sensitive")],
  );
  return { secrets: [...texts, ...markedIn(given).texts], secretKeys: keys };
}

const objectOf = (resource: Json, values: Json | undefined): Stored => ({
  type: textAt(resource, "type"),
  managed: at(resource, "mode") === "managed",
  values: asObject(values),
});

/** As `show -json` prints it. */
function shown(values: JsonObject): State {
  const resources = resourcesUnder(values.root_module);
  const marked = resources.map((one): Marking => [at(one, "values"), at(one, "sensitive_values")]);
  return {
    objects: resources.map((one) => objectOf(one, at(one, "values"))),
    ...secretsIn(marked, values),
  };
}

/** As a backend holds it. */
function stored(state: JsonObject): State {
  const instances = asList(state.resources).flatMap((resource) =>
    asList(at(resource, "instances")).map((instance) => ({ resource, instance })),
  );
  // A step holds an attribute's name, or an index with its type.
  const stepOf = (step: Json) => String(at(step, "value", "value") ?? at(step, "value"));
  const marked = instances.flatMap(({ instance }) =>
    asList(at(instance, "sensitive_attributes")).map(
      (path): Marking => [{ attribute: at(instance, "attributes", ...asList(path).map(stepOf)) }, { attribute: true }],
    ),
  );
  return {
    objects: instances.map(({ resource, instance }) => objectOf(resource, at(instance, "attributes"))),
    ...secretsIn(marked, state),
  };
}

// What a plan's `configuration` says of each resource: its own block, and the provider block that serves it.
import type { Field, Fields } from "../core/declare/field.ts";
import type { Kind } from "../core/declare/kind.ts";
import { hasErrors } from "../core/diagnostic.ts";
import { validate } from "../core/validate.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  equal,
  filterKeys,
  type Json,
  type JsonObject,
  mapValues,
  type Path,
  UNKNOWN,
  type Value,
} from "../core/value.ts";
import { withUnknowns } from "../provider/plan-values.ts";
import { callerSettings, settings } from "../provider/settings.ts";
import type { PlannedChange } from "./change.ts";

export interface Configured {
  expressions: JsonObject;
  providerSettings: Attributes;
}

/** No report needs to know who is calling, so credentials are never read. */
export const READ_SETTINGS: Fields = filterKeys<Field>(settings, (name) => !Object.hasOwn(callerSettings, name));

export const NO_SETTINGS: Attributes = mapValues(READ_SETTINGS, () => null);

const CAPS = ["max_disruption", "cap_deletes"];

/** Gives the value of a module's variable. */
type Variables = (name: string) => Value;

interface Module {
  /** Empty, or such as `module.app.`. */
  prefix: string;
  body: Json | undefined;
  variables: Variables;
}

/** `block` is a resource's address without any index. */
export function configurationOf(plan: JsonObject): (block: string, providerName: string) => Configured {
  const given = (name: string) => known(at(plan, "variables", name, "value"));
  const modules = new Map(modulesOf(at(plan, "configuration", "root_module"), "", given).map((m) => [m.prefix, m]));
  const providers = new Map<string, Attributes>();
  const agreed = new Map<string, Attributes>();
  for (const [key, config] of Object.entries(asObject(at(plan, "configuration", "provider_config")))) {
    const module = asText(at(config, "module_address"));
    const variables = modules.get(module && `${module}.`)?.variables ?? (() => UNKNOWN);
    const values = readBlock(READ_SETTINGS, at(config, "expressions"), variables);
    const name = asText(at(config, "full_name"));
    providers.set(key, values);
    agreed.set(name, shared(agreed.get(name) ?? values, values));
  }
  const blocks = new Map<string, Json>();
  for (const { prefix, body } of modules.values()) {
    for (const block of asList(at(body, "resources"))) blocks.set(prefix + asText(at(block, "address")), block);
  }
  return (address, providerName) => {
    const block = blocks.get(address);
    const key = asText(at(block, "provider_config_key"));
    // A plan names no provider block for an object that has left the config. An old one names none for a module.
    const guess = key === "" || key.includes(":") ? agreed.get(providerName) : undefined;
    return {
      expressions: asObject(at(block, "expressions")),
      providerSettings: providers.get(key) ?? guess ?? NO_SETTINGS,
    };
  };
}

/** Whether the config computes this value from others, and so could be why it is unknown. */
export const isComputedByConfig = ({ expressions }: PlannedChange, path: Path): boolean =>
  path.some((_, index) => at(expressions, ...path.slice(0, index + 1), "references") !== undefined);

const shared = (one: Attributes, other: Attributes): Attributes =>
  mapValues(one, (value, name) => (equal(value, other[name]) ? value : UNKNOWN));

const known = (json: Json | undefined): Value => (json === undefined ? UNKNOWN : withUnknowns(json, undefined));

function modulesOf(body: Json | undefined, prefix: string, given: Variables): Module[] {
  const variables: Variables = (name) => (at(body, "variables", name, "sensitive") === true ? UNKNOWN : given(name));
  const children = Object.entries(asObject(at(body, "module_calls"))).flatMap(([name, call]) =>
    modulesOf(at(call, "module"), `${prefix}module.${name}.`, (variable) => {
      const argument = at(call, "expressions", variable);
      return argument ? evaluate(argument, variables) : known(at(call, "module", "variables", variable, "default"));
    }),
  );
  return [{ prefix, body, variables }, ...children];
}

/** A plan lists what an expression refers to, and not what it does with that. One variable is taken to be passed as it is. */
function evaluate(expression: Json, variables: Variables): Value {
  const references = asList(at(expression, "references")).map(asText);
  const [longest] = references;
  if (longest === undefined) return known(at(expression, "constant_value"));
  const [root, name = "", ...steps] = longest.split(".");
  // `var.a.b` is listed together with `var.a`.
  const isOne = references.every((reference) => `${longest}.`.startsWith(`${reference}.`));
  const isRepeated = new Set(references).size < references.length;
  if (root !== "var" || !isOne || isRepeated || longest.includes("[")) return UNKNOWN;
  const value = at(variables(name), ...steps);
  return value === undefined ? UNKNOWN : value;
}

function readBlock(fields: Fields, expressions: Json | undefined, variables: Variables): Attributes {
  return mapValues(fields, (field, name) => {
    const { kind } = field;
    const expression = at(expressions, name) ?? null;
    if (expression === null) return null;
    if ("fields" in kind) {
      const entries = [expression].flat().map((entry) => readBlock(kind.fields, entry, variables));
      return kind.shape === "blocks" ? entries : (entries[0] ?? null);
    }
    const value = checked(field, converted(kind, evaluate(expression, variables)));
    // `coalesce(var.cap, "live")` and `!var.dev` look like their variables, so those cannot switch a cap off.
    return CAPS.includes(name) && !value && at(expression, "references") ? UNKNOWN : value;
  });
}

/** A value that the provider would refuse is not the one that it got, as with `var.prod ? "live" : "restart"`. */
export const checked = (field: Field, value: Value): Value =>
  hasErrors(validate({ type: "provider", doc: "", fields: { field } }, { field: value })) ? UNKNOWN : value;

/** The engines convert between text, numbers and booleans, and a plan has what `-var` gave as text. */
function converted(kind: Kind, value: Value): Value {
  if (kind.shape !== "scalar" || typeof value === "object") return value;
  if (kind.type === "string") return String(value);
  if (kind.type === "bool") return value === "true" || (value === "false" ? false : value);
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

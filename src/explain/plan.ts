// The parts of a plan's JSON that matter here.
import { InputError } from "../core/diagnostic.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  isObject,
  type Json,
  type JsonObject,
  type Path,
} from "../core/value.ts";
import { withUnknowns } from "../provider/plan-values.ts";
import { configurationOf } from "./configuration.ts";

export const ACTIONS = ["replace", "delete", "update", "create", "forget", "import", "move"] as const;
export type Action = (typeof ACTIONS)[number];

const BY_STEPS = new Map<string, Action | "none">([
  ["no-op", "none"],
  ["read", "none"],
  ["create", "create"],
  ["update", "update"],
  ["delete", "delete"],
  ["forget", "forget"],
  ["delete,create", "replace"],
  ["create,delete", "replace"],
  ["forget,create", "replace"],
  ["create,forget", "replace"],
]);

export interface PlannedChange {
  address: string;
  previousAddress: string | null;
  /** The key of an old object that an earlier create-before-destroy left behind. */
  deposed: string | null;
  type: string;
  providerName: string;
  action: Action;
  /** The engine's steps, in order. */
  steps: string[];
  importing: boolean;
  /** The engine's `action_reason`. */
  reason: string | null;
  before: Attributes | null;
  after: Attributes | null;
  replacePaths: Path[];
  sensitive: { before: Json | undefined; after: Json | undefined };
  /** Its block in the config, without `dynamic` blocks, which the engines leave out. */
  expressions: JsonObject;
  /**
   * The provider block that serves it, in the core's form, as `world.defaults` has it. A setting is null if the block
   * leaves it out, and unknown if the plan does not show its value.
   */
  providerSettings: Attributes;
}

type Configuration = ReturnType<typeof configurationOf>;

/** Every change to a managed object. One that cannot be read is an error, since it could be the one that matters. */
export function changesOf(plan: JsonObject): PlannedChange[] {
  const entries = plan.resource_changes ?? [];
  if (!Array.isArray(entries)) throw damaged("resource_changes is not a list");
  const config = configurationOf(plan);
  return entries.flatMap((entry, index) => readChange(asObject(entry), `resource_changes[${index}]`, config));
}

const damaged = (why: string) => new InputError("The plan is damaged", `${why}. Write it again with \`show -json\`.`);

function readChange(entry: JsonObject, place: string, config: Configuration): PlannedChange[] {
  const need = (name: string) => {
    if (!asText(entry[name])) throw damaged(`${place} has no ${name}`);
    return asText(entry[name]);
  };
  const [address, type, providerName] = [need("address"), need("type"), need("provider_name")];
  const change = asObject(entry.change);
  const steps = asList(change.actions).map(asText);
  if (steps.length === 0) throw damaged(`${place} has no actions`);
  if (entry.mode === "data" || entry.mode === "ephemeral") return [];
  const planned = BY_STEPS.get(steps.join());
  if (!planned) throw new InputError("The plan has an action that Steady does not know", `See ${place}.`);

  const previousAddress = asText(entry.previous_address) || null;
  const importing = isObject(change.importing);
  const action = planned !== "none" ? planned : importing ? "import" : previousAddress && "move";
  if (!action) return [];
  const side = (name: "before" | "after", needed: Action[], unknown?: Json) => {
    if (isObject(change[name])) return asObject(withUnknowns(change[name], unknown));
    if (needed.includes(action)) throw damaged(`${place} has no ${name}`);
    return null;
  };
  const module = asText(entry.module_address).replace(/\[(\d+|"(\\.|[^"\\])*")\]/g, "");
  return [
    {
      address,
      previousAddress,
      deposed: asText(entry.deposed) || null,
      type,
      providerName,
      action,
      steps,
      importing,
      reason: asText(entry.action_reason) || null,
      before: side("before", ["update", "replace", "delete"]),
      after: side("after", ["update", "replace"], change.after_unknown),
      replacePaths: asList(change.replace_paths).map((path) =>
        asList(path).filter((step) => typeof step === "string" || typeof step === "number"),
      ),
      sensitive: { before: change.before_sensitive, after: change.after_sensitive },
      ...config(`${module && `${module}.`}${type}.${asText(entry.name)}`, providerName),
    },
  ];
}

/** Whether the config computes this value from others, and so could be why it is unknown. */
export const isComputedByConfig = ({ expressions }: PlannedChange, path: Path): boolean =>
  path.some((_, index) => at(expressions, ...path.slice(0, index + 1), "references") !== undefined);

/** The objects and data sources that the plan has just read. */
export function priorObjects(plan: JsonObject): { type: string; values: JsonObject; isData: boolean }[] {
  const within = (module: Json | undefined): Json[] => [
    ...asList(at(module, "resources")),
    ...asList(at(module, "child_modules")).flatMap(within),
  ];
  return within(at(plan, "prior_state", "values", "root_module")).map((object) => ({
    type: asText(at(object, "type")),
    values: asObject(at(object, "values")),
    isData: at(object, "mode") === "data",
  }));
}

// Reads the JSON of a plan of OpenTofu or Terraform.
import { InputError } from "../core/diagnostic.ts";
import { asList, asObject, asText, at, isObject, type Json, type JsonObject, showPath } from "../core/value.ts";
import { declarationOf } from "../provider/incumbent/cost.ts";
import { withUnknowns } from "../provider/plan-values.ts";
import type { Action, PlannedChange, Reading } from "./change.ts";
import { configurationOf } from "./configuration.ts";
import { driftOf } from "./drift.ts";
import { declaredMarks, markedIn } from "./secrets.ts";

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

type Configuration = ReturnType<typeof configurationOf>;

export function readPlan(plan: JsonObject): Reading {
  const prior = objectsIn(at(plan, "prior_state", "values", "root_module"));
  const variables = Object.entries(asObject(at(plan, "configuration", "root_module", "variables")));
  const sides = asList(plan.resource_changes).flatMap((entry) =>
    ["before", "after"].map((side) => pair(at(entry, "change", side), at(entry, "change", `${side}_sensitive`))),
  );
  const { texts } = markedIn([
    ...variables.map(([name, variable]) => pair(at(plan, "variables", name, "value"), at(variable, "sensitive"))),
    ...prior.map((object) => pair(at(object, "values"), at(object, "sensitive_values"))),
    ...sides,
  ]);
  return {
    engine: "terraform",
    changes: changesOf(plan),
    objects: prior.map((object) => ({
      address: asText(at(object, "address")),
      type: asText(at(object, "type")),
      values: asObject(at(object, "values")),
      isData: at(object, "mode") === "data",
    })),
    secrets: texts,
    deferred: asList(plan.deferred_changes).length,
    failed: plan.errored === true,
    errors: [],
  };
}

const pair = <T>(value: T, mark: T): [T, T] => [value, mark];

const objectsIn = (module: Json | undefined): Json[] => [
  ...asList(at(module, "resources")),
  ...asList(at(module, "child_modules")).flatMap(objectsIn),
];

/** Every change to a managed object. One that cannot be read is an error, since it could be the one that matters. */
export function changesOf(plan: JsonObject): PlannedChange[] {
  const entries = plan.resource_changes ?? [];
  if (!Array.isArray(entries)) throw damaged("resource_changes is not a list");
  const config = configurationOf(plan);
  const refreshes = new Map(
    asList(plan.resource_drift).flatMap((entry) =>
      at(entry, "deposed") ? [] : [[at(entry, "address"), entry] as const],
    ),
  );
  return entries
    .flatMap((entry, index) => readChange(asObject(entry), `resource_changes[${index}]`, config))
    .map((change) => {
      const refresh = withUnknowns(at(refreshes.get(change.address), "change"), undefined);
      return { ...change, drift: driftOf(change, refresh) };
    });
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
  const before = side("before", ["update", "replace", "delete"]);
  const after = side("after", ["update", "replace"], change.after_unknown);
  const fields = declarationOf(type)?.fields ?? {};
  const given = [change.before_sensitive, change.after_sensitive].filter((mark) => mark !== undefined);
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
      before,
      after,
      replacePaths: asList(change.replace_paths).map((path) =>
        asList(path).filter((step) => typeof step === "string" || typeof step === "number"),
      ),
      display: {
        type,
        before,
        after,
        marks: () => [...given, declaredMarks(fields, before), declaredMarks(fields, after)],
        isMarked: given.length > 0,
        locate: (path) => path,
        name: showPath,
        reword: (sentence) => sentence,
      },
      drift: null,
      ...config(`${module && `${module}.`}${type}.${asText(entry.name)}`, providerName),
    },
  ];
}

// One step of a preview, with its JSON checked.
import { InputError } from "../../core/diagnostic.ts";
import { asList, asObject, asText, at, isObject, type Json, type JsonObject, type Path } from "../../core/value.ts";
import { parsePropertyPath, parseUrn } from "../../pulumi/names.ts";
import { sealed } from "./properties.ts";

export interface Step {
  op: string;
  urn: string;
  type: string;
  /** Empty where the step has none. */
  oldState: JsonObject;
  newState: JsonObject;
  /** The URN of its provider. */
  provider: string;
  diff: PropertyDiff[];
  /** The engine replaces a resource that is given to another provider. */
  changesProvider: boolean;
}

export interface PropertyDiff {
  path: Path;
  replaces: boolean;
  /** False if the program is as it was, and the state differs from it. */
  isEdit: boolean;
}

/** For each operation that changes an object, the states that it must show. */
const NEEDS = new Map([
  ["create", ["newState"]],
  ["import", ["newState"]],
  ["update", ["oldState", "newState"]],
  ["replace", ["oldState", "newState"]],
  ["delete", ["oldState"]],
  ["delete-replaced", ["oldState"]],
]);

/** These change no object, or are parts of a `replace` that has a step of its own. */
const OTHERS = [
  ...["same", "refresh", "diff", "read", "discard", "remove-pending-replace"],
  ...["create-replacement", "import-replacement", "read-replacement", "discard-replaced"],
];

const damaged = (why: string) =>
  new InputError("The preview is damaged", `${why}. Write it again with \`pulumi preview --json\`.`);

/** A step that cannot be read is an error, since it could be the one that matters. */
export function stepsOf(preview: JsonObject): Step[] {
  const steps = preview.steps ?? [];
  if (!Array.isArray(steps)) throw damaged("steps is not a list");
  const counted = Object.keys(asObject(preview.changeSummary)).filter((op) => op !== "same");
  if (steps.length === 0 && counted.length > 0) throw damaged("It counts changes, and has no steps");
  const replaced = new Set(steps.flatMap((step) => (at(step, "op") === "replace" ? [asText(at(step, "urn"))] : [])));
  return steps.map((step, index) => readStep(asObject(step), `steps[${index}]`, replaced));
}

function readStep(step: JsonObject, place: string, replaced: ReadonlySet<string>): Step {
  const [op, urn] = [asText(step.op), asText(step.urn)];
  const { type } = parseUrn(urn);
  if (!op || !type) throw damaged(`${place} has no ${op ? "urn" : "op"}`);
  if (!NEEDS.has(op) && !OTHERS.includes(op)) {
    throw new InputError("The preview has an operation that Steady does not know", `See ${place}.`);
  }
  const missing = NEEDS.get(op)?.find((side) => !isObject(step[side]));
  if (missing) throw damaged(`${place} has no ${missing}`);
  const provider = asText(step.provider);
  return {
    op,
    urn,
    type,
    oldState: sealed(step.oldState),
    newState: sealed(step.newState),
    // The reference ends in the provider's id.
    provider: provider.slice(0, Math.max(0, provider.lastIndexOf("::"))),
    diff: diffOf(step, replaced),
    changesProvider: asList(step.replaceReasons).includes("provider"),
  };
}

/** What the engine gives as reasons of its own. */
const NO_PROPERTY = /^(id|provider)$/;

function diffOf(step: JsonObject, replaced: ReadonlySet<string>): PropertyDiff[] {
  const detailed = Object.entries(asObject(step.detailedDiff)).map(([path, diff]) => ({
    path: parsePropertyPath(path),
    replaces: asText(at(diff, "kind")).endsWith("-replace"),
    isEdit: at(diff, "inputDiff") === true,
  }));
  // Some providers name only whole properties.
  const coarse = (names: Json | undefined, replaces: boolean) =>
    asList(names)
      .map(asText)
      .filter((name) => !NO_PROPERTY.test(name))
      .map((name) => ({ path: [name], replaces, isEdit: true }));
  // What must go because its dependency is deleted first has no reasons in its step.
  const dependent = Object.entries(asObject(at(step, "oldState", "propertyDependencies"))).flatMap(([name, urns]) =>
    step.op === "replace" && asList(urns).some((urn) => replaced.has(asText(urn))) ? [name] : [],
  );
  return [
    ...(detailed.length > 0 ? detailed : coarse(step.diffReasons, false)),
    ...(detailed.some(({ replaces }) => replaces) ? [] : coarse(step.replaceReasons ?? dependent, true)),
  ].filter(({ path }) => path.length > 0 && path[0] !== "#initerror");
}

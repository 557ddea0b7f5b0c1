// The values of one step: for a type of Steady's as a plan has them, and for any type as its program writes them.
import type { Resource } from "../../core/declare/resource.ts";
import { type Attributes, asList, asObject, at, filterKeys, type JsonObject, type Path } from "../../core/value.ts";
import { resources } from "../../provider/catalogue.ts";
import type { Facts } from "../../provider/offline.ts";
import { fromCore, toCorePath, toPlanPath } from "../../provider/plan-values.ts";
import { propertyPath, resourceToken, showPropertyPath } from "../../pulumi/names.ts";
import { markSensitive } from "../../pulumi/secrets.ts";
import { toProperties } from "../../pulumi/values.ts";
import { rewording } from "../../pulumi/wording.ts";
import type { Action, PlannedChange, PriorObject } from "../change.ts";
import { READ_SETTINGS } from "../configuration.ts";
import { offlineResource } from "../offline.ts";
import { marksOf, sealed, toValue } from "./properties.ts";
import { corePath, meetsSecret, plannedBy, priorOf, writtenIn } from "./sides.ts";
import type { Step } from "./step.ts";

type Values = Pick<PlannedChange, "type" | "before" | "after" | "replacePaths" | "display" | "drift" | "preview">;

const SERVED = new Map(
  resources.map((resource) => [
    resourceToken(resource),
    { resource: offlineResource(resource), reword: rewording(resource.fields, READ_SETTINGS) },
  ]),
);

/** With the few outputs that the changes of others are judged by. */
export function objectOf({ urn, type, oldState }: Step): PriorObject[] {
  const served = SERVED.get(type);
  const { selfLink, address, maxDisruption, currentStatus } = asObject(oldState.outputs);
  const values = { self_link: selfLink, address, max_disruption: maxDisruption, current_status: currentStatus };
  return served && selfLink
    ? [{ address: urn, type: served.resource.type, values, isData: oldState.external === true }]
    : [];
}

export function valuesIn(given: Step, action: Action, settings: Attributes, facts: Facts): Values {
  const served = SERVED.get(given.type);
  const step = served ? withDeclaredSecrets(served.resource, given) : given;
  const plain = asProgrammed(step, action);
  if (!served) return plain;

  const { resource, reword } = served;
  const { fields } = resource;
  const prior = plain.before && priorOf(resource, step.oldState);
  const written = writtenIn(resource, step);
  const isEdit = prior && (action === "update" || action === "replace");
  const planned = isEdit ? plannedBy(resource, step, prior, settings, facts) : { after: written, obscured: [] };
  // The engine has drawn the name of a replacement after the diff.
  const renamed = action === "replace" && typeof written.name === "string" && { name: written.name };
  const after = plain.after && { ...planned.after, ...renamed };
  const shown = (state: Attributes | null) => state && toValue(toProperties(fields, state));
  return {
    type: resource.type,
    before: prior && fromCore(fields, prior.state),
    after: after && fromCore(fields, after),
    replacePaths: plain.replacePaths.map((path) => toPlanPath(fields, corePath(fields, path))),
    display: {
      ...plain.display,
      before: shown(prior?.state ?? null),
      after: shown(after),
      locate: (path) => propertyPath(fields, toCorePath(fields, path)),
      reword,
    },
    drift: driftIn(step, action),
    preview: {
      written,
      obscured: action === "update" ? planned.obscured : [],
      isPartial: (prior?.gaps.length ?? 0) > 0,
      likeness: plain.preview.likeness,
    },
  };
}

function withDeclaredSecrets({ fields }: Resource, step: Step): Step {
  const hide = (state: JsonObject) => ({
    ...state,
    inputs: sealed(markSensitive(fields, asObject(state.inputs))),
    outputs: sealed(markSensitive(fields, asObject(state.outputs))),
  });
  return { ...step, oldState: hide(step.oldState), newState: hide(step.newState) };
}

/** All that can be said without a declaration. */
function asProgrammed({ type, oldState, newState, diff }: Step, action: Action) {
  const [olds, news] = [asObject(oldState.inputs), asObject(newState.inputs)];
  const before = action === "create" || action === "import" ? null : asObject(toValue(olds));
  const after = action === "delete" || action === "forget" ? null : asObject(toValue(news));
  return {
    type,
    before,
    after,
    replacePaths: action === "replace" ? diff.flatMap(({ path, replaces }) => (replaces ? [path] : [])) : [],
    display: {
      type,
      before,
      after,
      marks: () => [olds, news, asObject(oldState.outputs)].map(marksOf),
      isMarked: true,
      locate: (path: Path) => path,
      name: showPropertyPath,
      reword: (sentence: string) => sentence,
    },
    drift: null,
    preview: { written: {}, obscured: [], isPartial: false, likeness: likenessOf(after ? news : olds) },
  };
}

/** `__defaults` lists the inputs that the provider supplied. */
const likenessOf = (inputs: JsonObject): string | null =>
  asList(inputs.__defaults).includes("name") ? JSON.stringify(filterKeys(inputs, (name) => name !== "name")) : null;

/** Steady marks a difference that no edit caused. Where the program sets the value, the object must have changed. */
function driftIn({ diff, oldState, newState }: Step, action: Action): PlannedChange["drift"] {
  const [outputs, inputs] = [asObject(oldState.outputs), asObject(newState.inputs)];
  const causes = diff.filter(({ replaces }) => replaces || action === "update");
  const paths = causes.flatMap(({ path, isEdit }) => {
    const hasBecomeSecret = meetsSecret(inputs, path) && !meetsSecret(outputs, path);
    return !isEdit && at(inputs, ...path) != null && !hasBecomeSecret ? [path] : [];
  });
  return paths.length > 0 ? { paths, only: paths.length === causes.length } : null;
}

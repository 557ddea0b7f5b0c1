import type { Resource } from "./declare/resource.ts";
import { applyRule } from "./declare/unset.ts";
import { InputError } from "./diagnostic.ts";
import { oncePerObject } from "./once.ts";
import { enter, rootScope, type World } from "./scope.ts";
import type { Attributes } from "./value.ts";

/** The field that a segment of an import id stands for, if any. */
const fieldIn = (segment: string) => /^\{(\w+)\}$/.exec(segment)?.[1];

/** The fields that say which object this is. */
export const locatingFields = oncePerObject(({ importIds }: Resource): readonly string[] =>
  (importIds[0] ?? "").split("/").flatMap((part) => fieldIn(part) ?? []),
);

function match(form: string, segments: string[]): Attributes | undefined {
  const pattern = form.split("/");
  const fits = (part: string, index: number) =>
    fieldIn(part) ? /^\w[\w.:-]*$/.test(segments[index] ?? "") : part === segments[index];
  if (pattern.length !== segments.length || !pattern.every(fits)) return undefined;
  return Object.fromEntries(
    pattern.flatMap((part, index) => (fieldIn(part) ? [[fieldIn(part), segments[index]]] : [])),
  );
}

/** The fields that locate the object with this id. A self link is taken too. */
export function parseImportId(resource: Resource, id: string, world: World): Attributes {
  const segments = id
    .trim()
    .replace(/^https?:\/\/.*?\/(?=projects\/)/, "")
    .split("/");
  const located = resource.importIds.map((form) => match(form, segments)).find(Boolean);
  if (!located) {
    const forms = resource.importIds.map((form) => `  ${form}`).join("\n");
    throw new InputError(
      `Invalid import id for ${resource.type}`,
      `The id is ${JSON.stringify(id.slice(0, 300))}. Expected one of:\n${forms}`,
    );
  }
  for (const name of locatingFields(resource)) {
    located[name] ??= applyRule(resource.fields[name]?.unset.initial, enter(rootScope(world, located), name), null);
  }
  return located;
}

// The engine shows an object's dependants only its link, and not even that while the object is being replaced.
import { encode, mappingOf } from "../codec.ts";
import type { Resource, Unresolved } from "../declare/resource.ts";
import type { Notes } from "../relations/notes.ts";
import { ifKnown, rootScope, type World } from "../scope.ts";
import { type Attributes, asText, at, distinct, type FieldPath, UNKNOWN, unknownPaths } from "../value.ts";
import { idIfKnown } from "./preflight.ts";
import { propose } from "./propose.ts";

function unresolvedIn({ fields }: Resource, planned: Attributes): Unresolved[] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const { write } = mappingOf(name, field);
    return unknownPaths(planned[name], [name])
      .filter((path) => at(planned, ...path) === UNKNOWN)
      .map((path) => ({ path: path as FieldPath, property: asText(write).split(".")[0] || undefined }));
  });
}

/** Tells later plans what will be created from `config`, under its own id and under that of the object it replaces. */
export function notePreview(
  resource: Resource,
  config: Attributes,
  replaced: string | undefined,
  world: World,
  notes: Notes,
): void {
  if (!resource.preview) return;
  const blank = { ...world, memory: {}, report() {} };
  const { planned } = propose(resource.fields, config, null, blank);
  // A known value may need an unknown one to be spelt out, as a subnetwork's name needs its project.
  const request = ifKnown(() => encode(resource.fields, planned, blank));
  if (!request) return;
  const contents = resource.preview(request, unresolvedIn(resource, planned), rootScope(blank, planned), config);
  const id = resource.generate?.(planned) ? undefined : idIfKnown(resource, planned);
  for (const key of distinct([replaced, id])) if (key) notes.notePreview({ key, successor: id ?? "", contents });
}

export function noteOutlook(resource: Resource, planned: Attributes, notes: Notes): void {
  const id = resource.outlook && idIfKnown(resource, planned);
  if (id) notes.notePreview({ key: id, successor: id, contents: resource.outlook?.(planned) });
}

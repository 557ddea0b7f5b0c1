// The engine shows an object's dependants only its link, and not even that while the object is being replaced.
import { encode, mappingOf } from "../codec.ts";
import type { Resource, Unresolved } from "../declare/resource.ts";
import { InputError } from "../diagnostic.ts";
import type { Notes } from "../relations/notes.ts";
import { ifKnown, rootScope, type World } from "../scope.ts";
import {
  type Attributes,
  asText,
  at,
  distinct,
  type FieldPath,
  type JsonObject,
  put,
  UNKNOWN,
  unknownPaths,
} from "../value.ts";
import { idIfKnown } from "./preflight.ts";
import { propose } from "./propose.ts";

type Draft = { planned: Attributes; request: JsonObject };

function unresolvedIn({ fields }: Resource, planned: Attributes): Unresolved[] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const { write } = mappingOf(name, field);
    return unknownPaths(planned[name], [name])
      .filter((path) => at(planned, ...path) === UNKNOWN)
      .map((path) => ({ path: path as FieldPath, property: asText(write).split(".")[0] || undefined }));
  });
}

/** The request so far. A name that cannot be looked up counts as unknown, since this run may create what it names. */
function draftOf(resource: Resource, planned: Attributes, world: World): Draft | undefined {
  try {
    // A known value may need an unknown one to be spelt out, as a subnetwork's name needs its project.
    const request = ifKnown(() => encode(resource.fields, planned, world));
    return request && { planned, request };
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    const path = cause.path ?? [];
    return asText(at(planned, ...path)) ? draftOf(resource, put(planned, path, UNKNOWN), world) : undefined;
  }
}

/** Tells later plans what will be created from `config`, under its own id and under that of the object it replaces. */
export function notePreview(
  resource: Resource,
  config: Attributes,
  replaced: string | undefined,
  world: World,
  notes: Notes,
): void {
  const draft = draftOf(resource, propose(resource.fields, config, null, world).planned, world);
  if (!draft) return;
  const { planned, request } = draft;
  const contents = resource.preview?.(request, unresolvedIn(resource, planned), rootScope(world, planned), config);
  const id = resource.generate?.(planned) ? undefined : idIfKnown(resource, planned);
  for (const key of distinct([replaced, id])) if (key) notes.notePreview({ key, successor: id ?? "", contents });
}

export function noteOutlook(resource: Resource, planned: Attributes, notes: Notes): void {
  const id = resource.outlook && idIfKnown(resource, planned);
  if (id) notes.notePreview({ key: id, successor: id, contents: resource.outlook?.(planned) });
}

/** JSON merge patches (RFC 7396): objects merge, a null removes, and anything else replaces. */
import { isRecord, type MessageShape } from "./shape.ts";
import type { JsonObject } from "./types.ts";

export function merged(held: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const result = new Map(Object.entries(isRecord(held) ? held : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) result.delete(key);
    else result.set(key, merged(result.get(key), value));
  }
  return Object.fromEntries(result);
}

/** Checks a body as the message, and hands it on as it came, with its nulls. */
export function asPatch<T>(whole: MessageShape<T>): MessageShape<JsonObject> {
  const shape = (value: unknown, field: string) => whole(value, field) && (value as JsonObject);
  return Object.assign(shape, { fields: whole.fields });
}

/** A copy of the object with the patch applied. The fields that only the server sets stay as they are. */
export function patched<T extends JsonObject>(whole: MessageShape<T>, object: T, patch: JsonObject): T {
  const result: JsonObject = { ...object };
  for (const [key, value] of Object.entries(patch)) {
    const read = whole({ [key]: merged(object[key], value) }, "resource")?.[key];
    if (read !== undefined || value === null) result[key] = value === null ? undefined : read;
  }
  return { ...result, id: object.id, selfLink: object.selfLink, kind: object.kind } as JsonObject as T;
}

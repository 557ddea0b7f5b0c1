import { ApiError } from "./errors.ts";
import { isRecord } from "./shape.ts";
import type { Json, JsonObject } from "./types.ts";

/** Parses the `fields` parameter, such as "items(name,tags/items),nextPageToken", into a filter for replies. */
export function partialResponse(fields: string): (reply: JsonObject) => JsonObject {
  const malformed = new ApiError(400, "invalidParameter", `Invalid field selection ${fields}`);
  const paths: string[][] = [];
  const open: string[][] = [];
  for (const [, name = "", marks = ""] of `${fields.replaceAll(" ", "")},`.matchAll(/([^(),]*)(\(|\)*,|.)/g)) {
    if (!/^(\w+|\*)([/.](\w+|\*))*$/.test(name) || marks === ")") throw malformed;
    const path = [...(open.at(-1) ?? []), ...name.split(/[/.]/)];
    (marks === "(" ? open : paths).push(path);
    for (const mark of marks) if (mark === ")" && !open.pop()) throw malformed;
  }
  if (open.length > 0) throw malformed;
  return (reply) => select(reply, paths) as JsonObject;
}

function select(value: Json, paths: string[][]): Json {
  if (paths.some((path) => path.length === 0)) return value;
  if (Array.isArray(value)) return value.map((item) => select(item, paths));
  if (!isRecord(value)) return value;
  const selected = Object.entries(value).flatMap(([key, child]) => {
    const below = paths.filter(([head]) => head === key || head === "*").map((path) => path.slice(1));
    return below.length > 0 && child !== undefined ? [[key, select(child, below)]] : [];
  });
  return Object.fromEntries(selected);
}

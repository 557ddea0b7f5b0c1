// Steady's own arguments, such as `max_disruption`, are in the schema that the CLI sees and not in the upstream's. They
// are taken out of each value that goes there and put back into each that returns. No other byte of the value is touched.
import { controls } from "../../core/declare/controls.ts";
import type { Fields } from "../../core/declare/field.ts";
import { type Attributes, filterKeys } from "../../core/value.ts";
import { declarationOf } from "../../provider/incumbent/cost.ts";
import { isOwnArgument } from "../../provider/settings.ts";
import type { WireValue } from "../values.ts";
import { parseJson } from "../wire/json.ts";
import { addAttribute } from "../wire/msgpack.ts";
import type { Message } from "../wire/protobuf.ts";
import { packed, take } from "./packed.ts";

/** A type that Steady only judges gets the cap alone. */
export const ownFieldsOf = (type = ""): Fields =>
  filterKeys(declarationOf(type)?.fields ?? controls({}), isOwnArgument);

/** `own` has them in the shape in which they travel. */
export const takeOwn = (type: string | undefined, wire: WireValue | undefined) =>
  take(wire, Object.keys(ownFieldsOf(type)));

export function putOwn(
  type: string | undefined,
  wire: WireValue | undefined,
  own: Attributes = {},
): WireValue | undefined {
  const bytes = packed(wire);
  const add = (rest: Uint8Array, [name, { kind }]: [string, Fields[string]]) =>
    addAttribute(rest, name, own[name] ?? (kind.shape === "block" ? [] : null));
  return bytes && { msgpack: Object.entries(ownFieldsOf(type)).reduce(add, bytes) };
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],]/g;

/** Splits the text into its members, as parsing it would round large numbers. */
export function takeStoredOwn(stored: Message<"Stored"> | undefined): { rest: typeof stored; own: Attributes } {
  const text = Buffer.from(stored?.json ?? []).toString();
  const members: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (depth === 1 && (token === "," || token === "}")) members.push(text.slice(start, index));
    if ((depth === 1 && token === ",") || (depth === 0 && token === "{")) start = index + 1;
    depth += Number(token === "{" || token === "[") - Number(token === "}" || token === "]");
  }
  const isOurs = (member: string) => isOwnArgument(/^\s*"(\w+)"/.exec(member)?.[1] ?? "");
  const ours = members.filter(isOurs);
  if (ours.length === 0) return { rest: stored, own: {} };
  const json = Buffer.from(`{${members.filter((member) => !isOurs(member)).join()}}`);
  return { rest: { json }, own: parseJson(Buffer.from(`{${ours.join()}}`)) as Attributes };
}

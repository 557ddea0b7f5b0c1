// Steady's own arguments, such as `max_disruption`, are in the schema that the CLI sees and not in the upstream's. They
// are taken out of each value that goes there and put back into each that returns. No other byte of the value is touched.
import { controls } from "../../core/declare/controls.ts";
import type { Fields } from "../../core/declare/field.ts";
import { InputError } from "../../core/diagnostic.ts";
import { type Attributes, filterKeys, isObject } from "../../core/value.ts";
import { declarationOf } from "../../provider/incumbent/cost.ts";
import { OWN_ARGUMENTS, OWN_SETTINGS } from "../../provider/settings.ts";
import type { WireValue } from "../values.ts";
import { parseJson } from "../wire/json.ts";
import { addAttribute, pack, takeAttribute, unpack } from "../wire/msgpack.ts";
import type { Message } from "../wire/protobuf.ts";

export const isOwnArgument = (name: string): boolean => OWN_ARGUMENTS.some((own) => own === name);

/** A type that Steady only judges gets the cap alone. */
export const ownFieldsOf = (type = ""): Fields =>
  filterKeys(declarationOf(type)?.fields ?? controls({}), isOwnArgument);

const packed = (wire: WireValue | undefined): Uint8Array | undefined =>
  wire?.msgpack?.length ? wire.msgpack : wire?.json?.length ? pack(parseJson(wire.json)) : undefined;

/** A whole object, in the shape in which it travels. */
export function open(wire: WireValue | undefined): Attributes | null {
  const bytes = packed(wire);
  const value = bytes ? unpack(bytes, true) : null;
  if (value === null || isObject(value)) return value;
  throw new InputError("Cannot read the CLI's request", "Steady cannot read it, because a value is not an object.");
}

function take(wire: WireValue | undefined, names: readonly string[]): { rest: WireValue | undefined; own: Attributes } {
  let bytes = packed(wire);
  const own: Attributes = {};
  if (!bytes) return { rest: wire, own };
  for (const name of names) ({ rest: bytes, value: own[name] } = takeAttribute(bytes, name));
  return { rest: { msgpack: bytes }, own };
}

/** `own` has them in the shape in which they travel. */
export const takeOwn = (type: string | undefined, wire: WireValue | undefined) =>
  take(wire, Object.keys(ownFieldsOf(type)));

/** A provider block without the settings that only Steady has. */
export const withoutOwnSettings = (wire: WireValue | undefined): WireValue | undefined => take(wire, OWN_SETTINGS).rest;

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

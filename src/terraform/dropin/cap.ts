// `max_disruption` is in the schema that the CLI sees and not in the upstream's. It is taken out of each value that
// goes there and put back into each that returns. No other byte of the value is touched.
import { controls } from "../../core/declare/controls.ts";
import type { Fields } from "../../core/declare/field.ts";
import { InputError } from "../../core/diagnostic.ts";
import { type Attributes, filterKeys, isObject, type Value } from "../../core/value.ts";
import { OWN_SETTINGS } from "../../provider/settings.ts";
import type { WireValue } from "../values.ts";
import { parseJson } from "../wire/json.ts";
import { addAttribute, pack, takeAttribute, unpack } from "../wire/msgpack.ts";
import type { Message } from "../wire/protobuf.ts";

export const CAP = "max_disruption";
export const capFields: Fields = filterKeys(controls({}), (name) => name === CAP);

const packed = (wire: WireValue | undefined): Uint8Array | undefined =>
  wire?.msgpack?.length ? wire.msgpack : wire?.json?.length ? pack(parseJson(wire.json)) : undefined;

/** A whole object, in the shape in which it travels. */
export function open(wire: WireValue | undefined): Attributes | null {
  const bytes = packed(wire);
  const value = bytes ? unpack(bytes, true) : null;
  if (value === null || isObject(value)) return value;
  throw new InputError("Cannot read the CLI's request", "Steady cannot read it, because a value is not an object.");
}

export function takeCap(wire: WireValue | undefined): { rest: WireValue | undefined; cap: Value } {
  const bytes = packed(wire);
  if (!bytes) return { rest: wire, cap: null };
  const { rest, value } = takeAttribute(bytes, CAP);
  return { rest: { msgpack: rest }, cap: value };
}

/** A provider block without the settings that only Steady has. */
export function withoutOwnSettings(wire: WireValue | undefined): WireValue | undefined {
  const bytes = packed(wire);
  return bytes ? { msgpack: OWN_SETTINGS.reduce((rest, name) => takeAttribute(rest, name).rest, bytes) } : wire;
}

export function putCap(wire: WireValue | undefined, cap: Value): WireValue | undefined {
  const bytes = packed(wire);
  return bytes && { msgpack: addAttribute(bytes, CAP, cap) };
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g;
const CAP_VALUE = /^\s*:\s*(null|"\w*")\s*(,?)/;

/** Edits the text, as parsing it would round large numbers. */
export function takeStoredCap(stored: Message<"Stored"> | undefined): { rest: typeof stored; cap: Value } {
  const text = Buffer.from(stored?.json ?? []).toString();
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    depth += Number(token === "{") - Number(token === "}");
    const found = depth === 1 && token === `"${CAP}"` && CAP_VALUE.exec(text.slice(index + token.length));
    if (!found) continue;
    const [whole, value = "null", comma] = found;
    const before = comma ? text.slice(0, index) : text.slice(0, index).replace(/,\s*$/, "");
    const json = Buffer.from(before + text.slice(index + token.length + whole.length));
    return { rest: { json }, cap: JSON.parse(value) };
  }
  return { rest: stored, cap: null };
}

// Values in the shape in which they travel, for code that has no declaration of them.
import { InputError } from "../../core/diagnostic.ts";
import { type Attributes, isObject } from "../../core/value.ts";
import type { WireValue } from "../values.ts";
import { parseJson } from "../wire/json.ts";
import { pack, takeAttribute, unpack } from "../wire/msgpack.ts";

export const packed = (wire: WireValue | undefined): Uint8Array | undefined =>
  wire?.msgpack?.length ? wire.msgpack : wire?.json?.length ? pack(parseJson(wire.json)) : undefined;

const NIL = 0xc0;
export const isNull = (wire: WireValue | undefined): boolean => packed(wire)?.[0] === NIL;

/** A whole object, in the shape in which it travels. */
export function open(wire: WireValue | undefined): Attributes | null {
  const bytes = packed(wire);
  const value = bytes ? unpack(bytes, true) : null;
  if (value === null || isObject(value)) return value;
  throw new InputError("Cannot read the CLI's request", "Steady cannot read it, because a value is not an object.");
}

export function take(
  wire: WireValue | undefined,
  names: readonly string[],
): { rest: WireValue | undefined; own: Attributes } {
  let bytes = packed(wire);
  const own: Attributes = {};
  if (!bytes) return { rest: wire, own };
  for (const name of names) ({ rest: bytes, value: own[name] } = takeAttribute(bytes, name));
  return { rest: { msgpack: bytes }, own };
}

// Between the CLI's values and the core's. They differ in one way: the CLI holds a single block as a list of at most one.
import { type Fields, fieldEntries } from "../core/declare/field.ts";
import type { AnyScalar, Kind } from "../core/declare/kind.ts";
import { InputError } from "../core/diagnostic.ts";
import { oncePerObject } from "../core/once.ts";
import { type Attributes, isObject, isUnknown, mapValues, type Path, showPath, type Value } from "../core/value.ts";
import { parseJson } from "./wire/json.ts";
import { Malformed } from "./wire/limits.ts";
import { unpack, Writer } from "./wire/msgpack.ts";
import type { Message } from "./wire/protobuf.ts";

export type WireValue = Message<"Value">;

const DECIMAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const TYPE_NAMES = { string: "a string", number: "a number", bool: "true or false" };
const NUMBER_RANGE = `a number from -${Number.MAX_SAFE_INTEGER} to ${Number.MAX_SAFE_INTEGER}, which Steady can hold exactly`;

/** False for NaN too. */
const isExact = (number: number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER;

/** Hears of each attribute that the schema lacks. */
export type OnStray = (path: Path, value: Value) => void;

const entryKind = oncePerObject((fields: Fields): Kind => ({ shape: "block", fields, bare: true }));

class Inward {
  /** The path to the value at hand, kept without a new array for each step. */
  private readonly path: (string | number)[] = [];

  constructor(
    private readonly what: string,
    private readonly onStray: OnStray,
  ) {}

  /** Has every declared field, and no other. */
  object(fields: Fields, source: Attributes): Attributes {
    for (const name of Object.keys(source)) {
      if (!Object.hasOwn(fields, name)) this.onStray([...this.path, name], source[name] ?? null);
    }
    const result: Attributes = {};
    for (const [name, { kind }] of fieldEntries(fields)) result[name] = this.inside(name, kind, source[name] ?? null);
    return result;
  }

  private inside(step: string | number, kind: Kind, value: Value): Value {
    if (value === null) return kind.shape === "blocks" ? [] : null;
    this.path.push(step);
    const result = this.value(kind, value);
    this.path.pop();
    return result;
  }

  private items(kind: Kind & { shape: "list" | "blocks" }, items: Value[]): Value[] {
    if (kind.shape === "list") return items.map((item, index) => this.inside(index, kind.item, item));
    return items.map((item, index) => this.inside(index, entryKind(kind.fields), item ?? {}));
  }

  private value(kind: Kind, value: Value): Value {
    if (isUnknown(value)) return value;
    if (kind.shape === "scalar") return this.scalar(kind, value);
    if (kind.shape === "map") {
      return isObject(value)
        ? mapValues(value, (item, key) => this.inside(key, kind.item, item))
        : this.refuse("a map");
    }
    if (kind.shape !== "block") return Array.isArray(value) ? this.items(kind, value) : this.refuse("a list");
    if (kind.bare) return isObject(value) ? this.object(kind.fields, value) : this.refuse("a block");
    if (!Array.isArray(value) || value.length > 1) return this.refuse("at most one block");
    return value.length === 0 ? null : this.value(entryKind(kind.fields), value[0] ?? {});
  }

  /** Makes the conversions that the CLI makes, which old state needs where an attribute's type has changed. */
  private scalar({ type, isLong }: AnyScalar, value: Value): Value {
    if (isLong && typeof value === "number" && Number.isInteger(value)) return String(BigInt(value));
    if (typeof value === "number" && !isExact(value)) return this.refuse(NUMBER_RANGE);
    if (type === "string" && typeof value !== "object") return String(value);
    if (type === "bool" && (value === true || value === "true")) return true;
    if (type === "bool" && (value === false || value === "false")) return false;
    if (type === "number" && typeof value === "number") return value;
    if (type === "number" && typeof value === "string" && DECIMAL.test(value)) {
      return isExact(Number(value)) ? Number(value) : this.refuse(NUMBER_RANGE);
    }
    return this.refuse(TYPE_NAMES[type]);
  }

  private refuse(expected: string): never {
    const name = showPath(this.path);
    throw new InputError(`Invalid value for ${name}`, `In ${this.what}, ${name} must be ${expected}.`, [...this.path]);
  }
}

/** Hears of each value that does not fit its kind. */
export type OnMisfit = (path: Path) => void;

/** Packs as it walks, so that no copy of the value is made. */
class Outward {
  private readonly path: (string | number)[] = [];

  constructor(
    private readonly writer: Writer,
    private readonly onMisfit: OnMisfit,
  ) {}

  value(kind: Kind, value: Value): void {
    const { writer } = this;
    if (value === null) {
      if (kind.shape === "blocks" || (kind.shape === "block" && !kind.bare)) writer.beginList(0);
      else writer.value(null);
    } else if (isUnknown(value) || (kind.shape === "scalar" && fits(kind, value))) writer.value(value);
    else if ((kind.shape === "list" || kind.shape === "blocks") && Array.isArray(value)) {
      writer.beginList(value.length);
      for (const [index, item] of value.entries()) {
        if (kind.shape === "list") this.inside(index, kind.item, item);
        else this.inside(index, entryKind(kind.fields), item ?? {});
      }
    } else if (kind.shape === "map" && isObject(value)) {
      const entries = Object.entries(value);
      writer.beginMap(entries.length);
      for (const [key, item] of entries) this.entry(key, kind.item, item);
    } else if (kind.shape === "block" && isObject(value)) {
      const entries = fieldEntries(kind.fields);
      if (!kind.bare) writer.beginList(1);
      writer.beginMap(entries.length);
      for (const [name, field] of entries) this.entry(name, field.kind, value[name] ?? null);
    } else {
      this.onMisfit([...this.path]);
      this.value(kind, null);
    }
  }

  private entry(key: string, kind: Kind, value: Value): void {
    this.writer.text(key);
    this.inside(key, kind, value);
  }

  private inside(step: string | number, kind: Kind, value: Value): void {
    this.path.push(step);
    this.value(kind, value);
    this.path.pop();
  }
}

function fits({ type }: AnyScalar, value: Value): boolean {
  if (type === "number") return typeof value === "number" && isExact(value);
  return typeof value === (type === "bool" ? "boolean" : type);
}

/** `what` names the value in errors: "the config". Throws only `InputError`. */
export function decodeValue(
  fields: Fields,
  wire: WireValue | undefined,
  what: string,
  onStray?: OnStray,
): Attributes | null {
  const refuseStray: OnStray = (path) => {
    throw new Malformed(`it has the attribute ${showPath(path)}, which is not in the schema`);
  };
  try {
    const value = wire?.msgpack?.length
      ? unpack(wire.msgpack, true)
      : wire?.json?.length
        ? parseJson(wire.json, true)
        : null;
    if (value === null) return null;
    if (!isObject(value)) throw new Malformed("it is not an object");
    return new Inward(what, onStray ?? refuseStray).object(fields, value);
  } catch (cause) {
    if (!(cause instanceof Malformed)) throw cause;
    throw new InputError(`Cannot read ${what}`, `Steady cannot read ${what}, because ${cause.message}.`);
  }
}

/** Never throws, because the state of an object that now exists must reach the CLI. A misfit is sent as null. */
export function encodeValue(fields: Fields, value: Attributes | null, onMisfit: OnMisfit): WireValue {
  const writer = new Writer();
  new Outward(writer, onMisfit).value(entryKind(fields), value);
  return { msgpack: writer.finish() };
}

// Between the CLI's values and the core's. They differ in one way: the CLI holds a single block as a list of at most one.
import type { Fields } from "../core/declare/field.ts";
import type { AnyScalar, Kind } from "../core/declare/kind.ts";
import { InputError } from "../core/diagnostic.ts";
import { type Attributes, isObject, isUnknown, mapValues, type Path, showPath, type Value } from "../core/value.ts";
import { parseJson } from "./wire/json.ts";
import { Malformed } from "./wire/limits.ts";
import { pack, unpack } from "./wire/msgpack.ts";
import type { Message } from "./wire/protobuf.ts";

export type WireValue = Message<"Value">;

const DECIMAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const TYPE_NAMES = { string: "a string", number: "a number", bool: "true or false" };
const NUMBER_RANGE = `a number from -${Number.MAX_SAFE_INTEGER} to ${Number.MAX_SAFE_INTEGER}, which Steady can hold exactly`;

/** False for NaN too. */
const isExact = (number: number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER;

const entriesCache = new WeakMap<Fields, [string, Kind][]>();

function kindsOf(fields: Fields): [string, Kind][] {
  let kinds = entriesCache.get(fields);
  if (!kinds) {
    kinds = Object.entries(fields).map(([name, { kind }]) => [name, kind]);
    entriesCache.set(fields, kinds);
  }
  return kinds;
}

/** Keeps the path to the value at hand without a new array for each step. */
abstract class Walk {
  protected readonly path: (string | number)[] = [];

  protected abstract value(kind: Kind, value: Value): Value;

  protected inside(step: string | number, kind: Kind, value: Value): Value {
    this.path.push(step);
    const result = this.value(kind, value);
    this.path.pop();
    return result;
  }

  /** Has every declared field, and no other. */
  object(fields: Fields, source: Attributes): Attributes {
    const result: Attributes = {};
    for (const [name, kind] of kindsOf(fields)) result[name] = this.inside(name, kind, source[name] ?? null);
    return result;
  }

  protected items(kind: Kind & { shape: "list" | "blocks" }, items: Value[]): Value[] {
    if (kind.shape === "list") return items.map((item, index) => this.inside(index, kind.item, item));
    const entry: Kind = { shape: "block", fields: kind.fields, bare: true };
    return items.map((item, index) => this.inside(index, entry, item ?? {}));
  }
}

/** Hears of each attribute that the schema lacks. */
export type OnStray = (path: Path, value: Value) => void;

class Inward extends Walk {
  constructor(
    private readonly what: string,
    private readonly onStray: OnStray,
  ) {
    super();
  }

  override object(fields: Fields, source: Attributes): Attributes {
    for (const name of Object.keys(source)) {
      if (!Object.hasOwn(fields, name)) this.onStray([...this.path, name], source[name] ?? null);
    }
    return super.object(fields, source);
  }

  protected value(kind: Kind, value: Value): Value {
    if (value === null) return kind.shape === "blocks" ? [] : null;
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
    return value.length === 0 ? null : this.value({ ...kind, bare: true }, value[0] ?? {});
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

class Outward extends Walk {
  constructor(private readonly onMisfit: OnMisfit) {
    super();
  }

  protected value(kind: Kind, value: Value): Value {
    if (isUnknown(value)) return value;
    if (value === null) return kind.shape === "blocks" || (kind.shape === "block" && !kind.bare) ? [] : null;
    if (kind.shape === "scalar") {
      if (kind.type === "number" ? typeof value === "number" && isExact(value) : typeof value === jsType(kind)) {
        return value;
      }
    } else if (kind.shape === "list" || kind.shape === "blocks") {
      if (Array.isArray(value)) return this.items(kind, value);
    } else if (isObject(value)) {
      if (kind.shape === "map") return mapValues(value, (item, key) => this.inside(key, kind.item, item));
      return kind.bare ? this.object(kind.fields, value) : [this.object(kind.fields, value)];
    }
    this.onMisfit([...this.path]);
    return this.value(kind, null);
  }
}

const jsType = ({ type }: AnyScalar) => (type === "bool" ? "boolean" : type);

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
  return { msgpack: pack(value && new Outward(onMisfit).object(fields, value)) };
}

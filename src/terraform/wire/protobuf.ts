import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { messageOf } from "../../core/diagnostic.ts";
import { oncePer, oncePerObject } from "../../core/once.ts";
import { MESSAGES } from "./layout.ts";
import { MAX_DEPTH, Malformed } from "./limits.ts";

type Messages = typeof MESSAGES;
export type MessageName = keyof Messages;
type Scalars = { string: string; bytes: Uint8Array; bool: boolean; int32: number; int64: number };
type TypeName = keyof Scalars | MessageName;
type Layout = Readonly<Record<string, readonly [number, TypeName, "one" | "repeated" | "map"]>>;

type Item<T> = T extends keyof Scalars ? Scalars[T] : T extends MessageName ? Message<T> : never;
type Member<F> = F extends readonly [number, infer T, infer Count]
  ? Count extends "repeated"
    ? Item<T>[]
    : Count extends "map"
      ? Map<string, Item<T>>
      : Item<T>
  : never;
/** A field that is not on the wire is undefined. One that is defined is written, even if it is zero. */
export type Message<N extends MessageName> = { -readonly [K in keyof Messages[N]]?: Member<Messages[N][K]> };

/** The fields that the layout lacks, as they came. Spreading a message carries them along. */
const OTHERS = Symbol("other fields");
type Loose = Record<string, unknown> & { [OTHERS]?: Uint8Array[] };

const wireTypeOf = (type: TypeName) =>
  type === "bool" || type === "int32" || type === "int64" ? WireType.Varint : WireType.LengthDelimited;

/** A map travels as repeated messages of this layout. */
const entryOf = oncePer((type: TypeName): Layout => ({ key: [1, "string", "one"], value: [2, type, "one"] }));

/** A layout's fields, by their number on the wire. */
const fieldsOf = oncePerObject(
  (layout: Layout) => new Map(Object.entries(layout).map((field) => [field[1][0], field])),
);

export function encodeMessage<N extends MessageName>(name: N, message: Message<N>): Uint8Array {
  return writeFields(new BinaryWriter(), MESSAGES[name], message).finish();
}

function writeFields(writer: BinaryWriter, layout: Layout, message: Loose): BinaryWriter {
  for (const [name, [number, type, count]] of fieldsOf(layout).values()) {
    const member = message[name];
    if (member === undefined) continue;
    if (count === "map") {
      for (const [key, value] of member as Map<string, unknown>) {
        writeFields(writer.tag(number, WireType.LengthDelimited).fork(), entryOf(type), { key, value }).join();
      }
    } else {
      for (const item of count === "repeated" ? (member as unknown[]) : [member]) {
        writeItem(writer.tag(number, wireTypeOf(type)), type, item);
      }
    }
  }
  for (const field of message[OTHERS] ?? []) writer.raw(field);
  return writer;
}

function writeItem(writer: BinaryWriter, type: TypeName, item: unknown): BinaryWriter {
  switch (type) {
    case "string":
      return writer.string(item as string);
    case "bytes":
      return writer.bytes(item as Uint8Array);
    case "bool":
      return writer.bool(item as boolean);
    case "int32":
    case "int64":
      return writer[type](item as number);
    default:
      return writeFields(writer.fork(), MESSAGES[type], item as Loose).join();
  }
}

/** Skips the fields that the layout lacks, unless it is to `keep` them for encoding again. Throws only `Malformed`. */
export function decodeMessage<N extends MessageName>(name: N, bytes: Uint8Array, keep = false): Message<N> {
  try {
    return readFields(bytes, MESSAGES[name], 0, keep) as Message<N>;
  } catch (cause) {
    throw new Malformed(`it is not a valid ${name} message (${messageOf(cause)})`);
  }
}

function readFields(bytes: Uint8Array, layout: Layout, depth: number, keep: boolean): Loose {
  if (depth > MAX_DEPTH) throw new Error("nested too deeply");
  const reader = new BinaryReader(bytes);
  const fields = fieldsOf(layout);
  const message: Loose = {};
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const [number, wireType] = reader.tag();
    const field = fields.get(number);
    if (!field) {
      reader.skip(wireType, number, MAX_DEPTH);
      if (keep) {
        message[OTHERS] ??= [];
        message[OTHERS].push(bytes.subarray(start, reader.pos));
      }
      continue;
    }
    const [name, [, type, count]] = field;
    if (wireType !== wireTypeOf(type)) throw new Error(`field ${number} has the wrong wire type`);
    if (count === "one") message[name] = readItem(reader, type, depth, keep);
    else if (count === "repeated") {
      message[name] ??= [];
      (message[name] as unknown[]).push(readItem(reader, type, depth, keep));
    } else {
      const { key = "", value } = readFields(reader.bytes(), entryOf(type), depth + 1, keep);
      message[name] ??= new Map();
      (message[name] as Map<unknown, unknown>).set(key, value);
    }
  }
  return message;
}

function readItem(reader: BinaryReader, type: TypeName, depth: number, keep: boolean): unknown {
  switch (type) {
    case "string":
    case "bytes":
    case "bool":
    case "int32":
      return reader[type]();
    case "int64":
      return Number(reader.int64());
    default:
      return readFields(reader.bytes(), MESSAGES[type], depth + 1, keep);
  }
}

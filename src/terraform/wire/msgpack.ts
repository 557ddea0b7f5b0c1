// Written here because the libraries do not fit: @msgpack/msgpack throws on the map key "__proto__", which is legal in
// a config, and msgpackr renames that key and throws on the extension for an unknown value with known facts.
import { type Attributes, isUnknown, UNKNOWN, type Value } from "../../core/value.ts";
import { Budget, Malformed } from "./limits.ts";

/**
 * Every extension is an unknown value. An integer beyond 2^53 comes out rounded but still beyond it, so a caller can
 * tell; with `exact` it is decimal text instead, which the CLI also takes for a number. Throws only `Malformed`.
 */
export function unpack(bytes: Uint8Array, exact = false): Value {
  const reader = new Reader(bytes, exact);
  const value = reader.value(0);
  if (reader.position < bytes.length) throw new Malformed("it has bytes after its end");
  return value;
}

/** Takes one attribute out of a packed object. The bytes of the others stay as they are. */
export function takeAttribute(bytes: Uint8Array, name: string): { rest: Uint8Array; value: Value } {
  const reader = new Reader(bytes, false);
  const size = reader.mapSize() ?? 0;
  const first = reader.position;
  for (let count = 0; count < size; count++) {
    const start = reader.position;
    const [key, value] = [reader.value(1), reader.value(1)];
    if (key !== name) continue;
    const others = [bytes.subarray(first, start), bytes.subarray(reader.position)];
    return { rest: Buffer.concat([mapHead(size - 1), ...others]), value };
  }
  return { rest: bytes, value: null };
}

/** Adds an attribute that a packed object lacks. Null and unknown stay as they are. */
export function addAttribute(bytes: Uint8Array, name: string, value: Value): Uint8Array {
  const reader = new Reader(bytes, false);
  const size = reader.mapSize();
  if (size === undefined) return bytes;
  return Buffer.concat([mapHead(size + 1), pack(name), pack(value), bytes.subarray(reader.position)]);
}

function mapHead(size: number): Uint8Array {
  const head = Buffer.from([0xdf, 0, 0, 0, 0]);
  head.writeUInt32BE(size, 1);
  return head;
}

/** Plain assignment would take "__proto__" for the prototype. */
export function setOwn(object: Attributes, key: string, value: Value): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

// Every object repeats the same attribute names, and making a string for each was the largest cost of a big plan.
const LONGEST_SHARED_TEXT = 40;
const SHARED_TEXTS = 4096;
const sharedTexts = new Array<string | undefined>(SHARED_TEXTS);

function isAsciiOf(text: string, bytes: Buffer, start: number): boolean {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 0x80 || code !== bytes[start + index]) return false;
  }
  return true;
}

class Reader {
  position = 0;
  private readonly bytes: Buffer;
  private readonly budget: Budget;

  constructor(
    bytes: Uint8Array,
    private readonly exact: boolean,
  ) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.budget = new Budget(bytes);
  }

  value(depth: number): Value {
    this.budget.spend(depth);
    const { bytes } = this;
    const tag = bytes[this.take(1)] ?? 0;
    if (tag < 0x80) return tag;
    if (tag < 0x90) return this.map(tag - 0x80, depth);
    if (tag < 0xa0) return this.list(tag - 0x90, depth);
    if (tag < 0xc0) return this.text(tag - 0xa0);
    if (tag >= 0xe0) return tag - 0x100;
    if (tag === 0xc0) return null;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag < 0xc7) throw new Malformed("it is not a MessagePack value of a kind that the CLI sends");
    // In each family that follows, the width doubles from one tag to the next.
    if (tag < 0xca) return this.extension(this.unsigned(1 << (tag - 0xc7)));
    if (tag === 0xca) return bytes.readFloatBE(this.take(4));
    if (tag === 0xcb) return bytes.readDoubleBE(this.take(8));
    if (tag < 0xcf) return this.unsigned(1 << (tag - 0xcc));
    if (tag === 0xcf) return this.long(bytes.readBigUInt64BE(this.take(8)));
    if (tag < 0xd3) return this.signed(1 << (tag - 0xd0));
    if (tag === 0xd3) return this.long(bytes.readBigInt64BE(this.take(8)));
    if (tag < 0xd9) return this.extension(1 << (tag - 0xd4));
    if (tag < 0xdc) return this.text(this.unsigned(1 << (tag - 0xd9)));
    if (tag < 0xde) return this.list(this.unsigned(2 << (tag - 0xdc)), depth);
    return this.map(this.unsigned(2 << (tag - 0xde)), depth);
  }

  /** Reads the head of a map. Undefined if something else is next. */
  mapSize(): number | undefined {
    const tag = this.unsigned(1);
    if (tag >= 0x80 && tag < 0x90) return tag - 0x80;
    return tag === 0xde || tag === 0xdf ? this.unsigned(2 << (tag - 0xde)) : undefined;
  }

  private long(integer: bigint): Value {
    return this.exact && !Number.isSafeInteger(Number(integer)) ? String(integer) : Number(integer);
  }

  /** Steps over `length` bytes, and returns where they start. */
  private take(length: number): number {
    const start = this.position;
    this.position += length;
    if (this.position > this.bytes.length) throw new Malformed("it is cut off");
    return start;
  }

  private unsigned(width: number): number {
    return this.bytes.readUIntBE(this.take(width), width);
  }

  private signed(width: number): number {
    return this.bytes.readIntBE(this.take(width), width);
  }

  private text(length: number): string {
    const { bytes } = this;
    const start = this.take(length);
    if (length > LONGEST_SHARED_TEXT) return bytes.toString("utf8", start, this.position);
    let slot = length;
    for (let index = start; index < this.position; index++)
      slot = (slot * 31 + (bytes[index] ?? 0)) & (SHARED_TEXTS - 1);
    const known = sharedTexts[slot];
    if (known?.length === length && isAsciiOf(known, bytes, start)) return known;
    const text = bytes.toString("utf8", start, this.position);
    sharedTexts[slot] = text;
    return text;
  }

  private extension(length: number): Value {
    this.take(1 + length);
    return UNKNOWN;
  }

  private list(length: number, depth: number): Value[] {
    const items: Value[] = [];
    while (items.length < length) items.push(this.value(depth + 1));
    return items;
  }

  private map(size: number, depth: number): Attributes {
    const entries: Attributes = {};
    for (let count = 0; count < size; count++) {
      const key = this.value(depth + 1);
      if (typeof key !== "string") throw new Malformed("it has a map key that is not a string");
      setOwn(entries, key, this.value(depth + 1));
    }
    return entries;
  }
}

/** The most that Node takes from its pool of buffers. */
const FIRST_BYTES = Buffer.poolSize / 2 - 1;

export function pack(value: Value): Uint8Array {
  const writer = new Writer();
  writer.value(value);
  return writer.finish();
}

export class Writer {
  private bytes = Buffer.allocUnsafe(FIRST_BYTES);
  private length = 0;

  finish(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  /** The items must follow. */
  beginList(length: number): void {
    this.sized(length, 0x90, 16, 0xdd);
  }

  /** Each key and its value must follow. */
  beginMap(size: number): void {
    this.sized(size, 0x80, 16, 0xdf);
  }

  value(value: Value): void {
    if (value === null) this.head(0xc0);
    else if (typeof value === "string") this.text(value);
    else if (typeof value === "boolean") this.head(value ? 0xc3 : 0xc2);
    else if (typeof value === "number") this.number(value);
    else if (isUnknown(value)) this.head(0xd4, 2, 0);
    else if (Array.isArray(value)) {
      this.beginList(value.length);
      for (const item of value) this.value(item);
    } else {
      const keys = Object.keys(value);
      this.beginMap(keys.length);
      for (const key of keys) {
        this.text(key);
        this.value(value[key] ?? null);
      }
    }
  }

  private reserve(extra: number): void {
    if (this.length + extra <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * (this.length + extra));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }

  private head(tag: number, width = 0, argument = 0): void {
    this.reserve(1 + width);
    this.bytes[this.length++] = tag;
    if (width > 0) this.length = this.bytes.writeUIntBE(argument, this.length, width);
  }

  private sized(size: number, shortTag: number, shortLimit: number, longTag: number): void {
    if (size < shortLimit) this.head(shortTag + size);
    else this.head(longTag, 4, size);
  }

  text(text: string): void {
    if (text.length < 32 && this.shortAscii(text)) return;
    const size = Buffer.byteLength(text);
    this.sized(size, 0xa0, 32, 0xdb);
    this.reserve(size);
    this.length += this.bytes.write(text, this.length);
  }

  /** Most texts are such, and to copy one here is quicker than to call Node's encoder. False if it is not. */
  private shortAscii(text: string): boolean {
    this.reserve(1 + text.length);
    const { bytes, length: start } = this;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 0x80) return false;
      bytes[start + 1 + index] = code;
    }
    bytes[start] = 0xa0 + text.length;
    this.length += 1 + text.length;
    return true;
  }

  private number(number: number): void {
    // The CLI's numbers are decimal: its 0.1 is the text "0.1", and not the nearest float.
    if (!Number.isSafeInteger(number)) this.text(String(number));
    else if (number >= 0 && number < 0x80) this.head(number);
    else {
      this.head(0xd3);
      this.reserve(8);
      this.length = this.bytes.writeBigInt64BE(BigInt(number), this.length);
    }
  }
}

// The core works on plain values, so what was secret on the way in is marked again on the way out.
import type { Fields } from "../core/declare/field.ts";
import { asList, at, isEmpty, isObject, type Json, type JsonObject, mapValues } from "../core/value.ts";
import { membersOf } from "./names.ts";

const SIGNATURE = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";
/** A shorter text turns up inside others by chance, so only an equal one counts as a copy. */
const TELLING_LENGTH = 8;
/** Messages cut a long value short, but not to less than this. */
const QUOTED_LENGTH = 40;

type Property = Json | undefined;

export const isSecret = (value: Property): boolean => isObject(value) && value[SIGNATURE] === SECRET;
export const secret = (value: Json): Json => (isSecret(value) ? value : { [SIGNATURE]: SECRET, value });
/** Opens the outer wrapping alone. */
export const unwrap = (value: Property): Json => (isSecret(value) ? unwrap(at(value, "value")) : (value ?? null));

export function reveal(value: Property): Json {
  const open = unwrap(value);
  if (Array.isArray(open)) return open.map(reveal);
  return isObject(open) ? mapValues(open, reveal) : open;
}

const holdsSecret = (value: Property): boolean =>
  isSecret(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsSecret));

/** The texts inside a value that are secret, or those that are not. */
export function textsIn(value: Property, which: "secret" | "plain"): string[] {
  if (isSecret(value)) return which === "secret" ? textsIn(reveal(value), "plain") : [];
  if (typeof value === "string") return which === "plain" && value ? [value] : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap((v) => textsIn(v, which)) : [];
}

/** Marks the values of the fields that are declared sensitive. */
export function markSensitive(fields: Fields, properties: JsonObject): JsonObject {
  return mapValues(properties, (value, property) => {
    const field = membersOf(fields).get(property)?.field;
    if (!field || value == null || isEmpty(value) || isSecret(value)) return value;
    if (field.sensitive) return secret(value);
    const { kind } = field;
    if (!("fields" in kind)) return value;
    const inside = (entry: Json) => (isObject(entry) && !isSecret(entry) ? markSensitive(kind.fields, entry) : entry);
    return Array.isArray(value) ? value.map(inside) : inside(value);
  });
}

export class Secrets {
  private readonly texts: string[];
  /** An edited copy of a secret script still has some of its lines. */
  private readonly lines: string[];

  /** An output is secret where one of `models` is, and wherever it repeats a secret of theirs or of `others`. */
  constructor(
    private readonly models: readonly JsonObject[],
    others: readonly JsonObject[] = [],
  ) {
    const texts = new Set([...models, ...others].flatMap((source) => textsIn(source, "secret")));
    this.texts = [...texts].sort((a, b) => b.length - a.length);
    const lines = this.texts.flatMap((text) => text.split("\n").map((line) => line.trim()));
    this.lines = lines.filter((line) => line.length >= TELLING_LENGTH);
  }

  mark(outputs: JsonObject): JsonObject {
    return this.markInside(outputs, this.models);
  }

  private markInside(owner: JsonObject, models: readonly Property[]): JsonObject {
    return mapValues(owner, (value, key) =>
      this.markValue(
        value ?? null,
        models.map((model) => at(model, key)),
      ),
    );
  }

  private markValue(value: Json, models: readonly Property[]): Json {
    if (isSecret(value) || value === null) return value;
    // The entries of a list may be in another order than the program's.
    const whole = Array.isArray(value) ? holdsSecret : isSecret;
    if (models.some(whole) || (typeof value === "string" && this.isCopy(value))) return secret(reveal(value));
    if (isObject(value)) return this.markInside(value, models);
    return Array.isArray(value) ? asList(value).map((item) => this.markValue(item, [])) : value;
  }

  isCopy(text: string): boolean {
    const isWhole = (known: string) => known === text || (known.length >= TELLING_LENGTH && text.includes(known));
    return this.texts.some(isWhole) || this.lines.some((line) => text.includes(line));
  }

  redact(message: string): string {
    const spellings = this.texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);
    return spellings.reduce((rest, text) => {
      if (text.length < TELLING_LENGTH) {
        const literal = text.replace(/[^\w\s]/g, "\\$&");
        return rest.replace(new RegExp(`(?<![\\w-])${literal}(?![\\w-])`, "g"), "[secret]");
      }
      return withoutBeginnings(rest.replaceAll(text, "[secret]"), text);
    }, message);
  }
}

function withoutBeginnings(message: string, text: string): string {
  const start = message.indexOf(text.slice(0, QUOTED_LENGTH));
  if (start < 0 || text.length <= QUOTED_LENGTH) return message;
  let length = QUOTED_LENGTH;
  while (length < text.length && message[start + length] === text[length]) length++;
  return `${message.slice(0, start)}[secret]${withoutBeginnings(message.slice(start + length), text)}`;
}

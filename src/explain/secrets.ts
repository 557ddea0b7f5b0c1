// Finds sensitive values, also where a provider has copied one to a place that the plan does not mark.
import type { Fields } from "../core/declare/field.ts";
import { asList, at, isUnknown, type Json, mapValues, type Value } from "../core/value.ts";

export const HIDDEN = "(sensitive)";

const TELLING = 8;

/** A shorter text turns up elsewhere by chance. */
export const isTelling = (text: string): boolean => text.length >= TELLING;

/** The marks for the fields that Steady declares sensitive, which covers the write-only ones. */
export const declaredMarks = (fields: Fields, value: Value | undefined): Json =>
  mapValues(fields, ({ kind, sensitive }, name) => {
    if (sensitive || !("fields" in kind)) return sensitive === true;
    return asList(at(value, name)).map((entry) => declaredMarks(kind.fields, entry));
  });

export interface Marked {
  texts: string[];
  /** The keys of maps that are sensitive as a whole. */
  keys: string[];
}

/** What `mark` covers in each pair. */
export function markedIn(pairs: Iterable<[value: Value | Json | undefined, mark: Json | undefined]>): Marked {
  const found: Marked = { texts: [], keys: [] };
  const visit = (value: Value | Json | undefined, mark: Json | undefined, isBlock: boolean) => {
    if (!mark || value == null || typeof value === "boolean" || isUnknown(value)) return;
    if (typeof value !== "object") {
      if (mark === true) found.texts.push(String(value));
      return;
    }
    const isList = Array.isArray(value);
    for (const [key, item] of Object.entries(value)) {
      if (mark === true && !isList && !isBlock) found.keys.push(key);
      visit(item, mark === true || at(mark, key), isList);
    }
  };
  for (const [value, mark] of pairs) visit(value, mark, true);
  return found;
}

const IS_WORD = /[\p{L}\p{N}]/u;
/** It ends in a letter or digit that is no part of the next word. */
const ESCAPE = /(\\[bfnrt]|\\u[\da-f]{4}|%[\da-f]{2})$/i;

const isWordy = (text: string, index: number) => IS_WORD.test(text.charAt(index));
const mayStartAt = (text: string, index: number) =>
  !isWordy(text, index - 1) || ESCAPE.test(text.slice(Math.max(0, index - 6), index));

/** A sentence may quote only the name at the end of a link, and an edited script keeps some of its lines. */
export const piecesOf = (secret: string): string[] => [
  secret,
  secret.slice(secret.lastIndexOf("/") + 1),
  ...(secret.includes("\n") ? secret.split("\n").filter((line) => isTelling(line.trim())) : []),
];

const EDGE = 64;

/** A long text is told by its length and its two ends, so that no comparison takes longer for it. */
function outline(text: string, start: number, end: number): string {
  const isLong = end - start > 2 * EDGE;
  const part = isLong ? text.slice(start, start + EDGE) + text.slice(end - EDGE, end) : text.slice(start, end);
  return `${end - start} ${part.toLowerCase()}`;
}

/** Without the symbols and spaces at its ends, which a copy may have lost. */
function coreOf(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && !isWordy(text, start)) start++;
  while (start < end && !isWordy(text, end - 1)) end--;
  return text.slice(start, end);
}

/** As JSON has it, and as `jsonencode` does, which escapes more. */
function inJson(text: string): string[] {
  const plain = JSON.stringify(text).slice(1, -1);
  return [plain, plain.replace(/[<>&\u2028\u2029]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`)];
}

/** As `urlencode` has it. */
const inUrl = (text: string) =>
  new URLSearchParams({ "": text }).toString().slice(1).replaceAll("*", "%2A").replaceAll("%7E", "~");

/** JSON text may itself be quoted, so it is escaped up to twice. */
function spellingsOf(secret: string): string[] {
  if (/^[a-z\d]+$/i.test(secret)) return [secret];
  const forms = [...new Set([secret, coreOf(secret)])].filter((form) => form.trim());
  const once = [...new Set(forms.flatMap(inJson))];
  return [...new Set([...forms, ...once, ...once.flatMap(inJson), ...forms.map(inUrl)])];
}

const headAt = (text: string, start: number) => text.slice(start, start + TELLING).toLowerCase();

/** Texts to hide. They are indexed by how they begin, so that a search does not slow down with their number. */
export class Secrets {
  private readonly outlines = new Set<string>();
  /** Of the telling texts, by their heads. */
  private readonly lengths = new Map<string, Set<number>>();
  private readonly shortLengths = new Set<number>();

  constructor(
    texts: readonly string[],
    private readonly outer?: Secrets,
  ) {
    for (const text of [...new Set(texts)].flatMap(spellingsOf)) {
      const head = headAt(text, 0);
      this.outlines.add(outline(text, 0, text.length));
      if (isTelling(text)) this.lengths.set(head, (this.lengths.get(head) ?? new Set<number>()).add(text.length));
      else this.shortLengths.add(text.length);
    }
  }

  /** A short secret is hidden only as a whole word, since a gap within another would spell it out. */
  hide(text: string): string {
    if (this.outlines.size === 0) return this.outer?.hide(text) ?? text;
    let [shown, done] = ["", 0];
    for (let index = 0; index < text.length; index++) {
      const end = index + this.longestAt(text, index);
      if (end === index || end <= done) continue;
      // Secrets that overlap make one gap.
      if (index >= done) shown += text.slice(done, index) + HIDDEN;
      done = end;
    }
    return shown + text.slice(done);
  }

  private longestAt(text: string, start: number): number {
    let longest = this.outer?.longestAt(text, start) ?? 0;
    const consider = (length: number) => {
      const end = start + length;
      if (length > longest && end <= text.length && this.outlines.has(outline(text, start, end))) longest = length;
    };
    this.lengths.get(headAt(text, start))?.forEach(consider);
    if (this.shortLengths.size > 0 && mayStartAt(text, start)) {
      for (const length of this.shortLengths) if (!isWordy(text, start + length)) consider(length);
    }
    return longest;
  }
}

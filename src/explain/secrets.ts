// Finds sensitive values, also where a provider has copied one to a place that the plan does not mark.
import type { Fields } from "../core/declare/field.ts";
import { asList, at, isUnknown, type Json, mapValues, type Value } from "../core/value.ts";

export const HIDDEN = "(sensitive)";

/** A shorter text turns up elsewhere by chance. */
export const isTelling = (text: string): boolean => text.length >= 8;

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

const WORDS = /[\p{L}\p{N}]+/gu;
const IS_WORD = /[\p{L}\p{N}]/u;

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

/** Texts to hide. They are indexed by their first word, so that a search does not slow down with their number. */
export class Secrets {
  private readonly outlines = new Set<string>();
  private readonly lengths = new Map<string, Set<number>>();

  constructor(
    texts: readonly string[],
    private readonly outer?: Secrets,
  ) {
    for (const text of texts) {
      const words = [...text.matchAll(WORDS)];
      const [first, last] = [words[0], words.at(-1)];
      if (!first || !last) continue;
      const [start, end] = [first.index, last.index + last[0].length];
      const key = first[0].toLowerCase();
      this.outlines.add(outline(text, start, end));
      this.lengths.set(key, (this.lengths.get(key) ?? new Set<number>()).add(end - start));
    }
  }

  /** Only whole words are hidden, since gaps within others would spell a short secret out. */
  hide(text: string): string {
    let [shown, done] = ["", 0];
    for (const { 0: word, index } of text.matchAll(WORDS)) {
      if (index < done) continue;
      const length = this.longestAt(text, index, word.toLowerCase());
      if (length > 0) [shown, done] = [shown + text.slice(done, index) + HIDDEN, index + length];
    }
    return shown + text.slice(done);
  }

  private longestAt(text: string, start: number, word: string): number {
    let longest = this.outer?.longestAt(text, start, word) ?? 0;
    for (const length of this.lengths.get(word) ?? []) {
      const end = start + length;
      if (length <= longest || end > text.length || IS_WORD.test(text.charAt(end))) continue;
      if (this.outlines.has(outline(text, start, end))) longest = length;
    }
    return longest;
  }
}

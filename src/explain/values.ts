// The old and new values behind a change's causes, short enough to read.
import { at, distinct, type Path } from "../core/value.ts";
import type { Display } from "./change.ts";
import { differences } from "./differences.ts";
import type { Redactor } from "./redact.ts";

/** As text for people. */
export interface ValueChange {
  field: string;
  before: string;
  after: string;
}

const MOST_VALUES = 20;
const LENGTH = 120;
/** How much of a long value is kept ahead of the place where it differs. */
const LEAD = 30;

/** `causes` are the display's paths. `omitted` counts the values beyond the most that one change shows. */
export function valuesOf(display: Display, causes: Path[], redactor: Redactor) {
  const within = (cause: Path) =>
    redactor.isSensitive(cause)
      ? [cause]
      : differences(at(display.before, ...cause), at(display.after, ...cause), cause);
  const paths = display.isMarked && display.after ? distinct(causes.flatMap(within).map(redactor.cut)) : [];
  const values = paths.slice(0, MOST_VALUES).map((path): ValueChange => {
    // Hidden first and cut afterwards, or the half of a secret would not be found.
    const [before, after] = [redactor.value("before", path), redactor.value("after", path)];
    const start = Math.max(before.length, after.length) > LENGTH ? Math.max(0, sharedLength(before, after) - LEAD) : 0;
    return { field: excerpt(redactor.name(path)), before: excerpt(before, start), after: excerpt(after, start) };
  });
  return { values, omitted: paths.length - values.length };
}

function sharedLength(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

export function excerpt(text: string, start = 0, length = LENGTH): string {
  // A cut may fall between the two halves of a character.
  const part = text.slice(start, start + length).replace(/\p{Surrogate}/gu, "");
  return `${start > 0 ? "…" : ""}${part}${start + length < text.length ? "…" : ""}`;
}

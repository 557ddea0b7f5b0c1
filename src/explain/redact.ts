import { at, isObject, isUnknown, type Json, type Path, type Value } from "../core/value.ts";
import { holdsOnlyZeros } from "../provider/plan-values.ts";
import type { Display } from "./change.ts";
import { HIDDEN, markedIn, piecesOf, Secrets } from "./secrets.ts";

/** The only way from a change's sentences, paths and values into a report. It takes the display's paths. */
export interface Redactor {
  sentence(text: string): string;
  /** Up to the first step that is sensitive, as the keys of a sensitive map are secret too. */
  cut(path: Path): Path;
  isSensitive(path: Path): boolean;

  name(path: Path): string;
  value(side: "before" | "after", path: Path): string;
}

const below = (marks: Json[], step: string | number): Json[] =>
  marks.map((mark) => mark === true || (at(mark, step) ?? false));

/** `everywhere` holds the secrets of the plan's other objects. */
export function redact(display: Display, everywhere: Secrets): Redactor {
  const [{ before, after }, marks] = [display, display.marks()];
  const marked = markedIn(marks.flatMap((mark) => [before, after].map((side): [Value, Json] => [side, mark])));
  const secrets = new Secrets(marked.texts.flatMap(piecesOf), everywhere);
  const secretKeys = new Set(marked.keys);
  const key = (text: string) => (secretKeys.has(text) ? HIDDEN : secrets.hide(text));
  const marksAt = (path: Path) => path.reduce(below, marks);
  const isSensitive = (path: Path) => marksAt(path).includes(true);
  const cut = (path: Path) => {
    const end = path.findIndex((_, index) => isSensitive(path.slice(0, index + 1)));
    return end < 0 ? path : path.slice(0, end + 1);
  };

  // The entries of a list are blocks, whose keys are names of fields. The keys of any other object are the user's.
  const show = (value: Value | undefined, held: Json[], isBlock: boolean): string => {
    if (held.includes(true)) return HIDDEN;
    if (isUnknown(value)) return "(known after apply)";
    if (Array.isArray(value)) return `[${value.map((item, index) => show(item, below(held, index), true)).join(", ")}]`;
    if (isObject(value)) {
      const entries = Object.entries(value)
        .filter(([, item]) => !isBlock || !holdsOnlyZeros(item))
        .map(([name, item]) => `${isBlock ? name : key(name)} = ${show(item, below(held, name), false)}`);
      return `{${entries.join(", ")}}`;
    }
    if (value == null || typeof value === "boolean") return String(value ?? null);
    const text = secrets.hide(String(value));
    return typeof value === "number" || text === HIDDEN ? text : JSON.stringify(text);
  };
  const isKey = (path: Path, index: number) => typeof path[index] === "string" && typeof path[index - 1] === "string";
  return {
    sentence: (text) => display.reword(secrets.hide(text)),
    cut,
    isSensitive,
    name: (path) => display.name(cut(path).map((step, index) => (isKey(path, index) ? key(String(step)) : step))),
    value: (side, path) => show(at(display[side], ...path), marksAt(path), typeof path.at(-1) === "number"),
  };
}

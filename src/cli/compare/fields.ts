// The fields that a plan changes, in a form that is safe to print.
import {
  type Attributes,
  asList,
  asObject,
  at,
  equal,
  hasUnknown,
  isEmpty,
  isObject,
  isUnknown,
  type Json,
  type Path,
  type Value,
} from "../../core/value.ts";
import { HIDDEN } from "../../explain/secrets.ts";
import { differs } from "../../provider/plan-values.ts";
import type { Hide } from "./hiding.ts";
import type { FieldChange, Shown } from "./report.ts";

const LONGEST = 100;
/** Scripts and keys live there, and few configs mark them. */
const MAY_HOLD_SECRETS = /metadata/;

export interface Edit {
  before: Attributes;
  after: Attributes;
  /** The plan's marks of what is sensitive, before and after. */
  marks: (Json | undefined)[];
}

/** A schema marks some fields whether or not they are set, as the keys of an attached disk. */
function holdsMarked(value: Value | undefined, mark: Json | undefined): boolean {
  if (mark === true) return value != null && value !== "";
  if (typeof mark !== "object" || mark === null) return false;
  return Object.entries(mark).some(([step, inner]) => holdsMarked(at(value, step), inner));
}

/** Goes into blocks and maps. A list of plain values, or one whose length changes, counts as one field. */
export function editedPaths({ before, after, marks }: Edit): Path[] {
  const within = (path: Path): Path[] => {
    const [from, to] = [at(before, ...path), at(after, ...path)];
    if (!differs(from, to)) return [];
    // The keys of a sensitive map are secret too.
    if (isUnknown(to) || marks.some((mark) => at(mark, ...path) === true)) return [path];
    if (isObject(from) || isObject(to)) {
      return Object.keys({ ...asObject(from), ...asObject(to) }).flatMap((key) => within([...path, key]));
    }
    const [held, wanted] = [asList(from), asList(to)];
    const inStep = held.length > 0 && held.length === wanted.length && wanted.every(isObject);
    return inStep ? wanted.flatMap((_, index) => within([...path, index])) : [path];
  };
  return within([]);
}

export function fieldChange({ before, after, marks }: Edit, path: Path, hide: Hide): FieldChange {
  const [from, to] = [at(before, ...path) ?? null, at(after, ...path) ?? null];
  const prefixes = [[], ...path.map((_, index) => path.slice(0, index + 1))];
  const isMarked = marks.some(
    (mark) =>
      [from, to].some((value) => holdsMarked(value, at(mark, ...path))) ||
      prefixes.some((prefix) => at(mark, ...prefix) === true),
  );
  const cover = isMarked ? HIDDEN : path.some((step) => MAY_HOLD_SECRETS.test(String(step))) ? "(not shown)" : "";
  return {
    path: path.map((step, index) => (index > 0 && typeof step === "string" ? hide(step) : step)),
    from: show(from, cover, hide),
    to: show(to, cover, hide),
    relation: isMarked ? "other" : relationOf(from, to),
  };
}

function show(value: Value, cover: string, hide: Hide): Shown {
  if (value === null) return { shape: "unset", text: "(unset)" };
  if (hasUnknown(value)) return { shape: "unknown", text: "(known after apply)" };
  if (cover) return { shape: "hidden", text: cover };
  const blocks = asList(value).filter(isObject).length;
  if (blocks > 0) return { shape: "list", text: `(${blocks} ${blocks === 1 ? "block" : "blocks"})` };
  // The end of a link is what tells it from another.
  const whole = hide(JSON.stringify(value));
  const text = Array.isArray(value) ? whole.replace(/"https:[^"]*(\/[^"/]+\/[^"/]+")/g, '"…$1') : whole;
  const cut = text.length > LONGEST ? `${text.slice(0, 20)}…${text.slice(21 - LONGEST)}` : text;
  return { shape: shapeOf(value), text: cut };
}

function shapeOf(value: Value): Shown["shape"] {
  if (typeof value === "boolean") return "flag";
  if (typeof value === "number") return "number";
  if (isEmpty(value)) return "empty";
  return typeof value === "string" ? "text" : Array.isArray(value) ? "list" : "map";
}

const endOf = (link: string) => link.slice(link.lastIndexOf("/") + 1);

function relationOf(from: Value, to: Value): FieldChange["relation"] {
  const agree = <T>(a: T, b: T, read: (value: T) => unknown) => equal(read(a), read(b));
  if (Array.isArray(from) && Array.isArray(to)) {
    const ends = (list: Value[]) => list.map((item) => (typeof item === "string" ? endOf(item) : JSON.stringify(item)));
    if (agree(from, to, ends)) return "link";
    return agree(from, to, (list) => ends(list).sort()) ? "order" : "other";
  }
  if (typeof from !== "string" || typeof to !== "string") return "other";
  if (agree(from, to, (text) => text.toLowerCase())) return "case";
  if (agree(from, to, (text) => text.replace(/\s/g, ""))) return "whitespace";
  return agree(from, to, endOf) ? "link" : "other";
}

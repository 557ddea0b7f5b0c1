import { invalid } from "../errors.ts";
import { isRecord } from "../shape.ts";
import type { JsonObject } from "../types.ts";

type Test = (object: JsonObject) => boolean;

const COMPARISON = /^([\w.-]+)(?:\s*(!=|<=|>=|[=<>:])\s*|\s+(eq|ne)\s+)/;
const QUOTED = /^"((?:[^"\\]|\\.)*)"|^'([^']*)'/;

function valuesAt(value: unknown, path: string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  const [key, ...rest] = path;
  if (key === undefined) return value === undefined ? [] : [value];
  return isRecord(value) && Object.hasOwn(value, key) ? valuesAt(value[key], rest) : [];
}

function order(value: string, literal: string): number {
  if (/^\d+$/.test(value) && /^\d+$/.test(literal)) return Number(BigInt(value) - BigInt(literal));
  const gap = Date.parse(value) - Date.parse(literal);
  return /^\d{4}-/.test(value) && !Number.isNaN(gap) ? gap : value.localeCompare(literal);
}

function matcher(operator: string, literal: string): (value: string) => boolean {
  if (operator === "<") return (value) => order(value, literal) < 0;
  if (operator === "<=") return (value) => order(value, literal) <= 0;
  if (operator === ">") return (value) => order(value, literal) > 0;
  if (operator === ">=") return (value) => order(value, literal) >= 0;
  const glob = () =>
    literal
      .replace(/\\(.)/g, "$1")
      .replace(/[^\w*]/g, "\\$&")
      .replaceAll("*", ".*");
  const pattern = new RegExp(`^(?:${operator === "eq" || operator === "ne" ? literal : glob()})$`);
  return (value) => pattern.test(value);
}

/** Parses a list's `filter`, in either of the two dialects. As in Google's filters, OR binds tighter than AND. */
export function parseFilter(filter: string, fields: string[]): Test {
  const malformed = (why = "") => invalid("filter", filter, `Invalid list filter expression. ${why}`.trim());
  const dialects = new Set<boolean>();
  let rest = filter.trim();
  const take = (pattern: RegExp) => {
    const match = pattern.exec(rest);
    if (match) rest = rest.slice(match[0].length).trimStart();
    return match;
  };

  const comparison = (nested: boolean): Test => {
    const [, field, symbol, word] = take(COMPARISON) ?? [];
    const operator = symbol ?? word;
    if (!field || !operator) throw malformed();
    const path = field.split(".");
    if (!fields.includes(path[0] ?? "")) throw malformed(`Unknown field '${field}'.`);
    if (dialects.add(word !== undefined).size > 1) throw malformed("eq and ne cannot be mixed with other operators.");
    const unquoted = word ? (nested ? /^((?:[^()]|\([^()]*\))+)/ : /^(.+)/) : /^([^\s()"']+)/;
    const value = take(QUOTED) ?? take(unquoted);
    if (!value) throw malformed();
    let matches: (value: string) => boolean;
    try {
      matches = matcher(operator, value[1] ?? value[2] ?? "");
    } catch {
      throw malformed("The pattern is malformed.");
    }
    const negated = operator === "!=" || operator === "ne";
    return (object) => valuesAt(object, path).some((found) => matches(String(found))) !== negated;
  };

  const term = (nested: boolean): Test => {
    if (take(/^NOT\s/)) {
      const test = term(nested);
      return (object) => !test(object);
    }
    if (!take(/^\(/)) return comparison(nested);
    const test = conjunction(true);
    if (!take(/^\)/)) throw malformed();
    return test;
  };

  const conjunction = (nested: boolean): Test => {
    const all: Test[][] = [];
    do {
      const any = [term(nested)];
      while (take(/^OR\b/)) any.push(term(nested));
      all.push(any);
    } while (take(/^AND\b/) || (rest !== "" && !rest.startsWith(")")));
    return (object) => all.every((any) => any.some((test) => test(object)));
  };

  if (rest === "") return () => true;
  const test = conjunction(false);
  if (rest !== "") throw malformed();
  return test;
}

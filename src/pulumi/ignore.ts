// The engine answers `ignoreChanges` with the old inputs, which would revert drift. The state must stand in for them.
import { stepToChild } from "../core/children.ts";
import type { Fields } from "../core/declare/field.ts";
import type { Kind } from "../core/declare/kind.ts";
import type { Memory } from "../core/memory.ts";
import {
  type Attributes,
  asList,
  at,
  filterKeys,
  isObject,
  type Path,
  put,
  showPath,
  type Value,
} from "../core/value.ts";
import { membersOf, parsePropertyPath } from "./names.ts";

const ANY = "*";

export interface Ignoring {
  config: Attributes;
  /** What is ignored, in the core's names. */
  paths: Path[];
  /** The patterns that name no property. */
  unmatched: string[];
}

export function ignoreChanges(fields: Fields, patterns: string[], given: Attributes, prior: Attributes): Ignoring {
  const root: Kind = { shape: "block", fields };
  const paths = patterns.flatMap((pattern) => expand(root, parsePropertyPath(pattern), given, prior));
  const config = paths.reduce((result, path) => {
    const [parent, last] = [path.slice(0, -1), path.at(-1)];
    const held = at(prior, ...path);
    if (held !== undefined) return put(result, path, held);
    const owner = at(result, ...parent);
    if (!isObject(owner)) return result;
    return put(
      result,
      parent,
      filterKeys(owner, (key) => key !== last),
    );
  }, given);
  return { config, paths, unmatched: patterns.filter((pattern) => !exists(root, parsePropertyPath(pattern))) };
}

const entryOf = (kind: Kind & { shape: "list" | "map" | "blocks" }): Kind =>
  kind.shape === "blocks" ? { shape: "block", fields: kind.fields } : kind.item;

function exists(kind: Kind, [step, ...rest]: Path): boolean {
  if (step === undefined) return true;
  if (kind.shape === "scalar") return false;
  if (kind.shape !== "block") return exists(entryOf(kind), rest);
  const member = membersOf(kind.fields).get(String(step));
  return member ? exists(member.field.kind, rest) : step === ANY;
}

/** A block or an entry that only one side has is added or removed whole, so nothing inside it is ignored. */
function expand(kind: Kind, [step, ...rest]: Path, given: Value | undefined, held: Value | undefined): Path[] {
  if (step === undefined) return [[]];
  const into = (key: string | number, inner: Kind) =>
    expand(inner, rest, at(given, key), at(held, key)).map((path) => [key, ...path]);
  if (kind.shape === "scalar") return [];
  if (kind.shape === "block") {
    if (!isObject(given) || !isObject(held)) return [];
    return [...membersOf(kind.fields).values()]
      .filter(({ property, field }) => field.role !== "output" && (step === ANY || step === property))
      .flatMap(({ name, field }) => into(name, field.kind));
  }
  if (step === ANY && rest.length === 0) return [[]];
  if (kind.shape === "map") return step === ANY ? [] : into(String(step), kind.item);
  if (kind.shape === "blocks" && kind.children) {
    // State may hold them in another order than the program.
    return asList(given).flatMap((entry, index) => {
      const own = stepToChild(entry, index);
      return at(held, own) !== undefined && (step === ANY || step === index) ? into(own, entryOf(kind)) : [];
    });
  }
  return [...asList(given).keys()]
    .filter((index) => index < asList(held).length && (step === ANY || step === index))
    .flatMap((index) => into(index, entryOf(kind)));
}

/** An ignored input may be a copy of what an import found, so it keeps what was declared and declares nothing new. */
export function withoutNewClaims(after: Memory, before: Memory, ignored: readonly Path[]): Memory {
  const prefixes = ignored.flatMap((path) => [
    showPath(path),
    `${showPath(path.slice(0, -1))}[${JSON.stringify(path.at(-1))}]`,
  ]);
  const isIgnored = (claim: string) =>
    prefixes.some((prefix) => claim.startsWith(prefix) && /^($|[.[])/.test(claim.slice(prefix.length)));
  const earlier = before.ownership?.declared ?? before.ownership?.inherited ?? [];
  const kept = (claims?: string[]) => claims?.filter((claim) => earlier.includes(claim) || !isIgnored(claim));
  const { ownership } = after;
  return {
    ...after,
    ownership: { ...ownership, declared: kept(ownership?.declared), inherited: kept(ownership?.inherited) },
  };
}

// Holds the differences that a comparison finds against the deliberate ones.
import { expect } from "vitest";
import { type Difference, isBlank } from "./compare.ts";
import { type Aspect, DELIBERATE } from "./deliberate.ts";
import { NEWER } from "./newer.ts";
import { typeOf } from "./schema.ts";

export interface Found extends Difference {
  /** Such as "google_compute_disk.data". */
  address: string;
}

/** Each as "type path". */
function listed(aspect: Aspect): string[] {
  const deliberate = DELIBERATE.filter(({ aspects }) => aspects.includes(aspect)).flatMap(({ types, paths }) =>
    types.flatMap((type) => paths.map((path) => `${type} ${path}`)),
  );
  return aspect === "schema" ? [...deliberate, ...NEWER] : deliberate;
}

/** Null in the incumbent and empty in Steady is one difference, wherever it occurs. The reverse could break an output. */
export const groupUnset = (one: Found): Found =>
  one.incumbent == null && isBlank(one.steady) ? { ...one, path: "*" } : one;

const keyOf = ({ address, path }: Found) => `${typeOf(address)} ${path}`;
const show = (value) => JSON.stringify(value)?.slice(0, 300) ?? "nothing";

export function unlisted(aspect: Aspect, found: Found[]): string[] {
  const known = [...listed(aspect), ...(aspect === "state" ? NEWER : [])];
  const groups = new Map<string, Found[]>();
  for (const one of found.filter((one) => !known.includes(keyOf(one)))) {
    groups.set(keyOf(one), [...(groups.get(keyOf(one)) ?? []), one]);
  }
  return [...groups.values()].map(
    ([{ address, path, incumbent, steady }, ...others]) =>
      `${address} ${path}: incumbent ${show(incumbent)}, Steady ${show(steady)} (and ${others.length} more)`,
  );
}

export function expectExactlyListed(aspect: Aspect, found: Found[]): void {
  const stale = listed(aspect).filter((key) => !found.some((one) => keyOf(one) === key));
  expect({ unlisted: unlisted(aspect, found), stale }).toEqual({ unlisted: [], stale: [] });
}

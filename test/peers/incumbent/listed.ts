// The deliberate differences are the rows of a table in the migration page.
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { type Difference, isBlank } from "./compare.ts";
import { typeOf } from "./schema.ts";

export type Aspect = "schema" | "request" | "object" | "state";
export interface Found extends Difference {
  /** Such as "google_compute_disk.data". */
  address: string;
}

const PAGE = readFileSync(new URL("../../../docs/migration.md", import.meta.url), "utf8");
const quoted = (cell: string) => [...cell.matchAll(/`([^`]+)`/g)].map(([, text]) => text);

/** Each as "type path". A row is: where, types, paths, reason. */
function listed(aspect: Aspect): string[] {
  return PAGE.split("\n").flatMap((line) => {
    const [, where = "", types = "", paths = "", reason = ""] = line.split("|").map((cell) => cell.trim());
    if (!where.split(", ").includes(aspect) || !reason) return [];
    return quoted(types).flatMap((type) => quoted(paths).map((path) => `${type} ${path}`));
  });
}

/** Null in the incumbent and empty in Steady is one difference, wherever it occurs. The reverse could break an output. */
export const groupUnset = (one: Found): Found =>
  one.incumbent == null && isBlank(one.steady) ? { ...one, path: "*" } : one;

const keyOf = ({ address, path }: Found) => `${typeOf(address)} ${path}`;
const show = (value) => JSON.stringify(value)?.slice(0, 300) ?? "nothing";

export function unlisted(aspect: Aspect, found: Found[]): string[] {
  const known = listed(aspect);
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

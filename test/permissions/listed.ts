import { expect } from "vitest";
import { COMMON, GROUPS, permissionsOf } from "../../scripts/reference/permission-list.ts";
import type { Call } from "../../src/emulator/index.ts";
import { permissionFor } from "./needs.ts";

const namesOf = (group: string) => permissionsOf(group).map(({ name }) => name);

export const unlistedFor = (type: string, needed: ReadonlySet<string>): string[] =>
  [...needed].filter((name) => ![type, COMMON].flatMap(namesOf).includes(name)).sort();

/** Holds a type's list in docs/permissions.md to the permissions that its requests needed, in both directions. */
export function expectListed(type: string, needed: ReadonlySet<string>): void {
  const unlisted = unlistedFor(type, needed);
  const unused = namesOf(type).filter((name) => !needed.has(name));
  expect({ unlisted, unused }, `${type} in scripts/reference/permission-list.ts`).toEqual({ unlisted: [], unused: [] });
}

/** For the requests of several types at once. */
export function expectOnPage(calls: readonly Call[]): void {
  const listed = GROUPS.flatMap(permissionsOf).map(({ name }) => name);
  expect(
    calls.map(permissionFor).filter((name) => !listed.includes(name)),
    "permissions that the page lacks",
  ).toEqual([]);
}

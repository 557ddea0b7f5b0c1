// The lists of the resources are held to their requests by the property tables, in test/properties/check.ts.
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { EFFECTS } from "../../scripts/reference/permission-effects.ts";
import { COMMON, GROUPS, permissionsOf } from "../../scripts/reference/permission-list.ts";
import { withPermissions } from "../../scripts/reference/permissions.ts";
import { dataSources, resources } from "../../src/provider/catalogue.ts";
import { seedCompute, zone } from "../properties/world.ts";
import { type Body, test } from "../support/index.ts";
import { expectListed } from "./listed.ts";
import { permissionFor } from "./needs.ts";

test("the page is fresh (`npm run reference` writes it)", () => {
  const page = readFileSync(new URL("../../docs/permissions.md", import.meta.url), "utf8");
  expect(page).toBe(withPermissions(page));
});

test("every type has a list", () => {
  const types = [...resources.map(({ type }) => type), ...dataSources.map(({ type }) => `data.${type}`)];
  expect(GROUPS).toEqual([COMMON, ...types]);
});

// without.test.ts shows that a request needs the permission of each row, and so vouches for the common list.
test("every read and every common permission has a row that says what happens without it", () => {
  const listed = GROUPS.flatMap(permissionsOf);
  const reads = listed.filter(({ verb }) => /^(get|list)/.test(verb));
  const described = new Set<string>(EFFECTS.map(([permission]) => permission));
  expect([...reads, ...permissionsOf(COMMON)].filter(({ name }) => !described.has(name))).toEqual([]);
  expect([...described].filter((permission) => !listed.some(({ name }) => name === permission))).toEqual([]);
});

const LOOK_UPS: Record<string, Body[]> = {
  google_compute_image: [{ name: "build-one" }, { family: "one" }, { filter: 'family = "one"' }],
  google_compute_address: [{ name: "one" }],
  google_compute_instance: [{ name: "web" }, { self_link: `${zone}/instances/web` }],
};

for (const { type } of dataSources) {
  test(`the page lists what data.${type} needs, and no more`, async ({ direct }) => {
    seedCompute(direct.emulator);
    direct.emulator.add(`${zone}/instances/web`);
    for (const body of LOOK_UPS[type]) await direct.converge({ [`data.${type}.it`]: body });
    expectListed(`data.${type}`, new Set(direct.emulator.calls.map(permissionFor)));
  });
}

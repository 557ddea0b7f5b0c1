import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { referencePages } from "../../scripts/reference/pages.ts";
import type { Fields } from "../../src/core/declare/field.ts";
import { resources } from "../../src/provider/catalogue.ts";

test("the reference pages are fresh (`npm run reference` writes them)", () => {
  const folder = new URL("../../docs/reference/", import.meta.url);
  const written = readdirSync(folder).map((name) => [name, readFileSync(new URL(name, folder), "utf8")]);
  expect(Object.fromEntries(written)).toEqual(referencePages());
});

function withoutMethod(fields: Fields, prefix: string): string[] {
  return Object.entries(fields).flatMap(([name, { role, kind, via }]) => {
    if (role === "output") return [];
    if (!via && kind.shape !== "block") return [prefix + name];
    const descends = via?.some(({ effect }) => effect === "descend") ?? true;
    return descends && "fields" in kind ? withoutMethod(kind.fields, `${prefix}${name}.`) : [];
  });
}

test("every argument says how it changes, so that no replacement is implied", () => {
  expect(resources.flatMap(({ type, fields }) => withoutMethod(fields, `${type}.`))).toEqual([]);
});

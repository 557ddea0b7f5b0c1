import { beforeAll, expect, test } from "vitest";
import { isBody } from "../../support/config.ts";
import { differences, isBlank, rewrite } from "./compare.ts";
import { OVERRIDES } from "./configs/from-template.ts";
import { EVERYTHING } from "./configs/index.ts";
import { expectExactlyListed } from "./listed.ts";
import { argumentsOf, readSchemas, SERVED, typeOf } from "./schema.ts";

let schemas: Awaited<ReturnType<typeof readSchemas>>;
beforeAll(async () => {
  schemas = await readSchemas();
});

/** Leaves types, flags, limits and versions, under paths such as "boot_disk.mode.optional". */
const factsOf = (schema) =>
  rewrite(schema, (value, key) => {
    if (key.startsWith("description") && typeof value === "string" && value !== "string") return undefined;
    if (key === "type" && Array.isArray(value) && value[0] === "object") return value[1];
    return key === "block" ? { attributes: {}, block_types: {}, ...value } : value;
  });
const shorten = (path: string) =>
  path.replace(/\b(block|attributes|block_types)\./g, "").replace(/\.type\.(?!required$|optional$)/, ".");

test("each served type has the incumbent's arguments, types, flags, version and identity", () => {
  const found = SERVED.flatMap((type) =>
    differences(factsOf(schemas.incumbent[type]), factsOf(schemas.steady[type])).map((difference) => ({
      ...difference,
      path: shorten(difference.path),
      address: `${type}.schema`,
    })),
  );
  expectExactlyListed("schema", found);
});

function pathsSetIn(body, parent = ""): string[] {
  return Object.entries(body).flatMap(([name, value]) => {
    if (value !== false && isBlank(value)) return [];
    const blocks = [value].flat().filter(isBody);
    return [parent + name, ...blocks.flatMap((block) => pathsSetIn(block, `${parent}${name}.`))];
  });
}

/** The incumbent accepts these and drops them, so there is nothing to compare. */
const NEVER_SENT = {
  google_container_node_pool: [
    "node_config.host_maintenance_policy",
    "node_config.host_maintenance_policy.maintenance_interval",
  ],
};

test.for(SERVED)("the configs give every argument of %s a value", (type) => {
  const bodies = Object.entries({ ...EVERYTHING, ...OVERRIDES }).filter(([address]) => typeOf(address) === type);
  const set = new Set(bodies.flatMap(([, body]) => pathsSetIn(body)));
  const all = argumentsOf(schemas.incumbent[type].block);
  expect(all).toContain("project");
  expect(all.filter((path) => !set.has(path))).toEqual(NEVER_SENT[type] ?? []);
});

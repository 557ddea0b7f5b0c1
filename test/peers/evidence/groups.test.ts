// The routes of templates, managed groups and what surrounds them, held to Discovery.
import { expect, test } from "vitest";
import { open, REGION, ZONE } from "../../emulator/client.ts";
import { methodOf } from "./discovery.ts";
import { available } from "./outside.ts";

const COLLECTIONS = [
  "projects/p/global/instanceTemplates",
  `${REGION}/instanceTemplates`,
  `${ZONE}/instanceGroupManagers`,
  `${REGION}/instanceGroupManagers`,
  `${ZONE}/autoscalers`,
  "projects/p/global/firewalls",
];

/** For each field of a message, at any depth, its path and a body that holds it alone. */
function probes(schemas, message, at = "", within = (value) => value) {
  return Object.entries(schemas[message].properties ?? {}).flatMap(([field, property]) => {
    if (/^\W*output only/i.test(property.description ?? "")) return [];
    const inner = (property.items ?? property.additionalProperties ?? property).$ref;
    const wrap = (value) => within({ [field]: property.items ? [value] : property.$ref ? value : { key: value } });
    return [[at + field, within({ [field]: null })], ...(inner ? probes(schemas, inner, `${at}${field}.`, wrap) : [])];
  });
}

if (available("checking templates and groups against Discovery", "discovery", "discovery-beta")) {
  // watch.ts judges every reply that these get.
  await import("../../emulator/groups.test.ts");
  await import("../../emulator/group-rolls.test.ts");
  await import("../../emulator/templates.test.ts");
  await import("../../emulator/surroundings.test.ts");

  test.each(COLLECTIONS)("%s takes every field of the beta there, and in v1 only v1's", async (collection) => {
    const { send } = await open();
    const [stable, beta] = ["v1", "beta"].map((version) => {
      const { schemas, request } = methodOf({ verb: "POST", path: `/compute/${version}/${collection}` });
      return new Map(probes(schemas, request.$ref));
    });
    const isRefused = async (path, body) =>
      /Unknown name|not modelled/.test((await send("POST", path, body)).body.error.message);
    const wrong = [];
    for (const [field, body] of beta) {
      if (await isRefused(`beta/${collection}`, body)) wrong.push(`the beta lacks ${field}`);
      if (!stable.has(field) && !(await isRefused(collection, body))) wrong.push(`v1 takes ${field}`);
    }
    expect(beta.size).toBeGreaterThan(stable.size);
    expect(wrong).toEqual([]);
  });
}

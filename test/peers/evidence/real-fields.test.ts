// The emulator's list of the fields that it lacks, held to Discovery.
import { expect, onTestFinished, test } from "vitest";
import { computeMethods } from "../../../src/emulator/compute/index.ts";
import { containerMethods } from "../../../src/emulator/container/routes.ts";
import { startEmulator } from "../../../src/emulator/index.ts";
import { BODY_OF, UNMODELLED } from "../../../src/emulator/real-fields.ts";
import { methodOf } from "./discovery.ts";
import { available } from "./outside.ts";

const PLACES = { project: "my-project", zone: "us-central1-a", region: "us-central1", location: "us-central1-a" };
const words = (text) => text.trim().split(/\s+/);
const messageIn = (property) => property.$ref ?? property.items?.$ref;

/** The methods that the emulator serves and that take a body, as Discovery has them. None is called here. */
const withBodies = () =>
  [...computeMethods({}), ...containerMethods()]
    .map(({ verb, path }) => ({ verb, path: path.replace(/\{(\w+)\}/g, (_, name) => PLACES[name] ?? "absent") }))
    .map((route) => ({ ...methodOf(route), ...route }))
    .filter(({ request }) => request);

if (available("checking the list of real fields", "discovery", "discovery-beta")) {
  test("every listed name is Google's", () => {
    const methods = withBodies();
    const reached = new Set();
    const visit = (schemas, message) => {
      reached.add(message);
      for (const [field, inner] of words(UNMODELLED[message]).map((entry) => entry.split(":"))) {
        expect(Object.keys(schemas[message].properties), message).toContain(field);
        if (!inner) continue;
        expect(messageIn(schemas[message].properties[field])).toBe(inner);
        visit(schemas, inner);
      }
    };
    for (const [message, names] of Object.entries(BODY_OF)) {
      for (const name of words(names)) {
        const method = methods.find(({ id }) => id.endsWith(`.${name}`));
        expect(method?.request.$ref, name).toBe(message);
        visit(method.schemas, message);
      }
    }
    expect([...reached].sort()).toEqual(Object.keys(UNMODELLED).sort());
  });

  test("no field of Google's is refused as unknown", async () => {
    const emulator = await startEmulator();
    onTestFinished(() => emulator.close());
    const unknown = [];
    let notModelled = 0;
    for (const { id, verb, path, request, schemas } of withBodies()) {
      const probe = async (message, within) => {
        for (const [field, property] of Object.entries(schemas[message].properties ?? {})) {
          const body = JSON.stringify(within({ [field]: null }));
          const headers = { authorization: "Bearer x" };
          const { error } = await (await fetch(emulator.url + path, { method: verb, headers, body })).json();
          if (error?.message.includes("Unknown name")) unknown.push(`${id} ${message}.${field}`);
          else if (error?.errors[0].reason === "notModelled") notModelled += 1;
          else if (messageIn(property)) {
            await probe(messageIn(property), (value) => within({ [field]: property.items ? [value] : value }));
          }
        }
      };
      await probe(request.$ref, (value) => value);
    }
    expect(unknown).toEqual([]);
    expect(notModelled).toBeGreaterThan(100);
  }, 120_000);
}

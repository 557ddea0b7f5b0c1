import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodePrivate, encodePrivate } from "../../src/terraform/private.ts";
import { json, sampleProvider, unwire, widget } from "./sample.ts";

const stored = { id: "widgets/a", name: "a", disk: [{ image: "one" }] };
const upgrade = (attributes, version = widget.version) =>
  sampleProvider().call("UpgradeResourceState", { version, stored: { json: json(attributes) } });
const errorOf = (reply) => {
  expect(reply.state).toBeUndefined();
  expect(reply.diagnostics).toMatchObject([{ severity: 1 }]);
  return reply.diagnostics[0].detail;
};

describe("stored state", () => {
  test("what it lacks is null, or no blocks", async () => {
    const reply = await upgrade({ ...stored, port: null });
    expect(reply.diagnostics).toBeUndefined();
    expect(unwire(reply.state)).toMatchObject({ ...stored, size: null, labels: null, port: [], timeouts: null });
  });

  test("an attribute whose type has changed is converted", async () => {
    const reply = await upgrade({ ...stored, size: "10", shiny: "true", secret: false });
    expect(unwire(reply.state)).toMatchObject({ size: 10, shiny: true, secret: "false" });
  });

  test("an attribute that we do not know gets a warning if it has a value", async () => {
    const blank = { off: false, none: null, empty: [{ text: "", zero: 0 }] };
    const reply = await upgrade({ ...stored, ...blank, colour: "hunter2", disk: [{ image: "one", speed: 3 }] });
    expect(unwire(reply.state)).toMatchObject(stored);
    expect(reply.diagnostics).toMatchObject([{ severity: 2, summary: expect.stringContaining('widget "a"') }]);
    expect(reply.diagnostics[0].detail).toContain("These have a value: colour, disk.speed.");
  });

  test("a schema version or format that we cannot read says what to do", async () => {
    expect(errorOf(await upgrade(stored, 2))).toMatch(/version 2.* reads version 3.*apply -refresh-only/);
    expect(errorOf(await upgrade(stored, 4))).toMatch(/version 4.*Upgrade Steady/);
    const flat = { version: 3, stored: { flatmap: new Map([["name", "a"]]) } };
    expect(errorOf(await sampleProvider().call("UpgradeResourceState", flat))).toMatch(/0\.11.*apply -refresh-only/);
  });

  test("state without attributes is an error, not an object that is gone", async () => {
    expect(errorOf(await upgrade(null))).toContain("no attributes");
  });

  test("it is acknowledged to the journal, also before Configure", async () => {
    const { call, dropped } = sampleProvider();
    await call("UpgradeResourceState", { version: 3, stored: { json: json(stored) } });
    expect(dropped).toEqual(["widgets/a"]);
  });

  test("any JSON gives a state or a plain error", async () => {
    const entry = fc.tuple(
      fc.constantFrom(...Object.keys(widget.fields), "__proto__", "x"),
      fc.jsonValue({ maxDepth: 3 }),
    );
    const property = fc.asyncProperty(fc.array(entry, { maxLength: 3 }).map(Object.fromEntries), async (attributes) => {
      const reply = await upgrade(attributes);
      if (reply.state) expect(Object.keys(unwire(reply.state))).toEqual(Object.keys(widget.fields));
      else expect(errorOf(reply)).toMatch(/^In the stored state, /);
    });
    await fc.assert(property, { seed: 2026, numRuns: 300 });
  });
});

describe("a moved object", () => {
  const move = (sourceProvider, sourceType = widget.type) =>
    sampleProvider().call("MoveResourceState", {
      sourceProvider,
      sourceType,
      sourceVersion: 3,
      targetType: widget.type,
      stored: { json: json(stored) },
      private: json({ theirs: 1 }),
    });

  test.each([
    "registry.terraform.io/hashicorp/google",
    "registry.opentofu.org/hashicorp/google-beta",
    "steady.local/gcp/steady",
  ])("is taken from %s", async (source) => {
    const reply = await move(source);
    expect(unwire(reply.state)).toMatchObject(stored);
    expect(decodePrivate(reply.private).foreign).toEqual({ theirs: 1 });
  });

  test("is refused from another provider or type", async () => {
    expect(errorOf(await move("example.com/other/google"))).toContain("of example.com/other/google");
    expect(errorOf(await move("steady.local/gcp/steady", "sample_gadget"))).toContain("is a sample_gadget");
  });
});

describe("private bytes", () => {
  test("version 1 is read, and written back with the incumbent's keys", () => {
    const sample = readFileSync(new URL("samples/private-v1.json", import.meta.url));
    const opened = decodePrivate(sample);
    expect(opened.memory).toMatchObject({
      ownership: { declared: ["name", "disk.image"] },
      findings: { stop: { ours: true } },
    });
    expect(JSON.parse(encodePrivate(opened).toString())).toEqual(JSON.parse(sample.toString()));
  });

  test("the keys that later releases added to version 1 open whole", () => {
    const sample = readFileSync(new URL("samples/private-v1-findings.json", import.meta.url));
    expect(JSON.parse(encodePrivate(decodePrivate(sample)).toString())).toEqual(JSON.parse(sample.toString()));
  });

  test.each(["", "null", '{"schema_version":"6"}'])("%j holds nothing of ours", (text) => {
    expect(decodePrivate(Buffer.from(text)).memory).toEqual({});
  });

  test.each([
    ['{"steady":', "not valid JSON"],
    ["[1]", "not a JSON object"],
    ['{"steady":{"version":2}}', "Upgrade Steady"],
  ])("%s is refused", (text, reason) => expect(() => decodePrivate(Buffer.from(text))).toThrow(reason));
});

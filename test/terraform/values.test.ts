import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/core/diagnostic.ts";
import { mapValues, SERVER_PICKS, UNKNOWN } from "../../src/core/value.ts";
import { dataSources, resources } from "../../src/provider/catalogue.ts";
import { encodePath, replacementPath } from "../../src/terraform/paths.ts";
import { decodeValue, encodeValue } from "../../src/terraform/values.ts";
import { json, unwire, widget, wire } from "./sample.ts";

const { fields } = widget;
const decode = (value) => decodeValue(fields, wire(value), "the config");
const noMisfit = (path) => expect.fail(`${path} does not fit`);

const SCALARS = {
  string: fc.string(),
  bool: fc.boolean(),
  number: fc.oneof(fc.maxSafeInteger(), fc.constantFrom(0.1, -2.5, 1e-7)),
};
const objectOf = (fields) =>
  fc.record(
    mapValues(fields, ({ kind }) => arbitraryOf(kind)),
    { noNullPrototype: true },
  );

function arbitraryOf(kind) {
  const few = { maxLength: 2 };
  const known = {
    scalar: () => SCALARS[kind.type],
    list: () => fc.array(arbitraryOf(kind.item), few),
    map: () => fc.array(fc.tuple(fc.string(), arbitraryOf(kind.item)), few).map(Object.fromEntries),
    block: () => objectOf(kind.fields),
    blocks: () => fc.array(objectOf(kind.fields), few),
  }[kind.shape]();
  return fc.oneof(known, known, fc.constantFrom(UNKNOWN, kind.shape === "blocks" ? [] : null));
}

describe("values", () => {
  test.each([widget, ...resources, ...dataSources])("any $type survives the wire", ({ fields }) => {
    const property = fc.property(objectOf(fields), (value) => {
      expect(decodeValue(fields, encodeValue(fields, value, noMisfit), "it")).toEqual(value);
    });
    fc.assert(property, { seed: 2026, numRuns: 30 });
  });

  test("a single block is a list on the wire, unless it is bare", () => {
    const value = { disk: { image: SERVER_PICKS }, port: [{ limit: null }], timeouts: { create: "1m" } };
    expect(unwire(encodeValue(fields, value, noMisfit))).toMatchObject({
      name: null,
      disk: [{ image: UNKNOWN }],
      port: [{ limit: [] }],
      rule: [],
      status: [],
      timeouts: { create: "1m" },
    });
    expect(decode({ disk: [], port: [{ limit: [UNKNOWN] }] })).toMatchObject({
      disk: null,
      port: [{ limit: UNKNOWN }],
    });
  });

  test("__proto__ is an ordinary map key", () => {
    const labels = JSON.parse('{"__proto__":"x"}');
    const again = unwire(encodeValue(fields, decode({ labels }), noMisfit));
    expect(Object.entries(again.labels)).toEqual([["__proto__", "x"]]);
  });

  test("a value may come as JSON", () => {
    expect(decodeValue(fields, { json: json({ size: 4 }) }, "it").size).toBe(4);
  });

  test.each([
    ["a 64-bit integer", { msgpack: Buffer.from("81a473697a65cf0020000000000001", "hex") }],
    ["decimal text", wire({ size: "18446744073709551617" })],
    ["JSON", { json: Buffer.from('{"size":9007199254740993}') }],
  ])("a large number in %s is refused, not rounded", (_, value) => {
    expect(() => decodeValue(fields, value, "it")).toThrow(/size must be a number from .* hold exactly/);
  });

  test("a wrong value is named by its path, and not shown", () => {
    expect(() => decode({ port: [{ limit: [{ rate: "hunter2" }] }] })).toThrow(
      /^In the config, port\[0\]\.limit\.rate must be a number\.$/,
    );
    expect(() => decode({ disk: [{}, {}] })).toThrow("disk must be at most one block");
    expect(() => decode({ colour: "red" })).toThrow("colour, which is not in the schema");
  });

  test("what does not fit its kind is reported, and the rest is still sent", () => {
    const misfits = [];
    const sent = encodeValue(fields, { name: "a", size: Number.NaN, tags: [1] }, (path) => misfits.push(path));
    expect(unwire(sent)).toMatchObject({ name: "a", size: null, tags: [null] });
    expect(misfits).toEqual([["size"], ["tags", 0]]);
  });

  test("a damaged value is read or refused with an input error", () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    let refused = 0;
    const property = fc.property(objectOf(fields), edits, (value, changes) => {
      const { msgpack } = encodeValue(fields, value, noMisfit);
      for (const [place, byte] of changes) msgpack[place % msgpack.length] = byte;
      try {
        encodeValue(fields, decodeValue(fields, { msgpack }, "it"), noMisfit);
      } catch (cause) {
        if (!(cause instanceof InputError)) throw cause;
        refused++;
      }
    });
    fc.assert(property, { seed: 2026, numRuns: 500 });
    expect(refused).toBeGreaterThan(100);
  });
});

describe("paths", () => {
  const [port, limit, rate] = ["port", "limit", "rate"].map((attribute) => ({ attribute }));

  test.each([
    [
      ["port", 1, "limit", "rate"],
      [port, { index: 1 }, limit, { index: 0 }, rate],
    ],
    [
      ["port", 0, "limit"],
      [port, { index: 0 }, limit],
    ],
    [
      ["timeouts", "create"],
      [{ attribute: "timeouts" }, { attribute: "create" }],
    ],
    [
      ["labels", "a.b"],
      [{ attribute: "labels" }, { key: "a.b" }],
    ],
    [
      ["notes", 2],
      [{ attribute: "notes" }, { index: 2 }],
    ],
    [["rule", 1, "key"], [{ attribute: "rule" }]],
    [["tags", 1], [{ attribute: "tags" }]],
    [["constructor"], []],
  ])("%j", (path, steps) => expect(encodePath(fields, path).steps).toEqual(steps));

  test("a reason for replacement names a place where the values differ", () => {
    const ports = (...rates) => ({ port: rates.map((rate) => ({ limit: { rate } })) });
    const path = ["port", 0, "limit", "rate"];
    expect(replacementPath(fields, path, ports(1, 2), ports(3, 2)).steps).toHaveLength(5);
    expect(replacementPath(fields, path, ports(1, 2), ports(1, 3)).steps).toEqual([port]);
  });
});

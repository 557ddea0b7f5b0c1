import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LAYOUT, layoutOf, PROTO } from "../../scripts/messages.mjs";
import { UNKNOWN } from "../../src/core/value.ts";
import { parseJson } from "../../src/terraform/wire/json.ts";
import { MESSAGES } from "../../src/terraform/wire/layout.ts";
import { MAX_DEPTH, MAX_ITEMS, MAX_VALUE_BYTES, Malformed } from "../../src/terraform/wire/limits.ts";
import { pack, unpack } from "../../src/terraform/wire/msgpack.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const runs = { seed: 2026, numRuns: 1000 };

/** Fails unless `decode` gives a result or throws `Malformed`, and has done each at least once. */
function fuzz(inputs, decode) {
  const outcomes = new Set();
  const property = fc.property(inputs, (input) => {
    try {
      decode(input);
      outcomes.add("read");
    } catch (cause) {
      if (!(cause instanceof Malformed)) throw cause;
      outcomes.add("refused");
    }
  });
  fc.assert(property, runs);
  expect([...outcomes].sort()).toEqual(["read", "refused"]);
}

describe("MessagePack", () => {
  test.each([
    ["cc ff", 255],
    ["cd 0100", 256],
    ["ce ffffffff", 2 ** 32 - 1],
    ["cf 001fffffffffffff", Number.MAX_SAFE_INTEGER],
    ["ff", -1],
    ["d0 80", -128],
    ["d1 8000", -32768],
    ["d2 80000000", -(2 ** 31)],
    ["d3 ffffffff00000000", -(2 ** 32)],
    ["ca 3f000000", 0.5],
    ["cb 3fe0000000000000", 0.5],
    ["d9 02 c3a9", "é"],
    ["da 0001 61", "a"],
    ["dc 0002 c2 c3", [false, true]],
    ["de 0001 a161 c0", { a: null }],
    ["92 d4 00 00 01", [UNKNOWN, 1]],
    ["92 c7 03 0c 8101c2 01", [UNKNOWN, 1]],
    ["92 d7 0c 8201c202a3616263 01", [UNKNOWN, 1]],
  ])("reads %s", (bytes, value) => expect(unpack(hex(bytes))).toStrictEqual(value));

  test("writes an unknown as extension 0, and a fraction as decimal text", () => {
    expect(Buffer.from(pack([UNKNOWN, 0.1]))).toEqual(hex("92 d40000 a3302e31"));
  });

  test("gives back what was packed", () => {
    const text = fc.oneof(fc.string({ unit: "grapheme", size: "medium" }), fc.constantFrom("__proto__", "toString"));
    const leaf = fc.oneof(text, fc.maxSafeInteger(), fc.nat(300), fc.boolean(), fc.constantFrom(null, UNKNOWN));
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 2 },
        leaf,
        fc.array(tie("value"), { maxLength: 20, size: "max" }),
        fc.array(fc.tuple(text, tie("value")), { maxLength: 20, size: "max" }).map(Object.fromEntries),
      ),
    }));
    const property = fc.property(value, (sent) => JSON.stringify(unpack(pack(sent))) === JSON.stringify(sent));
    fc.assert(property, { ...runs, numRuns: 100 });
    expect(unpack(pack("x".repeat(600_000)))).toHaveLength(600_000);
  });

  test.each([
    ["cut off", hex("dd ffffffff 01")],
    ["cut off", hex("db ffffffff 61")],
    ["after its end", hex("01 01")],
    ["not a string", hex("81 01 01")],
    ["nested more than", hex(`${"91".repeat(100_000)}01`)],
    ["items", pack(Array(MAX_ITEMS).fill(0))],
    ["larger than", Buffer.alloc(MAX_VALUE_BYTES + 1)],
  ])("refuses what is %s", (reason, bytes) => expect(() => unpack(bytes)).toThrow(reason));

  test("survives any bytes", () => fuzz(fc.uint8Array({ maxLength: 12 }), unpack));
});

describe("JSON", () => {
  test("has the same limits", () => {
    const nested = (depth) => Buffer.from("[".repeat(depth) + "]".repeat(depth));
    expect(parseJson(nested(MAX_DEPTH))).toHaveLength(1);
    expect(() => parseJson(nested(100_000))).toThrow("nested more than");
  });

  test("does not quote damaged text", () => {
    expect(() => parseJson(Buffer.from('{"key": hunter2}'))).toThrow(/^it is not valid JSON$/);
  });
});

describe("protobuf", () => {
  test("the tables are those of plugin.proto", () => {
    expect(readFileSync(LAYOUT, "utf8")).toBe(layoutOf(readFileSync(PROTO, "utf8")));
  });

  test("writes index 0, which the CLI would otherwise take for an empty step", () => {
    expect(Buffer.from(encodeMessage("Path", { steps: [{ index: 0 }] }))).toEqual(hex("0a02 1800"));
  });

  test("reads a map, and skips fields that it does not know", () => {
    expect(decodeMessage("UpgradeRequest", hex("0a0161 1006 7a020801 1a08 1206 0a016b 120176"))).toEqual({
      typeName: "a",
      version: 6,
      stored: { flatmap: new Map([["k", "v"]]) },
    });
  });

  test("survives any bytes", () => {
    const byte = fc.oneof(fc.nat(255), fc.nat(4), fc.constantFrom(0x0a, 0x12, 0x1a, 0x10, 0x7b, 0x80));
    const inputs = fc.tuple(fc.constantFrom(...Object.keys(MESSAGES)), fc.array(byte, { maxLength: 30 }));
    fuzz(inputs, ([name, bytes]) => decodeMessage(name, Uint8Array.from(bytes)));
    expect(() => decodeMessage("Empty", Buffer.alloc(100_000, 0x7b))).toThrow(Malformed);
  });
});

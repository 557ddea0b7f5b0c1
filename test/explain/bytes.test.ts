import { expect, test } from "vitest";
import { append, growableTo } from "../../src/explain/bytes.ts";
import { parsePlan } from "../../src/explain/input.ts";

test("bytes grow up to their limit, and no further", () => {
  const bytes = growableTo(3);
  expect([[1, 2], [3, 4], [5]].map((chunk) => append(bytes, Uint8Array.from(chunk)))).toEqual([true, false, true]);
  expect([...bytes]).toEqual([1, 2, 5]);
});

test("the bytes of a plan are given back once it is read", () => {
  const plan = { format_version: "1.2", planned_values: {}, resource_changes: [], note: "é—😀" };
  const bytes = growableTo(1000);
  append(bytes, Buffer.from(JSON.stringify(plan)));
  expect([parsePlan(bytes, "It"), bytes.length]).toEqual([plan, 0]);
});

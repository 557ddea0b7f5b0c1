import { expect, test } from "vitest";
import { entryOf, STEADY, update } from "./plans.ts";

test.for([
  ["set", { snapshot_before_delete: true }, {}, true],
  ["unknown", {}, { snapshot_before_delete: true }, true],
  ["unset", {}, {}, false],
])("a replacement whose snapshot_before_delete is newly %s", ([, edits, after_unknown, isKept]) => {
  const change = { actions: ["delete", "create"], replace_paths: [["hostname"]], after_unknown };
  const entry = entryOf(update({ hostname: "new.example.com", ...edits }, change, STEADY));
  expect(/snapshot/i.test(JSON.stringify([entry.calls, entry.notes]))).toBe(isKept);
});

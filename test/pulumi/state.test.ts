import { expect, test } from "vitest";
import { isSecret, Secrets } from "../../src/pulumi/secrets.ts";
import { MEMORY_PROPERTY, storeState } from "../../src/pulumi/state.ts";
import { resourceOf } from "../support/declarations.ts";

test.each([
  ["a key", Buffer.alloc(32, "k").toString("base64"), true],
  ["no key", "", false],
])("memory that repeats an entry with %s", (_, disk_encryption_key_raw, isHidden) => {
  const declared = { source: "data", mode: "READ_ONLY", disk_encryption_key_raw };
  const returned = { ...declared, mode: "" };
  const memory = { findings: { baseline: [{ path: ["attached_disk"], declared, returned, isEntry: true }] } };
  const stored = { state: { attached_disk: [returned] }, memory };
  const outputs = storeState(resourceOf("google_compute_instance"), stored, new Secrets([]));
  expect(isSecret(outputs[MEMORY_PROPERTY])).toBe(isHidden);
});

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { whyMissing } from "./outside.ts";

const root = mkdtempSync(join(tmpdir(), "steady-evidence-"));
mkdirSync(join(root, "discovery"));
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

test.for([
  ["an unset variable", undefined, "STEADY_EVIDENCE is not set"],
  ["a missing folder", root, `there is no ${join(root, "recordings")}`],
])("%s is a reason to skip, and an error in CI", ([, folder, reason]) => {
  vi.stubEnv("STEADY_EVIDENCE", folder).stubEnv("CI", undefined);
  expect(whyMissing("discovery", "recordings")).toContain(reason);
  vi.stubEnv("CI", "true");
  expect(() => whyMissing("discovery", "recordings")).toThrow(reason);
});

test("a check needs only the folders that it names", () => {
  vi.stubEnv("STEADY_EVIDENCE", root).stubEnv("CI", "true");
  expect(whyMissing("discovery")).toBeUndefined();
});

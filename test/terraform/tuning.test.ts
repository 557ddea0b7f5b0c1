import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { V8_FLAGS } from "../../src/terraform/plugin/tuning.ts";

const complaintAbout = (flags: string[]) => {
  const script = `require("node:v8").setFlagsFromString(${JSON.stringify(flags.join(" "))})`;
  return spawnSync(process.execPath, ["-e", script], { encoding: "utf8" }).stderr;
};

test("this Node knows each of the flags that a long run sets", () => {
  expect(complaintAbout(V8_FLAGS)).toBe("");
  expect(complaintAbout([...V8_FLAGS, "--no-such-flag"])).toContain("--no-such-flag");
});

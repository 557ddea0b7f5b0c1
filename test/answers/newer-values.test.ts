// These send what Google's API descriptions lack, which no test under peers/ may do.
import { expect } from "vitest";
import { DISK, disk } from "../peers/answers/parts.ts";
import { test } from "../support/index.ts";

test.concurrent("an enum value that Steady does not know is sent, with a warning", async ({ workspace }) => {
  const { warnings, errors, requests } = await workspace.write(disk({ size: 10, architecture: "RISCV64" })).apply();
  expect(warnings).toMatchObject([
    { summary: "Unfamiliar value for architecture", detail: expect.stringContaining("X86_64") },
  ]);
  expect(requests).toMatchObject([{ name: "insert", body: { architecture: "RISCV64" } }]);
  // The emulator is no newer than Steady.
  expect(errors).toMatchObject([{ detail: expect.stringContaining("resource.architecture") }]);
});

test.concurrent("such a value replaces an object only under an allowance that names it", async ({ workspace }) => {
  await workspace.converge(disk({ size: 10, architecture: "X86_64" }));
  workspace.write(disk({ size: 10, architecture: "RISCV64" }));
  for (const allowance of ["", "*=replace"]) {
    workspace.env.STEADY_ALLOW = allowance;
    expect((await workspace.plan()).errors).toMatchObject([
      { summary: expect.stringContaining("cannot be replaced"), detail: expect.stringContaining("data=replace") },
    ]);
  }
  workspace.env.STEADY_ALLOW = "data=replace";
  expect(await workspace.plan()).toMatchObject({ errors: [], actions: { [DISK]: "replace" } });
});

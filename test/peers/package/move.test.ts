import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startEmulator } from "../../../src/emulator/index.ts";
import { newMachine } from "../../package/machine.ts";
import { blocks, edit, readme } from "../../package/markdown.ts";
import { readState } from "../../support/engine-output.ts";
import { built } from "../../support/programs.ts";
import { incumbentPackage, inTofuRegistry } from "../../support/providers.ts";

const GOOGLE = `
provider "google" {
  project       = "my-project"
  zone          = "us-central1-a"
  poll_interval = "250ms"
}
`;

test("the manual's steps move a VM from hashicorp/google and back, with no change", async () => {
  const { config, create } = readme();
  const [line, move] = blocks("docs/migration.md", "Move one resource", ["diff", "sh"]);
  const emulator = await startEmulator();
  onTestFinished(() => emulator.close());
  const { home, work, bin, run, close } = await newMachine(emulator.url);
  onTestFinished(close);
  symlinkSync(join(built().dist, "cli.js"), join(bin, "steady"));
  await run("steady install");
  inTofuRegistry(await incumbentPackage(), join(home, ".terraform.d/plugins"));
  const save = (text: string) => writeFileSync(join(work, "main.tf"), text + GOOGLE);
  const holder = () => readState(join(work, "terraform.tfstate"))["google_compute_instance.web"].provider;

  const withoutLine = edit(config, line, { reverse: true });
  save(withoutLine.slice(withoutLine.indexOf("resource ")));
  await run(create);
  expect(holder()).toContain("hashicorp/google");
  emulator.clearCalls();

  save(edit(withoutLine, line));
  expect(await run(move)).toContain("No changes.");
  expect(holder()).toContain("steady.local/gcp/steady");

  save(withoutLine);
  expect(await run(move)).toContain("No changes.");
  expect(holder()).toContain("hashicorp/google");
  expect(emulator.mutations()).toEqual([]);
});

import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { startEmulator } from "../../src/emulator/index.ts";

/** A workspace and an emulator with copies of what an earlier release stored. */
export async function openSamples(name: string, open) {
  const samples = fileURLToPath(new URL(`samples/${name}`, import.meta.url));
  const folder = mkdtempSync(join(tmpdir(), "steady-"));
  cpSync(join(samples, "emulator.json"), join(folder, "emulator.json"));
  const emulator = await startEmulator({ stateFile: join(folder, "emulator.json") });
  onTestFinished(() => emulator.close().then(() => rmSync(folder, { recursive: true })));
  const workspace = await open({ emulator });
  workspace.writeFiles({ "terraform.tfstate": readFileSync(join(samples, "state.json"), "utf8") });
  const journal = join(samples, "journal");
  if (existsSync(journal)) cpSync(journal, join(workspace.dir, ".terraform/steady"), { recursive: true });
  return { workspace, emulator };
}

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll } from "vitest";
import { onPath } from "../../../src/cli/programs/path.ts";
import { startEmulator } from "../../../src/emulator/index.ts";
import { type Machine, newMachine } from "../../package/machine.ts";
import { built, program } from "../../support/programs.ts";

export const ENGINES = ["opentofu", "terraform"] as const;
export type Engine = (typeof ENGINES)[number];

const TOOLS = ["cp", "curl", "gzip", "ln", "mkdir", "readlink", "sha256sum", "tar", "unzip"];

/** Makes machines and clouds that last as long as the test file. On each, the command `tofu` is the given engine. */
export function machines() {
  const cleanUps: (() => unknown)[] = [];
  afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

  async function cloud() {
    const emulator = await startEmulator();
    cleanUps.push(() => emulator.close());
    return emulator;
  }

  async function machine(engine: Engine, env: Record<string, string>, emulatorUrl?: string): Promise<Machine> {
    const made = await newMachine(emulatorUrl);
    cleanUps.push(made.close);
    Object.assign(made.env, env);
    symlinkSync(engine === "opentofu" ? built().tofu : await program(engine), join(made.bin, "tofu"));
    return made;
  }

  /** Has Node, and the `steady` command. */
  async function laptop(...args: Parameters<typeof machine>): Promise<Machine> {
    const made = await machine(...args);
    symlinkSync(join(built().dist, "cli.js"), join(made.bin, "steady"));
    return made;
  }

  /** Has neither. */
  async function runner(...args: Parameters<typeof machine>): Promise<Machine> {
    const made = await machine(...args);
    for (const tool of TOOLS) {
      const [found] = onPath(tool, process.env);
      if (!found) throw new Error(`These tests need ${tool} on the PATH.`);
      symlinkSync(found, join(made.bin, tool));
    }
    made.env.PATH = made.bin;
    await made.run("if command -v node; then exit 1; fi");
    return made;
  }

  return { cloud, laptop, runner };
}

/** The commands of a YAML recipe's `run` steps. */
export const stepsOf = (yaml: string): string[] =>
  [...yaml.matchAll(/\brun: (?:\|\n((?: {4}.*\n)+)|(.*))/g)].map(([, lines, line]) => lines ?? line);

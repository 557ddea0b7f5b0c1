import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { defaultToolsDir, findProgram } from "../../src/cli/programs/index.ts";

export interface Built {
  /** As `npm run build` leaves dist/. */
  dist: string;
  /** A filesystem mirror that holds Steady. */
  mirror: string;
  tofu: string;
}

declare module "vitest" {
  interface ProvidedContext {
    built: Built | { failure: string };
  }
}

/** Builds and installs into a folder of this run's own, so that several runs can share a checkout. */
export default async function setup(project: TestProject) {
  const runs = join(defaultToolsDir(), "runs");
  await mkdir(runs, { recursive: true });
  const folder = await mkdtemp(join(runs, "test-"));
  // A failure is reported by each test that needs the build. The others still run.
  project.provide("built", await prepare(folder).catch((cause) => ({ failure: String(cause) })));
  return () => rm(folder, { recursive: true, force: true });
}

async function prepare(folder: string): Promise<Built> {
  const [dist, mirror] = [join(folder, "dist"), join(folder, "mirror")];
  const tofu = await findProgram("opentofu", { anyOnPath: true, log: console.error });
  const { build } = await import("../../scripts/build.mjs");
  const { install } = await import("../../src/cli/install.ts");
  await build(dist);
  await install({ dir: mirror, from: join(dist, "provider") });
  return { dist, mirror, tofu };
}

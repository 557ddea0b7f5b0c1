// A group under test, with the core in this process. ../peers/rollout has the real engines.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, type Direct } from "../support/index.ts";
import { BIGGER, fleet, READY } from "./parts.ts";

export const AT_ONCE = { schedule: { slots: 10, pick: (ready) => ready[0] } };

export const test = base.extend<{ site: Direct; folder: string }>({
  site: async ({ openDirect }, use) => use(await openDirect({ guests: { readyAttribute: READY }, pace: 0.01 })),
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "steady-rollout-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
});

export async function prepare(site: Direct, config) {
  await site.converge(config);
  site.emulator.setGuests({ bootMs: 30 });
  site.emulator.clearCalls();
}

export const resize = (site: Direct, count: number, body, options = {}) =>
  site
    .write(fleet("db", count, (n) => ({ ...BIGGER, ...(typeof body === "function" ? body(n) : body) })))
    .apply({ ...AT_ONCE, ...options });

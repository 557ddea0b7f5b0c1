import { test as base } from "vitest";
import { Direct, type DirectOptions } from "./direct.ts";
import { Workspace, type WorkspaceOptions } from "./workspace.ts";

export { type Body, type Config, dynamic, ref, unknown, valueAt } from "./config.ts";
export { PROJECT, REGION, succeeded, ZONE } from "./driver.ts";
export { start } from "./process.ts";
export { built, incumbentMirror, program } from "./programs.ts";
export { BOTH, INCUMBENT, STEADY } from "./providers.ts";
export { Direct, Workspace };

interface Fixtures {
  /** OpenTofu, with Steady as `google`. */
  workspace: Workspace;
  open(options?: WorkspaceOptions): Promise<Workspace>;
  /** The core in this process. */
  direct: Direct;
  openDirect(options?: DirectOptions): Promise<Direct>;
}

function opener<Options, Opened extends { close(): Promise<void> }>(create: (options?: Options) => Promise<Opened>) {
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  return async ({}, use: (open: typeof create) => Promise<void>) => {
    const opened: Opened[] = [];
    await use(async (options) => {
      const one = await create(options);
      opened.unshift(one);
      return one;
    });
    for (const one of opened) await one.close();
  };
}

/** vitest's `test`, with drivers that are closed when the test ends. It is safe under `test.concurrent`. */
export const test = base.extend<Fixtures>({
  open: opener(Workspace.create),
  openDirect: opener(Direct.create),
  workspace: async ({ open }, use) => use(await open()),
  direct: async ({ openDirect }, use) => use(await openDirect()),
});

import { succeeded, Workspace } from "../../support/index.ts";
import type { WorkspaceOptions } from "../../support/workspace.ts";
import { EVERYTHING } from "./configs/index.ts";
import { surround } from "./configs/surroundings.ts";

/** The incumbent sleeps in each creation of a VM, so all of them run at once. */
export const WIDE = { TF_CLI_ARGS_plan: "-parallelism=100", TF_CLI_ARGS_apply: "-parallelism=100" };

/** A workspace in which every config has been applied. The caller closes it. */
export async function buildEstate(options: WorkspaceOptions) {
  const workspace = await Workspace.create({ ...options, env: WIDE });
  try {
    surround(workspace.emulator);
    const { requests } = succeeded(await workspace.write(EVERYTHING).apply());
    return { workspace, requests };
  } catch (cause) {
    await workspace.close();
    throw cause;
  }
}

export type Estate = Awaited<ReturnType<typeof buildEstate>>;

export const MANAGED = Object.keys(EVERYTHING).filter((address) => address.startsWith("google_"));

/** Throws unless the command succeeds. */
export async function run(workspace: Workspace, ...args: string[]): Promise<string> {
  const { code, stdout, output } = await workspace.run(args, { TF_CLI_ARGS: "-no-color" });
  if (code !== 0) throw new Error(`${args.join(" ")} failed:\n${output}`);
  return stdout;
}

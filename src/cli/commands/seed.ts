import { InputError } from "../../core/diagnostic.ts";
import { visible } from "../../explain/format/wording.ts";
import { inCopy } from "../copy/copy.ts";
import { openProject } from "../copy/project.ts";
import { type LongRun, longRun } from "../long-run.ts";
import { newFile } from "../new-file.ts";
import { buildSeed } from "../seed/build.ts";
import { stateIn } from "../seed/input.ts";
import { readState, type State } from "../seed/state.ts";
import type { ProjectFlags } from "../usage/project.ts";

async function stateOfFolder({ engine, variables }: ProjectFlags, run: LongRun): Promise<State> {
  const text = await inCopy(openProject(engine, process.env), variables, run, (copy) => {
    run.progress.begin("Reading the state");
    return copy.pullState();
  });
  return readState(Buffer.from(text), "This folder's state");
}

export async function run(file: string | undefined, flags: ProjectFlags & { out?: string }): Promise<void> {
  if (file && (flags.engine || flags.variables.length > 0)) {
    throw new InputError("--engine, --var and --var-file are for this folder's state", "Leave them out with a file.");
  }
  const write = flags.out === undefined ? (text: string) => process.stdout.write(text) : newFile(flags.out);
  const given = file ? await stateIn(file) : undefined;
  const built = await longRun(async (run) => {
    const state = given ?? (await stateOfFolder(flags, run));
    run.progress.begin("Reading the objects");
    const onRead = (count: number) => {
      run.progress.detail = `${count} so far`;
    };
    return buildSeed(state, { env: process.env, signal: run.signal, onRead });
  });
  if (!built) return;
  write(`${JSON.stringify(built.seed, null, 2)}\n`);
  const { length } = built.seed.objects;
  const summary = `The seed holds ${length} ${length === 1 ? "object" : "objects"}.`;
  for (const line of [...built.notes, summary]) console.error(visible(line));
  if (!built.complete) process.exitCode = 2;
}

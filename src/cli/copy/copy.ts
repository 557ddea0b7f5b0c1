// A copy of the user's folder for an engine to work in. It has a data folder of its own, so neither the plugin cache
// nor the CLI config needs a change, and no provider or module is downloaded.
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { InputError } from "../../core/diagnostic.ts";
import { asText } from "../../core/value.ts";
import { READ_ONLY_VARIABLE } from "../../provider/read-only.ts";
import type { LongRun } from "../long-run.ts";
import { type Exit, type Launch, launch } from "./engine.ts";
import { setsVariable, spelled } from "./flags.ts";
import { mentionedPaths } from "./mentions.ts";
import { LOCK_FILE, type Package, type Project, packageIn } from "./project.ts";
import { shadow } from "./shadow.ts";
import { troubleIn } from "./trouble.ts";
import { type Given, settle } from "./variables.ts";

/** Where the engine remembers its backend. */
const BACKEND_FILE = "terraform.tfstate";
/** Override files are merged in the order of their names, and this one must come last. */
const OVERRIDE_FILE = "~steady_override.tf.json";

/** Removes the copy afterwards, since it holds the state. */
export async function inCopy<T>(project: Project, variables: string[], run: LongRun, work: (copy: Copy) => Promise<T>) {
  run.progress.begin("Copying the folder");
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "steady-")));
  try {
    const copy = new Copy(project, await settle(variables, process.env, project.dir, scratch), scratch, run.signal);
    await copy.fill();
    return await work(copy);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export class Copy {
  /** Stands for the file system's root. */
  readonly root: string;
  private readonly dir: string;
  private readonly dataDir: string;

  constructor(
    readonly project: Project,
    readonly given: Given,
    readonly scratch: string,
    private readonly signal: AbortSignal,
  ) {
    this.root = join(scratch, "root");
    this.dir = join(this.root, project.dir);
    this.dataDir = join(scratch, "data");
  }

  async fill(): Promise<void> {
    const { dir, dataDir, modules, providers } = this.project;
    const folders = [dir, ...modules.map(({ Dir }) => resolve(dir, asText(Dir)))];
    // Configs like to put what they build into .terraform.
    const usual = join(dir, ".terraform");
    const paths = [...folders, usual, join(dataDir, "modules"), ...mentionedPaths(dir, folders, this.given.texts)];
    const linked = [join(usual, "providers"), join(dataDir, "providers"), this.scratch];
    await shadow(this.root, { paths, linked, signal: this.signal });

    // A relative folder stays as it is, because a config sees it as path.module.
    const moved = (folder: string) => (isAbsolute(folder) ? join(this.root, folder) : folder);
    const Modules = modules.map((module) => ({ ...module, Dir: moved(asText(module.Dir)) }));
    put(join(this.dataDir, "modules/modules.json"), JSON.stringify({ Modules }));
    const backend = join(dataDir, BACKEND_FILE);
    if (existsSync(backend)) put(join(this.dataDir, BACKEND_FILE), readFileSync(backend, "utf8"));
    for (const provider of providers) {
      const installed = packageIn(dataDir, provider);
      if (existsSync(installed)) this.link(provider, installed);
    }
  }

  /** The only step that reaches the user's backend. It takes no lock. Empty if there is no state yet. */
  async pullState(): Promise<string> {
    const { workspace } = this.project;
    if (workspace !== "default") {
      // A backend creates a workspace that it is asked for and lacks.
      const listed = await this.need("list the workspaces", ["workspace", "list"]);
      if (!listed.split("\n").some((line) => line.replace(/^\*/, "").trim() === workspace)) {
        throw new InputError(`There is no workspace ${JSON.stringify(workspace)}`, "Select one that exists.");
      }
    }
    return this.need("read the state", ["state", "pull"]);
  }

  /** From here on the engine knows only a local backend in the scratch folder, which holds this state. */
  async detach(state: string): Promise<void> {
    const local = { path: join(this.scratch, "state"), workspace_dir: join(this.scratch, "workspaces") };
    const backend = JSON.stringify({ terraform: { backend: { local } } });
    mkdirSync(join(local.workspace_dir, this.project.workspace), { recursive: true });
    rmSync(join(this.dataDir, BACKEND_FILE), { force: true });
    // With no other config, `init` installs nothing. It lies in the copy so that a version manager finds its file.
    const blank = join(this.dir, ".steady-backend");
    put(join(blank, "backend.tf.json"), backend);
    const env = { TF_DATA_DIR: blank };
    this.check("prepare the copy", await this.run(["init", "-no-color"], { cwd: blank, env }));
    put(join(this.dataDir, BACKEND_FILE), readFileSync(join(blank, BACKEND_FILE), "utf8"));
    rmSync(blank, { recursive: true });
    put(join(this.dir, OVERRIDE_FILE), backend);
    // The engine stores it, and so encrypts it again if the config says so.
    if (state.trim()) await this.need("prepare the copy", ["state", "push"], ["-lock=false", "-"], state);
  }

  /** Puts another package in a provider's place. The lock file loses that provider's checksums, and no others. */
  swap(provider: Package, folder: string): void {
    this.link(provider, folder);
    const file = join(this.dir, LOCK_FILE);
    const blocks = readFileSync(file, "utf8").split(/^(?=provider\s)/m);
    const edit = (block: string) =>
      block.includes(`"${provider.source}"`) ? block.replace(/\bhashes\s*=\s*\[[^\]]*\]/m, "") : block;
    put(file, blocks.map(edit).join(""));
  }

  run(args: string[], { env, ...rest }: Partial<Launch> = {}): Promise<Exit> {
    // Flags that the user keeps in variables are meant for a plan. Each step passes on those that it needs.
    const inherited = Object.entries(process.env).filter(([name]) => !/^TF_CLI_ARGS/.test(name));
    const own = {
      TF_DATA_DIR: this.dataDir,
      TF_WORKSPACE: this.project.workspace,
      TF_INPUT: "0",
      CHECKPOINT_DISABLE: "1",
      // The provider needs a Node, and this command may have brought its own.
      PATH: [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter),
      PWD: rest.cwd ?? this.dir,
      STEADY_JOURNAL_DIR: join(this.scratch, "journal"),
      [READ_ONLY_VARIABLE]: "true",
    };
    const all = { ...Object.fromEntries(inherited), ...own, ...env };
    return launch(this.project.engine, args, { cwd: this.dir, signal: this.signal, ...rest, env: all });
  }

  /** The output of a command that must succeed. `doing` completes "Cannot …". */
  async need(doing: string, command: string[], args: string[] = [], input?: string): Promise<string> {
    // Only releases that allow variables in a backend or a module's source take them outside a plan.
    const [{ variables }, flags] = [this.given, this.given.flags.filter(setsVariable)];
    const takesThem =
      variables.length + flags.length > 0 && (await this.run([...command, "-help"])).stdout.includes("-var-file");
    const env = takesThem ? { TF_CLI_ARGS: spelled(flags) } : {};
    return this.check(doing, await this.run([...command, ...(takesThem ? variables : []), ...args], { input, env }));
  }

  private check(doing: string, { code, stdout, stderr }: Exit): string {
    if (code === 0) return stdout;
    throw troubleIn(stderr, doing, this.project.engine);
  }

  private link(provider: Package, folder: string): void {
    const place = packageIn(this.dataDir, provider);
    mkdirSync(dirname(place), { recursive: true });
    rmSync(place, { force: true });
    symlinkSync(realpathSync(folder), place);
  }
}

/** What is there may be read-only, as its original is. */
function put(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  rmSync(file, { force: true });
  writeFileSync(file, text);
}

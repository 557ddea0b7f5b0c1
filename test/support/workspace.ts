import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { type Seal, seal } from "../../src/cli/seal.ts";
import { mapValues } from "../../src/core/value.ts";
import { type Emulator, type EmulatorOptions, startEmulator } from "../../src/emulator/index.ts";
import type { Config } from "./config.ts";
import { departures, fromEngine } from "./consistency.ts";
import { resourceOf } from "./declarations.ts";
import {
  type Applied,
  type Driver,
  LOCATION_ENV,
  leftUnfinished,
  mergeMessages,
  type Planned,
  readBackOtherwise,
  succeeded,
  watchCalls,
} from "./driver.ts";
import { readState, readStream } from "./engine-output.ts";
import { type Exit, type Running, start } from "./process.ts";
import { built, program } from "./programs.ts";
import {
  incumbentPackage,
  inTofuRegistry,
  linkPackages,
  type Providers,
  SOURCES,
  STEADY,
  steadyPackage,
} from "./providers.ts";
import { render } from "./render.ts";

export interface WorkspaceOptions extends Omit<EmulatorOptions, "port"> {
  engine?: "tofu" | "terraform";
  /** By default, STEADY. Give `{}` to write `required_providers` yourself. */
  providers?: Providers;
  /** Makes the incumbent available, at this version or the pinned one. `providers` that name it imply true. */
  incumbent?: boolean | string;
  /** Variables on top of the sealed environment. */
  env?: Record<string, string>;
  /** One to share. By default the workspace has its own. */
  emulator?: Emulator;
}

export interface SavedPlan extends Planned {
  file: string;
  /** `show -json`, which costs a launch. */
  json(): Promise<ReturnType<typeof JSON.parse>>;
  /** The plan as people see it, which costs a launch. */
  text(): Promise<string>;
}

/** A folder in which a real engine runs against an emulator, sealed off from everything else. */
export class Workspace implements Driver {
  /** Edit it to change what later commands see. */
  readonly env: Record<string, string>;
  readonly dir: string;
  private config: string | Config = {};
  private plans = 0;
  private readonly running = new Set<Running>();
  private readonly copies: Workspace[] = [];

  static async create(options: WorkspaceOptions = {}): Promise<Workspace> {
    const { engine = "tofu", providers = STEADY, incumbent = Object.values(providers).includes("incumbent") } = options;
    const executable = engine === "tofu" ? built().tofu : await program("terraform");
    const packages = [steadyPackage()];
    if (incumbent) packages.push(await incumbentPackage(incumbent === true ? undefined : incumbent));
    const { latencyMs, operationMs, onCall, guests } = options;
    const emulator = options.emulator ?? (await startEmulator({ latencyMs, operationMs, onCall, guests }));
    const root = realpathSync(mkdtempSync(join(tmpdir(), "steady-")));
    if (packages[1] && engine === "tofu") packages.push(inTofuRegistry(packages[1], join(root, "mirror")));
    const mirrors = packages.map(({ mirror }) => mirror);
    const sealed = await seal({ home: join(root, "home"), emulatorUrl: emulator.url, mirrors });
    const workspace = new Workspace({ ...options, incumbent }, executable, emulator, root, sealed, providers);
    linkPackages(workspace.dir, packages);
    return workspace.write({});
  }

  private constructor(
    private readonly options: WorkspaceOptions,
    readonly executable: string,
    readonly emulator: Emulator,
    private readonly root: string,
    readonly sealed: Seal,
    private providers: Providers,
  ) {
    this.dir = join(root, "work");
    // A killed provider leaves its socket's folder behind.
    this.env = { ...sealed.env, TMPDIR: root, ...LOCATION_ENV, ...options.env };
  }

  /** Replaces the config, given as HCL or as data. Project, region and zone come from the environment. */
  write(config: string | Config): this {
    this.config = config;
    const hcl = typeof config === "string" ? config : "";
    const unconfigured = Object.entries(this.providers).filter(([name]) => !hcl.includes(`provider "${name}"`));
    const settings = mapValues(Object.fromEntries(unconfigured), (which) =>
      which === "incumbent" ? { poll_interval: "250ms" } : {},
    );
    const generated = {
      terraform: { required_providers: mapValues(this.providers, (which) => ({ source: SOURCES[which] })) },
      ...render(typeof config === "string" ? {} : config, settings),
    };
    return this.writeFiles({ "main.tf": hcl, "main.tf.json": JSON.stringify(generated, null, 2) });
  }

  /** Adds files beside the config. Null removes one. Modules need `run(["get"])`. */
  writeFiles(files: Record<string, string | null>): this {
    for (const [name, text] of Object.entries(files)) {
      const file = join(this.dir, name);
      mkdirSync(dirname(file), { recursive: true });
      if (text === null) rmSync(file, { force: true });
      else writeFileSync(file, text);
    }
    return this;
  }

  /** Changes which provider stands behind each local name. */
  use(providers: Providers): this {
    this.providers = providers;
    return this.write(this.config);
  }

  /** Starts the engine. `close` ends it if it still runs. */
  spawn(args: string[], env: Record<string, string> = {}): Running {
    const running = start(this.executable, args, { cwd: this.dir, env: { ...this.env, ...env } });
    const forget = () => this.running.delete(running);
    this.running.add(running);
    running.done.then(forget, forget);
    return running;
  }

  run(args: string[], env?: Record<string, string>): Promise<Exit> {
    return this.spawn(args, env).done;
  }

  /** One launch. Errors are returned. */
  async plan(...args: string[]): Promise<SavedPlan> {
    const file = join(this.root, `${++this.plans}.tfplan`);
    const watched = watchCalls(this.emulator);
    const planned = readStream(await this.run(["plan", "-json", `-out=${file}`, ...args]));
    if (!this.options.emulator && watched().calls.length > 0) throw new Error(`A plan called ${watched().calls}`);
    const show = async (format: string) => {
      const { code, stdout, output } = await this.run(["show", format, file]);
      if (code !== 0) throw new Error(`Could not show the plan:\n${output}`);
      return stdout;
    };
    return { ...planned, file, json: async () => JSON.parse(await show("-json")), text: () => show("-no-color") };
  }

  /** One launch. Throws, with the plan's text, unless nothing would change. Returns the warnings. */
  async expectEmptyPlan(...args: string[]) {
    const plan = succeeded(await this.plan(...args));
    if (Object.keys(plan.actions).length > 0) throw new Error(`The plan is not empty:\n${await plan.text()}`);
    return plan.warnings;
  }

  /** Three launches: plan, show and apply. `args` go to the plan. Errors are returned; see also `converge`. */
  async apply(...args: string[]): Promise<Applied<SavedPlan>> {
    return this.applyPlan(await this.plan(...args));
  }

  async applyPlan(plan: SavedPlan): Promise<Applied<SavedPlan>> {
    const watched = watchCalls(this.emulator);
    if (plan.errors.length > 0) return { plan, ...mergeMessages(plan), ...watched() };
    const writes = Object.values(plan.actions).some((action) => action !== "delete");
    const [exit, shown] = await Promise.all([this.run(["apply", "-json", plan.file]), writes && plan.json()]);
    const result = { plan, ...mergeMessages(plan, readStream(exit)), ...watched() };
    if (shown && result.errors.length === 0) {
      this.checkAgainst(
        shown.resource_changes.filter(
          ({ address }) => !leftUnfinished(result, address) && !readBackOtherwise(result, address),
        ),
      );
    }
    return result;
  }

  /** Writes the config and applies it. Throws on an error. */
  async converge(config: string | Config = this.config): Promise<Applied<SavedPlan>> {
    return succeeded(await this.write(config).apply());
  }

  destroy(): Promise<Applied<SavedPlan>> {
    return this.apply("-destroy");
  }

  /** The `import` command, which prints no JSON. The config must have the resource. */
  import(address: string, id: string): Promise<Exit> {
    return this.run(["import", "-no-color", address, id]);
  }

  /** Every stored instance by address, with its `attributes`, `private`, `status` and `provider`. No launch. */
  instances() {
    return readState(join(this.dir, "terraform.tfstate"));
  }

  state(address: string) {
    return this.instances()[address]?.attributes;
  }

  /** What a new CI runner would have: the config and the state, with the same cloud. It closes with this one. */
  async copy(options: WorkspaceOptions = {}): Promise<Workspace> {
    const copy = await Workspace.create({
      ...this.options,
      providers: this.providers,
      emulator: this.emulator,
      ...options,
    });
    this.copies.push(copy);
    cpSync(this.dir, copy.dir, { recursive: true, filter: (path) => !basename(path).startsWith(".terraform") });
    return copy.write(this.config);
  }

  async close(): Promise<void> {
    for (const running of this.running) running.signalGroup("SIGKILL");
    await Promise.allSettled([...this.running].map(({ done }) => done));
    await Promise.all([this.sealed.close(), ...this.copies.map((copy) => copy.close())]);
    if (!this.options.emulator) await this.emulator.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  private checkAgainst(changes): void {
    const instances = this.instances();
    const problems = changes.flatMap(({ address, type, mode, provider_name, change, deposed }) => {
      const resource = provider_name === SOURCES.steady && mode === "managed" && !deposed && resourceOf(type);
      if (!resource || !change.after) return [];
      const planned = fromEngine(resource.fields, change.after, change.after_unknown);
      const applied = fromEngine(resource.fields, instances[address]?.attributes);
      return departures(resource.fields, planned, applied).map((problem) => `${address}.${problem}`);
    });
    if (problems.length > 0) throw new Error(`The apply departed from its plan:\n${problems.join("\n")}`);
  }
}

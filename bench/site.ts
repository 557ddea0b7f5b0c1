// An emulator, and one folder per run in which the real tofu is timed.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Seal, seal } from "../src/cli/seal.ts";
import { type Emulator, startEmulator } from "../src/emulator/index.ts";
import { type Contender, installTimed } from "./contenders.ts";

export const PROJECT = "bench";
const TIMING = { latencyMs: 50, operationMs: 1000 };

export interface State {
  resources: {
    type: string;
    name: string;
    provider: string;
    instances: { index_key?: number; attributes: object }[];
  }[];
}

export interface Sample {
  wallSeconds: number;
  /** Of all launches of the provider. */
  cpuSeconds: number;
  /** Of its largest process. */
  peakMegabytes: number;
  requests: number;
}

export interface Command {
  config: string;
  state?: State;
  args: string[];
  /** What the engine must print, which proves that it did the job. */
  prints?: string;
}

export class Site {
  /** `profiles` is a folder for a CPU profile of each launch of a provider that runs on Node. */
  static async open(tofu: string, scratch: string, profiles?: string): Promise<Site> {
    const root = mkdtempSync(join(scratch, "site-"));
    const emulator = await startEmulator();
    const sealed = await seal({ home: join(root, "home"), emulatorUrl: emulator.url });
    if (profiles) sealed.env.NODE_OPTIONS = `--require ${JSON.stringify(writeProfiler(root, resolve(profiles)))}`;
    return new Site(tofu, root, emulator, sealed);
  }

  private constructor(
    private readonly tofu: string,
    private readonly root: string,
    readonly emulator: Emulator,
    private readonly sealed: Seal,
  ) {}

  /** Applies a config with no latency, to set a job up, and returns the refreshed state. */
  async prepare(contender: Contender, config: string): Promise<State> {
    const { state } = await this.run(contender, { config, args: ["apply", "-auto-approve"] });
    this.writes = this.emulator.mutations();
    const refreshed = await this.run(contender, {
      config,
      state: state(),
      args: ["apply", "-refresh-only", "-auto-approve"],
    });
    return refreshed.state();
  }

  /** The writes of the last `prepare`. */
  writes: ReturnType<Emulator["mutations"]> = [];

  get inserts() {
    return this.writes.filter(({ name }) => name === "insert");
  }

  async measure(contender: Contender, command: Command, operationMs = TIMING.operationMs): Promise<Sample> {
    this.emulator.configure({ ...TIMING, operationMs });
    const { sample } = await this.run(contender, command);
    this.emulator.configure({ latencyMs: 0, operationMs: 0 });
    return sample;
  }

  private async run(contender: Contender, { config, state, args, prints = "" }: Command) {
    const folder = mkdtempSync(join(this.root, "run-"));
    const [usage, stateFile] = [join(folder, "usage"), join(folder, "terraform.tfstate")];
    installTimed(contender, folder, usage);
    const head = `terraform {\n required_providers {\n google = { source = "${contender.source}" }\n }\n}\nprovider "google" {\n${contender.settings}\n}\n`;
    writeFileSync(join(folder, "main.tf"), head + config);
    const provider = `provider["${contender.source}"]`;
    if (state)
      writeFileSync(
        stateFile,
        JSON.stringify({ ...state, resources: state.resources.map((one) => ({ ...one, provider })) }),
      );

    this.emulator.clearCalls();
    const env = { ...this.sealed.env, GOOGLE_PROJECT: PROJECT, GOOGLE_ZONE: "us-central1-a" };
    const started = performance.now();
    const child = spawn(this.tofu, [...args, "-no-color", "-input=false"], {
      cwd: folder,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    const [code] = await once(child, "close");
    const wallSeconds = (performance.now() - started) / 1000;
    const tail = output.slice(-4000);
    // With -detailed-exitcode, this also proves that a plan was empty.
    if (code !== 0) throw new Error(`tofu ${args.join(" ")} ended with ${code} for ${contender.executable}:\n${tail}`);
    if (!output.includes(prints)) throw new Error(`tofu ${args.join(" ")} did not print "${prints}":\n${tail}`);

    const launches = readFileSync(usage, "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(" ").map(Number));
    const sample: Sample = {
      wallSeconds,
      cpuSeconds: launches.reduce((sum, [user = 0, system = 0]) => sum + user + system, 0),
      peakMegabytes: Math.max(...launches.map(([, , kilobytes = 0]) => kilobytes / 1024)),
      requests: this.emulator.calls.length,
    };
    return { sample, folder, state: (): State => JSON.parse(readFileSync(stateFile, "utf8")) };
  }

  /** What `show -json` prints for a plan of this config. */
  async planJson(contender: Contender, config: string, state: State): Promise<string> {
    const { folder } = await this.run(contender, { config, state, args: ["plan", "-out=tfplan"] });
    return execFileSync(this.tofu, ["show", "-json", "tfplan"], {
      cwd: folder,
      env: this.sealed.env,
      encoding: "utf8",
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.emulator.close(), this.sealed.close()]);
  }
}

/** Node 20 does not take --cpu-prof in NODE_OPTIONS. */
function writeProfiler(folder: string, profiles: string): string {
  const file = join(folder, "profiler.cjs");
  mkdirSync(profiles, { recursive: true });
  writeFileSync(
    file,
    `const session = new (require("node:inspector").Session)();
    session.connect();
    session.post("Profiler.enable");
    session.post("Profiler.start");
    process.on("exit", () => session.post("Profiler.stop", (_, { profile }) =>
      require("node:fs").writeFileSync(${JSON.stringify(profiles)} + "/" + process.pid + ".cpuprofile", JSON.stringify(profile))));`,
  );
  return file;
}

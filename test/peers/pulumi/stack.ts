import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { test as base } from "vitest";
import { type Seal, seal } from "../../../src/cli/seal.ts";
import { type Emulator, startEmulator } from "../../../src/emulator/index.ts";
import { parseUrn } from "../../../src/pulumi/names.ts";
import { toAttributes } from "../../../src/pulumi/values.ts";
import type { Config } from "../../support/config.ts";
import {
  type Applied,
  type Driver,
  LOCATION_ENV,
  mergeMessages,
  type Planned,
  succeeded,
  watchCalls,
} from "../../support/driver.ts";
import { type Running, start } from "../../support/process.ts";
import { built, program } from "../../support/programs.ts";
import { declarationOf, latersIn, programOf } from "./program.ts";

export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));
const PRELUDE = 'const pulumi = require("@pulumi/pulumi");\nconst steady = require("steady-gcp/pulumi");\n';
const ACTIONS = { create: "create", update: "update", replace: "replace", delete: "delete", import: "import" };

/** Makes `steady-gcp` and its peer importable from a folder, as installing them would. */
export function linkPackage(dir: string): void {
  const installed = join(dir, "node_modules/steady-gcp");
  mkdirSync(installed, { recursive: true });
  cpSync(join(CHECKOUT, "package.json"), join(installed, "package.json"));
  symlinkSync(built().dist, join(installed, "dist"));
  symlinkSync(join(CHECKOUT, "node_modules/@pulumi"), join(dir, "node_modules/@pulumi"));
}

/** A stack that the real engine runs against an emulator, sealed off from everything else. No plugin is installed. */
export class Stack implements Driver {
  readonly env: Record<string, string>;
  readonly dir: string;
  private config: Config | undefined;
  private runs = 0;
  private readonly known = new Set<string>();
  private readonly running = new Set<Running>();

  static async create(): Promise<Stack> {
    const [pulumi, emulator] = await Promise.all([program("pulumi-core"), startEmulator()]);
    const root = realpathSync(mkdtempSync(join(tmpdir(), "steady-")));
    const sealed = await seal({ home: join(root, "home"), emulatorUrl: emulator.url, path: [dirname(pulumi)] });
    const stack = new Stack(pulumi, emulator, root, sealed);
    linkPackage(stack.dir);
    await stack.startHost();
    await stack.command("stack", "init", "dev");
    return stack;
  }

  private constructor(
    private readonly executable: string,
    readonly emulator: Emulator,
    private readonly root: string,
    readonly sealed: Seal,
  ) {
    this.dir = join(root, "work");
    this.env = {
      ...sealed.env,
      ...LOCATION_ENV,
      TMPDIR: root,
      USER: "test",
      PULUMI_HOME: join(root, "home/.pulumi"),
      PULUMI_DEBUG_COMMANDS: "true",
    };
  }

  private async startHost(): Promise<void> {
    const host = this.launch(process.execPath, [fileURLToPath(new URL("host.cjs", import.meta.url))]);
    const address = `127.0.0.1:${(await host.waitFor(/port (\d+)\./))[1]}`;
    const project = { name: "test", runtime: { name: "client", options: { address } } };
    writeFileSync(join(this.dir, "Pulumi.yaml"), JSON.stringify(project));
  }

  launch(command: string, args: string[]): Running {
    const running = start(command, args, { cwd: this.dir, env: this.env });
    this.running.add(running);
    void running.done.then(() => this.running.delete(running));
    return running;
  }

  /** A command that runs no program. Throws if it fails. */
  async command(...args: string[]): Promise<string> {
    const { code, stdout, output } = await this.launch(this.executable, [...args, "--non-interactive"]).done;
    if (code !== 0) throw new Error(`pulumi ${args.join(" ")} failed:\n${output}`);
    return stdout;
  }

  /** Replaces the program: data, or JavaScript that can use `pulumi` and `steady`. */
  write(source: Config | string): this {
    this.config = typeof source === "string" ? undefined : source;
    const code = typeof source === "string" ? source : programOf(source, this.known);
    writeFileSync(join(this.dir, "index.js"), `${PRELUDE}(() => {\n${code}\n})();\n`);
    return this;
  }

  /** Starts `preview`, `up`, `refresh` or `destroy`. */
  spawn(verb: string, ...args: string[]) {
    const log = join(this.root, `${++this.runs}.events`);
    const watched = watchCalls(this.emulator);
    const flags = verb === "preview" ? [] : ["--yes", "--skip-preview"];
    const running = this.launch(this.executable, [verb, ...flags, "--non-interactive", `--event-log=${log}`, ...args]);
    const result = running.done.then(({ code, output }) => {
      const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
      const events = lines.map((line) => JSON.parse(line));
      const read = readEvents(events);
      if (code !== 0 && read.errors.length === 0)
        read.errors.push({ summary: `pulumi ${verb} failed`, detail: output });
      return { ...read, ...watched(), events, output };
    });
    return { ...running, result };
  }

  run(verb: string, ...args: string[]) {
    return this.spawn(verb, ...args).result;
  }

  /** What `preview --json` prints, also if it fails. */
  async previewJson(...args: string[]) {
    const { stdout, output } = await this.launch(this.executable, ["preview", "--json", "--non-interactive", ...args])
      .done;
    if (!stdout) throw new Error(`pulumi preview printed nothing:\n${output}`);
    return JSON.parse(stdout);
  }

  /** Writes the program and runs `up`, with no refresh. Throws on an error. */
  async up(source?: Config | string, ...args: string[]) {
    if (source) this.write(source);
    return succeeded(await this.run("up", ...args));
  }

  /** With a refresh, as a plan of OpenTofu has. */
  async plan(): Promise<Planned> {
    if (this.config) this.write(this.config);
    const { calls, ...planned } = await this.run("preview", "--refresh");
    if (calls.length > 0) throw new Error(`A preview called ${calls}`);
    return planned;
  }

  async apply(): Promise<Applied> {
    const plan = await this.plan();
    if (plan.errors.length > 0) return { plan, ...mergeMessages(plan), calls: [], requests: [] };
    const applied = await this.run("up", "--refresh");
    for (const later of latersIn(this.config ?? {})) this.known.add(later);
    return { ...applied, plan, ...mergeMessages(plan, applied) };
  }

  /** The state file, as it is stored. */
  checkpoint(): string {
    return readFileSync(join(this.root, "home/pulumi-state/.pulumi/stacks/test/dev.json"), "utf8");
  }

  /** A stored resource, by its name in the program. */
  resource(name: string) {
    const { resources = [] } = JSON.parse(this.checkpoint()).checkpoint.latest ?? {};
    return resources.find(({ urn }) => parseUrn(urn).name === name);
  }

  state(address: string) {
    const stored = this.resource(address);
    return stored && { ...toAttributes(declarationOf(address).fields, stored.outputs), id: stored.id };
  }

  async close(): Promise<void> {
    for (const running of this.running) running.signalGroup("SIGKILL");
    await Promise.allSettled([...this.running].map(({ done }) => done));
    await Promise.all([this.sealed.close(), this.emulator.close()]);
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** What happened to Steady's resources, by their names in the program. */
function readEvents(events): Planned {
  const result = { actions: {}, warnings: [], errors: [] };
  for (const { resourcePreEvent, diagnosticEvent } of events) {
    const { op, urn = "" } = resourcePreEvent?.metadata ?? diagnosticEvent ?? {};
    const { type, name: address } = parseUrn(urn);
    if (type.startsWith("steady:") && ACTIONS[op]) result.actions[address] = ACTIONS[op];
    const list = result[`${diagnosticEvent?.severity}s`];
    if (!list) continue;
    // biome-ignore lint/suspicious/noControlCharactersInRegex: the engine colours its messages
    const text = diagnosticEvent.message.replace(/<\{%.*?%\}>|\u001b\[[\d;]*m/g, "").trim();
    const [summary, ...detail] = text.replace(/^\d+ errors? occurred:\s+\* /, "").split("\n");
    const isVerdict = /^(preview|update) (failed|canceled)/.test(summary) && detail.length === 0;
    if (!isVerdict) list.push({ summary, detail: detail.join("\n"), address });
  }
  return result;
}

export const test = base.extend<{ stack: Stack }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  stack: async ({}, use) => {
    const stack = await Stack.create();
    await use(stack);
    await stack.close();
  },
});

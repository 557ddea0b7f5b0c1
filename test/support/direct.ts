// A small engine in this process, for tests that need thousands of runs. It calls the core as OpenTofu would.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { providerEnv } from "../../src/cli/seal.ts";
import { asDeclared, baselineOf } from "../../src/core/baseline.ts";
import type { Resource } from "../../src/core/declare/resource.ts";
import { type Diagnostic, diagnose, hasErrors } from "../../src/core/diagnostic.ts";
import * as core from "../../src/core/lifecycle.ts";
import { type Memory, openMemory, storeMemory } from "../../src/core/memory.ts";
import { type Attributes, at, equal, filterKeys, hasUnknown, type JsonObject } from "../../src/core/value.ts";
import { type Emulator, type EmulatorOptions, startEmulator } from "../../src/emulator/index.ts";
import { connect } from "../../src/provider/connect.ts";
import { provider } from "../../src/provider/settings.ts";
import { type Config, Dynamic, Later, parseAddress } from "./config.ts";
import { departures, revisions } from "./consistency.ts";
import { dataSourceOf, resourceOf } from "./declarations.ts";
import {
  type Applied,
  type Driver,
  LOCATION_ENV,
  leftUnfinished,
  type Messages,
  mergeMessages,
  type Planned,
  succeeded,
  watchCalls,
} from "./driver.ts";
import { type Context, dependenciesOf, evaluate, ignoreChanges, inOrder, walk } from "./evaluate.ts";
import { type Node, type Schedule, walkGraph } from "./graph.ts";

export interface DirectOptions extends Omit<EmulatorOptions, "port"> {
  env?: Record<string, string>;
  /** One to share. By default the driver has its own. */
  emulator?: Emulator;
  /** Scales the provider's pauses between attempts. */
  pace?: number;
  /** Fields that something else changes during an apply, and which so cannot be held to the plan. */
  shared?: string[];
}

export interface Stored {
  state: Attributes;
  /** As `storeMemory` gives it. */
  memory: JsonObject;
  tainted?: boolean;
  /** The addresses that it depended on when it was last planned. */
  dependencies?: string[];
}

export interface DirectPlan extends Planned {
  /** The core's plan of each object, with its steps and cost. For a replacement, that of the change. */
  details: Record<string, core.Plan>;
}

export interface RunOptions {
  /** Aborting it is Ctrl-C. */
  signal?: AbortSignal;
  /** Aborting it is SIGKILL: no further request is sent, and nothing more reaches the journal or the state. */
  kill?: AbortSignal;
  /** False is `-refresh=false`. */
  refresh?: boolean;
  /** The addresses of `-replace`. */
  replace?: string[];
  /** Works on several objects at once, and goes on after an error with those that do not depend on it. */
  schedule?: Schedule;
}

/** One command: a connection of its own, and everything that was reported in it. */
class Run implements Messages {
  readonly warnings: Messages["warnings"] = [];
  readonly errors: Messages["errors"] = [];
  constructor(
    readonly runtime: core.Runtime,
    readonly kill?: AbortSignal,
  ) {}

  /** False if there is an error among them. */
  note(address: string | undefined, diagnostics: Diagnostic[]): boolean {
    for (const { severity, summary, detail } of diagnostics) {
      (severity === "error" ? this.errors : this.warnings).push({ summary, detail, ...(address && { address }) });
    }
    return !hasErrors(diagnostics);
  }
}

function mortal(runtime: core.Runtime, kill: AbortSignal): core.Runtime {
  const { cloud, journal } = runtime;
  const until = <W extends { signal: AbortSignal }>(watch: W) => {
    kill.throwIfAborted();
    return { ...watch, signal: AbortSignal.any([watch.signal, kill]) };
  };
  return {
    ...runtime,
    cloud: {
      get: async (address, watch) => cloud.get(address, until(watch)),
      cached: (address) => cloud.cached(address),
      query: async (address, body, watch) => cloud.query(address, body, until(watch)),
      pollIntervalMs: cloud.pollIntervalMs,
      submit: async (call, requestId, watch) => cloud.submit(call, requestId, until(watch)),
      wait: async (operation, watch) => cloud.wait(operation, until(watch)),
      trace: async (call, requestId, watch) => cloud.trace(call, requestId, until(watch)),
      unfinishedUpdate: async (address, watch) => cloud.unfinishedUpdate(address, until(watch)),
    },
    journal: new Proxy(journal, {
      get: (_, method) => (kill.aborted ? () => undefined : journal[method].bind(journal)),
    }),
  };
}

const throughStorage = (memory: Memory) => openMemory(storeMemory(memory));

function declared<T>(find: (type: string) => T | undefined, address: string): T {
  const found = find(parseAddress(address).type);
  if (!found) throw new Error(`Steady does not serve ${address}`);
  return found;
}

export class Direct implements Driver {
  /** The state, by address. Tests may edit it. */
  stored = new Map<string, Stored>();
  /** What the provider logged. */
  readonly log: string[] = [];
  readonly env: Record<string, string>;
  private config: Config = {};
  private data = new Map<string, Attributes>();
  /** The `unknown()` values that an apply has made known. */
  private known = new Set<string>();
  private readonly copies: Direct[] = [];

  static async create(options: DirectOptions = {}): Promise<Direct> {
    const { latencyMs, operationMs, onCall, guests } = options;
    const emulator = options.emulator ?? (await startEmulator({ latencyMs, operationMs, onCall, guests }));
    return new Direct(options, emulator, mkdtempSync(join(tmpdir(), "steady-journal-")));
  }

  private constructor(
    private readonly options: DirectOptions,
    readonly emulator: Emulator,
    readonly journalDir: string,
  ) {
    this.env = { ...providerEnv(emulator.url), ...LOCATION_ENV, STEADY_JOURNAL_DIR: journalDir, ...options.env };
  }

  write(config: Config): this {
    this.config = config;
    return this;
  }

  /** In the core's form: a single block is an object. */
  state(address: string): Attributes | undefined {
    return this.stored.get(address)?.state ?? this.data.get(address);
  }

  memory(address: string): Memory {
    return openMemory(this.stored.get(address)?.memory);
  }

  /** Like an engine's plan, it stores nothing. */
  async plan(options: RunOptions = {}): Promise<DirectPlan> {
    return (await this.draft(this.config, options)).plan;
  }

  async expectEmptyPlan(options: RunOptions = {}) {
    const { actions, details, warnings } = succeeded(await this.plan(options));
    const changes = Object.keys(actions).map((address) => ({
      [actions[address] ?? ""]: address,
      changes: details[address]?.changes.map(({ path, from, to }) => ({ path: path.join("."), from, to })),
    }));
    if (changes.length > 0) throw new Error(`The plan is not empty:\n${JSON.stringify(changes, null, 2)}`);
    return warnings;
  }

  apply(options: RunOptions = {}): Promise<Applied<DirectPlan>> {
    return this.applyConfig(this.config, options);
  }

  /** Writes the config and applies it. Throws on an error. */
  async converge(config: Config = this.config): Promise<Applied<DirectPlan>> {
    return succeeded(await this.write(config).apply());
  }

  destroy(options: RunOptions = {}): Promise<Applied<DirectPlan>> {
    return this.applyConfig({ provider: this.config.provider ?? {} }, options);
  }

  async import(address: string, id: string): Promise<Messages> {
    const [resource, run] = [declared(resourceOf, address), this.begin(this.config, {})];
    if (run.errors.length > 0) return mergeMessages(run);
    let outcome = await core.importObject(resource, id, run.runtime);
    if (run.note(address, outcome.diagnostics) && outcome.state) {
      outcome = await core.read(resource, outcome.state, throughStorage(outcome.memory), run.runtime);
      if (run.note(address, outcome.diagnostics)) this.store(address, outcome);
    }
    if (!outcome.state && run.errors.length === 0) {
      run.errors.push({ address, summary: "Cannot import non-existent remote object", detail: id });
    }
    return mergeMessages(run);
  }

  /** What a new CI runner would have: the config and the state, but no journal. It closes with this one. */
  async copy(): Promise<Direct> {
    const copy = await Direct.create({ ...this.options, emulator: this.emulator });
    this.copies.push(copy);
    copy.stored = structuredClone(this.stored);
    copy.known = new Set(this.known);
    return copy.write(this.config);
  }

  async close(): Promise<void> {
    await Promise.all(this.copies.map((copy) => copy.close()));
    if (!this.options.emulator) await this.emulator.close();
    rmSync(this.journalDir, { recursive: true, force: true });
  }

  private begin(config: Config, { signal = new AbortController().signal, kill }: RunOptions): Run {
    const log = (line: string) => void this.log.push(line);
    const importHint = (type: string, id: string) => `import {\n  to = ${type}.NAME\n  id = "${id}"\n}`;
    const settings = evaluate(provider.fields, config.provider ?? {}, this.context(new Map()));
    const options = {
      env: this.env,
      workspace: "default",
      userAgent: "steady-tests",
      log,
      pace: this.options.pace ?? 0.01,
    };
    try {
      const { diagnostics, ...connection } = connect(settings, options);
      const runtime = { ...connection, signal, log, importHint, pace: options.pace };
      const run = new Run(kill ? mortal(runtime, kill) : runtime, kill);
      run.note(undefined, diagnostics);
      return run;
    } catch (cause) {
      // The error ends the command before it needs a runtime.
      const run = new Run(undefined as never);
      run.note(undefined, [diagnose("Could not configure the provider", cause)]);
      return run;
    }
  }

  private context(objects: Context["objects"]): Context {
    return { objects, knows: (value) => this.known.has(JSON.stringify(value)) };
  }

  private store(address: string, { state, memory }: core.Outcome, tainted?: boolean, into = this.stored): void {
    const dependencies = into.get(address)?.dependencies ?? dependenciesOf(this.config, address);
    if (hasUnknown(state)) throw new Error(`The state of ${address} holds an unknown value: ${JSON.stringify(state)}`);
    if (!state) into.delete(address);
    else into.set(address, { state: structuredClone(state), memory: storeMemory(memory), tainted, dependencies });
  }

  /** Refreshes a copy of the state, and plans against it. */
  private async draft(config: Config, options: RunOptions) {
    const run = this.begin(config, options);
    const stored = new Map(this.stored);
    const objects: Context["objects"] = new Map();
    const plan: DirectPlan = { actions: {}, details: {}, warnings: [], errors: [] };
    /** What the delete of each object is handed. */
    const farewells = new Map<string, Memory>();

    const refresh = async (address: string) => {
      const held = options.refresh === false ? undefined : stored.get(address);
      if (!held) return true;
      const outcome = await core.read(declared(resourceOf, address), held.state, openMemory(held.memory), run.runtime);
      const ok = run.note(address, outcome.diagnostics);
      if (ok) this.store(address, outcome, held.tainted, stored);
      return ok;
    };
    const planNode = async (address: string) => {
      if (parseAddress(address).isData) return this.readData(address, config, objects, run);
      const [resource, held] = [declared(resourceOf, address), stored.get(address)];
      if (!held && !config[address]) return true;
      const result = await this.planOne(
        address,
        config,
        held?.tainted && config[address] ? undefined : held,
        objects,
        run,
      );
      if (!result) return false;
      plan.details[address] = result;
      let final = result;
      if (
        result.replace.length > 0 ||
        (held && !held.tainted && result.planned && options.replace?.includes(address))
      ) {
        const successor = this.configOf(resource, address, config, objects);
        final = await core.plan(
          resource,
          { prior: null, config: successor, memory: throughStorage(result.memory) },
          run.runtime,
        );
        if (!run.note(address, final.diagnostics)) return false;
      }
      farewells.set(address, final.memory);
      if (final.planned) objects.set(address, final.planned);

      if (!held) plan.actions[address] = "create";
      else if (!final.planned) plan.actions[address] = "delete";
      else if (held.tainted || final !== result) plan.actions[address] = "replace";
      else if (!equal(final.planned, held.state)) plan.actions[address] = "update";
      else stored.set(address, { ...held, dependencies: dependenciesOf(config, address) });
      return true;
    };
    const addresses = [...new Set([...inOrder(config), ...stored.keys()])];
    const node = (name: string, run: Node["run"]) => ({ name, after: dependenciesOf(config, name), run });
    const nodes = options.schedule
      ? addresses.map((address) => node(address, async () => (await refresh(address)) && planNode(address)))
      : [
          ...[...stored.keys()].map((address) => node(address, () => refresh(address))),
          ...addresses.map((address) => node(address, () => planNode(address))),
        ];
    if (run.errors.length === 0) await walkGraph(nodes, () => true, options.schedule);
    return { plan: { ...plan, ...mergeMessages(run) }, stored, objects, farewells };
  }

  private configOf(resource: Resource, address: string, config: Config, objects: Context["objects"]) {
    const body = config[address];
    return body ? evaluate(resource.fields, body, this.context(objects)) : null;
  }

  /** Undefined after an error. */
  private async planOne(
    address: string,
    config: Config,
    held: Stored | undefined,
    objects: Context["objects"],
    run: Run,
  ) {
    const resource = declared(resourceOf, address);
    const raw = this.configOf(resource, address, config, objects);
    if (raw && !run.note(address, core.validate(resource, raw))) return undefined;
    const seen = raw && held ? ignoreChanges(resource.fields, config[address] ?? {}, raw, held.state) : raw;
    const request = {
      prior: held?.state ?? null,
      config: seen,
      written: raw ?? undefined,
      memory: openMemory(held?.memory),
    };
    const result = await core.plan(resource, request, run.runtime);
    return run.note(address, result.diagnostics) ? result : undefined;
  }

  /** It waits for the apply if its config is not known. */
  private async readData(address: string, config: Config, objects: Context["objects"], run: Run): Promise<boolean> {
    const source = declared(dataSourceOf, address);
    const given = evaluate(source.fields, config[address] ?? {}, this.context(objects));
    if (!run.note(address, core.validate(source, given))) return false;
    if (hasUnknown(given)) return true;
    const { state, diagnostics } = await core.readData(source, given, run.runtime);
    if (state) objects.set(address, state);
    return run.note(address, diagnostics);
  }

  /** Deletes first, then creates and updates in order. */
  private async applyConfig(config: Config, options: RunOptions): Promise<Applied<DirectPlan>> {
    const watched = watchCalls(this.emulator);
    const { plan, stored, objects, farewells } = await this.draft(config, options);
    if (plan.errors.length > 0) return { plan, ...mergeMessages(plan), ...watched() };
    const run = this.begin(config, options);
    const goesOn = () => !options.signal?.aborted && !options.kill?.aborted;
    this.stored = stored;
    const unknowns = walk(config).filter((part) => part instanceof Later || part instanceof Dynamic);
    this.known = new Set(unknowns.map((part) => JSON.stringify(part)));

    const old = new Map(stored);
    const dependedOn = (address: string) => old.get(address)?.dependencies ?? [];
    const deletesOf = (addresses: string[]) => addresses.map((address) => `delete ${address}`);
    const dependants = (address: string) => [...old.keys()].filter((other) => dependedOn(other).includes(address));
    const going = [...old.keys()].reverse().filter((address) => ["delete", "replace"].includes(plan.actions[address]));
    const deposed = going.filter((address) => at(config[address], "lifecycle", "create_before_destroy"));
    const deleted = going.filter((address) => !deposed.includes(address));
    const nodes: Node[] = [
      ...deleted.map((address) => ({
        name: `delete ${address}`,
        after: deletesOf(dependants(address)),
        run: () => this.deleteOne(address, farewells.get(address) ?? {}, run),
      })),
      ...inOrder(config).map((address) => ({
        name: address,
        after: [
          ...dependenciesOf(config, address),
          ...deletesOf(plan.actions[address] ? [address, ...dependedOn(address), ...dependants(address)] : []),
        ],
        run: async () => {
          if (deposed.includes(address)) this.stored.delete(address);
          if (plan.actions[address]) return this.applyOne(address, config, objects, run);
          return objects.has(address) || this.readData(address, config, objects, run);
        },
      })),
      ...deposed.map((address) => ({
        name: `depose ${address}`,
        after: [address, ...dependants(address)],
        run: () => this.deleteDeposed(address, old.get(address) as Stored, run),
      })),
    ];
    if (run.errors.length === 0) await walkGraph(nodes, goesOn, options.schedule);
    this.data = new Map([...objects].filter(([address]) => parseAddress(address).isData));
    return { plan, ...mergeMessages(plan, run), ...watched() };
  }

  private async deleteOne(address: string, memory: Memory, run: Run): Promise<boolean> {
    const { state, tainted } = this.stored.get(address) as Stored;
    const request = { prior: state, planned: null, config: null, memory: throughStorage(memory) };
    const outcome = await core.apply(declared(resourceOf, address), request, run.runtime);
    if (!run.kill?.aborted) this.store(address, outcome, tainted);
    return run.note(address, outcome.diagnostics);
  }

  /** Its replacement has the address by now. Unlike an engine, this driver forgets one whose delete fails. */
  private async deleteDeposed(address: string, { state, memory }: Stored, run: Run): Promise<boolean> {
    const request = { prior: state, planned: null, config: null, memory: openMemory(memory) };
    return run.note(address, (await core.apply(declared(resourceOf, address), request, run.runtime)).diagnostics);
  }

  private async applyOne(address: string, config: Config, objects: Context["objects"], run: Run): Promise<boolean> {
    const [resource, held, shown] = [
      declared(resourceOf, address),
      this.stored.get(address),
      objects.get(address) ?? {},
    ];
    const second = await this.planOne(address, config, held, objects, run);
    if (!second?.planned) return false;
    const fail = (what: string, problems: string[]) => {
      if (problems.length > 0) throw new Error(`${what} of ${address} departed from its plan:\n${problems.join("\n")}`);
    };
    const replaces = second.replace.map((path) => `${path.join(".")} now forces a replacement`);
    fail("The second plan", [...replaces, ...revisions(resource.fields, shown, second.planned)]);
    if (held) this.stored.set(address, { ...held, dependencies: dependenciesOf(config, address) });
    if (held && equal(second.planned, held.state)) return Boolean(objects.set(address, held.state));

    const raw = this.configOf(resource, address, config, objects);
    const request = {
      prior: held?.state ?? null,
      planned: second.planned,
      config: raw,
      memory: throughStorage(second.memory),
    };
    const outcome = await core.apply(resource, request, run.runtime);
    const ok = run.note(address, outcome.diagnostics);
    if (run.kill?.aborted) return false;
    this.store(address, outcome, !ok && !held);
    if (!ok) return false;
    objects.set(address, outcome.state ?? {});
    if (leftUnfinished(run, address)) return true;
    const own = filterKeys(resource.fields, (name) => !this.options.shared?.includes(name));
    fail(
      "The apply",
      departures(
        own,
        ...[second.planned, outcome.state ?? {}].map((state) => asDeclared(state, baselineOf(outcome.memory))),
      ),
    );
    return true;
  }
}

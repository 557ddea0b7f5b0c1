// One project under test. Every judgement rests on the emulator's objects and call log.
import assert from "node:assert/strict";
import { type Call, type Emulator, startEmulator } from "../../src/emulator/index.ts";
import type { DirectPlan, RunOptions } from "../support/direct.ts";
import { type Applied, showMessages } from "../support/driver.ts";
import { Direct } from "../support/index.ts";
import {
  ADDRESS,
  configOf,
  DATA_DISKS,
  inState,
  inWorld,
  KINDS,
  type Kind,
  type Place,
  pathsIn,
  type Spec,
} from "./spec.ts";

export type Result = Applied<DirectPlan>;

/** An emulator is costly to start and grows with use, so each serves a number of projects. */
const PROJECTS_PER_EMULATOR = 50;
const RESERVED = ["ip-a", "ip-b"];
const SPARE_DISKS = [...DATA_DISKS, "extra"];
const HARSH = ["delete", "stop", "suspend", "detachDisk", "deleteAccessConfig"];
/** A neighbour's work, or an operation of a killed run, changes these between a plan and its apply. */
const MOVING = [
  "attached_disk",
  "current_status",
  "cpu_platform",
  "users",
  "last_attach_timestamp",
  "last_detach_timestamp",
];

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

export class Sites {
  private emulator: Emulator | undefined;
  private count = 0;

  /** A `bare` project has none of the objects that a spec refers to. */
  constructor(private readonly options: { bare?: boolean; pace?: number } = {}) {}

  /** Runs `work` in a new project. One at a time, as faults count every request. */
  async with<T>(work: (site: Site) => Promise<T>): Promise<T> {
    if (this.count++ % PROJECTS_PER_EMULATOR === 0) {
      await this.close();
      this.emulator = await startEmulator();
    }
    const emulator = this.emulator as Emulator;
    const project = `project-${this.count}`;
    const shared = [...MOVING];
    const direct = await Direct.create({
      emulator,
      env: { GOOGLE_PROJECT: project },
      pace: this.options.pace ?? 0.00001,
      shared,
    });
    try {
      return await work(new Site(emulator, direct, project, shared, this.options.bare));
    } finally {
      emulator.clearFaults();
      await direct.close();
    }
  }

  async close(): Promise<void> {
    await this.emulator?.close();
  }
}

export class Site implements Place {
  readonly ips: Record<string, string> = {};
  readonly paths;
  revision = 0;

  constructor(
    readonly emulator: Emulator,
    public direct: Direct,
    readonly project: string,
    private readonly shared: string[],
    bare = false,
  ) {
    this.paths = pathsIn(project);
    if (bare) return;
    const { zone, region, cluster } = this.paths;
    for (const name of RESERVED) this.ips[name] = String(emulator.add(`${region}/addresses/${name}`).address);
    for (const name of SPARE_DISKS) emulator.add(`${zone}/disks/${name}`, { sizeGb: "10" });
    emulator.add(`${region}/subnetworks/other`, { ipCidrRange: "10.1.0.0/24" });
    emulator.add(cluster);
    emulator.clearCalls();
  }

  /** Applies, and checks what must hold of every apply, however it ends. */
  async apply(spec: Spec, options: RunOptions = {}): Promise<Result> {
    const result = await this.direct.write(configOf(spec, this)).apply(options);
    const { actions, details } = result.plan;
    const announced = Object.entries(actions).flatMap(([address, action]) => {
      if (action === "update") return details[address]?.steps.map(({ name }) => name) ?? [];
      return action === "create" ? [] : [address === ADDRESS.attachment ? "detachDisk" : "delete"];
    });
    // A new VM that is to be off can only be made running.
    if (spec.vm?.power === "TERMINATED" && ["create", "replace"].includes(actions[ADDRESS.vm])) announced.push("stop");
    const unannounced = harshIn(result.requests).filter((name) => !announced.includes(name));
    assert.deepEqual(unannounced, [], "calls were harsher than the plan");
    const stops = result.requests.filter(({ name }) => name === "stop").map(({ query }) => query.requestId);
    assert.ok(new Set(stops).size <= 1, "the VM was stopped more than once");
    return result;
  }

  async converge(spec: Spec, options: RunOptions = {}): Promise<Result> {
    const result = await this.apply(spec, options);
    assert.equal(showMessages(result.errors), "");
    return result;
  }

  /** Goes on in a folder with no journal. There, an interrupted create must give the id to import. */
  async resumeElsewhere(spec: Spec): Promise<Result[]> {
    this.direct = await this.direct.copy();
    const results: Result[] = [];
    for (;;) {
      const result = await this.apply(spec);
      results.push(result);
      const [problem] = result.errors;
      if (!problem) return results;
      const id = /already exists/.test(problem.summary) && /id = "(.*)"/.exec(problem.detail)?.[1];
      assert.ok(id && problem.address && results.length <= KINDS.length, showMessages(result.errors));
      assert.deepEqual((await this.direct.import(problem.address, id)).errors, []);
    }
  }

  /** Lets `work` depart from its plan in these fields. */
  async withMoving<T>(fields: string[], work: () => Promise<T>): Promise<T> {
    this.shared.push(...fields);
    return work().finally(() => this.shared.splice(MOVING.length));
  }

  /** Lets every operation end, and reads show the truth again. */
  async endFaults(): Promise<void> {
    this.emulator.clearFaults();
    await this.emulator.idle();
  }

  get world(): Spec {
    return inWorld(this.emulator, this);
  }

  get power(): string | undefined {
    return this.emulator.get(this.paths.vm)?.status as string | undefined;
  }

  /** What tells this object from another of its name. */
  identity(kind: Kind): string | undefined {
    const object = this.emulator.get(this.paths[kind]);
    return object && String(object.id ?? object.instanceGroupUrls);
  }

  /** Only for objects that the state holds. One that it lacks must be found by the next apply. */
  assertStateIsTrue(kinds: Kind[] = KINDS): void {
    const [stored, { world }] = [inState(this.direct, this), this];
    for (const kind of kinds.filter((kind) => stored[kind])) {
      assert.deepEqual(stored[kind], world[kind], `the state of the ${kind} is not true`);
    }
    if (!kinds.includes("vm") || !stored.vm) return;
    assert.equal(this.direct.state(ADDRESS.vm)?.current_status, this.power, "the stored power state is not true");
  }

  /** The cloud holds what `spec` says and nothing else, the state holds all of it, and the plan is empty. */
  async assertSettled(spec: Spec, power: string | undefined): Promise<void> {
    const { emulator, paths } = this;
    const wanted = plain({ ...spec, vm: spec.vm && { ...spec.vm, power: undefined } });
    assert.deepEqual(plain(this.world), wanted, "the cloud does not hold what the config says");
    assert.equal(this.power, spec.vm && power, "the power state is wrong");
    const names = (collection: string) => emulator.list(collection).map(({ name }) => name);
    const when = (kind: Kind, name: string) => (spec[kind] ? [name] : []);
    assert.deepEqual(
      [`${paths.zone}/instances`, `${paths.zone}/disks`, `${paths.region}/addresses`, `${paths.cluster}/nodePools`].map(
        names,
      ),
      [
        when("vm", "vm"),
        [...SPARE_DISKS, ...when("disk", "store"), ...when("vm", "vm")],
        [...when("address", "front"), ...RESERVED],
        when("pool", "pool"),
      ],
      "something is orphaned or doubled",
    );
    if (spec.pool) assert.equal(emulator.get(paths.pool)?.status, "RUNNING", "the pool is not healthy");
    const held = KINDS.filter((kind) => this.direct.state(ADDRESS[kind]));
    assert.deepEqual(
      held,
      KINDS.filter((kind) => spec[kind]),
      "the state lacks an object, or holds one too many",
    );
    await this.direct.expectEmptyPlan();
  }
}

export const harshIn = (requests: readonly Call[]) => [
  ...new Set(requests.map(({ name }) => name).filter((name) => HARSH.includes(name))),
];

/** A request as the owner would send it from the console, so that it enters the operation log. */
export async function asOwner(emulator: Emulator, path: string, method: string): Promise<void> {
  const init = { method: "POST", headers: { authorization: "Bearer owner" } };
  const reply = await fetch(`${emulator.url}/compute/v1/${path}/${method}`, init);
  assert.equal(reply.status, 200, await reply.text());
}

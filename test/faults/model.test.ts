// Random edits, outside changes and faults.
import assert from "node:assert/strict";
import { leftUnfinished, showMessages } from "../support/driver.ts";
import { aimAtRandom, arm, drawFault, EVERY_WRITE_LAGS, hideOperations, lagEveryWrite, recipeOf } from "./faults.ts";
import { CASTS, DRIFTS, edit, FOREIGN_LABEL } from "./moves.ts";
import type { Random } from "./random.ts";
import { testSeeds } from "./seeds.ts";
import { type Site, Sites } from "./site.ts";
import { ADDRESS, type Kind, type Spec } from "./spec.ts";

const ROUNDS = 3;

class Sequence {
  readonly story: string[] = [];
  readonly hits: string[] = [];
  private readonly cast: Kind[];
  private spec: Spec = {};
  /** The power state that the VM's owner expects. Undefined while an order to change it may or may not have been met. */
  private power: string | undefined;
  /** The VM that the expectations are about. */
  private vm: string | undefined;
  private labelled = false;

  constructor(
    private readonly site: Site,
    private readonly random: Random,
  ) {
    this.cast = random.pick(CASTS);
  }

  async run(): Promise<void> {
    for (let round = 1; round <= ROUNDS; round++) {
      this.spec = edit(this.spec, this.cast, this.random);
      this.story.push(`config ${JSON.stringify(this.spec)}`);
      await this.drift();
      await this.keepingObjects(() => this.round(round === ROUNDS));
    }
  }

  private async round(isLast: boolean): Promise<void> {
    const { site, random } = this;
    const { killed, clean } = random.oneIn(8) ? await this.withoutCapacity() : await this.withFault();
    this.notice();
    if (clean) return this.settled();
    // Mending the config is what people do after an error. An interrupted create is picked up only as it was.
    const allHeld = this.cast.every((kind) => !site.world[kind] || site.direct.state(ADDRESS[kind]));
    // An object that outlived its delete could be declared again with a smaller disk, which no apply can meet.
    const deleting = this.cast.some((kind) => site.world[kind] && !this.spec[kind]);
    if (!isLast && !killed && allHeld && random.oneIn(3) && !deleting) return;

    await this.drift();
    const elsewhere = random.oneIn(2);
    this.story.push(elsewhere ? "apply from a fresh folder" : "apply");
    if (elsewhere) await site.resumeElsewhere(this.spec);
    else await site.converge(this.spec);
    this.notice();
    await this.settled();
    // A documented limit: only an update records what the config declares, and neither a kill nor an import is one.
    if (!isLast && (killed || !allHeld)) {
      site.revision++;
      assert.deepEqual((await site.converge(this.spec)).calls, []);
    }
  }

  private async withFault() {
    const { site, random } = this;
    const { name, lag } = drawFault(random);
    const { effect, ends, passes } = recipeOf(name);
    const where = aimAtRandom(name, random, { writes: 4, requests: 16 });
    const lagging = lag ? lagEveryWrite(site.emulator, lag) : undefined;
    const { options, fault, disarm } = arm(site.emulator, name, where);
    const wasUp = site.power === "RUNNING";
    const result = await site.apply(this.spec, options);
    disarm();
    await site.emulator.idle();
    const hit = fault.hits > 0;
    if (hit) this.hits.push(name, ...(lagging?.hits ? [EVERY_WRITE_LAGS] : []));
    const how = `${name} at ${JSON.stringify(where)}${lag ? ` and a lag of ${lag}` : ""}`;
    this.story.push(`apply with ${how}: ${hit ? "hit" : "missed"}; ${result.calls}`);
    if (!hit || passes) assert.equal(showMessages(result.errors), "");
    const killed = hit && ends === "kill";
    if (!killed && result.plan.errors.length === 0) {
      const finished = this.cast.filter((kind) => !leftUnfinished(result, ADDRESS[kind]));
      // An object that did not change keeps the state of the refresh, which its neighbours' changes have outdated.
      const applied = finished.filter((kind) => result.plan.actions[ADDRESS[kind]] === "update");
      // The last read of a failed run may lag.
      if (effect !== "holdOperation" && !(lag && result.errors.length > 0)) site.assertStateIsTrue(applied);
      if (wasUp) this.assertStillUp();
    }
    if (hit && lag) await this.applyMisled();
    await site.endFaults();
    return { killed, clean: !hit || passes };
  }

  /** The next run meets what is left of the lag. It may fail, but must leave nothing that a later one cannot mend. */
  private async applyMisled(): Promise<void> {
    const { site, random } = this;
    this.notice();
    const hidden = random.oneIn(2) && hideOperations(site.emulator);
    const wasUp = site.power === "RUNNING";
    const { calls, errors } = await site.apply(this.spec);
    this.story.push(`apply under that lag${hidden ? ", with partial lists" : ""}: ${calls} ${showMessages(errors)}`);
    if (wasUp) this.assertStillUp();
  }

  private async withoutCapacity() {
    const { site, spec } = this;
    const type = (spec.vm ?? spec.pool)?.machineType;
    const before = site.world.vm?.machineType;
    if (!type || type === before) return this.withFault();
    const wasUp = site.power === "RUNNING";
    site.emulator.setCapacity(type, false);
    const result = await site.apply(spec).finally(() => site.emulator.setCapacity(type, true));
    this.story.push(`apply with no capacity for ${type}: ${result.calls}`);
    if (wasUp) this.assertStillUp();
    return { killed: false, clean: result.errors.length === 0 };
  }

  private assertStillUp(): void {
    if (this.site.identity("vm") !== this.vm || this.spec.vm?.power === "TERMINATED") return;
    assert.equal(this.site.power, "RUNNING", "a VM that was running is not");
  }

  private async drift(): Promise<void> {
    const { site, random } = this;
    const { world } = site;
    const possible = Object.entries(DRIFTS).filter(
      ([, { kind, from = site.power }]) => world[kind] && site.direct.state(ADDRESS[kind]) && from === site.power,
    );
    if (possible.length === 0 || !random.oneIn(2)) return;
    const [title, { make, power }] = random.pick(possible);
    this.story.push(title);
    await make(site);
    this.power = power ?? this.power;
    this.labelled ||= title === "a label is added to the VM";
  }

  /** Follows an apply, however it ended. */
  private notice(): void {
    const { site, spec } = this;
    if (site.identity("vm") !== this.vm) [this.vm, this.power, this.labelled] = [site.identity("vm"), "RUNNING", false];
    if (spec.vm?.power && spec.vm.power !== this.power) this.power = undefined;
  }

  private async settled(): Promise<void> {
    const { site, spec } = this;
    this.power = spec.vm?.power ?? this.power ?? site.power;
    await site.assertSettled(spec, this.power);
    if (!this.labelled || !spec.vm) return;
    assert.ok(site.emulator.get(site.paths.vm)?.labels?.[FOREIGN_LABEL], "someone else's label was removed");
  }

  /** Nothing may be replaced unless the config asks for what cannot be changed. A pool may be, if it is broken. */
  private async keepingObjects(work: () => Promise<void>): Promise<void> {
    const { site, spec } = this;
    const { world } = site;
    const fixed = { vm: "hostname", disk: "description", address: "name" };
    const kept = Object.keys(fixed).filter(
      (kind) => world[kind] && spec[kind] && world[kind][fixed[kind]] === spec[kind][fixed[kind]],
    ) as Kind[];
    const told = this.story.length;
    const before = kept.map((kind) => site.identity(kind));
    await work();
    if (this.story.slice(told).some((line) => line.endsWith("is deleted"))) return;
    assert.deepEqual(
      kept.map((kind) => site.identity(kind)),
      before,
      "an object was replaced",
    );
  }
}

testSeeds("model.test.ts", 100, new Sites(), (site, random) => new Sequence(site, random));

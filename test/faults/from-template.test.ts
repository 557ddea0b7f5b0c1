// Random edits of a template under its VM, with outside changes and faults. Only a new script may cost the VM.
import assert from "node:assert/strict";
import { COPY, namedPair } from "../from-template/parts.ts";
import { showMessages } from "../support/driver.ts";
import { aimAtRandom, arm, drawFault, EVERY_WRITE_LAGS, lagEveryWrite, recipeOf } from "./faults.ts";
import type { Random } from "./random.ts";
import { testSeeds } from "./seeds.ts";
import { type Site, Sites } from "./site.ts";

const ROUNDS = 3;
const WORDS = ["a", "b", "c"];
const mapOf = (keys: string[], value: string) => Object.fromEntries(keys.map((key) => [key, value]));

class Sequence {
  readonly story: string[] = [];
  readonly hits: string[] = [];
  private script = "first";
  private readonly path: string;

  constructor(
    private readonly site: Site,
    private readonly random: Random,
  ) {
    this.path = `${site.paths.zone}/instances/app`;
  }

  private draw() {
    const { random } = this;
    return {
      machine_type: random.pick(["e2-small", "e2-medium"]),
      tags: random.some(WORDS),
      labels: mapOf(random.some(WORDS), random.pick(WORDS)),
      metadata: { ...mapOf(random.some(WORDS), random.pick(WORDS)), "startup-script": this.script },
    };
  }

  async run(): Promise<void> {
    const { direct, emulator } = this.site;
    await direct.converge(namedPair(this.draw()));
    for (let round = 1; round <= ROUNDS; round++) {
      const { id } = emulator.get(this.path);
      const replaces = this.random.oneIn(6);
      if (replaces) this.script = `round ${round}`;
      emulator.edit(this.path, (vm) => Object.assign(vm.labels, { theirs: "x" }));
      const settings = this.draw();
      this.story.push(`template ${JSON.stringify(settings)}`);
      await this.withFault(namedPair(settings));
      await direct.converge();
      await this.site.endFaults();

      const vm = emulator.get(this.path);
      const { "goog-terraform-provisioned": _, theirs, ...labels } = vm.labels;
      const metadata = Object.fromEntries(vm.metadata.items.map(({ key, value }) => [key, value]));
      const held = {
        machine_type: vm.machineType.replace(/.*\//, ""),
        tags: vm.tags.items?.sort() ?? [],
        labels,
        metadata,
      };
      assert.deepEqual(held, settings, "the VM is not as its template says");
      assert.deepEqual([vm.status, vm.id !== id, theirs], ["RUNNING", replaces, replaces ? undefined : "x"]);
      assert.equal(direct.state(COPY).instance_id, vm.id);
      await direct.expectEmptyPlan();
    }
  }

  private async withFault(config): Promise<void> {
    const { site, random } = this;
    const { name, lag } = drawFault(random);
    const where = aimAtRandom(name, random, { writes: 6, requests: 30 });
    const lagging = lag ? lagEveryWrite(site.emulator, lag) : undefined;
    const { options, fault, disarm } = arm(site.emulator, name, where);
    const { errors, calls } = await site.direct.write(config).apply(options);
    disarm();
    const hit = fault.hits > 0;
    if (hit) this.hits.push(name, ...(lagging?.hits ? [EVERY_WRITE_LAGS] : []));
    this.story.push(`apply with ${name} at ${JSON.stringify(where)}, lag ${lag}: ${hit ? "hit" : "missed"}; ${calls}`);
    if (!hit || recipeOf(name).passes) assert.equal(showMessages(errors), "");
    await site.endFaults();
  }
}

testSeeds("from-template.test.ts", 30, new Sites({ bare: true }), (site, random) => new Sequence(site, random));

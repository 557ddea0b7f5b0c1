// Random edits of a stack of several objects, with deletes and faults, in the engines' order and several at once.
// Each judgement rests on the emulator's objects and calls, and on the warnings as a user reads them.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunOptions } from "../support/direct.ts";
import { showMessages } from "../support/driver.ts";
import { ZONE } from "../support/index.ts";
import { aimAtRandom, arm, drawFault, EVERY_WRITE_LAGS, hideOperations, lagEveryWrite, recipeOf } from "./faults.ts";
import type { Random } from "./random.ts";
import { testSeeds } from "./seeds.ts";
import { type Result, type Site, Sites } from "./site.ts";
import { configOf, EMPTY, edited, type Stack, survey, VMS, vmAddress } from "./stack.ts";

const ROUNDS = 3;
const ATTEMPTS = 4;

type Survey = ReturnType<typeof survey>;

class Sequence {
  readonly story: string[] = [];
  readonly hits: string[] = [];
  private stack = EMPTY;
  /** A run of this round was cut short, and the next one refreshed while reads lagged. */
  private refreshLagged = false;

  constructor(
    private readonly site: Site,
    private readonly random: Random,
  ) {}

  private get world(): Survey {
    return survey(this.site.emulator, this.site.project);
  }

  async run(): Promise<void> {
    const { random } = this;
    for (let round = 0; round <= ROUNDS; round++) {
      const stack = edited(this.stack, round === 0 ? 12 : 1 + random.below(4), random);
      const slots = random.pick([1, 2, 10, 10]);
      this.refreshLagged = false;
      const asked = Object.keys(stack.vms).filter(
        (vm) => !Object.values(stack.links).some((link) => link.vm === vm && link.way === "text"),
      );
      const replace = round > 0 && random.oneIn(5) && asked.length > 0 ? [vmAddress(random.pick(asked))] : [];
      this.story.push(`config ${JSON.stringify(stack)}, ${slots} at once, replacing ${replace}`);
      const options = { replace, schedule: { slots, pick: (ready) => random.pick(ready) } };
      const first = await (round === 0 ? this.apply(stack, options) : this.disturbed(stack, options));
      // People undo an edit that is refused.
      if (first.plan.errors.length > 0 && !first.wasHit) continue;
      if (!(await this.finish(stack, first))) return;
      this.stack = stack;
    }
  }

  private async disturbed(stack: Stack, options: RunOptions) {
    const { site, random } = this;
    const { emulator } = site;
    if (random.oneIn(6)) return this.apply(stack, options);
    if (random.oneIn(6)) {
      this.story.push("every start hits a stockout");
      const fault = emulator.inject({
        method: "start",
        times: Infinity,
        effect: { failOperation: "ZONE_RESOURCE_POOL_EXHAUSTED" },
      });
      return { ...(await this.apply(stack, options, options.schedule?.slots)), wasHit: fault.hits > 0 };
    }
    const { name, lag } = drawFault(random);
    const where = aimAtRandom(name, random, { writes: 6, requests: 40 });
    this.story.push(`${name} at ${JSON.stringify(where)}${lag ? ` and a lag of ${lag}` : ""}`);
    const lagging = lag ? lagEveryWrite(emulator, lag) : undefined;
    const armed = arm(emulator, name, where);
    const { ends, effect } = recipeOf(name);
    const mayBeDown = ends === "kill" || effect === "unavailable" ? options.schedule?.slots : 0;
    const result = await this.apply(stack, { ...options, ...armed.options }, mayBeDown, lag ? armed.disarm : undefined);
    const wasHit = armed.fault.hits > 0;
    if (wasHit) this.hits.push(name, ...(lagging?.hits ? [EVERY_WRITE_LAGS] : []));
    if (wasHit && lag) {
      const hidden = random.oneIn(2) && hideOperations(emulator);
      this.refreshLagged = true;
      this.story.push(`again under that lag${hidden ? ", with partial lists" : ""}`);
      // A killed delete may have switched auto-delete off, which a refresh that lags does not show.
      const unseen = ends === "kill" ? ["boot_disk"] : [];
      await site.withMoving(unseen, () => this.apply(stack, { schedule: options.schedule }));
    }
    await site.endFaults();
    // A fault that is to pass excuses no error, so the result is judged as if there had been none.
    return { ...result, wasHit: wasHit && !recipeOf(name).passes };
  }

  /** Applies until the cloud holds the stack. False if a safeguard rightly stands in the way of that by now. */
  private async finish(stack: Stack, first: Result & { wasHit: boolean }): Promise<boolean> {
    let result = first;
    for (let attempt = 1; result.wasHit || result.errors.length > 0 || lostItsDeviceName(result); attempt++) {
      if (!result.wasHit && result.plan.errors.length > 0) return false;
      if (!result.wasHit) {
        // The engine may give a taker the slot that its giver needs, and deletes an address before it updates its user.
        const unexpected = (await this.importLostAttachments(result)).filter(
          ({ detail }) => !/did not give it up|resourceInUseByAnother/.test(detail),
        );
        const isRenamed = /is both deleted and created/.test(showMessages(result.plan.warnings));
        assert.equal(
          showMessages(unexpected.filter(({ summary }) => !(isRenamed && summary.endsWith("already exists")))),
          "",
          "a plan passed and its apply failed",
        );
        this.detachDisowned(stack, result);
        const warned = /the API deletes no address that is in use/.test(showMessages(result.plan.warnings));
        if (warned && /Could not delete Address/.test(showMessages(result.errors))) return false;
      }
      assert.ok(attempt <= ATTEMPTS, "the stack does not converge");
      result = await this.apply(stack, { schedule: { slots: 10, pick: (ready) => this.random.pick(ready) } });
    }
    await this.site.direct.expectEmptyPlan();
    this.assertHolds(stack);
    return true;
  }

  /** A refresh that lags can take an attachment for gone. The error's import must mend that. Returns the other errors. */
  private async importLostAttachments({ errors }: Result) {
    const lost = errors.filter(({ summary }) => this.refreshLagged && /^Attachment .* already exists$/.test(summary));
    for (const { address, detail } of lost) {
      const [, id] = /id = "(.*)"/.exec(detail);
      this.story.push(`import ${id}`);
      assert.deepEqual((await this.site.direct.import(address, id)).errors, []);
    }
    return errors.filter((error) => !lost.includes(error));
  }

  /** Such a refresh can also leave a disk on a VM that plans to free nothing. The error must say where to free it. */
  private detachDisowned(stack: Stack, { errors, plan }: Result): void {
    const { emulator, project } = this.site;
    const zone = `projects/${project}/zones/${ZONE}`;
    for (const { detail } of this.refreshLagged ? errors : []) {
      const [, vm, disk] = /VM "(\w+)" in \S+ has disk ([\w-]+), .*free it there first/.exec(detail) ?? [];
      // While other changes are pending, one of them may yet free it.
      if (!vm || Object.keys(plan.actions).length > 1 || plan.actions[vmAddress(vm)]) continue;
      assert.notEqual(stack.links[disk]?.vm, vm);
      this.story.push(`detach ${disk} from ${vm} by hand`);
      emulator.edit(`${zone}/instances/${vm}`, (live) => {
        live.disks = live.disks.filter(({ source }) => !source.endsWith(`/${disk}`));
      });
      emulator.edit(`${zone}/disks/${disk}`, (live) => void delete live.users);
    }
  }

  /** `mayBeDown` is how many VMs a fault can leave stopped. `disarm` ends the faults that are not to outlast the run. */
  private async apply(
    stack: Stack,
    options: RunOptions,
    mayBeDown = 0,
    disarm = () => this.site.emulator.clearFaults(),
  ) {
    const { direct, emulator } = this.site;
    const before = this.world;
    const stored = [...direct.stored].map(([address, { state }]) => ({ ...state, address }));
    const result = await direct.write(configOf(stack)).apply(options);
    // Requests that a killed or cancelled run had sent may still be on their way.
    for (
      let seen = 0;
      (options.kill?.aborted || options.signal?.aborted) && seen < emulator.calls.length;
      await sleep(50)
    ) {
      seen = emulator.calls.length;
    }
    disarm();
    await emulator.idle();
    this.story.push(
      `  ${JSON.stringify(result.plan.actions)}: ${result.calls}`,
      ...result.errors.map(({ summary, detail }) => `  ${summary}: ${detail}`),
    );
    const after = this.world;
    assertAnnounced(before, after, result);
    assertSafeguarded(stored, stack, before, after, result);
    const down = VMS.filter((vm) => before.vms[vm]?.isUp && after.vms[vm]?.isUp === false);
    assert.ok(down.length <= mayBeDown, `${down} went down and stayed so`);
    return { ...result, wasHit: false };
  }

  private assertHolds({ vms, disks, addresses, links }: Stack): void {
    const { world } = this;
    const ownBootDisks = Object.keys(vms).filter((vm) => !vms[vm].boot);
    assert.deepEqual(Object.keys(world.disks), [...Object.keys(disks), ...ownBootDisks].sort(), "the disks differ");
    assert.deepEqual(Object.keys(world.addresses), Object.keys(addresses).sort(), "the addresses differ");
    assert.deepEqual(Object.keys(world.vms), Object.keys(vms).sort(), "the VMs differ");
    for (const [name, { type }] of Object.entries(disks)) assert.equal(world.disks[name].type, type);
    for (const [name, { machineType, ip }] of Object.entries(vms)) {
      const attached = Object.keys(links).filter((disk) => links[disk].vm === name);
      const { id: _, ...held } = world.vms[name];
      const wanted = { isUp: true, machineType, disks: attached.sort(), ip: ip && world.addresses[ip.address].ip };
      assert.deepEqual(held, wanted, `VM ${name} is not as its config says: ${JSON.stringify(held)}`);
    }
  }
}

/** A disk that the same apply attached has taken the device name of one that was being replaced. */
const lostItsDeviceName = ({ warnings }: Result) =>
  /is not attached to .* again.*device ?name/is.test(showMessages(warnings));

const lostAmong = (before, after) => Object.keys(before).filter((name) => before[name].id !== after[name]?.id);

function assertAnnounced(before: Survey, after: Survey, { plan, requests }: Result): void {
  const warnings = plan.warnings.map(({ summary, detail }) => `${summary} ${detail}`);
  const expectWarning = (what: string, ...patterns: string[]) =>
    assert.ok(
      warnings.some((text) => patterns.some((pattern) => new RegExp(pattern, "s").test(text))),
      `the plan did not name ${what}`,
    );
  for (const disk of lostAmong(before.disks, after.disks)) {
    expectWarning(`disk ${disk}`, `Disk "${disk}".*Lost:.*all data`, `Lost:.*boot disk ${disk} and all data`);
  }
  for (const name of lostAmong(before.addresses, after.addresses)) {
    expectWarning(`address ${name}`, `Lost: the reserved IP ${before.addresses[name].ip}\\b`);
  }
  const gone = lostAmong(before.vms, after.vms);
  for (const vm of gone) expectWarning(`VM ${vm}`, `VM "${vm}".*Lost:.*whatever runs on it`);
  for (const vm of Object.keys(before.vms).filter((name) => !gone.includes(name))) {
    const got = (call: string) => requests.some(({ name, target }) => name === call && target === vm);
    if (got("stop")) expectWarning(`the stop of ${vm}`, `VM "${vm}".* restarted`);
    if (got("deleteAccessConfig"))
      expectWarning(`the IP of ${vm}`, `VM "${vm}".*Lost:.*external IP`, `VM "${vm}".*deleteAccessConfig`);
    for (const disk of before.vms[vm].isUp ? before.vms[vm].disks : []) {
      // A VM that was to go loses its attachments first, and stays without them if its delete fails.
      if (after.vms[vm].disks.includes(disk) || ["delete", "replace"].includes(plan.actions[vmAddress(vm)])) continue;
      expectWarning(
        `the use of ${disk} by ${vm}`,
        `VM "${vm}".*the use of disk ${disk}`,
        `Disk "${disk}".*attachment to VM ${vm}`,
      );
    }
  }
}

function assertSafeguarded(stored, stack: Stack, before: Survey, after: Survey, { plan, requests }: Result): void {
  const [lostDisks, lostVms] = [lostAmong(before.disks, after.disks), lostAmong(before.vms, after.vms)];
  for (const { address, name, ...state } of stored) {
    if (
      address.startsWith("google_compute_disk") &&
      lostDisks.includes(name) &&
      state.disk_id === before.disks[name].id
    ) {
      assert.notEqual(state.deletion_policy, "PREVENT", `the protected disk ${name} is gone`);
      assert.ok(["delete", "replace"].includes(plan.actions[address]), `disk ${name} went without its resource`);
      const hasSnapshot = after.snapshotted.includes(before.disks[name].id);
      assert.ok(hasSnapshot || !state.create_snapshot_before_destroy, `disk ${name} went without its snapshot`);
    }
    if (address !== vmAddress(name)) continue;
    assert.ok(!state.deletion_protection || !lostVms.includes(name), `the protected VM ${name} is gone`);
    const isCapped = stack.vms[name]?.capped ?? state.max_disruption === "live";
    if (!isCapped || !before.vms[name]?.isUp) continue;
    const forbidden = ["stop", "deleteAccessConfig", ...(stack.capDeletes ? ["delete", "detachDisk"] : [])];
    const calls = requests
      .filter(({ id, target }) => id.includes(".instances.") && target === name)
      .map((call) => call.name);
    assert.deepEqual(
      calls.filter((call) => forbidden.includes(call)),
      [],
      `the cap of VM ${name} was passed`,
    );
  }
}

testSeeds("stacks.test.ts", 30, new Sites({ bare: true, pace: 0.002 }), (site, random) => new Sequence(site, random));

// The rules of a rollout, with the core in this process. ../peers/rollout has the real engines.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { asOwner } from "../faults/site.ts";
import { test as base, type Direct, PROJECT, REGION, ref, unknown } from "../support/index.ts";
import {
  addressOf,
  BIGGER,
  failed,
  fleet,
  liveVm,
  member,
  mostDown,
  namesIn,
  READY,
  rules,
  SICK,
  script,
  stopped,
  warned,
  zone,
} from "./parts.ts";

const AT_ONCE = { schedule: { slots: 10, pick: (ready) => ready[0] } };

const test = base.extend<{ site: Direct; folder: string }>({
  site: async ({ openDirect }, use) => use(await openDirect({ guests: { readyAttribute: READY }, pace: 0.01 })),
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "steady-rollout-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
});

async function prepare(site: Direct, config) {
  await site.converge(config);
  site.emulator.setGuests({ bootMs: 30 });
  site.emulator.clearCalls();
}

const resize = (site: Direct, count: number, body, options = {}) =>
  site
    .write(fleet("db", count, (n) => ({ ...BIGGER, ...(typeof body === "function" ? body(n) : body) })))
    .apply({ ...AT_ONCE, ...options });

describe.concurrent("turns", () => {
  test("without a rollout, the members go down together", async ({ site }) => {
    await prepare(site, fleet("db", 3));
    site.emulator.setGuests({ bootMs: 5_000 });
    await resize(site, 3, {});
    expect(mostDown(site.emulator)).toBe(3);
  });

  test("the plan names the group, and each member stays ready for the settle time before the next goes", async ({
    site,
  }) => {
    const rollout = rules({ settle: "80ms" });
    await prepare(site, fleet("db", 3));
    const result = await resize(site, 3, { rollout });
    expect(failed(result)).toBe("");
    expect(warned(result.plan)).toContain("Rollout: group service=db, with at most 1 member unavailable at a time.");
    const [first, second, third] = site.emulator.outages();
    expect(Math.min(second.from - first.to, third.from - second.to)).toBeGreaterThanOrEqual(80);
    await site.expectEmptyPlan();
  });

  test("a member that stays sick halts the rest, also in the next apply, until it is mended", async ({ site }) => {
    const rollout = rules({ ready_timeout: "400ms" });
    await prepare(site, fleet("db", 3, { rollout }));
    site.emulator.setGuests({ isHealthy: ({ machineType }) => !String(machineType).endsWith("e2-medium") });
    const first = await resize(site, 3, { rollout });
    const [victim, ...others] = stopped(first);
    expect([others, first.errors.length]).toEqual([[], 3]);
    for (const { detail } of first.errors)
      expect(detail).toMatch(new RegExp(`"${victim}".* did not become ready within 400ms. The guest attribute`));

    const elsewhere = await site.copy();
    const second = await resize(elsewhere, 3, { rollout });
    expect([second.calls, second.errors.length]).toEqual([[], 2]);
    expect(failed(second)).toContain(`"${victim}"`);

    const mended = await resize(elsewhere, 3, { rollout: rules(), machine_type: "e2-standard-2" });
    expect([failed(mended), stopped(mended)[0], mostDown(site.emulator)]).toEqual(["", victim, 1]);
  });

  test("a sick member uses up one place of a larger budget", async ({ site }) => {
    const rollout = rules({ max_unavailable: 2 });
    const sick = member("db-x", SICK);
    await site.converge({ ...fleet("db", 4, { rollout }), ...sick });
    site.emulator.setGuests({ bootMs: 30 });
    const result = await site.write({ ...fleet("db", 4, { rollout, ...BIGGER }), ...sick }).apply(AT_ONCE);
    expect([failed(result), stopped(result).length]).toEqual(["", 4]);
    const restarts = site.emulator.outages().filter(({ vm }) => vm !== "db-x");
    expect(restarts.slice(1).filter(({ from }, n) => from < restarts[n].to)).toEqual([]);
  });

  test("a member that was stopped on purpose does not count, and one that went down by itself does", async ({
    site,
  }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    await prepare(site, fleet("db", 2, { rollout }));
    for (const name of ["off", "dead"]) site.emulator.add(`${zone}/instances/${name}`, { labels: { service: "db" } });
    await asOwner(site.emulator, `${zone}/instances/off`, "stop");
    await site.emulator.idle();
    site.emulator.edit(`${zone}/instances/dead`, (vm) => Object.assign(vm, { status: "TERMINATED" }));
    const blocked = await resize(site, 2, { rollout });
    expect(blocked.calls).toEqual([]);
    expect(failed(blocked)).toMatch(/"dead".*It is TERMINATED/);
    expect(failed(blocked)).not.toContain('"off"');
    site.emulator.remove(`${zone}/instances/dead`);
    expect(failed(await resize(site, 2, { rollout: rules() }))).toBe("");
  });

  test("live changes and other groups do not wait for a halted group", async ({ site }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    const config = (db, web) => ({
      ...fleet("db", 2, (n) => ({ rollout, ...db(n) })),
      ...member("db-x", SICK),
      ...fleet("web", 1, { rollout: rules(), ...web }),
    });
    await site.converge(config(() => ({}), {}));
    const result = await site.write(config((n) => (n ? { tags: ["a"] } : BIGGER), BIGGER)).apply(AT_ONCE);
    expect(result.errors.map(({ address }) => address)).toEqual([addressOf("db-0")]);
    expect([stopped(result), liveVm(site, "db-1").tags.items]).toEqual([["web-0"], ["a"]]);
  });

  test("waiting does not use up timeouts.update", async ({ site }) => {
    const body = { rollout: rules({ settle: "1500ms" }), timeouts: { update: "2500ms" } };
    await prepare(site, fleet("db", 3));
    expect(failed(await resize(site, 3, body))).toBe("");
  });

  test("Ctrl-C wakes the waiters, and leaves every member running", async ({ site }) => {
    await prepare(site, fleet("db", 3));
    // Each of the others has been ready for longer than any settle time.
    for (const name of namesIn("db", 3)) {
      site.emulator.edit(`${zone}/instances/${name}`, (vm) =>
        Object.assign(vm, { lastStartTimestamp: "2020-01-01T00:00:00Z" }),
      );
    }
    await vi.waitUntil(() => site.emulator.outages().every(({ to }) => to !== undefined), { timeout: 300_000 });
    site.emulator.clearCalls();
    const cancel = new AbortController();
    const applying = resize(
      site,
      3,
      { rollout: rules({ settle: "1h", ready_timeout: "1h" }) },
      { signal: cancel.signal },
    );
    await vi.waitUntil(() => site.emulator.outages().some(({ to }) => to !== undefined), { timeout: 300_000 });
    cancel.abort();
    const result = await applying;
    expect([result.errors.length, stopped(result).length]).toEqual([3, 1]);
    expect(namesIn("db", 3).map((name) => liveVm(site, name).status)).toEqual(["RUNNING", "RUNNING", "RUNNING"]);
  });

  test("a member that changes its group needs room in the old one too", async ({ site }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    await site.converge({ ...member("db-0", { rollout }), ...member("db-x", SICK) });
    const moved = member("db-0", { rollout, labels: { service: "web" }, ...BIGGER });
    const result = await site.write({ ...moved, ...member("db-x", SICK) }).apply();
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining("service=db has halted")]);
  });

  test("the provider's block serves the VMs that have its label, and a VM's own block stands in its place", async ({
    site,
  }) => {
    const config = (body) => ({
      provider: { rollout: rules() },
      ...member("db-0", body),
      ...member("db-1", { ...body, rollout: rules({ max_unavailable: 2 }) }),
      ...member("lone", { ...body, labels: {} }),
    });
    await site.converge(config({}));
    const { warnings } = await site.write(config(BIGGER)).plan();
    expect(warnings.map(({ detail }) => /at most (\d)/.exec(detail)?.[1])).toEqual(["1", "2", undefined]);
  });
});

describe.concurrent("checks", () => {
  test("commands get the VM in their environment and their arguments as written, and never run in a plan", async ({
    site,
    folder,
  }) => {
    const log = join(folder, "log");
    const note = script(
      folder,
      "note",
      `echo "$1 $STEADY_VM_NAME $STEADY_VM_ZONE $STEADY_VM_PROJECT $STEADY_VM_IP" >> ${log}`,
    );
    const rollout = rules({
      ready_guest_attribute: undefined,
      ready_command: [note, "ready; $HOME"],
      drain_command: [note, "drain"],
    });
    writeFileSync(log, "");
    await prepare(site, member("db-0", { rollout }));
    await site.write(member("db-0", { rollout, ...BIGGER })).plan();
    expect(readFileSync(log, "utf8")).toBe("");
    expect(failed(await site.apply())).toBe("");
    const vm = `db-0 us-central1-a ${PROJECT} ${liveVm(site, "db-0").networkInterfaces[0].networkIP}`;
    expect(readFileSync(log, "utf8").trim().split("\n")).toEqual([
      `ready; $HOME ${vm}`,
      `drain ${vm}`,
      `ready; $HOME ${vm}`,
    ]);
  });

  test.for([
    [
      "printf 'x%.0s' $(seq 5000); printf '\\n\\033[31mlag is 9s\\a\\n' >&2; exit 3",
      /exited with 3. Its last output:\n {2}x{1,2000}\n {2}lag is 9s\n/,
    ],
    ["sleep 600", /did not end within 0.3s, and printed nothing/],
  ])("the error shows how the command ended: %s", async ([text, expected], { site, folder }) => {
    const rollout = rules({
      ready_timeout: "300ms",
      ready_guest_attribute: undefined,
      ready_command: [script(folder, "check", text)],
    });
    await prepare(site, fleet("db", 1));
    expect(failed(await resize(site, 1, { rollout }))).toMatch(expected);
  });

  test("a drain that fails stops nothing, unless the member is sick already", async ({ site, folder }) => {
    const rollout = rules({ drain_command: [script(folder, "drain", "echo busy; exit 1")] });
    await prepare(site, fleet("db", 2));
    const refused = await resize(site, 2, { rollout });
    expect([refused.calls, refused.errors.map(({ detail }) => detail.includes("busy"))]).toEqual([[], [true, true]]);
    site.emulator.setGuestAttribute("db-0", READY, "2001-01-01T00:00:00Z");
    const result = await resize(site, 2, (n) => ({ rollout, ...(n && { machine_type: "e2-small" }) }));
    expect([failed(result), stopped(result), warned(result)]).toEqual([
      "",
      ["db-0"],
      expect.stringContaining("was not drained"),
    ]);
  });

  test("a read-only run drains nothing", async ({ openDirect, site, folder }) => {
    const rollout = rules({ drain_command: [script(folder, "drain", `touch ${folder}/drained`)] });
    await prepare(site, fleet("db", 1));
    const reader = await openDirect({ emulator: site.emulator, env: { STEADY_READ_ONLY: "1" } });
    await reader.write(fleet("db", 1)).import(addressOf("db-0"), "db-0");
    expect(failed(await resize(reader, 1, { rollout }))).toContain("It runs no command either");
    expect(readdirSync(folder)).toEqual(["drain"]);
  });

  test("a backend's HEALTHY from before the restart does not count", async ({ site }) => {
    const rollout = rules({ ready_guest_attribute: undefined, ready_backend_service: "db" });
    await prepare(site, fleet("db", 2));
    site.emulator.addBackendService(`projects/${PROJECT}/global/backendServices/db`, {
      vms: namesIn("db", 2),
      checkIntervalSec: 0.15,
      healthyThreshold: 1,
    });
    site.emulator.setGuests({ bootMs: 600 });
    const result = await resize(site, 2, { rollout });
    expect([failed(result), stopped(result).length, mostDown(site.emulator)]).toEqual(["", 2, 1]);
  });

  test.for([
    ["a command that is not there", { ready_command: ["./no-such-check"] }, "is not an executable file"],
    ["a command with its arguments in one item", { drain_command: ["sh -c true"] }, "No shell splits it"],
    [
      "a backend service that is not there",
      { ready_backend_service: "none" },
      "Cannot read rollout.ready_backend_service",
    ],
    ["a backend service that lacks the VM", { ready_backend_service: "empty" }, 'does not list VM "db-0"'],
    [
      "an attribute that holds no time",
      { ready_guest_attribute: "app/word" },
      'is "yes". The guest must write the time',
    ],
    ["an attribute that we may not read", {}, "Cannot read rollout.ready_guest_attribute", "getGuestAttributes"],
    ["members that we may not list", {}, "Cannot list the members of service=db", "aggregatedList"],
    ["an empty argument", { ready_command: ["test", "", "x"] }, "a list with an empty item"],
    ["a zero budget", { max_unavailable: 0 }, "Expected a whole number of at least 1"],
    ["a bad duration", { settle: "soon" }, "Expected a duration"],
    ["no time to become ready", { ready_timeout: "0s" }, "a duration above zero"],
    ["a label that the VM lacks", { label: "tier" }, "The VM lacks the label of its rollout"],
  ])("%s fails before any call", async ([, changes, expected, forbidden], { site }) => {
    await prepare(site, fleet("db", 1));
    site.emulator.setGuestAttribute("db-0", "app/word", "yes");
    site.emulator.addBackendService(`projects/${PROJECT}/global/backendServices/empty`);
    if (forbidden) site.emulator.inject({ method: forbidden, effect: "permission", times: Infinity });
    const result = await resize(site, 1, { rollout: rules(changes), tags: ["live"] });
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining(expected)]);
  });
});

describe.concurrent("deletes", () => {
  const NEW_HOST = { hostname: "new.example.com" };

  test.for([
    ["replaces two", fleet("db", 3, (n) => ({ rollout: rules(), ...(n && NEW_HOST) }))],
    ["replaces all", fleet("db", 3, { rollout: rules(), ...NEW_HOST })],
    ["replaces one and restarts one", fleet("db", 3, (n) => ({ rollout: rules(), ...[BIGGER, NEW_HOST][n] }))],
    ["deletes two", fleet("db", 1, { rollout: rules() })],
    ["replaces one and deletes one", fleet("db", 2, (n) => ({ rollout: rules(), ...(n && NEW_HOST) }))],
  ])("a plan that %s of three is refused once, with the ways out", async ([, config], { site }) => {
    await site.converge(fleet("db", 3));
    const { errors } = await site.write(config).plan(AT_ONCE);
    expect(errors.map(({ summary }) => summary)).toEqual([
      "This plan takes down more members of service=db at once than max_unavailable = 1 allows",
    ]);
    expect(errors[0].detail).toMatch(/-target.*raise max_unavailable.*swap_boot_disk/);
  });

  test.for([
    ["replacing the disks of", { type: "pd-ssd" }, {}],
    ["replacing the attachments of", {}, { mode: "READ_ONLY" }],
  ])("%s two members is refused too", async ([, disk, attachment], { site }) => {
    const storage = (disk, attachment) =>
      namesIn("db", 2).flatMap((name) => [
        [`google_compute_disk.${name}`, { name: `${name}-data`, size: 10, ...disk }],
        [
          `google_compute_attached_disk.${name}`,
          { instance: ref(addressOf(name), "id"), disk: ref(`google_compute_disk.${name}`, "id"), ...attachment },
        ],
      ]);
    const members = fleet("db", 2, { rollout: rules(), lifecycle: { ignore_changes: ["attached_disk"] } });
    await site.converge({ ...members, ...Object.fromEntries(storage({}, {})) });
    const plan = await site.write({ ...members, ...Object.fromEntries(storage(disk, attachment)) }).plan();
    expect(failed(plan)).toContain("more members of service=db at once");
  });

  test("stopped members do not count, a larger budget allows more, and a whole group can go", async ({ site }) => {
    const off = (n) => ({ rollout: rules(), ...(n === 3 && { desired_status: "TERMINATED" }) });
    await prepare(site, fleet("db", 2, off));
    await site.converge(fleet("db", 4, off));
    expect(failed(await site.write(fleet("db", 2, off)).apply(AT_ONCE))).toBe("");
    expect(
      failed(await site.write(fleet("db", 2, { rollout: rules({ max_unavailable: 2 }), ...NEW_HOST })).apply(AT_ONCE)),
    ).toBe("");
    expect((await site.write({}).apply(AT_ONCE)).calls).toHaveLength(2);
  });

  test("a member that cannot be created halts the restarts, as it may be missing since the last apply", async ({
    openDirect,
  }) => {
    const site = await openDirect({ guests: { readyAttribute: READY } });
    await site.converge(fleet("db", 2));
    site.emulator.inject({ method: "instances.insert", effect: { failOperation: "QUOTA_EXCEEDED" } });
    const result = await resize(site, 3, { rollout: rules() });
    expect([stopped(result), failed(result)]).toEqual([
      [],
      expect.stringMatching(/halted[\s\S]*"db-2".* could not be created/),
    ]);
  });

  test("a delete whose plan shows no member that stays says that it takes no turn", async ({ site }) => {
    await site.converge(fleet("db", 1, { rollout: rules() }));
    expect(warned(await site.write({}).plan())).toContain("no member of service=db is seen to stay");
  });

  test("settings that are not known yet stand as stored in a replacement, and else fail its plan", async ({
    site,
    folder,
  }) => {
    const check = script(folder, "check", '[ "$STEADY_VM_NAME" = "$1" ]');
    const rollout = (name, label) => rules({ label, ready_timeout: "300ms", ready_command: [check, name] });
    const replacing = (count, label) =>
      fleet("db", 2, (n) => ({ rollout: rollout(unknown("db-0"), label), ...(n < count && NEW_HOST) }));
    await site.converge(fleet("db", 2));
    expect(failed(await site.write(replacing(1, "service")).plan())).toContain("under a rollout that is not known yet");
    await site.converge(fleet("db", 2, { rollout: rollout("db-0", "service") }));
    expect(failed(await site.write(replacing(2, unknown("service"))).plan())).toContain("more members of service=db");
    const result = await site.write(replacing(1, "service")).apply();
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining('"db-1"')]);
  });

  test("two members that would exchange their IPs fail before any call, unless both may be down", async ({ site }) => {
    const ips = ["a", "b"].map(
      (name) => site.emulator.add(`projects/${PROJECT}/regions/${REGION}/addresses/${name}`).address,
    );
    const holding = (shift, max_unavailable) =>
      fleet("db", 2, (n) => ({
        rollout: rules({ max_unavailable }),
        network_interface: [{ network: "default", access_config: [{ nat_ip: ips[(n + shift) % 2] }] }],
      }));
    await site.converge(holding(0, 1));
    const refused = await site.write(holding(1, 1)).apply(AT_ONCE);
    expect([refused.calls, failed(refused)]).toEqual([[], expect.stringContaining("Raise max_unavailable to 2")]);
    expect(failed(await site.write(holding(1, 2)).apply(AT_ONCE))).toBe("");
  });

  test("a replacement takes its turn among restarts, and waits for a sick member", async ({ site }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    await prepare(site, fleet("db", 3));
    const result = await resize(site, 3, (n) => ({ rollout: rules({ max_unavailable: 2 }), ...(n === 0 && NEW_HOST) }));
    expect([failed(result), mostDown(site.emulator) <= 2]).toEqual(["", true]);

    site.emulator.setGuestAttribute("db-2", READY, "2001-01-01T00:00:00Z");
    const blocked = await resize(site, 3, { rollout });
    expect([blocked.calls, failed(blocked)]).toEqual([[], expect.stringContaining('"db-2"')]);
  });
});

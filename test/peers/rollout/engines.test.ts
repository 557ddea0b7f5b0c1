// Rollouts under the real engines. How many members were down at once is measured at the emulator.
import { describe, expect, vi } from "vitest";
import { explain } from "../../../src/explain/report.ts";
import {
  addressOf,
  BIGGER,
  bootDiskOf,
  diskNames,
  failed,
  fleet,
  liveVm,
  mostDown,
  NEW_IMAGE,
  namesIn,
  READY,
  rules,
  script,
  snapshots,
  stopped,
  warned,
} from "../../rollout/parts.ts";
import { type Config, PROJECT, REGION, ref, succeeded, test } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { addProvider, ENGINES } from "../estate/parts.ts";

const GUESTS = { guests: { readyAttribute: READY } };
const POLLING = { poll_interval: "100ms" };
const patient = (changes = {}) => rules({ ready_timeout: "5m", ...changes });

/** Applies `from`, lets boots take a while from then on, and applies `to`. */
async function change(workspace, from: Config, to: Config, bootMs = 300) {
  await workspace.converge({ provider: POLLING, ...from });
  workspace.emulator.setGuests({ bootMs });
  workspace.emulator.clearCalls();
  return workspace.write({ provider: POLLING, ...to }).apply();
}

describe.concurrent.for(ENGINES)("%s", (engine) => {
  test("three members of each of two groups go one at a time, and the groups side by side", async ({ open }) => {
    const workspace = await open({ engine, ...GUESTS });
    const config = (body) => ({
      ...fleet("db", 3, { rollout: patient(), ...body }),
      ...fleet("web", 3, { rollout: patient(), ...body }),
    });
    const result = succeeded(await change(workspace, config({}), config(BIGGER), 1_500));
    const { emulator } = workspace;
    expect([stopped(result).length, mostDown(emulator, "db"), mostDown(emulator, "web"), mostDown(emulator)]).toEqual([
      6, 1, 1, 2,
    ]);
    expect(warned(result.plan)).toContain("Rollout: group service=web, with at most 1 member unavailable at a time.");
    await workspace.expectEmptyPlan();
  });

  test("thirty members under two provider configurations keep a budget of three", async ({ open }) => {
    const workspace = await open({ engine, ...GUESTS });
    const settings = { ...POLLING, rollout: patient({ max_unavailable: 3 }) };
    addProvider(workspace, { alias: "far", ...settings });
    const config = (body) => ({
      provider: settings,
      ...fleet("db", 30, (n) => ({ ...body, ...(n % 2 && { provider: "google.far" }) })),
    });
    const result = succeeded(await change(workspace, config({}), config(BIGGER), 600));
    expect([stopped(result).length, mostDown(workspace.emulator)]).toEqual([30, 3]);
  });

  test("a rolling image upgrade stops at a bad image, goes back, and then rolls a good one", async ({ open }) => {
    const workspace = await open({ engine, ...GUESTS });
    const config = (body, ready_timeout = "5m") =>
      fleet("db", 3, {
        rollout: rules({ ready_timeout }),
        swap_boot_disk: true,
        snapshot_before_delete: true,
        ...body,
      });
    await workspace.converge({ provider: POLLING, ...config({}) });
    const ids = () => namesIn("db", 3).map((name) => liveVm(workspace, name).id);
    const before = ids();
    workspace.emulator.setGuests({ isHealthy: ({ name, disks }) => disks[0]?.source.endsWith(`/${name}`) });
    const bad = await workspace.write({ provider: POLLING, ...config(NEW_IMAGE, "1s") }).apply();
    expect([new Set(stopped(bad)).size, bad.errors.length, diskNames(workspace)]).toEqual([1, 3, namesIn("db", 3)]);

    workspace.emulator.setGuests({ isHealthy: undefined, bootMs: 300 });
    workspace.emulator.clearCalls();
    const good = await workspace.converge({ provider: POLLING, ...config(NEW_IMAGE) });
    expect([ids(), mostDown(workspace.emulator), diskNames(workspace).length]).toEqual([before, 1, 3]);
    expect(bootDiskOf(workspace, "db-2").sourceImage).toContain("debian-11");
    expect(good.warnings.filter(({ summary }) => /disk db-\d is kept in snapshot/.test(summary))).toHaveLength(3);
    await workspace.expectEmptyPlan();
  });

  test("too many replacements are refused across configurations, one takes its turn, and the group can be destroyed", async ({
    open,
  }) => {
    const workspace = await open({ engine, ...GUESTS });
    addProvider(workspace, { alias: "far", ...POLLING });
    const config = (body) =>
      fleet("db", 3, (n) => ({ rollout: patient(), ...body, ...(n === 1 && { provider: "google.far" }) }));
    const refusal = "more members of service=db at once than max_unavailable = 1";
    expect(failed(await change(workspace, config({}), config({ hostname: "new.example.com" })))).toContain(refusal);
    workspace.write({ provider: POLLING, ...config(BIGGER) });
    expect(failed(await workspace.plan(`-replace=${addressOf("db-0")}`, `-replace=${addressOf("db-1")}`))).toContain(
      refusal,
    );
    expect(failed(await workspace.plan(`-replace=${addressOf("db-0")}`))).toContain("leaves no room for the update");

    // The engine deletes db-2, then updates db-0, on which it depends, and only then creates it.
    const chained = fleet("db", 3, (n) => ({
      rollout: patient({ max_unavailable: 2 }),
      ...BIGGER,
      ...[{}, { provider: "google.far" }, { depends_on: [addressOf("db-0")] }][n],
    }));
    const result = succeeded(
      await workspace.write({ provider: POLLING, ...chained }).apply(`-replace=${addressOf("db-2")}`),
    );
    expect([result.calls.length, mostDown(workspace.emulator)]).toEqual([8, 2]);
    expect(succeeded(await workspace.destroy()).calls).toHaveLength(3);
  });
});

describe.concurrent("tofu", () => {
  test("ready_command is found from the root module, and its last output names the trouble", async ({ open }) => {
    const workspace = await open(GUESTS);
    const url = `${workspace.emulator.url}/compute/v1/projects/$STEADY_VM_PROJECT/zones/$STEADY_VM_ZONE/instances/$STEADY_VM_NAME`;
    const ask = (path) => `curl -s --noproxy '*' -H 'Authorization: Bearer check' "${url}${path}"`;
    const stamp = "grep -o '20[0-9-]*T[0-9:.]*[Z+-][0-9:]*'";
    script(
      workspace.dir,
      "healthy.sh",
      [
        `started=$(${ask("?fields=lastStartTimestamp")} | ${stamp})`,
        `ready=$(${ask(`/getGuestAttributes?variableKey=${READY}`)} | ${stamp})`,
        `"${process.execPath}" -e 'process.exit(new Date(process.argv[1]) >= new Date(process.argv[2]) ? 0 : 1)' "$ready" "$started" && exit 0`,
        'echo "$STEADY_VM_NAME is still booting"; exit 1',
      ].join("\n"),
    );
    const config = (body, ready_timeout = "5m") =>
      fleet("db", 3, {
        ...body,
        rollout: rules({ ready_timeout, ready_guest_attribute: undefined, ready_command: ["./healthy.sh"] }),
      });
    const result = succeeded(await change(workspace, config({}), config(BIGGER), 1_000));
    expect([stopped(result).length, mostDown(workspace.emulator)]).toEqual([3, 1]);

    workspace.emulator.setGuests({ bootMs: 3_600_000 });
    const halted = await workspace.write(config({}, "10s")).apply();
    expect(halted.errors.map(({ detail }) => detail.includes(`${stopped(halted)} is still booting`))).toEqual([
      true,
      true,
      true,
    ]);
  });

  test("explain names the group, the swap and the snapshot as the plan does", async ({ open }) => {
    const workspace = await open();
    const provider = { rollout: rules({ max_unavailable: 2 }), snapshot_before_delete: true };
    const disks = Object.fromEntries(
      ["blue", "green"].map((name) => [`google_compute_disk.${name}`, { name, image: "debian-12" }]),
    );
    const from = (name: string) => ({ boot_disk: { source: ref(`google_compute_disk.${name}`, "id") } });
    const config = (bodies) => ({ provider, ...disks, ...fleet("db", 6, (n) => bodies[n] ?? {}) });
    workspace.env.STEADY_SWAP_BOOT_DISK = "true";
    await workspace.converge(config([{}, {}, from("blue")]));
    const kept = { boot_disk: { ...NEW_IMAGE.boot_disk, auto_delete: false } };
    const plan = succeeded(
      await workspace
        .write(config([BIGGER, NEW_IMAGE, from("green"), kept, { hostname: "new.example.com" }, { tags: ["a"] }]))
        .plan(),
    );
    const { changes } = explain(await plan.json(), { steadySource: SOURCES.steady });
    const entries = namesIn("db", 6).map((name) => changes.find(({ address }) => address === addressOf(name)));
    expect(entries.map(({ level }) => level)).toEqual(["restart", "replace", "restart", "restart", "replace", "live"]);
    for (const { address, level, notes } of entries.slice(0, 5)) {
      const { summary, detail } = plan.warnings.find((warning) => warning.address === address);
      const said = detail.split("\n").filter((line) => /^(Rollout|Kept|The VM keeps)/.test(line));
      expect([summary, notes]).toEqual([
        expect.stringContaining(`(disruption: ${level})`),
        expect.arrayContaining(said),
      ]);
      expect(said).toContain("Rollout: group service=db, with at most 2 members unavailable at a time.");
    }
  });

  test("a regional backend service keeps the budget", async ({ open }) => {
    const workspace = await open();
    const service = `regions/${REGION}/backendServices/db`;
    const rollout = patient({ ready_guest_attribute: undefined, ready_backend_service: service });
    await workspace.converge(fleet("db", 3, { rollout }));
    workspace.emulator.addBackendService(`projects/${PROJECT}/${service}`, {
      vms: namesIn("db", 3),
      checkIntervalSec: 0.25,
    });
    workspace.emulator.setGuests({ bootMs: 1_000 });
    const result = await workspace.converge(fleet("db", 3, { rollout, ...BIGGER }));
    expect([stopped(result).length, mostDown(workspace.emulator)]).toEqual([3, 1]);
  });

  test("Ctrl-C wakes the waiters, and the next apply goes on", async ({ open }) => {
    const workspace = await open(GUESTS);
    await workspace.converge(fleet("db", 3));
    workspace.write({ provider: POLLING, ...fleet("db", 3, { rollout: patient({ settle: "1h" }), ...BIGGER }) });
    // Each of the others has been ready for longer than any settle time.
    for (const name of namesIn("db", 3)) {
      workspace.emulator.edit(liveVm(workspace, name).selfLink, (vm) =>
        Object.assign(vm, { lastStartTimestamp: "2020-01-01T00:00:00Z" }),
      );
    }
    workspace.emulator.clearCalls();
    const tofu = workspace.spawn(["apply", "-auto-approve", "-no-color"]);
    await vi.waitUntil(() => workspace.emulator.outages().some(({ to }) => to !== undefined), { timeout: 300_000 });
    tofu.signal("SIGINT");
    expect((await tofu.done).output).toContain("The run was cancelled.");
    const result = await workspace.converge({
      provider: POLLING,
      ...fleet("db", 3, { rollout: patient(), ...BIGGER }),
    });
    expect([stopped(result).length, mostDown(workspace.emulator)]).toEqual([2, 1]);
  });

  test("a boot disk that is replaced under create_before_destroy is swapped, and then deleted by its resource", async ({
    open,
  }) => {
    const workspace = await open();
    const config = (name: string) => ({
      "google_compute_disk.boot": {
        name,
        image: "debian-cloud/debian-12",
        snapshot_before_delete: true,
        lifecycle: { create_before_destroy: true },
      },
      ...fleet("db", 1, { swap_boot_disk: true, boot_disk: { source: ref("google_compute_disk.boot", "id") } }),
    });
    await workspace.converge(config("blue"));
    const result = await workspace.converge(config("green"));
    expect([result.plan.actions[addressOf("db-0")], diskNames(workspace), snapshots(workspace).length]).toEqual([
      "update",
      ["green"],
      1,
    ]);
    await workspace.expectEmptyPlan();
  });

  test("an image that is not known until apply may prove new, or the same", async ({ open }) => {
    const workspace = await open();
    const config = (image: string, revision: number) => ({
      "terraform_data.image": { input: { image, revision } },
      ...fleet("db", 1, {
        swap_boot_disk: true,
        boot_disk: { initialize_params: { image: ref("terraform_data.image", "output.image"), size: 20 } },
      }),
    });
    await workspace.converge(config("debian-cloud/debian-12", 1));
    expect((await workspace.converge(config("debian-cloud/debian-12", 2))).calls).toEqual([]);
    await workspace.converge(config("debian-cloud/debian-11", 3));
    expect(bootDiskOf(workspace, "db-0")).toMatchObject({
      sizeGb: "20",
      sourceImage: expect.stringContaining("debian-11"),
    });
    await workspace.expectEmptyPlan();
  });
});

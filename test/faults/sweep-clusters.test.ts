// Each fault at each request of a cluster's create, its upgrade, and the changes of its own pools.
import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import type { Call } from "../../src/emulator/index.ts";
import { inline, livePools, MAIN, main, V33, V34, WITHOUT_DEFAULT, withPools, writes } from "../cluster/clusters.ts";
import { showMessages } from "../support/driver.ts";
import { type Config, valueAt, ZONE } from "../support/index.ts";
import { type Case, sweep } from "./cases.ts";
import { aimAtLast, arm, lagEveryWrite, recipeOf } from "./faults.ts";
import { type Site, Sites } from "./site.ts";

interface Change {
  from: Config;
  to: Config;
  calls: string[];
  /** What the API must show in the end: the names of the pools, and values by their paths. */
  pools: string[];
  holds: Record<string, unknown>;
}

const NO_DISK_DRIVER = { addons_config: { gce_persistent_disk_csi_driver_config: { enabled: false } } };
const at = (version: string) => main({ min_master_version: version, node_pool: [inline("a", { version })] });
const withDefault = (spot: boolean) => main({ initial_node_count: 1, node_config: { spot, tags: ["kept"] } });
const stays = inline("stays");

const CHANGES: Record<string, Change> = {
  "create a protected cluster in three operations": {
    from: {},
    to: main({ ...WITHOUT_DEFAULT, ...NO_DISK_DRIVER, deletion_protection: true }),
    calls: ["create main", "update desiredAddonsConfig", "delete default-pool"],
    pools: [],
    holds: { "addonsConfig.gcePersistentDiskCsiDriverConfig": {} },
  },
  "upgrade the control plane and a pool": {
    from: at(V33),
    to: at(V34),
    calls: ["update desiredMasterVersion", "update a"],
    pools: ["a"],
    holds: { currentMasterVersion: V34, currentNodeVersion: V34 },
  },
  "add one inline pool and remove another": {
    from: withPools(inline("old"), stays),
    to: withPools(stays, inline("new")),
    calls: ["create new", "delete old"],
    pools: ["new", "stays"],
    holds: {},
  },
  "replace an inline pool": {
    from: withPools(stays, inline("a")),
    to: withPools(stays, inline("a", { node_config: { spot: true } })),
    calls: ["delete a", "create a"],
    pools: ["a", "stays"],
    holds: { "nodePools[1].config.spot": true },
  },
  "replace the default pool": {
    from: withDefault(false),
    to: withDefault(true),
    calls: ["delete default-pool", "create default-pool"],
    pools: ["default-pool"],
    holds: { "nodeConfig.spot": true, "nodeConfig.tags": ["kept"] },
  },
};

const sites = new Sites({ bare: true });
afterAll(() => sites.close());

async function prepare({ direct, emulator }: Site, { from }: Change, lag?: number) {
  await direct.converge(from);
  emulator.clearCalls();
  if (lag) lagEveryWrite(emulator, lag);
}

/** In a folder with no journal, an interrupted create must give the id to import. */
async function resumeElsewhere(site: Site) {
  site.direct = await site.direct.copy();
  const [problem] = (await site.direct.apply()).errors;
  if (!problem) return;
  const [, id] = /id = "(.*)"/.exec(problem.detail) ?? assert.fail(showMessages([problem]));
  assert.deepEqual((await site.direct.import(MAIN, id)).errors, []);
}

const deletesIn = (calls: readonly Call[]) => writes({ requests: calls }).filter((call) => call.startsWith("delete"));

async function strike(site: Site, change: Change, clean: Call[], { name, nth, lag, elsewhere, call }: Case) {
  const { emulator } = site;
  const path = `projects/${site.project}/locations/${ZONE}/clusters/main`;
  await prepare(site, change, lag);
  const { options, fault } = arm(emulator, name, aimAtLast(name, clean.slice(0, nth)) ?? {});
  const { errors } = await site.direct.write(change.to).apply(options);
  assert.ok(fault.hits > 0, "the fault missed");
  if (recipeOf(name).passes) assert.equal(showMessages(errors), "");
  if (recipeOf(name).effect !== "holdOperation") fault.release();
  if (lag) {
    await site.direct.apply();
    await site.endFaults();
  }
  // While reads lagged, no run could see what a failed create had left. This one stores that as tainted.
  if (lag && name === "failed operation" && call.name === "create") await site.direct.apply();
  if (elsewhere) await resumeElsewhere(site);
  await site.direct.converge(change.to);
  await site.endFaults();

  assert.deepEqual(livePools(emulator, path), change.pools);
  const live = emulator.get(path);
  for (const [field, value] of Object.entries(change.holds)) assert.deepEqual(valueAt(live, field), value, field);
  const statuses = [live, ...emulator.list(`${path}/nodePools`)].map((one) => one?.status);
  assert.deepEqual([...new Set(statuses)], ["RUNNING"]);
  // What a failed create leaves is broken, and has to be made again.
  const remade = name === "failed operation" && call.name === "create" ? [`delete ${call.target}`] : [];
  const allowed = [...deletesIn(clean), ...remade];
  assert.deepEqual(
    deletesIn(emulator.calls).filter((one) => !allowed.includes(one)),
    [],
    "recovery was harsher than the change",
  );
  await site.direct.expectEmptyPlan();
}

test.for(Object.entries(CHANGES))("%s", ([title, change]) =>
  sweep(
    title,
    (lag) =>
      sites.with(async (site) => {
        await prepare(site, change, lag);
        assert.deepEqual(writes(await site.direct.converge(change.to)), change.calls);
        return [...site.emulator.calls];
      }),
    (clean, one) => sites.with((site) => strike(site, change, clean, one)),
    // A cluster takes many reads, and a fault at one of them is much like a fault at the next.
    ({ call, name }) => call.mutating || (name === "cancel" && call.id.endsWith("operations.get")),
  ),
);

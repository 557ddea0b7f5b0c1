// Each fault at each request of a cluster's create, its upgrade, and the changes of its own pools.
import assert from "node:assert/strict";
import { test } from "vitest";
import type { Call } from "../../src/emulator/index.ts";
import { inline, livePools, MAIN, main, V33, V34, WITHOUT_DEFAULT, withPools, writes } from "../cluster/clusters.ts";
import { type Config, valueAt, ZONE } from "../support/index.ts";
import { type Recovery, sweepRecovery } from "./recovery.ts";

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

const deletesIn = (calls: readonly Call[]) => writes({ requests: calls }).filter((call) => call.startsWith("delete"));
const isFailedCreate = ({ name, call }) => name === "failed operation" && call.name === "create";

const recoveryOf = ({ from, to, calls, pools, holds }: Change): Recovery => ({
  from,
  to,
  calls: calls.join(" "),
  address: MAIN,
  // A cluster takes many reads, and a fault at one of them is much like a fault at the next.
  tries: ({ call, name }) => call.mutating || (name === "cancel" && call.id.endsWith("operations.get")),
  // While reads lagged, no run could see what a failed create had left. The next one stores that as tainted.
  isSeenLate: (one) => one.lag && isFailedCreate(one),
  expecting:
    ({ emulator, project }, one, clean) =>
    () => {
      const path = `projects/${project}/locations/${ZONE}/clusters/main`;
      assert.deepEqual(livePools(emulator, path), pools);
      const live = emulator.get(path);
      for (const [field, value] of Object.entries(holds)) assert.deepEqual(valueAt(live, field), value, field);
      const statuses = [live, ...emulator.list(`${path}/nodePools`)].map((object) => object?.status);
      assert.deepEqual([...new Set(statuses)], ["RUNNING"]);
      // What a failed create leaves is broken, and has to be made again.
      const allowed = [...deletesIn(clean), ...(isFailedCreate(one) ? [`delete ${one.call.target}`] : [])];
      const harsher = deletesIn(emulator.calls).filter((call) => !allowed.includes(call));
      assert.deepEqual(harsher, [], "recovery was harsher than the change");
    },
});

test.for(Object.entries(CHANGES))("%s", ([title, change]) =>
  sweepRecovery(title, recoveryOf(change), (call) => writes({ requests: [call] })[0]),
);

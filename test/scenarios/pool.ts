import type { Fault } from "../../src/emulator/index.ts";
import type { Body } from "../support/config.ts";
import { showCall } from "../support/driver.ts";
import type { Scenario, Site, Step } from "./scenario.ts";

export const POOL = "google_container_node_pool.pool";

/** A pool of one node, in the cluster `demo`. */
export const pool = (name: string, location: string, changes: Body = {}): Body => ({
  name,
  cluster: "demo",
  location,
  node_count: 1,
  ...changes,
});

export const poolCall = (method: string, target: string) =>
  showCall({ id: `container.projects.locations.clusters.nodePools.${method}`, target });

export const taint = (key: string, value: string, effect = "NO_SCHEDULE") => ({ key, value, effect });

/** With `keep`, GKE stores the new value although it did not reach the node. */
export const deployPatchFails = (keep: boolean): Fault => ({
  method: "nodePools.update",
  effect: { failOperation: "INTERNAL", message: "DeployPatch failed", keep },
});

function stepsAt({ prefix, zone }: Site) {
  const name = `${prefix}pool`;
  const config = (node_config: Body, more: Body = {}) => ({ [POOL]: pool(name, zone, { node_config, ...more }) });
  const create = (node_config: Body): Step => ({
    title: "create",
    config: config(node_config),
    actions: { [POOL]: "create" },
    calls: [poolCall("create", name)],
  });
  const update = (title: string, node_config: Body, calls: number, state: Record<string, unknown>): Step => ({
    title,
    config: config(node_config),
    actions: { [POOL]: "update" },
    calls: Array(calls).fill(poolCall("update", name)),
    state: {
      [POOL]: Object.fromEntries(Object.entries(state).map(([path, value]) => [`node_config[0].${path}`, value])),
    },
  });
  return { name, config, create, update };
}

export const poolScenarios: Scenario[] = [
  {
    name: "a pool's tags, labels and taints change live, and a roll obeys the cap",
    needs: ["cluster"],
    steps(site) {
      const { config, create, update } = stepsAt(site);
      const base = { machine_type: "e2-medium" };
      const holding = (title: string, tags: string[], labels: Body, taints: Body[]) =>
        update(title, { ...base, tags, labels, taint: taints }, 3, { tags, labels, effective_taints: taints });
      return [
        create(base),
        holding("add", ["web"], { team: "a", tier: "front" }, [taint("dedicated", "web")]),
        holding("edit", ["web", "canary"], { team: "b" }, [taint("dedicated", "api"), taint("new", "1", "NO_EXECUTE")]),
        update("clear", base, 3, { "tags[0]": undefined, "labels.team": undefined, "effective_taints[0]": undefined }),
        {
          title: 'a roll under max_disruption = "live"',
          // The tags could change live, and must wait with the rest.
          config: config({ machine_type: "e2-standard-4", tags: ["web"] }, { max_disruption: "live" }),
          errors: [
            {
              summary: 'needs a change at level restart, above max_disruption = "live"',
              detail: ["Caused by: node_config.machine_type", "1 node, with max_surge = 1 and max_unavailable = 0"],
            },
          ],
          calls: [],
          state: { [POOL]: { "node_config[0].machine_type": "e2-medium" } },
        },
      ];
    },
  },
  {
    name: 'after "DeployPatch failed" the next apply sends the update again',
    needs: ["emulator", "cluster"],
    steps(site) {
      const { create, update } = stepsAt(site);
      const failing = (keep: boolean, from: string, to: string): Step[] => [
        {
          ...update(`fail, keep: ${keep}`, { tags: [to] }, 1, { tags: [keep ? to : from] }),
          events: [{ inject: deployPatchFails(keep) }],
          failures: [
            {
              summary: "Could not update",
              detail: ["DeployPatch failed", "[operation operation-", "1 failed and 0 finished, of 1"],
            },
          ],
        },
        {
          ...update(`again, keep: ${keep}`, { tags: [to] }, 1, { tags: [to] }),
          warnings: [{ summary: "has an unfinished update", detail: ["node_config.tags"] }],
        },
      ];
      return [create({ tags: ["one"] }), ...failing(true, "one", "two"), ...failing(false, "two", "three")];
    },
  },
];

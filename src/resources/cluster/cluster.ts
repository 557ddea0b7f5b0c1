import { asText, atCreation, defineResource, record } from "../../core/declare/index.ts";
import { path } from "../../google/address.ts";
import { clusterCreate } from "../../google/cluster-calls.ts";
import { labelOf } from "../../google/place.ts";
import type { Cluster } from "../../google/types.ts";
import { clusterId, locationOf } from "../../parts/node-pool/address.ts";
import { checkPools, checkPoolsPlan } from "./checks.ts";
import { controlPlaneChanges, outlookOf } from "./control-plane.ts";
import { protectionOf, removeCluster } from "./deletion.ts";
import { clusterFields } from "./fields.ts";
import { clusterAddress, identityChanges } from "./identity.ts";
import { observeCluster } from "./observe.ts";
import { nodeVersionChanges } from "./pools/default-pool.ts";
import { removalChanges } from "./pools/removal.ts";
import { withFirstPools } from "./request.ts";
import { checkSettings, checkSettingsPlan, settingChanges, withSettingsOfCreate } from "./settings/index.ts";
import { zonesChanges } from "./zones.ts";

export const cluster = defineResource(clusterFields, {
  type: "google_container_cluster",
  doc: "A GKE cluster, Standard or Autopilot.",
  noun: "Cluster",
  version: 2,
  timeouts: { create: "90m", read: "90m", update: "90m", delete: "90m" },
  via: {
    ...identityChanges,
    ...settingChanges,
    ...controlPlaneChanges,
    node_locations: zonesChanges,
    remove_default_node_pool: removalChanges,
    skip_node_pool_refresh: record,
    ignore_node_count_changes: record,
    initial_node_count: atCreation,
    node_version: nodeVersionChanges,
    deletion_protection: record,
  },
  importIds: [
    "projects/{project}/locations/{location}/clusters/{name}",
    "projects/{project}/zones/{location}/clusters/{name}",
    "{project}/{location}/{name}",
    "{location}/{name}",
  ],
  id: clusterId,
  address: clusterAddress,
  label: labelOf,
  check: (config) => [...checkPools(config), ...checkSettings(config)],
  checkPlan: (site, prior) => [...checkPoolsPlan(site, prior), ...checkSettingsPlan(site, prior)],
  createsInSteps: true,
  outlook: outlookOf,
  mirrors: ["node_config", "node_version", "master_version"],
  pendingCreate: (stored) =>
    stored.operation ? `container/${locationOf(stored)}${path`/operations/${asText(stored.operation)}`}` : undefined,
  resendsFailedUpdates: { progressField: "operation" },
  deletion: { protection: protectionOf },

  observe: observeCluster,
  create: ({ want, later }) =>
    clusterCreate(`container/${locationOf(want)}/clusters`, "create", {
      body: later(({ request }): { cluster: Cluster } => ({
        cluster: withFirstPools(withSettingsOfCreate(request, want), want),
      })),
    }),
  remove: removeCluster,
});

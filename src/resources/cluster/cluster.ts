import { atCreation, defineResource, loss, record } from "../../core/declare/index.ts";
import { present } from "../../google/address.ts";
import { deleteCall } from "../../google/calls.ts";
import { clusterCreate } from "../../google/cluster-calls.ts";
import { labelOf } from "../../google/place.ts";
import type { Cluster } from "../../google/types.ts";
import { clusterFields } from "./fields.ts";
import { clusterAddress, clusterId, clustersAround, identityChanges } from "./identity.ts";
import { checkSettings, checkSettingsPlan, settingChanges, withSettingsOfCreate } from "./settings/index.ts";

export const cluster = defineResource(clusterFields, {
  type: "google_container_cluster",
  doc: "A GKE cluster, Standard or Autopilot.",
  noun: "Cluster",
  version: 2,
  timeouts: { create: "90m", update: "90m", delete: "90m" },
  via: { ...identityChanges, ...settingChanges, initial_node_count: atCreation, deletion_protection: record },
  importIds: [
    "projects/{project}/locations/{location}/clusters/{name}",
    "{project}/{location}/{name}",
    "{location}/{name}",
    "{name}",
  ],
  id: clusterId,
  address: clusterAddress,
  label: labelOf,
  check: checkSettings,
  checkPlan: checkSettingsPlan,
  resendsFailedUpdates: { progressField: "operation" },
  deletion: {
    protection: (state) =>
      state.deletion_protection === true
        ? "It has deletion_protection. To delete it, first apply deletion_protection = false on its own."
        : undefined,
  },

  observe: async (value, reader) => present<Cluster>(await reader.get(clusterAddress(value))),
  create: ({ want, later }) =>
    clusterCreate(`container/${clustersAround(want)}`, "create", {
      body: later(({ request }): { cluster: Cluster } => ({ cluster: withSettingsOfCreate(request, want) })),
    }),
  remove: ({ address }) => [deleteCall(address, [loss("allNodes")])],
});

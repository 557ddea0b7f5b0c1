// What a change to a setting disrupts, and the words for it.
import {
  asText,
  blocksOf,
  type CallEffects,
  fieldsOf,
  hasUnknown,
  type Level,
  loss,
  type Site,
} from "../../../core/declare/index.ts";
import { isZone, placeOf, zoneOf } from "../../../google/place.ts";
import type { ClusterState, ClusterWork } from "../fields.ts";

export interface Impact {
  /** On a zonal cluster. */
  level: Level;
  /** The control plane restarts, which only a zonal cluster feels. */
  restartsControlPlane?: true;
  /** Every node that it reaches is re-created. */
  rolls?: { nodes: string; at: "once" | "window" };
}

export const HARMLESS: Impact = { level: "live" };
export const CONTROL_PLANE: Impact = { level: "interrupt", restartsControlPlane: true };

export const rollsInWindow = (nodes = "every node"): Impact => ({
  level: "restart",
  restartsControlPlane: true,
  rolls: { nodes, at: "window" },
});

export const rollsAtOnce = (nodes: string): Impact => ({ ...rollsInWindow(), rolls: { nodes, at: "once" } });

export const isZonal = (site: Site): boolean => isZone(zoneOf(placeOf(site)));

/** Every plan of an update knows who owns what. Only the calls that finish a create do not. */
export const isBeingCreated = ({ world }: Site): boolean => world.memory.ownership === undefined;

const API_DOWN =
  "The cluster is zonal, so its Kubernetes API may be down for some minutes during each call. Workloads keep running.";

const twoDigits = (value: unknown) => String(value ?? 0).padStart(2, "0");

function windowOf(policy: ClusterState["maintenance_policy"]): string | undefined {
  const {
    daily_maintenance_window: daily,
    recurring_window: dated,
    recurring_maintenance_window: timed,
  } = fieldsOf(policy);
  if (daily) return `daily from ${asText(fieldsOf(daily).start_time)} UTC`;
  if (dated) {
    const { start_time: start, recurrence } = fieldsOf(dated);
    return `first from ${asText(start)}, then ${asText(recurrence)}`;
  }
  if (!timed) return undefined;
  const { window_start_time: start, recurrence } = fieldsOf(timed);
  return `from ${twoDigits(fieldsOf(start).hours)}:${twoDigits(fieldsOf(start).minutes)} UTC, ${asText(recurrence)}`;
}

const exclusionsIn = (policy: ClusterState["maintenance_policy"]) =>
  blocksOf(fieldsOf(policy).maintenance_exclusion).map((one) => `"${asText(one.exclusion_name)}"`);

function whenRolled({ maintenance_policy: policy }: ClusterState, had: ClusterState): string {
  if (hasUnknown(policy, "config")) return "after the apply has ended, as the maintenance policy allows";
  const window = windowOf(policy);
  const time = window
    ? `after the apply has ended, in a maintenance window (${window})`
    : "at any time from the call on, since the cluster has no maintenance window";
  // Unless a new window brings the policy forward, new exclusions are set last, when the nodes may be going already.
  const inForce = exclusionsIn(window === windowOf(had.maintenance_policy) ? had.maintenance_policy : policy);
  const exclusions = exclusionsIn(policy).filter((name) => inForce.includes(name));
  return exclusions.length > 0 ? `${time}, unless an exclusion (${exclusions.join(", ")}) holds that back` : time;
}

export function effectsOf({ restartsControlPlane, rolls }: Impact, { after: cluster, have }: ClusterWork): CallEffects {
  if (isBeingCreated(cluster)) return {};
  const time = rolls?.at === "once" ? "at once, whatever the maintenance window" : whenRolled(cluster.owner, have);
  return {
    losses: rolls ? [loss("pods")] : [],
    notes: [
      ...(restartsControlPlane && isZonal(cluster) ? [API_DOWN] : []),
      ...(rolls ? [`GKE re-creates ${rolls.nodes} ${time}.`] : []),
    ],
  };
}

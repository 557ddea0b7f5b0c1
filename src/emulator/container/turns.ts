/** A cluster runs one operation on the whole of it, or one on each pool. */
import type { Refusal } from "../types.ts";
import { nameOf, type World } from "../world.ts";
import { needCluster } from "./cluster/store.ts";
import { busy, CLUSTER_IS_CHANGING } from "./errors.ts";
import { clusterOf, isCluster } from "./paths.ts";

export type Turn = { operation: string; target: string; type: string; refusal?: Refusal };

const DOING: Record<string, string> = {
  CREATE_CLUSTER: "creating",
  DELETE_CLUSTER: "deleting",
  CREATE_NODE_POOL: "creating a node pool for",
  DELETE_NODE_POOL: "deleting a node pool for",
  UPGRADE_MASTER: "upgrading",
  UPGRADE_NODES: "upgrading",
  REPAIR_CLUSTER: "repairing",
};

const turnPath = (turn: Turn) => `${clusterOf(turn.target)}/turns/${turn.operation}`;
export const takeTurn = (world: World, turn: Turn) => world.put(turnPath(turn), turn);
export const endTurn = (world: World, turn: Turn) => world.put(turnPath(turn), undefined);

/** Refuses work on a pool or a cluster while an operation is in its way, and tells `onRefusal` which. */
export function checkTurn(world: World, target: string, onRefusal: (operation: string) => void): void {
  const cluster = needCluster(world, target);
  const ahead = world
    .list<Turn>(`${clusterOf(target)}/turns`)
    .find((turn) => turn.target === target || isCluster(turn.target) || isCluster(target));
  if (!ahead) {
    if (["PROVISIONING", "STOPPING"].includes(cluster.status ?? "")) throw busy(CLUSTER_IS_CHANGING);
    return;
  }
  onRefusal(ahead.operation);
  const doing = `${DOING[ahead.type] ?? "operating on"} cluster ${nameOf(clusterOf(target))}`;
  const messages: Record<Refusal, string> = {
    incompatible: `Cluster is running incompatible operation ${ahead.operation}.`,
    wait: `Operation ${ahead.operation} is currently ${doing}. Please wait and try again once it is done.`,
    updating: CLUSTER_IS_CHANGING,
  };
  throw busy(messages[ahead.refusal ?? (isCluster(ahead.target) ? "incompatible" : "wait")]);
}

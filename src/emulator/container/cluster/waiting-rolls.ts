/** The pools whose nodes GKE will re-create in the cluster's next maintenance window. */
import { nameOf, type World } from "../../world.ts";
import { clusterOf } from "../paths.ts";
import type { Pool } from "../shapes.ts";
import { poolPath } from "./store.ts";

const rollsOf = (path: string) => `${clusterOf(path)}/waitingRolls`;

export function deferRolls(world: World, path: string, pools: Pool[]): void {
  for (const { name } of pools) world.put(`${rollsOf(path)}/${name}`, { name });
}

/** A pool whose nodes are new, or gone, waits for nothing. */
export const forgetRoll = (world: World, pool: string) => world.put(`${rollsOf(pool)}/${nameOf(pool)}`, undefined);

/** The paths of the pools that wait for a maintenance window. */
export const waitingPools = (world: World, path: string) =>
  world.list<Pool>(rollsOf(path)).map((pool) => poolPath(path, pool));

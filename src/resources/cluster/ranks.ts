import { POOL_RANKS } from "../../parts/node-config/roll.ts";

/** The order of a cluster's calls, with room between them. The updates of its pools keep their own ranks. */
export const CLUSTER_RANKS = {
  /** It decides which versions can be had. */
  channel: POOL_RANKS.settings - 400,
  controlPlane: POOL_RANKS.settings - 300,
  /** A setting may need the new version, and a pool may need the setting. */
  settings: POOL_RANKS.settings - 200,
  zones: POOL_RANKS.settings - 100,
  /** Pods find room on new pools before any node goes. */
  newPools: POOL_RANKS.settings - 50,
  oldPools: POOL_RANKS.dependant + 50,
  /** For taking away what a pool used until now. */
  afterPools: POOL_RANKS.dependant + 100,
  /** An exclusion is judged by the version that the cluster ends with. */
  maintenance: POOL_RANKS.dependant + 200,
} as const;

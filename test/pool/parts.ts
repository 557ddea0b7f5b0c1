import type { Emulator } from "../../src/emulator/index.ts";
import { POOL, pool } from "../scenarios/pool.ts";
import { type Body, type Direct, PROJECT, REGION, valueAt, ZONE } from "../support/index.ts";

export { deployPatchFails, POOL, poolCall, taint } from "../scenarios/pool.ts";

export const CLUSTER = `projects/${PROJECT}/locations/${ZONE}/clusters/demo`;
export const REGIONAL = `projects/${PROJECT}/locations/${REGION}/clusters/big`;
export const WEB = `${CLUSTER}/nodePools/web`;
export const NEWEST = "1.35.5-gke.1241004";
export const OLDER = "1.34.6-gke.1307000";

/** A config of one pool, named web. */
export const web = (changes: Body = {}) => ({ [POOL]: pool("web", ZONE, changes) });
export const nodes = (node_config: Body, more: Body = {}) => web({ node_config, ...more });

export const stored = (direct: Direct, path: string) => valueAt(direct.state(POOL), path);
export const live = (emulator: Emulator, path: string) => valueAt(emulator.get(WEB), path);

/** What each request set, apart from its etag. */
export const bodies = (requests: { body?: object }[]) =>
  requests.map(({ body }) => Object.fromEntries(Object.entries(body ?? {}).filter(([key]) => key !== "etag")));

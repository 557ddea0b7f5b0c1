import type { Call, Emulator } from "../../src/emulator/index.ts";
import type { Messages } from "../support/driver.ts";
import { type Body, type Config, type Direct, PROJECT, ref, valueAt, ZONE } from "../support/index.ts";

export const MAIN = "google_container_cluster.main";
export const MAIN_ID = `projects/${PROJECT}/locations/${ZONE}/clusters/main`;
export const V33 = "1.33.12-gke.1059000";
export const V34 = "1.34.9-gke.1131000";
export const V35 = "1.35.5-gke.1241004";

export const main = (changes: Body = {}): Config => ({
  [MAIN]: { name: "main", location: ZONE, deletion_protection: false, ...changes },
});

/** An inline pool of one node. */
export const inline = (name: string, changes: Body = {}): Body => ({ name, node_count: 1, ...changes });
export const withPools = (...node_pool: Body[]) => main({ node_pool });

export const poolOf = (name: string) => `google_container_node_pool.${name}`;
export const poolResource = (name: string, changes: Body = {}): Config => ({
  [poolOf(name)]: { name, cluster: ref(MAIN, "name"), location: ZONE, node_count: 1, ...changes },
});
export const WITHOUT_DEFAULT = { remove_default_node_pool: true, initial_node_count: 1 };

export const poolPath = (name: string) => `${MAIN_ID}/nodePools/${name}`;
export const livePools = (emulator: Emulator, cluster = MAIN_ID) =>
  emulator.list(`${cluster}/nodePools`).map(({ name }) => name);
export const livePool = (emulator: Emulator, name: string, path: string) => valueAt(emulator.get(poolPath(name)), path);
export const storedAt = (direct: Direct, path: string) => valueAt(direct.state(MAIN), path);

/** Such as "update web". An update of the cluster shows its field in place of the name. */
export const writes = ({ requests }: { requests: readonly Call[] }) =>
  requests.map(({ name, target, body }) => {
    const fields = Object.keys(valueAt(body, "update") ?? {});
    return `${name} ${fields[0] ?? target}`;
  });

export const texts = (messages: Messages["errors"]) =>
  messages.map(({ summary, detail }) => `${summary}\n${detail}`).join("\n\n");

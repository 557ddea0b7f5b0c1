// GKE refuses to change a cluster while one of its pools is changing. The upstream avoids that with a lock inside its
// process, and does not retry. This is that lock for all the provider processes of one run: a file for each holder.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/diagnostic.ts";
import { type Attributes, asText } from "../../core/value.ts";
import { isRunning } from "../../provider/processes.ts";

type Role = "cluster" | "pool";

/** The types that take turns, and the attribute that names the cluster. */
export const TAKES_TURNS = new Map<string, [Role, string]>([
  ["google_container_cluster", ["cluster", "name"]],
  ["google_container_node_pool", ["pool", "cluster"]],
]);

const POLL_MS = 100;

export class Turns {
  private readonly folder: string;
  private readonly engine = process.ppid;
  private count = 0;

  constructor(
    env: NodeJS.ProcessEnv,
    private readonly signal: AbortSignal,
  ) {
    this.folder = resolve(env.TF_DATA_DIR || ".terraform", "steady-turns");
  }

  /** Pools change side by side. A cluster waits for those under way, and later ones wait for it. */
  async take<T>(type: string, object: Attributes, work: () => Promise<T>): Promise<T> {
    const [role, attribute] = TAKES_TURNS.get(type) ?? [];
    if (!role || !attribute) return work();
    // Clusters of one name share a turn, since a location has several spellings.
    const cluster = asText(object[attribute])
      .replace(/^.*\//, "")
      .replace(/[^\w-]/g, "_");
    const prefix = (holder: Role) => `${this.engine}.${cluster.slice(0, 100)}.${holder}.`;
    const file = join(this.folder, `${prefix(role)}${process.pid}.${this.count++}`);
    const other = prefix(role === "pool" ? "cluster" : "pool");
    try {
      mkdirSync(this.folder, { recursive: true });
      // Each shows itself before it looks, so at least one of two sees the other.
      for (writeFileSync(file, ""); this.isHeld(other); writeFileSync(file, "")) {
        if (role === "pool") rmSync(file);
        await sleep(POLL_MS);
        if (this.signal.aborted)
          throw new InputError("Cancelled", "The change was waiting its turn, and was not begun.");
      }
      return await work();
    } finally {
      rmSync(file, { force: true });
    }
  }

  private isHeld(prefix: string): boolean {
    const holders = readdirSync(this.folder).filter((name) => name.startsWith(prefix));
    return holders.some((name) => isRunning(Number.parseInt(name.slice(prefix.length), 10)));
  }
}

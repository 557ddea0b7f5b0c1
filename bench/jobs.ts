import { CHANGE_JOBS } from "./changes.ts";
import type { Contender, ContenderName } from "./contenders.ts";
import { ESTATE_JOBS } from "./estate.ts";
import { addNetwork, configOf, createFleet, EMPTY_PLAN, type Fleet } from "./fleet.ts";
import { type Command, PROJECT, type Site } from "./site.ts";

interface Round extends Command {
  /** An empty plan to time in turn with it, for a job that is judged by what it adds to one. */
  baseline?: Command;
}

export interface Job {
  title: string;
  contenders: ContenderName[];
  runs?: number;
  /** Sets the world up. The function that it returns readies it for one run, and gives the command to time. */
  prepare(site: Site, incumbent: Contender): Promise<() => Round>;
}

const APPLY = ["apply", "-auto-approve"];

const planOf =
  (fleet: Fleet): Job["prepare"] =>
  async (site, incumbent) => {
    const state = await createFleet(site, incumbent, fleet);
    return () => ({ config: configOf(fleet), state, args: EMPTY_PLAN });
  };

const pool = (value: string) => `resource "google_container_node_pool" "pool" {
  name       = "pool"
  cluster    = "demo"
  location   = "us-central1-a"
  node_count = 3
  node_config {
    tags   = ["${value}"]
    labels = { role = "${value}" }
    taint {
      key    = "role"
      value  = "${value}"
      effect = "NO_SCHEDULE"
    }
  }
}`;

const NETWORKS = `resource "google_compute_network" "net" {
  count                   = 50
  name                    = "net-\${count.index}"
  auto_create_subnetworks = false
}`;

export const JOBS: Record<string, Job> = {
  one: { title: "Empty plan, 1 VM", contenders: ["incumbent", "steady", "floor"], prepare: planOf({ size: 1 }) },
  thousand: {
    title: "Empty plan, 1,000 VMs",
    contenders: ["incumbent", "steady", "floor", "drop-in"],
    prepare: planOf({ size: 1000 }),
  },
  zones: {
    title: "Empty plan, 1,000 VMs over three zones, each with a data disk",
    contenders: ["incumbent", "steady", "floor"],
    prepare: planOf({ size: 1000, zones: ["us-central1-a", "us-central1-b", "us-central1-c"], dataDisks: true }),
  },
  ...ESTATE_JOBS,
  ...CHANGE_JOBS,
  create: {
    title: "Create 100 VMs",
    contenders: ["incumbent", "steady"],
    async prepare({ emulator }) {
      addNetwork(emulator);
      return () => {
        for (const { selfLink } of emulator.list(`projects/${PROJECT}/zones/us-central1-a/instances`))
          emulator.remove(String(selfLink));
        return { config: configOf({ size: 100 }), args: APPLY };
      };
    },
  },
  pool: {
    title: "Change a pool's tags, labels and taints",
    contenders: ["incumbent", "steady"],
    async prepare(site, incumbent) {
      const state = await site.prepare(incumbent, pool("first"));
      let round = 0;
      return () => ({ config: pool(`round-${++round}`), state, args: APPLY });
    },
  },
  forwarded: {
    title: "Empty plan, 50 networks, all forwarded",
    contenders: ["incumbent", "drop-in"],
    async prepare(site, incumbent) {
      const state = await site.prepare(incumbent, NETWORKS);
      return () => ({ config: NETWORKS, state, args: EMPTY_PLAN });
    },
  },
  huge: { title: "Empty plan, 10,000 VMs", contenders: ["steady"], runs: 1, prepare: planOf({ size: 10_000 }) },
};

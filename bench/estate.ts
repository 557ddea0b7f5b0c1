// An estate of services and clusters. The incumbent creates one of each sort, and the rest are copies.
import type { Call, Emulator } from "../src/emulator/index.ts";
import type { Contender } from "./contenders.ts";
import { addNetwork, differences } from "./fleet.ts";
import type { Job } from "./jobs.ts";
import { PROJECT, type Site, type State } from "./site.ts";

const REGION = "us-central1";
const ZONES = ["a", "b", "c"].map((letter) => `${REGION}-${letter}`);

/** Resources that repeat together. Each has the unit's name in its own, and in that of its object. */
interface Unit {
  prefix: string;
  /** How many of them the estate has at its plain size. */
  count: number;
  /** How many sorts there are, which take turns. */
  sorts: number;
  config(name: string, sort: number): string;
}

/** A template, a group in one of the zones or in all, and five VMs. */
const service: Unit = {
  prefix: "service",
  count: 60,
  sorts: ZONES.length + 1,
  config: (name, sort) => `
  resource "google_compute_instance_template" "${name}" {
    name         = "${name}"
    machine_type = "e2-small"
    tags         = ["web"]
    labels       = { team = "web" }
    metadata     = { enable-oslogin = "TRUE" }
    disk {
      source_image = "debian-cloud/debian-12"
      disk_size_gb = 20
    }
    network_interface {
      subnetwork = "fleet"
    }
    service_account {
      email  = "web@${PROJECT}.iam.gserviceaccount.com"
      scopes = ["cloud-platform"]
    }
  }
  resource "google_compute_${ZONES[sort] ? "" : "region_"}instance_group_manager" "${name}" {
    name               = "${name}"
    base_instance_name = "${name}"
    target_size        = 2
    ${ZONES[sort] ? `zone = "${ZONES[sort]}"` : `region = "${REGION}"`}
    version {
      instance_template = google_compute_instance_template.${name}.self_link
    }
    named_port {
      name = "http"
      port = 8080
    }
  }
  resource "google_compute_instance_from_template" "${name}" {
    count                    = 5
    name                     = "${name}-\${count.index}"
    zone                     = element(${JSON.stringify(ZONES)}, count.index + ${sort})
    source_instance_template = google_compute_instance_template.${name}.self_link
  }`,
};

/** A regional cluster with eight pools. */
const cluster: Unit = {
  prefix: "cluster",
  count: 6,
  sorts: 1,
  config: (name) => `
  resource "google_container_cluster" "${name}" {
    name                     = "${name}"
    location                 = "${REGION}"
    remove_default_node_pool = true
    initial_node_count       = 1
    release_channel {
      channel = "REGULAR"
    }
  }
  resource "google_container_node_pool" "${name}" {
    count   = 8
    name    = "pool-\${count.index}"
    cluster = google_container_cluster.${name}.id
    autoscaling {
      min_node_count = 1
      max_node_count = 5
    }
    initial_node_count = 1
    node_config {
      machine_type = "e2-standard-4"
      labels       = { role = "pool-\${count.index}" }
    }
  }`,
};

const UNITS = [service, cluster];

const nameOf = ({ prefix }: Unit, index: number) => `${prefix}-${String(index).padStart(4, "0")}`;

const configOf = (countOf: (unit: Unit) => number) =>
  UNITS.flatMap((unit) =>
    Array.from({ length: countOf(unit) }, (_, index) => unit.config(nameOf(unit, index), index % unit.sorts)),
  ).join("");

/** Sends the writes that made the unit `model` again for `name`, and gives its resources as the state would hold them. */
async function copy({ emulator, writes }: Site, state: State, model: string, name: string) {
  const renamed = <T>(value: T): T => JSON.parse(JSON.stringify(value).replaceAll(model, name));
  const made: string[] = [];
  for (const call of writes.filter(({ path, target }) => `${path}/${target}`.includes(model))) {
    await send(emulator, renamed(call));
    if (call.name === "insert" || call.name === "create") made.push(`${call.path.split("/v1/")[1]}/${call.target}`);
  }
  const own = new Map(made.flatMap((path) => differences(renamed(emulator.get(path)), emulator.get(renamed(path)))));
  // A state also holds links that the provider has derived, such as those of a pool's instance groups.
  const ends = new Map([...own].map(([from, to]) => [endOf(from), endOf(to)]));
  const asCopied = (_: string, value: unknown) =>
    own.get(value) ?? (typeof value === "string" ? value.replace(END, (end) => ends.get(end) ?? end) : value);
  const resources = renamed(state.resources.filter((resource) => resource.name === model));
  return JSON.parse(JSON.stringify(resources, asCopied)) as State["resources"];
}

/** The name or the unique id at the end of a link. */
const END = /(?<=[/=])[^/=]+$/;
const endOf = (value: unknown) => END.exec(`/${value}`)?.[0] ?? "";

async function send(emulator: Emulator, { verb, path, query, body }: Call): Promise<void> {
  const reply = await fetch(`${emulator.url}${path}?${new URLSearchParams(query)}`, {
    method: verb,
    headers: { authorization: "Bearer x", "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${verb} ${path}: ${text}`);
  await emulator.idle();
}

async function createEstate(site: Site, incumbent: Contender, scale: number): Promise<State> {
  addNetwork(site.emulator);
  const models = await site.prepare(
    incumbent,
    configOf(({ sorts }) => sorts),
  );
  const resources = [...models.resources];
  for (const unit of UNITS) {
    for (let index = unit.sorts; index < unit.count * scale; index++)
      resources.push(...(await copy(site, models, nameOf(unit, index % unit.sorts), nameOf(unit, index))));
  }
  return { ...models, resources };
}

const planOf =
  (scale: number): Job["prepare"] =>
  async (site, incumbent) => {
    const state = await createEstate(site, incumbent, scale);
    return () => ({ config: configOf(({ count }) => count * scale), state, args: ["plan", "-detailed-exitcode"] });
  };

export const ESTATE_JOBS: Record<string, Job> = {
  estate: {
    title: "Empty plan, 60 templates, 60 groups, 300 VMs from templates, 6 clusters and 48 pools",
    contenders: ["incumbent", "steady", "floor"],
    prepare: planOf(1),
  },
  "estate-tenfold": {
    title: "Empty plan, ten times that estate",
    contenders: ["steady"],
    runs: 1,
    prepare: planOf(10),
  },
};

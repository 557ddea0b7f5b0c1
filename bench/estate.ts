// An estate of services and clusters. The incumbent creates one of each sort, and the rest are copies.
import type { Call, Emulator } from "../src/emulator/index.ts";
import type { Contender } from "./contenders.ts";
import { addNetwork, differences, EMPTY_PLAN } from "./fleet.ts";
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

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const nameOf = ({ prefix }: Unit, index: number) => `${prefix}-${String(index).padStart(4, "0")}`;

const configOf = (countOf: (unit: Unit) => number) =>
  UNITS.flatMap((unit) =>
    range(countOf(unit)).map((index) => unit.config(nameOf(unit, index), index % unit.sorts)),
  ).join("");

interface Copy {
  /** The name of the unit that it is a copy of. */
  model: string;
  name: string;
}

const renamed = <T>(value: T, { model, name }: Copy): T => JSON.parse(JSON.stringify(value).replaceAll(model, name));
const objectOf = ({ path, target }: Call) => `${path.split("/v1/")[1]}/${target}`;
const writesOf = ({ writes }: Site, { model }: Copy) => writes.filter((call) => objectOf(call).includes(model));
const makesGroup = ({ path }: Call) => path.endsWith("/instanceGroupManagers");

/** A copy's resources as the state would hold them. Only a group's numeric id drifts, as a double cannot hold it. */
function resourcesOf(copy: Copy, site: Site, models: State): State["resources"] {
  const made = writesOf(site, copy).filter(({ name }) => name === "insert" || name === "create");
  const own = new Map(
    made
      .map(objectOf)
      .flatMap((path) => differences(renamed(site.emulator.get(path), copy), site.emulator.get(renamed(path, copy)))),
  );
  // A state also holds links that the provider has derived, such as those of a pool's instance groups.
  const ends = new Map([...own].map(([from, to]) => [endOf(from), endOf(to)]));
  const asCopied = (_: string, value: unknown) =>
    own.get(value) ?? (typeof value === "string" ? value.replace(END, (end) => ends.get(end) ?? end) : value);
  const resources = models.resources.filter(({ name }) => name === copy.model);
  return JSON.parse(JSON.stringify(renamed(resources, copy), asCopied));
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
  const copies = UNITS.flatMap((unit) =>
    range(unit.count * scale)
      .slice(unit.sorts)
      .map((index): Copy => ({ model: nameOf(unit, index % unit.sorts), name: nameOf(unit, index) })),
  );
  const writes = copies.flatMap((copy) =>
    writesOf(site, copy).map((call) => renamed({ ...call, reply: undefined }, copy)),
  );
  for (const call of writes.filter((call) => !makesGroup(call))) await send(site.emulator, call);
  // Last, and all at once, as the emulator goes through every group after each change.
  for (const call of writes.filter(makesGroup)) site.emulator.add(objectOf(call), call.body);
  await site.emulator.idle();
  return { ...models, resources: [...models.resources, ...copies.flatMap((copy) => resourcesOf(copy, site, models))] };
}

const planOf =
  (scale: number): Job["prepare"] =>
  async (site, incumbent) => {
    const state = await createEstate(site, incumbent, scale);
    return () => ({ config: configOf(({ count }) => count * scale), state, args: EMPTY_PLAN });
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

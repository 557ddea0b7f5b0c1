// Fleets of VMs. The incumbent creates one per zone, and the rest are copies, as creating thousands would take hours.
import type { Emulator } from "../src/emulator/index.ts";
import type { Contender } from "./contenders.ts";
import { PROJECT, type Site, type State } from "./site.ts";

export interface Fleet {
  size: number;
  zones?: string[];
  dataDisks?: boolean;
  machineType?: string;
  image?: string;
  /** Further arguments of each VM. */
  more?: string;
}

const nameOf = (kind: string, index: number) => `${kind}-${String(index).padStart(5, "0")}`;

export function addNetwork(emulator: Emulator): void {
  const network = `projects/${PROJECT}/global/networks/fleet`;
  emulator.add(network, { autoCreateSubnetworks: false });
  emulator.add(`projects/${PROJECT}/regions/us-central1/subnetworks/fleet`, { network, ipCidrRange: "10.0.0.0/16" });
}

export function configOf({
  size,
  zones = ["us-central1-a"],
  dataDisks,
  machineType = "e2-small",
  image = "debian-cloud/debian-12",
  more = "",
}: Fleet): string {
  const common = (kind: string) => `
    count = ${size}
    name  = format("${kind}-%05d", count.index)
    zone  = element(${JSON.stringify(zones)}, count.index)`;
  const disk = `resource "google_compute_disk" "data" {${common("data")}
    size = 100
  }`;
  const attached = `attached_disk {
      source = google_compute_disk.data[count.index].id
    }`;
  return `${dataDisks ? disk : ""}
  resource "google_compute_instance" "vm" {${common("vm")}
    machine_type = "${machineType}"
    tags         = ["web"]
    labels       = { team = "web" }
    metadata     = { enable-oslogin = "TRUE" }
    boot_disk {
      initialize_params {
        image = "${image}"
      }
    }
    network_interface {
      subnetwork = "fleet"
    }
    ${dataDisks ? attached : ""}
    ${more}
  }`;
}

export const EMPTY_PLAN = ["plan", "-detailed-exitcode"];

export async function createFleet(site: Site, incumbent: Contender, fleet: Fleet): Promise<State> {
  const { emulator } = site;
  const originals = fleet.zones?.length ?? 1;
  addNetwork(emulator);
  const state = await site.prepare(incumbent, configOf({ ...fleet, size: originals }));
  const renamed = <T>(value: T, from: number, to: number): T =>
    JSON.parse(JSON.stringify(value).replaceAll(nameOf("", from), nameOf("", to)));

  for (let index = originals; index < fleet.size; index++) {
    const model = index % originals;
    const inserts = site.inserts.filter(({ target }) => target.endsWith(nameOf("", model)));
    const paths = inserts.map(({ path, target }) => `${path.replace("/compute/v1/", "")}/${target}`);
    for (const [position, { body }] of inserts.entries())
      emulator.add(renamed(paths[position] ?? "", model, index), renamed(body, model, index));
    const own = new Map(
      paths.flatMap((path) => differences(emulator.get(path), emulator.get(renamed(path, model, index)))),
    );
    for (const { instances } of state.resources) {
      const copy = JSON.stringify(renamed(instances[model], model, index), (_, value) => own.get(value) ?? value);
      instances.push({ ...JSON.parse(copy), index_key: index });
    }
  }
  return state;
}

/** The ids, addresses and times in which a copy differs from its model, so that its state shows no drift. */
export function differences(model: unknown, copy: unknown): [unknown, unknown][] {
  if (typeof model !== "object" || model === null) return model === copy ? [] : [[model, copy]];
  return Object.entries(model).flatMap(([key, value]) => differences(value, Object(copy)[key]));
}

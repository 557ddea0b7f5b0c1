// VMs from templates. They stand apart from the other configs, since the incumbent cannot import them.
import { dependenciesOf } from "../../../support/evaluate.ts";
import { type Body, type Config, ref, ZONE } from "../../../support/index.ts";
import { EVERYTHING } from "./index.ts";
import { ACCOUNT, IMAGE, inRegion } from "./surroundings.ts";
import { VMS } from "./vms.ts";

export const FROM_TEMPLATE = "google_compute_instance_from_template";
const [GLOBAL, REGIONAL] = ["google_compute_instance_template", "google_compute_region_instance_template"];

interface Kind {
  template?: Body;
  overrides?: Body;
  type?: string;
  link?: string;
}

const disk = (name: string, attribute = "name") => ref(`google_compute_disk.${name}`, attribute);
const twin = (name: string) => ref(`google_compute_region_disk.${name}`, "self_link");
const SSD = { type: "SCRATCH", disk_type: "local-ssd", disk_size_gb: 375, interface: "NVME" };
const BOOT = { source_image: IMAGE };
const RICH = {
  can_ip_forward: true,
  tags: ["web"],
  labels: { tier: "web" },
  metadata: { role: "web" },
  scheduling: { automatic_restart: true },
  service_account: { email: ACCOUNT, scopes: ["cloud-platform"] },
  disk: [BOOT, { disk_size_gb: 20, disk_type: "pd-ssd" }, SSD],
};
const USUAL = { can_ip_forward: false, labels: { own: "yes" }, scheduling: { automatic_restart: false } };
const recovery = (seconds: number) => ({ nanos: 0, seconds });
const ending = (termination_time: string) => ({ instance_termination_action: "STOP", termination_time });
const confidential = (machine_type: string, confidential_instance_config: Body, more: Body = {}) => ({
  template: { machine_type, confidential_instance_config, scheduling: { on_host_maintenance: "TERMINATE" }, ...more },
});

const KINDS: Record<string, Kind> = {
  usual: { template: RICH, overrides: USUAL },
  unique: { template: RICH, overrides: USUAL, link: "self_link_unique" },
  local: { template: RICH, overrides: USUAL, type: REGIONAL, link: "id" },
  recovering: { template: { scheduling: { local_ssd_recovery_timeout: [recovery(3600)] } } },
  patient: {
    template: { scheduling: { local_ssd_recovery_timeout: [recovery(3600)] } },
    overrides: { scheduling: { automatic_restart: false, local_ssd_recovery_timeout: recovery(7200) } },
  },
  scheduled: {
    type: REGIONAL,
    template: { disk: [{ ...BOOT, resource_policies: [inRegion("resourcePolicies/nightly")] }] },
  },
  "own-boot": {
    template: { disk: [BOOT, { disk_size_gb: 10 }] },
    overrides: { boot_disk: { source: disk("start", "self_link") } },
  },
  "own-data": {
    template: { disk: [BOOT, { source: disk("unused"), auto_delete: false }] },
    overrides: { attached_disk: [{ source: disk("extra") }] },
  },
  "own-ssds": {
    template: { disk: [BOOT, { ...SSD, interface: "SCSI" }] },
    overrides: { scratch_disk: [{ interface: "NVME" }, { interface: "NVME", device_name: "second" }] },
  },
  preemptible: { template: { scheduling: { preemptible: true, automatic_restart: false } } },
  ending: {
    template: { scheduling: ending("2040-01-01T00:00:00Z") },
    overrides: { scheduling: ending("2041-01-01T00:00:00Z") },
  },
  unscripted: {
    template: { metadata: { "startup-script": "true" } },
    overrides: { metadata: { "startup-script": "" } },
  },
  linked: { template: { disk: [BOOT, { source: twin("shared"), auto_delete: false }] } },
  sev: confidential("n2d-standard-2", { enable_confidential_compute: true }),
  snp: confidential("n2d-standard-2", { confidential_instance_type: "SEV_SNP" }, { min_cpu_platform: "AMD Milan" }),
  scsi: {
    overrides: { boot_disk: { source: disk("bus"), interface: "SCSI" }, attached_disk: [{ source: disk("rider") }] },
  },
  forcing: { overrides: { attached_disk: [{ source: twin("forced"), force_attach: true }] } },
  multicast: {
    overrides: {
      machine_type: "e2-medium",
      boot_disk: { initialize_params: { image: IMAGE } },
      network_interface: [{ subnetwork: "app", igmp_query: "IGMP_QUERY_V2" }],
    },
  },
};

const kindOf = ([name, { template, overrides, type = GLOBAL, link = "self_link" }]: [string, Kind]): Config => ({
  [`${type}.${name}`]: {
    name,
    machine_type: "n2-standard-2",
    disk: [BOOT],
    network_interface: [{ network: "default" }],
    ...template,
  },
  [`${FROM_TEMPLATE}.${name}`]: { name, source_instance_template: ref(`${type}.${name}`, link), ...overrides },
});

const named = (type: string, names: string[], body: Body) =>
  names.map((name) => ({ [`${type}.${name}`]: { name, ...body } }));

/** The ways in which people combine a template and overrides. */
export const COMBINATIONS: Config = Object.assign(
  {},
  ...named("google_compute_disk", ["start", "bus"], { image: IMAGE }),
  ...named("google_compute_disk", ["unused", "extra", "rider"], { size: 10 }),
  ...named("google_compute_region_disk", ["shared", "forced"], { size: 200, replica_zones: [ZONE, "us-central1-b"] }),
  ...Object.entries(KINDS).map(kindOf),
);

const withNeeds = (address: string): string[] => [address, ...dependenciesOf(EVERYTHING, address).flatMap(withNeeds)];
const NEEDED = Object.keys(VMS).flatMap((address) => dependenciesOf(EVERYTHING, address).flatMap(withNeeds));

/** The incumbent leaves the template's MIGRATE in place. */
const evictable = ({ scheduling }: Body) => ({
  scheduling: { ...(scheduling as Body), on_host_maintenance: "TERMINATE" },
});

/** Every argument of a VM, as an override of a plain template. */
export const OVERRIDES: Config = {
  ...Object.fromEntries(NEEDED.map((address) => [address, EVERYTHING[address]])),
  ...kindOf(["bare", {}]),
  ...Object.fromEntries(
    Object.entries(VMS).map(([address, body]) => [
      address.replace("google_compute_instance", FROM_TEMPLATE),
      {
        ...body,
        ...(address.endsWith(".spot") && evictable(body)),
        source_instance_template: ref(`${GLOBAL}.bare`, "self_link"),
      },
    ]),
  ),
};

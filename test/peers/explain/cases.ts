// Each case is one object, changed once, under each provider.
import type { Level } from "../../../src/core/level.ts";
import type { Emulator } from "../../../src/emulator/index.ts";
import { bootFrom, link, vm } from "../../scenarios/parts.ts";
import { type Body, PROJECT, REGION, ref, unknown, ZONE } from "../../support/index.ts";

export interface Case {
  type: string;
  before: Body | null;
  after: Body | null;
  /** The level under each provider. Null is an empty plan; "refused" is left out, as it would fail the whole plan. */
  theirs: Level | null;
  ours: Level | null | "refused";
  /** A field that both must name. */
  cause?: string;
  mark?: "phantom" | "avoidable" | "perhaps phantom";
  /** The error with which the incumbent's apply fails. */
  fails?: RegExp;
}

const REGIONAL = `projects/${PROJECT}/regions/${REGION}`;
const DISKS = ["d1", "d2", "d3", "d4", "d5"];

export function surround(emulator: Emulator): void {
  emulator.add(`${REGIONAL}/subnetworks/other`, { ipCidrRange: "10.9.0.0/24" });
  emulator.add(`${REGIONAL}/subnetworks/third`, { ipCidrRange: "10.8.0.0/24" });
  emulator.add(`${REGIONAL}/addresses/outside`, { addressType: "INTERNAL", address: "10.128.0.201" });
  for (const disk of DISKS) emulator.add(`projects/${PROJECT}/zones/${ZONE}/disks/${disk}`);
  emulator.add(`projects/${PROJECT}/zones/${ZONE}/instances/host`);
  emulator.add(`projects/${PROJECT}/locations/${ZONE}/clusters/main`);
}

export const isAttachment = ({ type }: Case) => type === "google_compute_attached_disk";

export const configOf = (cases: [string, Case][], when: "before" | "after") =>
  Object.fromEntries(
    cases.flatMap(([name, one]) =>
      one[when] ? [[`${one.type}.${name}`, { ...(!isAttachment(one) && { name }), ...one[when] }]] : [],
    ),
  );

type Outcome = Omit<Case, "type" | "before" | "after">;
const UNCHANGED: Outcome = { theirs: null, ours: null };
const both = (level: Level, cause?: string): Outcome => ({ theirs: level, ours: level, cause });
const avoided = (theirs: Level, ours: Level, cause?: string): Outcome => ({ theirs, ours, cause, mark: "avoidable" });
const failing = (theirs: Level, fails: RegExp): Outcome => ({ theirs, ours: "refused", fails });

const of =
  (type: string, base: Body) =>
  (before: Body | null, after: Body | null, outcome: Outcome): Case => ({
    type,
    before: before && { ...base, ...before },
    after: after && { ...base, ...before, ...after },
    ...outcome,
  });
const { name: _, ...smallVm } = vm("", { allow_stopping_for_update: true });
const instance = of("google_compute_instance", smallVm);
const disk = of("google_compute_disk", { size: 20 });
const regionDisk = of("google_compute_region_disk", { size: 200, replica_zones: [ZONE, `${REGION}-b`] });
const address = of("google_compute_address", {});
const attachment = of("google_compute_attached_disk", { instance: "host", disk: "d5" });
const pool = of("google_container_node_pool", { cluster: "main", location: ZONE, node_count: 2 });

const nic = (fields: Body) => ({ network_interface: [{ subnetwork: "default", ...fields }] });
const EXTERNAL = nic({ access_config: [{}] });
const BIGGER = { machine_type: "e2-medium" };
const ranges = (...list: string[]) => nic({ alias_ip_range: list.map((ip_cidr_range) => ({ ip_cidr_range })) });
const disks = (...names: string[]) => ({ attached_disk: names.map((source) => ({ source })) });
const bootSize = (size: number) => ({ boot_disk: { initialize_params: { image: "debian-cloud/debian-12", size } } });
const reserved = (name: string, attribute: string) => ref(`google_compute_address.${name}`, attribute);
const internal = { address_type: "INTERNAL", subnetwork: "default" };
const gpus = (count: number) => ({ guest_accelerator: [{ type: "nvidia-tesla-t4", count }] });
const N1 = { machine_type: "n1-standard-2", scheduling: { on_host_maintenance: "TERMINATE" } };

export const CASES: Record<string, Case> = {
  created: instance(null, {}, both("live")),
  deleted: instance(EXTERNAL, null, both("replace")),
  abandoned: instance({ deletion_policy: "ABANDON" }, null, both("live")),
  protected: instance({ deletion_protection: true }, null, failing("replace", /deletion.protection/i)),
  tags: instance(EXTERNAL, { tags: ["web"] }, both("live", "tags")),
  labels: instance({}, { labels: { team: "a" } }, both("live", "labels")),
  "late-labels": instance({}, { labels: { team: unknown("b") } }, both("live")),
  "boot-shrinks": instance(bootSize(30), bootSize(20), failing("live", /size/i)),
  metadata: instance({}, { metadata: { a: "b" } }, both("live", "metadata")),
  "boot-grows": instance(bootSize(20), bootSize(30), both("live", "boot_disk[0].initialize_params[0].size")),
  resized: instance(EXTERNAL, BIGGER, both("restart", "machine_type")),
  "resized-late": instance(EXTERNAL, { machine_type: unknown("e2-medium") }, both("restart", "machine_type")),
  "resized-off": instance({ desired_status: "TERMINATED" }, BIGGER, both("live", "machine_type")),
  "kept-ip": address({}, {}, UNCHANGED),
  "resized-reserved": instance(
    nic({ access_config: [{ nat_ip: reserved("kept-ip", "address") }] }),
    BIGGER,
    both("restart", "machine_type"),
  ),
  "not-allowed": instance(
    { allow_stopping_for_update: false },
    BIGGER,
    failing("restart", /allow_stopping_for_update/),
  ),
  "local-ssd": instance(
    { machine_type: "n1-standard-1", scratch_disk: [{ interface: "NVME" }] },
    { machine_type: "n1-standard-2" },
    failing("restart", /discardLocalSsd/),
  ),
  account: instance({}, { service_account: { scopes: ["cloud-platform"] } }, both("restart", "service_account")),
  shielded: instance({}, { shielded_instance_config: { enable_secure_boot: true } }, both("restart")),
  display: instance({}, { enable_display: true }, both("restart", "enable_display")),
  stopped: instance(EXTERNAL, { desired_status: "TERMINATED" }, both("restart", "desired_status")),
  started: instance({ ...EXTERNAL, desired_status: "TERMINATED" }, { desired_status: "RUNNING" }, both("live")),
  moved: instance(nic({}), nic({ subnetwork: "other" }), both("restart", "network_interface[0].subnetwork")),
  "moved-late": instance(EXTERNAL, nic({ access_config: [{}], subnetwork: unknown("third") }), both("restart")),
  "ip-added": instance(nic({}), EXTERNAL, both("live", "network_interface[0].access_config")),
  "ip-removed": instance(EXTERNAL, nic({}), both("interrupt", "network_interface[0].access_config")),
  "new-ip": address(null, {}, both("live")),
  "ip-swapped": instance(
    EXTERNAL,
    nic({ access_config: [{ nat_ip: reserved("new-ip", "address") }] }),
    both("interrupt"),
  ),
  "named-ip": address({}, {}, UNCHANGED),
  pointer: instance(
    nic({ access_config: [{ nat_ip: reserved("named-ip", "address") }] }),
    nic({ access_config: [{ nat_ip: reserved("named-ip", "address"), public_ptr_domain_name: "a.example.com." }] }),
    avoided("interrupt", "live"),
  ),
  "range-added": instance(ranges("10.128.8.0/28"), ranges("10.128.8.0/28", "10.128.8.16/28"), both("live")),
  "range-dropped": instance(ranges("10.128.9.0/28", "10.128.9.16/28"), ranges("10.128.9.0/28"), both("interrupt")),
  "disk-added": instance({}, disks("d1"), both("live", "attached_disk")),
  "disk-dropped": instance(
    disks("d2", "d3", "d4"),
    disks("d3", "d4"),
    avoided("interrupt", "interrupt", "attached_disk"),
  ),
  hostname: instance(EXTERNAL, { hostname: "a.example.com" }, both("replace", "hostname")),
  gpus: instance({ ...N1, ...gpus(1) }, gpus(2), avoided("replace", "restart")),
  "no-script": instance(
    { metadata_startup_script: "true" },
    { metadata_startup_script: null },
    avoided("replace", "live"),
  ),
  "inner-ip": address({ ...internal, address: "10.128.0.200" }, {}, UNCHANGED),
  "ip-as-link": instance(
    nic({ network_ip: reserved("inner-ip", "address") }),
    nic({ network_ip: reserved("inner-ip", "self_link") }),
    { theirs: "replace", ours: null, mark: "phantom" },
  ),
  "ip-as-unseen-link": instance(
    nic({ network_ip: "10.128.0.201" }),
    nic({ network_ip: link(`${REGIONAL}/addresses/outside`) }),
    { theirs: "replace", ours: null, mark: "perhaps phantom" },
  ),

  "new-family": instance({}, bootFrom("debian-cloud/debian-11"), { ...both("replace"), mark: "perhaps phantom" }),

  "disk-grows": disk({}, { size: 30 }, both("live", "size")),
  "disk-shrinks": disk({}, { size: 10 }, both("replace", "size")),
  "twin-grows": regionDisk({}, { size: 300 }, both("live", "size")),
  "twin-moves": regionDisk({}, { replica_zones: [ZONE, `${REGION}-c`] }, both("replace")),
  "twin-reordered": regionDisk(
    {},
    { replica_zones: [`${REGION}-b`, ZONE] },
    { theirs: "replace", ours: null, mark: "phantom" },
  ),
  "address-text": address({}, { description: "new" }, both("replace", "description")),
  "address-labels": address({}, { labels: { team: "a" } }, both("live", "labels")),
  attachment: attachment({}, { device_name: "data" }, both("replace", "device_name")),

  "pool-tags": pool(
    { node_config: { tags: ["a"] } },
    { node_config: { tags: ["b"] } },
    both("live", "node_config[0].tags"),
  ),
  "pool-grows": pool({}, { node_count: 3 }, both("live", "node_count")),
  "pool-shrinks": pool({}, { node_count: 1 }, both("interrupt", "node_count")),
  "pool-machine": pool(
    {},
    { node_config: { machine_type: "e2-standard-4" } },
    both("restart", "node_config[0].machine_type"),
  ),
  "pool-labels": pool(
    {},
    { node_config: { resource_labels: { a: "b" } } },
    both("restart", "node_config[0].resource_labels"),
  ),
  "pool-zones": pool(
    { node_locations: [ZONE, `${REGION}-b`] },
    { node_locations: [ZONE] },
    both("interrupt", "node_locations"),
  ),
  "pool-image": pool(
    {},
    { node_config: { image_type: "UBUNTU_CONTAINERD" } },
    both("restart", "node_config[0].image_type"),
  ),
  "pool-spot": pool({}, { node_config: { spot: true } }, both("replace", "node_config[0].spot")),
};

// A config in a few plain values, and the same values as the emulator and the state show them.
import { type Body, type Config, REGION, ref, ZONE } from "../support/index.ts";

export interface Vm {
  machineType: string;
  cpu: string;
  tags: string[];
  label: string;
  metadata: string;
  bootSize: number;
  /** "ip-a" and "ip-b" are reserved. */
  ip: "none" | "ephemeral" | "ip-a" | "ip-b";
  disks: string[];
  subnetwork: "default" | "other";
  account: boolean;
  hostname: string;
  power?: "RUNNING" | "TERMINATED";
}

export interface Spec {
  vm?: Vm;
  /** Attaches the disk "extra" to the VM. */
  attachment?: { mode: string };
  disk?: { size: number; label: string; description: string };
  address?: { label: string };
  pool?: { machineType: string; tags: string[]; nodes: number; autoRepair: boolean };
}

export type Kind = keyof Spec;

export const BASE = {
  vm: {
    machineType: "n2-standard-2",
    cpu: "",
    tags: [],
    label: "",
    metadata: "",
    bootSize: 10,
    ip: "none",
    disks: [],
    subnetwork: "default",
    account: false,
    hostname: "",
  },
  attachment: { mode: "READ_WRITE" },
  disk: { size: 10, label: "", description: "" },
  address: { label: "" },
  pool: { machineType: "e2-medium", tags: [], nodes: 1, autoRepair: true },
} satisfies Required<Spec>;

export const KINDS = Object.keys(BASE) as Kind[];
export const DATA_DISKS = ["data-a", "data-b", "data-c"];

export const ADDRESS: Record<Kind, string> = {
  vm: "google_compute_instance.vm",
  attachment: "google_compute_attached_disk.extra",
  disk: "google_compute_disk.store",
  address: "google_compute_address.front",
  pool: "google_container_node_pool.pool",
};

/** One project, with the IPs that its reserved addresses hold. */
export interface Place {
  project: string;
  ips: Record<string, string>;
  /** Raising it causes an update of the VM, the disk and the address that makes no call. */
  revision: number;
}

export const pathsIn = (project: string) => {
  const [zone, region] = [`projects/${project}/zones/${ZONE}`, `projects/${project}/regions/${REGION}`];
  const cluster = `projects/${project}/locations/${ZONE}/clusters/main`;
  return {
    zone,
    region,
    cluster,
    vm: `${zone}/instances/vm`,
    attachment: `${zone}/instances/vm`,
    disk: `${zone}/disks/store`,
    address: `${region}/addresses/front`,
    pool: `${cluster}/nodePools/pool`,
  };
};

const entry = (key: string, value: string) => (value ? { [key]: value } : {});

const revised = (revision: number) => ({ timeouts: { update: `${20 + revision}m` } });

const BODIES: { [K in Kind]: (spec: NonNullable<Spec[K]>, place: Place) => Body } = {
  vm: (vm, { ips, revision }) => ({
    ...revised(revision),
    name: "vm",
    machine_type: vm.machineType,
    min_cpu_platform: vm.cpu || undefined,
    tags: vm.tags,
    labels: entry("team", vm.label),
    metadata: entry("role", vm.metadata),
    hostname: vm.hostname || undefined,
    boot_disk: { initialize_params: { image: "debian-cloud/debian-12", size: vm.bootSize } },
    attached_disk: vm.disks.map((source) => ({ source, device_name: source })),
    network_interface: [{ subnetwork: vm.subnetwork, access_config: vm.ip === "none" ? [] : [{ nat_ip: ips[vm.ip] }] }],
    service_account: vm.account
      ? { email: "app@example.iam.gserviceaccount.com", scopes: ["cloud-platform"] }
      : undefined,
    desired_status: vm.power,
    allow_stopping_for_update: true,
  }),
  attachment: ({ mode }) => ({ instance: ref(ADDRESS.vm, "self_link"), disk: "extra", mode }),
  disk: ({ size, label, description }, { revision }) => ({
    ...revised(revision),
    name: "store",
    size,
    description,
    labels: entry("team", label),
  }),
  address: ({ label }, { revision }) => ({ ...revised(revision), name: "front", labels: entry("team", label) }),
  pool: ({ machineType, tags, nodes, autoRepair }) => ({
    name: "pool",
    cluster: "main",
    location: ZONE,
    node_count: nodes,
    management: { auto_repair: autoRepair },
    node_config: { machine_type: machineType, tags },
  }),
};

export const configOf = (spec: Spec, place: Place): Config =>
  Object.fromEntries(KINDS.flatMap((kind) => (spec[kind] ? [[ADDRESS[kind], BODIES[kind](spec[kind], place)]] : [])));

const last = (link = "") => link.slice(link.lastIndexOf("/") + 1);
const dataDisks = (disks) => disks.map(({ source }) => last(source)).filter((name) => DATA_DISKS.includes(name));
const ipOf = ({ ips }: Place, config, ip) =>
  config ? (Object.keys(ips).find((name) => ips[name] === ip) ?? "ephemeral") : "none";

/** What the emulator holds, without the VM's power. */
export function inWorld(emulator, place: Place): Spec {
  const paths = pathsIn(place.project);
  const [vm, disk, address, pool] = [paths.vm, paths.disk, paths.address, paths.pool].map((path) => emulator.get(path));
  const [nic] = vm?.networkInterfaces ?? [];
  const extra = vm?.disks.find(({ source }) => last(source) === "extra");
  return {
    vm: vm && {
      machineType: last(vm.machineType),
      cpu: vm.minCpuPlatform ?? "",
      tags: [...(vm.tags?.items ?? [])].sort(),
      label: vm.labels?.team ?? "",
      metadata: vm.metadata?.items?.find(({ key }) => key === "role")?.value ?? "",
      bootSize: Number(emulator.get(vm.disks[0].source).sizeGb),
      ip: ipOf(place, nic.accessConfigs?.[0], nic.accessConfigs?.[0]?.natIP),
      disks: dataDisks(vm.disks).sort(),
      subnetwork: last(nic.subnetwork),
      account: vm.serviceAccounts?.length > 0,
      hostname: vm.hostname ?? "",
    },
    attachment: extra && { mode: extra.mode },
    disk: disk && { size: Number(disk.sizeGb), label: disk.labels?.team ?? "", description: disk.description ?? "" },
    address: address && { label: address.labels?.team ?? "" },
    pool: pool && {
      machineType: pool.config.machineType,
      tags: [...(pool.config.tags ?? [])].sort(),
      nodes: emulator.nodeCount(paths.pool),
      autoRepair: pool.management?.autoRepair === true,
    },
  };
}

/** What the state holds. */
export function inState(driver, place: Place): Spec {
  const [vm, attachment, disk, address, pool] = KINDS.map((kind) => driver.state(ADDRESS[kind]));
  const [nic] = vm?.network_interface ?? [];
  return {
    vm: vm && {
      machineType: vm.machine_type,
      cpu: vm.min_cpu_platform ?? "",
      tags: [...(vm.tags ?? [])].sort(),
      label: vm.effective_labels?.team ?? "",
      metadata: vm.metadata?.role ?? "",
      bootSize: vm.boot_disk.initialize_params.size,
      ip: ipOf(place, nic.access_config[0], nic.access_config[0]?.nat_ip),
      disks: dataDisks(vm.attached_disk).sort(),
      subnetwork: last(nic.subnetwork),
      // A block with no email means none.
      account: Boolean(vm.service_account?.email),
      hostname: vm.hostname ?? "",
    },
    attachment: attachment && { mode: attachment.mode },
    disk: disk && { size: disk.size, label: disk.effective_labels?.team ?? "", description: disk.description ?? "" },
    address: address && { label: address.effective_labels?.team ?? "" },
    pool: pool && {
      machineType: pool.node_config.machine_type,
      tags: [...(pool.node_config.tags ?? [])].sort(),
      nodes: pool.node_count,
      autoRepair: pool.management.auto_repair,
    },
  };
}

// A stack of VMs, disks and addresses that refer to each other in every way, and random edits of it.
import { type Body, type Config, REGION, ref, ZONE } from "../support/index.ts";
import type { Random } from "./random.ts";

/** "text" is the name written out, which gives the engine no dependency. */
const WAYS = ["id", "self_link", "name", "text"] as const;
type Way = (typeof WAYS)[number];

export interface Disk {
  /** Editing it replaces the disk. */
  type: string;
  safeguard: "none" | "prevent" | "snapshot";
  /** Raising it renames the block, with no `moved`. */
  block: number;
}

export interface Vm {
  machineType: string;
  hostname: string;
  label: string;
  capped: boolean;
  protected: boolean;
  /** How it names the disk resource that it boots from, if it has one. */
  boot?: Way;
  ip?: { address: string; way: "address" | "self_link" };
}

export interface Link {
  vm: string;
  way: Way;
  /** Set if a resource makes the attachment: how that names the VM. */
  attachment?: Exclude<Way, "text">;
}

export interface Stack {
  vms: Record<string, Vm>;
  /** The data disks, and each boot disk that has a resource. */
  disks: Record<string, Disk>;
  addresses: Record<string, { description: string }>;
  /** By data disk. */
  links: Record<string, Link>;
  capDeletes: boolean;
}

export const VMS = ["a", "b", "c"];
const DATA = ["d1", "d2"];
const ADDRESSES = ["ip1", "ip2"];
export const bootDiskOf = (vm: string) => `${vm}-root`;

export const EMPTY: Stack = { vms: {}, disks: {}, addresses: {}, links: {}, capDeletes: false };

export const vmAddress = (name: string) => `google_compute_instance.${name}`;
const diskAddress = (stack: Stack, name: string) => `google_compute_disk.${name}_${stack.disks[name].block}`;
const newDisk = (): Disk => ({ type: "pd-standard", safeguard: "none", block: 0 });
const other = <T>(random: Random, old: T, ...values: T[]) => random.pick(values.filter((value) => value !== old));

type Edit = (stack: Stack, random: Random) => void;

const onVm =
  (edit: (vm: Vm, random: Random, stack: Stack, name: string) => void): Edit =>
  (stack, random) => {
    const name = random.pick(VMS);
    if (stack.vms[name]) return edit(stack.vms[name], random, stack, name);
    const boot = random.oneIn(2) ? random.pick(WAYS.filter((way) => way !== "text")) : undefined;
    stack.vms[name] = { machineType: "e2-small", hostname: "", label: "", capped: false, protected: false, boot };
    if (boot) stack.disks[bootDiskOf(name)] ??= newDisk();
  };

const onDisk =
  (edit: (disk: Disk, random: Random, stack: Stack, name: string) => void): Edit =>
  (stack, random) => {
    const name = random.pick([...new Set([...DATA, ...Object.keys(stack.disks)])]);
    if (stack.disks[name]) edit(stack.disks[name], random, stack, name);
    else stack.disks[name] = newDisk();
  };

const link: Edit = (stack, random) => {
  const [disk, vm] = [random.pick(DATA), random.pick(VMS)];

  const way = random.pick(WAYS);
  if (!stack.vms[vm]) return;
  stack.disks[disk] ??= newDisk();
  const attachment = random.oneIn(3) && way !== "text" ? random.pick(["id", "self_link", "name"] as const) : undefined;
  stack.links[disk] = { vm, way, attachment };
};

const EDITS: Edit[] = [
  onVm((vm, random) => Object.assign(vm, { machineType: other(random, vm.machineType, "e2-small", "e2-medium") })),
  onVm((vm, random) => Object.assign(vm, { label: other(random, vm.label, "", "red", "blue") })),
  onVm((vm, random) => Object.assign(vm, { hostname: other(random, vm.hostname, "", "x.example.com") })),
  onVm((vm, random) => Object.assign(vm, random.oneIn(2) ? { capped: !vm.capped } : { protected: !vm.protected })),
  onVm((_, random, stack, name) => {
    delete stack.vms[name];
    if (random.oneIn(2)) delete stack.disks[bootDiskOf(name)];
  }),
  onVm((vm, random, stack) => {
    const address = random.pick(ADDRESSES);
    for (const holder of Object.values(stack.vms)) if (holder.ip?.address === address) holder.ip = undefined;
    stack.addresses[address] ??= { description: "" };
    vm.ip = random.oneIn(4) ? undefined : { address, way: random.pick(["address", "self_link"] as const) };
  }),
  onDisk((disk, random) => Object.assign(disk, { type: other(random, disk.type, "pd-standard", "pd-ssd") })),
  onDisk((disk, random) => Object.assign(disk, { type: other(random, disk.type, "pd-standard", "pd-ssd") })),
  onDisk((disk, random) => Object.assign(disk, { safeguard: random.pick(["none", "prevent", "snapshot"]) })),
  onDisk((disk, random, stack, name) => {
    if (!DATA.includes(name)) return;
    if (random.oneIn(2)) disk.block++;
    else delete stack.disks[name];
  }),
  link,
  link,
  link,
  (stack, random) => delete stack.links[random.pick(DATA)],
  (stack, random) => {
    const name = random.pick(ADDRESSES);
    if (random.oneIn(2)) delete stack.addresses[name];
    else stack.addresses[name] = { description: random.pick(["", "front"]) };
  },
  (stack, random) => Object.assign(stack, { capDeletes: random.oneIn(3) }),
];

export function edited(old: Stack, count: number, random: Random): Stack {
  const stack = structuredClone(old);
  for (let left = count; left > 0; left--) random.pick(EDITS)(stack, random);
  for (const [disk, link] of Object.entries(stack.links)) {
    if (!stack.disks[disk] || !stack.vms[link.vm]) delete stack.links[disk];
    // A name that is only text needs the disk to be there when the link is made.
    const isSettled = JSON.stringify(old.disks[disk]) === JSON.stringify(stack.disks[disk]);
    const isMadeAgain =
      JSON.stringify([old.links[disk], old.vms[link.vm]?.hostname]) !==
      JSON.stringify([link, stack.vms[link.vm]?.hostname]);
    if (link.way === "text" && !isSettled && isMadeAgain) link.way = "name";
  }
  // A config that stops naming its boot disk's source leaves the VM on that disk.
  for (const [name, vm] of Object.entries(stack.vms)) {
    vm.boot ??= old.vms[name]?.boot;
    if (vm.boot) stack.disks[bootDiskOf(name)] ??= old.disks[bootDiskOf(name)];
  }
  for (const vm of Object.values(stack.vms)) if (vm.ip && !stack.addresses[vm.ip.address]) vm.ip = undefined;
  return stack;
}

export function configOf(stack: Stack): Config {
  const disk = (name: string, way: Way) => (way === "text" ? name : ref(diskAddress(stack, name), way));
  const links = Object.entries(stack.links);
  const vmBody = (name: string, vm: Vm): Body => ({
    name,
    machine_type: vm.machineType,
    hostname: vm.hostname || undefined,
    labels: vm.label ? { team: vm.label } : {},
    max_disruption: vm.capped ? "live" : "replace",
    deletion_protection: vm.protected,
    allow_stopping_for_update: true,
    boot_disk: vm.boot ? { source: disk(bootDiskOf(name), vm.boot) } : { initialize_params: { image: "debian-12" } },
    attached_disk: links.flatMap(([data, link]) =>
      link.vm === name && !link.attachment ? [{ source: disk(data, link.way) }] : [],
    ),
    network_interface: [
      {
        network: "default",
        access_config: vm.ip ? [{ nat_ip: ref(`google_compute_address.${vm.ip.address}`, vm.ip.way) }] : [],
      },
    ],
  });
  return Object.fromEntries([
    ["provider", { cap_deletes: stack.capDeletes }],
    ...Object.entries(stack.disks).map(([name, { type, safeguard }]) => [
      diskAddress(stack, name),
      {
        name,
        type,
        size: 10,
        image: DATA.includes(name) ? undefined : "debian-12",
        deletion_policy: safeguard === "prevent" ? "PREVENT" : undefined,
        create_snapshot_before_destroy: safeguard === "snapshot",
      },
    ]),
    ...Object.entries(stack.addresses).map(([name, body]) => [`google_compute_address.${name}`, { name, ...body }]),
    ...Object.entries(stack.vms).map(([name, vm]) => [vmAddress(name), vmBody(name, vm)]),
    ...links.flatMap(([data, { vm, way, attachment }]) =>
      attachment
        ? [
            [
              `google_compute_attached_disk.${data}`,
              { instance: ref(vmAddress(vm), attachment), disk: disk(data, way) },
            ],
          ]
        : [],
    ),
  ]);
}

const last = (link = "") => link.slice(link.lastIndexOf("/") + 1);

/** What the emulator holds of a project. Each object has the number that tells it from another of its name. */
export function survey(emulator, project: string) {
  const list = (path: string) => emulator.list(`projects/${project}/${path}`);
  const byName = (objects, describe) => Object.fromEntries(objects.map((one) => [one.name, describe(one)]));
  return {
    vms: byName(list(`zones/${ZONE}/instances`), (vm) => ({
      id: vm.id,
      isUp: vm.status === "RUNNING",
      machineType: last(vm.machineType),
      disks: vm.disks.flatMap(({ source, boot }) => (boot ? [] : last(source))).sort(),
      ip: vm.networkInterfaces[0].accessConfigs?.[0].natIP,
    })),
    disks: byName(list(`zones/${ZONE}/disks`), ({ id, type }) => ({ id, type: last(type) })),
    addresses: byName(list(`regions/${REGION}/addresses`), ({ id, address }) => ({ id, ip: address })),
    snapshotted: list("global/snapshots").map(({ sourceDiskId }) => sourceDiskId),
  };
}

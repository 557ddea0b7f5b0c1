// What can happen between two applies of the model: edits of the config, and changes made from outside.
import type { Random } from "./random.ts";
import { asOwner, type Site } from "./site.ts";
import { BASE, DATA_DISKS, type Kind, type Spec } from "./spec.ts";

const WORDS = ["", "red", "blue"];
const tags = (random: Random) => random.some(["http", "ssh"]);
const label = (random: Random) => random.pick(WORDS);
const grown = (_: Random, size: number) => size + 10;
const flipped = (_: Random, value: boolean) => !value;
const among =
  (...values) =>
  (random: Random, old) =>
    random.pick(values.filter((value) => value !== old));

/** A new value for each field, given the old one. */
const EDITS: Record<Kind, Record<string, (random: Random, old) => unknown>> = {
  vm: {
    machineType: among("n2-standard-2", "n2-standard-4", "n2-highmem-2"),
    cpu: among("", "Intel Cascade Lake"),
    tags,
    label,
    metadata: label,
    bootSize: grown,
    ip: among("none", "ephemeral", "ip-a", "ip-b"),
    disks: (random) => random.some(DATA_DISKS),
    subnetwork: among("default", "other"),
    account: flipped,
    hostname: (random, old) => (random.oneIn(3) ? among("", "vm.example.com")(random, old) : old),
    power: (random) => random.pick([undefined, undefined, "RUNNING", "TERMINATED"]),
  },
  attachment: { mode: among("READ_WRITE", "READ_ONLY") },
  disk: { size: grown, label, description: label },
  address: { label },
  pool: { machineType: among("e2-medium", "e2-standard-2"), tags, nodes: among(1, 2, 3), autoRepair: flipped },
};

/** Most sequences are about a VM, which has most to lose. Few objects keep a sequence cheap. */
export const CASTS: Kind[][] = [["vm"], ["vm"], ["vm"], ["vm", "attachment"], ["disk", "address"], ["pool"]];

export function edit(spec: Spec, cast: Kind[], random: Random): Spec {
  const next = structuredClone(spec);
  for (const kind of cast) {
    if (next[kind] && random.oneIn(10)) {
      next[kind] = undefined;
      continue;
    }
    const body = next[kind] ?? structuredClone(BASE[kind]);
    const fields = Object.keys(EDITS[kind]);
    for (let count = 1 + random.below(Math.ceil(fields.length / 2)); count > 0; count--) {
      const field = random.pick(fields);
      body[field] = EDITS[kind][field](random, body[field]);
    }
    next[kind] = body;
  }
  if (!next.vm) next.attachment = undefined;
  return next;
}

export interface Drift {
  kind: Kind;
  /** The power state in which it can happen, and the one that the owner then expects. */
  from?: string;
  power?: string;
  make(site: Site): unknown;
}

const editing = (kind: Kind, change: (object) => unknown): Drift => ({
  kind,
  make: ({ emulator, paths }) => emulator.edit(paths[kind], change),
});

export const FOREIGN_LABEL = "added-by-others";

export const DRIFTS: Record<string, Drift> = {
  "the owner stops the VM": {
    kind: "vm",
    power: "TERMINATED",
    make: ({ emulator, paths }) => asOwner(emulator, paths.vm, "stop"),
  },
  "the owner starts the VM": {
    kind: "vm",
    power: "RUNNING",
    make: ({ emulator, paths }) => asOwner(emulator, paths.vm, "start"),
  },
  "the guest shuts down": {
    ...editing("vm", (vm) => Object.assign(vm, { status: "TERMINATED" })),
    from: "RUNNING",
    power: "TERMINATED",
  },
  "a tag is added to the VM": editing("vm", (vm) => Object.assign(vm.tags, { items: ["rogue"] })),
  "a label is added to the VM": editing("vm", (vm) => Object.assign(vm.labels, { [FOREIGN_LABEL]: "yes" })),
  "the VM is deleted": { kind: "vm", make: ({ emulator, paths }) => emulator.remove(paths.vm) },
  "the disk is deleted": { kind: "disk", make: ({ emulator, paths }) => emulator.remove(paths.disk) },
  "the address loses its labels": editing("address", (address) => Object.assign(address, { labels: {} })),
  "the pool is resized": { kind: "pool", make: ({ emulator, paths }) => emulator.autoscale(paths.pool, 4) },
  "the pool is deleted": { kind: "pool", make: ({ emulator, paths }) => emulator.remove(paths.pool) },
};

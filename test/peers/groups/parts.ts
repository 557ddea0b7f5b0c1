// Roots of many small groups, and what their VMs go through.
import type { Level } from "../../../src/core/level.ts";
import type { Emulator } from "../../../src/emulator/index.ts";
import { type Body, type Config, PROJECT, REGION, ref, ZONE } from "../../support/index.ts";
import { inGlobal, inRegion, inZone, surround } from "../incumbent/configs/surroundings.ts";

export const TEMPLATE = "google_compute_instance_template";
export const GROUP = "google_compute_instance_group_manager";
export const REGION_GROUP = "google_compute_region_instance_group_manager";
export const MEMBER = "google_compute_per_instance_config";
export const BOOT = { source_image: "debian-cloud/debian-12" };
/** The gentlest proactive policy, under which a VM suffers just what the difference needs. */
export const GENTLE = { type: "PROACTIVE", minimal_action: "REFRESH", max_surge_fixed: 0, max_unavailable_fixed: 1 };

export interface Case {
  /** The resources before and after. They all have the case's name, as does the start of each VM's. */
  before(name: string): Config;
  after(name: string): Config;
  /** What the VMs suffer. */
  level: Level;
  /** What is announced, where the plan can only give a bound. */
  bound?: Level;
  /** The same for the guard, if it knows less than `explain`. */
  guardBound?: Level;
  says?: RegExp;
  /** The type whose entry tells. By default, the zonal group. */
  at?: string;
  /** Its VMs are stateless and are removed, not updated. */
  shrinks?: boolean;
  /** The emulator may leave the VMs alone, although the level must be announced. */
  mayBeSpared?: boolean;
  fails?: RegExp;
  /** What is announced and suffered instead if Steady has the group. */
  served?: { level: Level; fails?: RegExp };
  /** Runs between the two applies. */
  meanwhile?(emulator: Emulator, name: string): void | Promise<void>;
}

export function seedForCases(emulator: Emulator): void {
  surround(emulator);
  emulator.add(inGlobal("networks/auto"), { autoCreateSubnetworks: true });
  emulator.add(inRegion("subnetworks/shared"), { ipCidrRange: "10.7.0.0/24" });
  emulator.add(inZone("disks/shared"));
}

export const template = (name: string, body: Body = {}, type = TEMPLATE): Config => ({
  [`${type}.${name}`]: {
    name_prefix: `${name}-`,
    machine_type: "n2-standard-4",
    disk: [BOOT],
    network_interface: [{ network: "default" }],
    lifecycle: { create_before_destroy: true },
    ...body,
  },
});

export const versionOf = (name: string, rest: Body = {}): Body => ({
  instance_template: ref(`${TEMPLATE}.${name}`, "self_link"),
  ...rest,
});

export const group = (name: string, body: Body = {}, type = GROUP): Config => ({
  [`${type}.${name}`]: {
    name,
    base_instance_name: name,
    target_size: 1,
    version: [versionOf(name)],
    update_policy: GENTLE,
    ...body,
  },
});

export const vmsOf = (emulator: Emulator, name: string) =>
  [ZONE, ...["b", "c", "f"].map((zone) => `${REGION}-${zone}`)]
    .flatMap((zone) => emulator.list(`projects/${PROJECT}/zones/${zone}/instances`))
    .filter((vm) => String(vm.name).startsWith(`${name}-`));

/** A disk that is made anew keeps its name, so only its id tells. */
export function withDevices(emulator: Emulator, name: string) {
  const devicesOf = ({ disks, networkInterfaces }) => [
    ...disks.map(({ source, mode }) => `${source && emulator.get(source)?.id} ${mode}`),
    ...networkInterfaces.map((nic) => nic.name),
  ];
  return vmsOf(emulator, name).map((vm) => ({ id: vm.id, name: vm.name, devices: devicesOf(vm) }));
}

/** The worst that happened to the VMs `was`, and to how many. */
export function sufferingOf(emulator: Emulator, name: string, was, shrinks = false): { level: Level; count: number } {
  const now = new Map(withDevices(emulator, name).map((vm) => [vm.id, vm]));
  const down = new Set(emulator.outages().map(({ vm }) => vm));
  const kept = (vm) => (device: string) => now.get(vm.id).devices.includes(device);
  const tests: [Level, (vm) => boolean][] = [
    [shrinks ? "interrupt" : "replace", (vm) => !now.has(vm.id)],
    ["restart", (vm) => down.has(vm.name)],
    ["interrupt", (vm) => !vm.devices.every(kept(vm))],
  ];
  for (const [level, test] of tests) if (was.some(test)) return { level, count: was.filter(test).length };
  return { level: "live", count: 0 };
}

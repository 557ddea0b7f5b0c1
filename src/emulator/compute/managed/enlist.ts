/** A new member's name, zone, version and machine. */
import { nameOf } from "../../world.ts";
import { hasCapacity } from "../instances/power.ts";
import { scopeOf } from "../paths.ts";
import { digest } from "../store.ts";
import type { Properties } from "../templates/shapes.ts";
import { counted, type Fleet, type Member, recipeFor, type Target, zonesIn } from "./fleet.ts";
import type { PreservedState, Version } from "./shapes.ts";

export function runs(fleet: Fleet, { recipe, next = recipe }: Member, version: Version): boolean {
  const wanted = recipeFor(fleet, version);
  return next.template === wanted.template && next.version === wanted.version;
}

/** The group's zones with their running members, the emptiest first. */
export function byZone(fleet: Fleet): [zone: string, members: Member[]][] {
  const members = counted(fleet, "RUNNING");
  return zonesIn(fleet.path, fleet.group)
    .map((zone): [string, Member[]] => [zone, members.filter(({ vm }) => scopeOf(vm) === zone)])
    .sort((a, b) => a[1].length - b[1].length);
}

export function isNameTaken(fleet: Fleet, name: string): boolean {
  const { world, path, group, ledger } = fleet;
  return (
    ledger.members.some(({ vm }) => nameOf(vm) === name) ||
    zonesIn(path, group).some((zone) => world.get(`${zone}/instances/${name}`))
  );
}

/** "web" gives "web-x7k2", and "web-###" gives "web-001", or with "[5]" after it "web-005". */
function newName(fleet: Fleet): string {
  const [, base, hashes, first = "1"] =
    /^(.*?)(?:-(#+)(?:\[(\d+)\])?)?$/.exec(fleet.group.baseInstanceName ?? "") ?? [];
  for (;;) {
    const nth = fleet.world.next(`members of ${fleet.group.id}`);
    const suffix = hashes
      ? String(Number(first) + nth - 1).padStart(hashes.length, "0")
      : (digest([fleet.group.id, nth]).readUInt32BE() % 36 ** 4).toString(36).padStart(4, "0");
    if (!isNameTaken(fleet, `${base}-${suffix}`)) return `${base}-${suffix}`;
  }
}

/** The best-ranked machine type that has capacity, and Spot once the group has its share of standard VMs. */
function flexibleChoice(fleet: Fleet): Properties | undefined {
  const { instanceSelections = {}, provisioningModelMix: mix } = fleet.group.instanceFlexibilityPolicy ?? {};
  const offers = Object.values(instanceSelections)
    .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))
    .flatMap(({ machineTypes = [], rank: _, ...rest }) =>
      machineTypes.map((machineType) => ({ ...rest, machineType })),
    );
  const offer = offers.find(({ machineType }) => hasCapacity(fleet.world, machineType)) ?? offers[0];
  if (!mix) return offer;
  const members = counted(fleet, "RUNNING");
  const { standardCapacityBase: base = 0, standardCapacityPercentAboveBase: percent = 0 } = mix;
  const share = base + Math.ceil((Math.max(0, members.length + 1 - base) * percent) / 100);
  if (members.filter(({ chosen }) => !chosen?.scheduling).length < share) return offer;
  return {
    ...offer,
    scheduling: {
      provisioningModel: "SPOT",
      preemptible: true,
      automaticRestart: false,
      onHostMaintenance: "TERMINATE",
    },
  };
}

export function enlist(fleet: Fleet, target: Target, name = newName(fleet), config?: PreservedState): Member {
  const { versions = [], distributionPolicy } = fleet.group;
  const members = counted(fleet, "RUNNING");
  const isShort = (version: Version) =>
    members.filter((member) => runs(fleet, member, version)).length < (version.targetSize?.calculated ?? 0);
  const version =
    versions.find(isShort) ??
    versions.find(({ instanceTemplate }) => instanceTemplate === fleet.group.instanceTemplate);
  const zones = byZone(fleet).map(([zone]) => zone);
  const ofDisk = zones.find((zone) =>
    Object.values(config?.disks ?? {}).some(({ source }) => source?.includes(`${zone}/`)),
  );
  const zone = ofDisk ?? zones.at(distributionPolicy?.targetShape === "ANY_SINGLE_ZONE" ? -1 : 0);
  const recipe = recipeFor(fleet, version, config);
  const member: Member = {
    vm: `${zone}/instances/${name}`,
    target,
    action: "CREATING",
    recipe,
    config,
    chosen: flexibleChoice(fleet),
  };
  fleet.ledger.members.push(member);
  return member;
}

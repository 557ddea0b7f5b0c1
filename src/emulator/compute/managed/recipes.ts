/** The VM that a recipe gives, and what it takes to go from one recipe to another. */
import type { World } from "../../world.ts";
import { pathOf, projectOf } from "../paths.ts";
import { numberOf } from "../projects.ts";
import type { Address, AttachedDisk, Instance } from "../shapes.ts";
import { same } from "../store.ts";
import { requestFrom } from "../templates/instantiate.ts";
import { type Fleet, type Member, type Recipe, recipeFor } from "./fleet.ts";
import type { Level, PreservedState } from "./shapes.ts";

const byNumber = (path: string) => path.replace(/^projects\/[^/]+/, `projects/${numberOf(projectOf(path))}`);

function ipOf(world: World, kept: { ipAddress?: { address?: string; literal?: string } } | undefined) {
  const { address, literal } = kept?.ipAddress ?? {};
  return address ? world.need<Address>(pathOf(address)).address : literal;
}

function applyState(
  world: World,
  request: Instance,
  { disks = {}, internalIPs, externalIPs }: PreservedState = {},
): void {
  for (const [deviceName, { source, mode }] of Object.entries(disks)) {
    const others = request.disks ?? [];
    const index = others.findIndex((disk) => disk.deviceName === deviceName);
    const disk: AttachedDisk = {
      ...others[index],
      deviceName,
      source,
      mode,
      autoDelete: false,
      initializeParams: undefined,
    };
    request.disks = index < 0 ? [...others, disk] : others.with(index, disk);
  }
  for (const [index, nic] of (request.networkInterfaces ?? []).filter(({ vlan }) => !vlan).entries()) {
    nic.networkIP = ipOf(world, internalIPs?.[`nic${index}`]) ?? nic.networkIP;
    const natIP = ipOf(world, externalIPs?.[`nic${index}`]);
    if (natIP) nic.accessConfigs = [{ ...nic.accessConfigs?.[0], natIP }];
  }
}

export function requestFor(fleet: Fleet, member: Member, recipe: Recipe, kept = member.kept): Instance {
  const { templates } = fleet.ledger;
  // A seeded VM whose own template is unknown comes back with the group's.
  const known = templates[recipe.template]?.properties ? recipe.template : recipeFor(fleet, undefined).template;
  const { link, properties } = templates[known] ?? {};
  const { disks: chosenDisks = [], scheduling, ...chosen } = member.chosen ?? {};
  const disks = new Map(
    [...(properties?.disks ?? []), ...chosenDisks].map((disk) => [disk.boot || disk.deviceName, disk]),
  );
  const request = requestFrom(
    { ...properties, ...chosen, scheduling: { ...properties?.scheduling, ...scheduling }, disks: [...disks.values()] },
    member.vm,
  );
  const metadata = {
    ...Object.fromEntries((request.metadata?.items ?? []).map(({ key = "", value }) => [key, value])),
    ...recipe.common?.metadata,
    ...recipe.own?.metadata,
    "instance-template": byNumber(pathOf(link)),
    "created-by": byNumber(fleet.path),
  };
  request.metadata = { items: Object.entries(metadata).map(([key, value]) => ({ key, value })) };
  request.labels = { ...request.labels, ...recipe.common?.labels };
  applyState(fleet.world, request, kept);
  applyState(fleet.world, request, recipe.own);
  return request;
}

/** Google's table for groups, which is far coarser than the one for `instances.update`. */
export function levelNeeded(fleet: Fleet, member: Member, next: Recipe): Level {
  if (!fleet.ledger.templates[member.recipe.template]?.properties) return "REPLACE";
  const [was, is] = [member.recipe, next].map((recipe) => {
    const {
      machineType,
      metadata,
      labels,
      tags,
      disks = [],
      networkInterfaces: nics = [],
      ...rest
    } = requestFor(fleet, member, recipe, {});
    const items = metadata?.items
      ?.filter(({ key }) => key !== "instance-template")
      .map(({ key, value }) => `${key}=${value}`);
    const isFixed = (disk: AttachedDisk) => disk.boot || disk.type === "SCRATCH";
    return {
      REPLACE: [rest, disks.filter(isFixed).map((disk) => ({ ...disk, index: 0 })), nics.filter(({ vlan }) => !vlan)],
      RESTART: machineType,
      REFRESH: [items?.sort(), { labels }, tags?.items?.toSorted() ?? [], disks, nics],
    };
  });
  return (["REPLACE", "RESTART", "REFRESH"] as const).find((level) => !same(was?.[level], is?.[level])) ?? "NONE";
}

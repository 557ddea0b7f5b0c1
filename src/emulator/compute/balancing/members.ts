/** Who is in an instance group. The group's own object shows only how many. */
import type { World } from "../../world.ts";
import { update } from "../store.ts";

const MEMBERS = "groupMembers";
const placeOf = (group: string) => `${MEMBERS}/${encodeURIComponent(group)}`;

type Members = { group: string; instances: string[] };

export const membersOf = (world: World, group: string) => world.get<Members>(placeOf(group))?.instances ?? [];

export function setMembers(world: World, group: string, instances: string[]): void {
  world.put(placeOf(group), instances.length > 0 ? { group, instances } : undefined);
}

export function leaveGroups(world: World, vm: string): void {
  for (const { group, instances } of world.list<Members>(MEMBERS)) {
    if (!instances.includes(vm)) continue;
    const others = instances.filter((member) => member !== vm);
    setMembers(world, group, others);
    update(world, group, (object) => Object.assign(object, { size: others.length }));
  }
}

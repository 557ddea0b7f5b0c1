/** Which members are out of date, and which of them the update policy lets change now. */

import { isDeepStrictEqual } from "node:util";
import { invalid } from "../../errors.ts";
import type { Instance } from "../shapes.ts";
import { runs } from "./enlist.ts";
import { assign, counted, type Fleet, fail, isLeaving, type Member, type Recipe, recipeFor } from "./fleet.ts";
import { exceeds } from "./policy.ts";
import { levelNeeded } from "./recipes.ts";
import type { Level, Version } from "./shapes.ts";

const ACTION_OF = { REFRESH: "REFRESHING", RESTART: "RESTARTING", REPLACE: "RECREATING" } as const;
/** A gentler action in place of one of these would leave the VM halfway. */
const POWER_CHANGES = ["RESTARTING", "STOPPING", "STARTING", "SUSPENDING", "RESUMING"];

/** Unlike `same`, it tells an empty metadata value from none. */
export const alike = (a: unknown, b: unknown) =>
  isDeepStrictEqual(JSON.parse(JSON.stringify([a])), JSON.parse(JSON.stringify([b])));

export const isAvailable = ({ world }: Fleet, { vm, action }: Member) =>
  action === "NONE" && world.get<Instance>(vm)?.status === "RUNNING";

/** What each member should be made from. A member keeps its version for as long as that has room. */
export function wantedRecipes(fleet: Fleet): Map<Member, Recipe> {
  const { versions = [], instanceTemplate } = fleet.group;
  const main = versions.find((version) => version.instanceTemplate === instanceTemplate);
  const room = new Map(versions.map((version) => [version, version.targetSize?.calculated ?? 0]));
  const take = (fits: (version: Version) => boolean) => {
    const version = versions.find((candidate) => (room.get(candidate) ?? 0) > 0 && fits(candidate));
    if (version) room.set(version, (room.get(version) ?? 0) - 1);
    return version;
  };
  const running = counted(fleet, "RUNNING");
  const own = running.map((member) => take((version) => runs(fleet, member, version)));
  const wanted = new Map(running.map((member, index) => [member, own[index] ?? take(() => true) ?? main]));
  for (const member of [...counted(fleet, "STOPPED"), ...counted(fleet, "SUSPENDED")])
    wanted.set(member, versions.find((version) => runs(fleet, member, version)) ?? main);
  return new Map([...wanted].map(([member, version]) => [member, recipeFor(fleet, version, member.config)]));
}

export const outdated = (fleet: Fleet) =>
  [...wantedRecipes(fleet)].filter(([member, recipe]) => !alike(member.next ?? member.recipe, recipe));

export function levelFor(fleet: Fleet, member: Member, recipe: Recipe, floor: Level): Level {
  const needed = levelNeeded(fleet, member, recipe);
  return exceeds(floor, needed) ? floor : needed;
}

export const tooDisruptive = (field: string, ceiling: Level, { vm }: Member, level: Level) =>
  invalid(
    field,
    ceiling,
    `Effective update action for the instance '${vm}' is ${level}, which is greater than the most disruptive allowed action ${ceiling}.`,
  );

/** Updates a member under its own name. */
export function updateInPlace(fleet: Fleet, member: Member, recipe: Recipe, level: Level): void {
  // A VM that is not there, or is about to be made anew, has nothing to refresh.
  const isMade = fleet.world.get(member.vm) && !member.action.includes("CREATING");
  if (member.action === "CREATING" && !fleet.world.get(member.vm))
    Object.assign(member, { recipe, failure: undefined });
  else if (!isMade) assign(member, "RECREATING", recipe);
  else if (level !== "REPLACE" && POWER_CHANGES.includes(member.action)) assign(member, "RESTARTING", recipe);
  else if (level !== "NONE") assign(member, ACTION_OF[level], recipe);
  else if (member.next) assign(member, "REFRESHING", recipe);
  else member.recipe = recipe;
}

/** Refuses a proactive update that would break the policy's own ceiling. */
export function checkCeiling(fleet: Fleet): void {
  const { type, mostDisruptiveAllowedAction: ceiling = "REPLACE" } = fleet.group.updatePolicy ?? {};
  for (const [member, recipe] of type === "PROACTIVE" ? outdated(fleet) : []) {
    const level = levelNeeded(fleet, member, recipe);
    if (exceeds(level, ceiling))
      throw tooDisruptive("resource.updatePolicy.mostDisruptiveAllowedAction", ceiling, member, level);
  }
}

export function roll(fleet: Fleet): void {
  const { group, ledger } = fleet;
  const {
    minimalAction = "REPLACE",
    mostDisruptiveAllowedAction: ceiling = "REPLACE",
    ...policy
  } = group.updatePolicy ?? {};
  const allowed = policy.maxUnavailable?.calculated ?? 0;
  let down = (group.targetSize ?? 0) - ledger.members.filter((member) => isAvailable(fleet, member)).length;
  /** A member that is down already costs nothing more. */
  const mayGoDown = (member: Member, limit: number) => {
    if (!isAvailable(fleet, member)) return true;
    if (down >= limit) return false;
    down += 1;
    return true;
  };
  const superseded = ledger.members.filter((member) => member.superseded);
  for (const member of superseded) if (!isLeaving(member) && mayGoDown(member, allowed)) assign(member, "DELETING");
  if (policy.type !== "PROACTIVE") return;

  let surge = (policy.maxSurge?.calculated ?? 0) - superseded.length;
  for (const [member, recipe] of outdated(fleet)) {
    if (member.action !== "NONE" && member.action !== "VERIFYING" && !member.failure) continue;
    const hasRoom = surge > 0 || down < Math.max(allowed, 1) || !isAvailable(fleet, member);
    if (!hasRoom) continue;
    const level = levelFor(fleet, member, recipe, minimalAction);
    if (exceeds(level, ceiling)) {
      const { message } = tooDisruptive("mostDisruptiveAllowedAction", ceiling, member, level);
      fail(fleet, member, { code: "INVALID_FIELD_VALUE", message });
    } else if (level !== "REPLACE" || policy.replacementMethod === "RECREATE") {
      // No surge can stand in for these, so one at a time goes even where none may be unavailable.
      if (level === "NONE" || mayGoDown(member, Math.max(allowed, 1))) updateInPlace(fleet, member, recipe, level);
    } else if (surge > 0 && isAvailable(fleet, member)) {
      surge -= 1;
      member.superseded = true;
    } else if (mayGoDown(member, allowed)) {
      surge -= 1;
      member.superseded = true;
      assign(member, "DELETING");
    }
  }
}

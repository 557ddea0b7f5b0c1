/** The lists of a group's members, per-instance configs and errors. */
import type { JsonObject } from "../../types.ts";
import { nameOf } from "../../world.ts";
import type { Read } from "../collection.ts";
import type { Guests } from "../guests/guests.ts";
import { listQuery, page } from "../lists.ts";
import { linkTo } from "../paths.ts";
import type { Instance } from "../shapes.ts";
import { fingerprint, pruned } from "../store.ts";
import { type Fleet, type Member, openFleet, versionOf } from "./fleet.ts";
import { alike } from "./roll.ts";
import type { Manager } from "./shapes.ts";
import { healthOf } from "./watch.ts";

const TARGET_OF: Record<string, string> = { DELETING: "DELETED", ABANDONING: "ABANDONED" };

function managedInstance(fleet: Fleet, guests: Guests, member: Member): JsonObject {
  const vm = fleet.world.get<Instance>(member.vm);
  const detailedHealthState = vm && healthOf(fleet, guests, member);
  const { machineType, minCpuPlatform } = member.chosen ?? {};
  return pruned({
    instance: linkTo(member.vm),
    name: nameOf(member.vm),
    id: vm?.id,
    instanceStatus: vm?.status,
    currentAction: member.action,
    targetStatus: TARGET_OF[member.action] ?? member.target,
    version: versionOf(fleet, member.next ?? member.recipe),
    instanceHealth: detailedHealthState && [
      { healthCheck: fleet.group.autoHealingPolicies?.[0]?.healthCheck, detailedHealthState },
    ],
    lastAttempt: member.failure && { errors: { errors: [member.failure] } },
    preservedStateFromConfig: member.recipe.own,
    preservedStateFromPolicy: member.kept,
    propertiesFromFlexibilityPolicy: machineType && { machineType, minCpuPlatform },
  });
}

function configOf({ vm, config, recipe, next, action }: Member): JsonObject[] {
  const preservedState = config ?? recipe.own;
  if (!preservedState) return [];
  const isApplying = action === "CREATING" || (next && alike(next.own, config));
  const pending = config ? (isApplying ? "APPLYING" : "UNAPPLIED") : isApplying ? "DELETING" : "UNAPPLIED_DELETION";
  const status = alike(recipe.own, config) && action !== "CREATING" ? "EFFECTIVE" : pending;
  return [{ name: nameOf(vm), preservedState, status, fingerprint: fingerprint(preservedState) }];
}

function listing(
  verb: "GET" | "POST",
  key: string,
  fields: string,
  all: (fleet: Fleet, guests: Guests) => JsonObject[],
): Read<Manager> {
  return {
    verb,
    query: listQuery,
    serve(group, _body, subject, { guests }) {
      const objects = all(openFleet(subject, group), guests);
      // A pageless group ignores the paging parameters.
      const isPageless = key === "managedInstances" && group.listManagedInstancesResults !== "PAGINATED";
      const { filter = "" } = subject.query;
      const paged = (some: JsonObject[], query: Record<string, string>) => page(some, query, fields.split(" "));
      const { items, more } = isPageless
        ? { items: objects.filter(paged([], { filter }).covers), more: false as const }
        : paged(objects, subject.query);
      // An error has no name. It was given one only to keep its place in the pages.
      const shown = fields.includes("name") ? items : items.map(({ name: _, ...rest }) => rest);
      return { ...(shown.length > 0 && { [key]: shown }), ...more };
    },
  };
}

export const groupReads: Record<string, Read<Manager>> = {
  listManagedInstances: listing(
    "POST",
    "managedInstances",
    "name id instance instanceStatus currentAction version",
    (fleet, guests) => fleet.ledger.members.map((member) => managedInstance(fleet, guests, member)),
  ),
  listPerInstanceConfigs: listing("POST", "items", "name status", ({ ledger }) => ledger.members.flatMap(configOf)),
  listErrors: listing("GET", "items", "error instanceActionDetails timestamp", ({ ledger }) =>
    ledger.errors.map((error) => ({ ...pruned(error), name: String(9e15 - Date.parse(String(error.timestamp))) })),
  ),
};

// What a change does to a group's VMs, and the words for it.

import type { Level } from "../../core/declare/index.ts";
import { countOf, type Loss, loss } from "../../core/declare/index.ts";

import type { Action, Bounds, Difference, Treatment } from "./action.ts";
import type { Property } from "./fields.ts";

export interface Impact<Cause = Property> {
  level: Level;
  causes: Cause[];
  losses?: Loss[];
  notes: string[];
  /** Why the API will refuse the change. */
  fails?: string[];
}

const DONE: Record<Action, string> = {
  NONE: "left running",
  REFRESH: "refreshed",
  RESTART: "restarted",
  REPLACE: "replaced",
};

/** "7 VMs will be replaced". Unless `isExact`, the count is the most that it can be. */
export function showTreatment({ action, certain, isRefused }: Treatment, who: string, isExact = true): string {
  const mood = isRefused ? "would" : certain && isExact ? "will" : "may";
  return `${isExact ? "" : "Up to "}${who} ${mood} be ${DONE[action]}`;
}

/** Why a treatment is what it is, if that is not simply what the difference needs. */
export function reasonsFor(treatment: Treatment, { most }: Difference, { floor, ceiling }: Bounds) {
  const { action, certain, isRefused } = treatment;
  const beyond = `most_disruptive_allowed_action is ${ceiling}`;
  if (isRefused) return { notes: [], fails: [`The update needs ${action}, and ${beyond}. No VM is changed.`] };
  const notes = certain
    ? action !== most && [
        `minimal_action asks for ${floor}. The difference itself needs ${most === "NONE" ? "nothing" : `only ${most}`}.`,
      ]
    : [
        `The policy allows from ${floor} to ${ceiling}, and ${action} is the most that this can come to.`,
        ...(action === most ? [] : ["If the update needs more than that, it fails."]),
      ];
  return { notes: notes || [], fails: [] };
}

export function lossesOf({ action, certain }: Treatment, { detaches }: Difference, count: number): Loss[] {
  if (action === "REPLACE") return [loss("groupVms", "", { count, certain })];
  return detaches && action !== "NONE" ? [loss("groupDevices", "", { certain })] : [];
}

export const vms = (count: number): string => countOf(count, "VM");

const ARGUMENTS: Record<string, string> = {
  disks: "disk",
  networkInterfaces: "network_interface",
  serviceAccounts: "service_account",
  guestAccelerators: "guest_accelerator",
  description: "instance_description",
};

export function showDifference({ properties, most }: Difference): string[] {
  if (most === "NONE") return ["The new template gives the same VM as the old one."];
  const names = properties.map((name) => ARGUMENTS[name] ?? name.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`));
  return names.length > 0 ? [`The templates differ in ${names.sort().join(", ")}.`] : [];
}

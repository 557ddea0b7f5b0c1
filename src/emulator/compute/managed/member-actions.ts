/** The calls that name members of a group. Each only records what is to happen, and the engine does it. */
import { ApiError, invalid, required, staleFingerprint } from "../../errors.ts";
import { asPatch, patched } from "../../merge-patch.ts";
import { flag, listOf, type MessageShape, message, text } from "../../shape.ts";
import type { JsonObject } from "../../types.ts";
import { nameOf } from "../../world.ts";
import { checkName } from "../checks.ts";
import { type Action, action } from "../collection.ts";
import { linkTo } from "../paths.ts";
import { lookUp, resolve, type Subject } from "../references.ts";
import { fingerprint } from "../store.ts";
import { enlist, isNameTaken } from "./enlist.ts";
import {
  assign,
  autoscalerOf,
  changeSize,
  type Fleet,
  isLeaving,
  type Member,
  openFleet,
  setTarget,
  type Target,
} from "./fleet.ts";
import { calculate, checkStateful, exceeds } from "./policy.ts";
import { levelFor, tooDisruptive, updateInPlace, wantedRecipes } from "./roll.ts";
import { isStateful, settle } from "./settle.ts";
import { InstanceConfig, level, type Manager, type PreservedState } from "./shapes.ts";

const FIELD = "resource.instances";
const instances = listOf(text);

export function checkFleet(fleet: Fleet): void {
  if (isStateful(fleet)) checkStateful(fleet.group, Boolean(autoscalerOf(fleet.world, fleet.path)));
  const common = fleet.group.allInstancesConfig?.properties?.metadata ?? {};
  const keys = fleet.ledger.members.flatMap(({ config }) => Object.keys(config?.metadata ?? {}));
  const shared = keys.find((key) => Object.hasOwn(common, key));
  if (shared) throw invalid("resource.allInstancesConfig", shared, "A key cannot also be in a per-instance config.");
}

export function onFleet<B extends JsonObject>(
  body: MessageShape<B>,
  change: (fleet: Fleet, body: B, subject: Subject) => void,
  options: Pick<Action<Manager>, "verb" | "query"> = {},
): Action<Manager> {
  return action<Manager, B>(body, {
    ...options,
    apply(group, request, subject) {
      const fleet = openFleet(subject, group);
      change(fleet, request, subject);
      checkFleet(fleet);
      settle(fleet);
    },
  });
}

function named(fleet: Fleet, subject: Subject, links: string[] = [], skipInvalid = false): Member[] {
  required(FIELD, links[0]);
  return [...new Set(links)].flatMap((link) => {
    const vm = resolve(subject, FIELD, link, "instances");
    const member = fleet.ledger.members.find((candidate) => candidate.vm === vm && !isLeaving(candidate));
    if (member || skipInvalid) return member ?? [];
    throw new ApiError(400, "memberNotFound", `The resource '${vm}' is not a member of '${fleet.path}'.`);
  });
}

function dismiss(fleet: Fleet, members: Member[], how: "DELETING" | "ABANDONING"): void {
  for (const member of members) {
    if (how === "ABANDONING" && member.due !== undefined)
      throw invalid(FIELD, member.vm, `The instance is ${member.action}.`);
    if (!member.superseded) changeSize(fleet, member.target, -1);
    assign(member, how);
  }
}

/** With `force`, a VM goes to rest without waiting out the standby policy's delay. */
const retarget = (from: Target, to: Target, force?: string) =>
  onFleet(message({ ...(force && { [force]: flag }), instances }), (fleet, body, subject) => {
    for (const member of named(fleet, subject, body.instances)) {
      if (member.target !== from) throw invalid(FIELD, member.vm, `The instance's target status is not ${from}.`);
      changeSize(fleet, from, -1);
      changeSize(fleet, to, 1);
      if (Object.values<unknown>(body).includes(true) && member.action === "VERIFYING") assign(member, "NONE");
      setTarget(member, to);
    }
  });

function storedState(subject: Subject, given: PreservedState = {}): PreservedState {
  const field = "resource.preservedState";
  const state = structuredClone(given);
  for (const disk of Object.values(state.disks ?? {})) {
    const source = linkTo(lookUp(subject, `${field}.disks.source`, disk.source, "disks")[0]);
    Object.assign(disk, { autoDelete: "NEVER", mode: "READ_WRITE", ...disk, source });
  }
  for (const ip of [state.internalIPs, state.externalIPs].flatMap((ips) => Object.values(ips ?? {}))) {
    ip.autoDelete ??= "NEVER";
    if (ip.ipAddress?.address)
      ip.ipAddress.address = linkTo(lookUp(subject, `${field}.ipAddress`, ip.ipAddress.address, "addresses")[0]);
  }
  return Object.fromEntries(Object.entries(state).filter(([, entries]) => Object.keys(entries ?? {}).length > 0));
}

function createMember(fleet: Fleet, name: string | undefined, config: PreservedState): void {
  if (isNameTaken(fleet, checkName(`${FIELD}.name`, name)))
    throw new ApiError(
      400,
      "memberAlreadyExists",
      `The instance '${name}' is already a member of '${fleet.path}', or its name is taken.`,
    );
  changeSize(fleet, "RUNNING", 1);
  calculate(fleet.group);
  enlist(fleet, "RUNNING", name, config);
}

const memberCalled = ({ ledger }: Fleet, name: string | undefined) =>
  ledger.members.find((member) => nameOf(member.vm) === name && !isLeaving(member));

const setConfigs = (isPatch: boolean) =>
  onFleet(
    message({ perInstanceConfigs: listOf(asPatch(InstanceConfig)) }),
    (fleet, { perInstanceConfigs = [] }, subject) => {
      for (const given of perInstanceConfigs) {
        const member = memberCalled(fleet, String(given.name));
        const config = patched<InstanceConfig>(
          InstanceConfig,
          isPatch ? { preservedState: member?.config } : {},
          given,
        );
        if (config.fingerprint && member?.config && config.fingerprint !== fingerprint(member.config))
          throw staleFingerprint("per-instance config");
        const state = storedState(subject, config.preservedState);
        if (member) member.config = state;
        else createMember(fleet, config.name, state);
      }
    },
  );

export const memberActions: Record<string, Action<Manager>> = {
  deleteInstances: onFleet(message({ instances, skipInstancesOnValidationError: flag }), (fleet, body, subject) =>
    dismiss(fleet, named(fleet, subject, body.instances, body.skipInstancesOnValidationError), "DELETING"),
  ),
  abandonInstances: onFleet(message({ instances }), (fleet, body, subject) =>
    dismiss(fleet, named(fleet, subject, body.instances), "ABANDONING"),
  ),
  recreateInstances: onFleet(message({ instances }), (fleet, body, subject) => {
    const wanted = wantedRecipes(fleet);
    for (const member of named(fleet, subject, body.instances)) assign(member, "RECREATING", wanted.get(member));
  }),
  applyUpdatesToInstances: onFleet(
    message({ instances, allInstances: flag, minimalAction: level, mostDisruptiveAllowedAction: level }),
    (fleet, { minimalAction = "NONE", mostDisruptiveAllowedAction: ceiling = "REPLACE", ...body }, subject) => {
      if (body.allInstances && body.instances?.length)
        throw invalid(FIELD, "", "Cannot be given together with allInstances.");
      const wanted = wantedRecipes(fleet);
      for (const member of body.allInstances ? wanted.keys() : named(fleet, subject, body.instances)) {
        const recipe = wanted.get(member) ?? member.recipe;
        const needed = levelFor(fleet, member, recipe, minimalAction);
        if (exceeds(needed, ceiling))
          throw tooDisruptive("resource.mostDisruptiveAllowedAction", ceiling, member, needed);
        updateInPlace(fleet, member, recipe, needed);
      }
    },
  ),
  stopInstances: retarget("RUNNING", "STOPPED", "forceStop"),
  startInstances: retarget("STOPPED", "RUNNING"),
  suspendInstances: retarget("RUNNING", "SUSPENDED", "forceSuspend"),
  resumeInstances: retarget("SUSPENDED", "RUNNING"),
  createInstances: onFleet(message({ instances: listOf(InstanceConfig) }), (fleet, body, subject) => {
    for (const { name, preservedState } of required(FIELD, body.instances))
      createMember(fleet, name, storedState(subject, preservedState));
  }),
  updatePerInstanceConfigs: setConfigs(false),
  patchPerInstanceConfigs: setConfigs(true),
  deletePerInstanceConfigs: onFleet(message({ names: listOf(text) }), (fleet, { names = [] }) => {
    for (const member of names.flatMap((name) => memberCalled(fleet, name) ?? [])) member.config = undefined;
  }),
};

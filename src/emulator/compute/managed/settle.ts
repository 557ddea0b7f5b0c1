/** Decides what each member does next, and shows that in the group. It touches no VM, so a call can run it. */
import type { JsonObject } from "../../types.ts";
import { type InstanceGroup, withPorts } from "../balancing/instance-groups.ts";
import { membersOf, setMembers } from "../balancing/members.ts";
import { linkTo } from "../paths.ts";
import type { Subject } from "../references.ts";
import { fingerprint, identity, same, save, timestamp } from "../store.ts";
import { ACTIONS, autoscalerOf, type Fleet, instanceGroupOf, ledgerPath, openFleet, recipeFor } from "./fleet.ts";
import { calculate, hasStatefulPolicy } from "./policy.ts";
import { alike, outdated, roll } from "./roll.ts";
import type { Manager } from "./shapes.ts";
import { followAutoscaler, grow, redistribute, shrink } from "./sizing.ts";

/** These change by themselves, or through another object. */
const NOT_FINGERPRINTED = ["fingerprint", "status", "currentActions", "targetSize", "calculated", "namedPorts"];

export const isStateful = ({ group, ledger }: Fleet) =>
  hasStatefulPolicy(group) || ledger.members.some(({ config, recipe }) => config ?? recipe.own);

function statusOf(fleet: Fleet): JsonObject {
  const { world, path, group, ledger } = fleet;
  const { members } = ledger;
  const common = group.allInstancesConfig?.properties;
  const of = fingerprint(common ?? null);
  if (ledger.revision?.of !== of) ledger.revision = { of, at: timestamp(world) };
  const stale = outdated(fleet);
  const isBehind = members.some(
    ({ superseded, next, recipe }) => superseded || (next && next.template !== recipe.template),
  );
  const isRolling = group.updatePolicy?.type === "PROACTIVE" && stale.some(([member]) => !member.failure);
  return {
    isStable: !isRolling && members.every(({ action, superseded }) => action === "NONE" && !superseded),
    versionTarget: {
      isReached:
        !isBehind &&
        stale.every(([{ recipe }, wanted]) => recipe.template === wanted.template && recipe.version === wanted.version),
    },
    allInstancesConfig: {
      effective: members.every(({ recipe }) => alike(recipe.common, common)),
      currentRevision: common && ledger.revision.at,
    },
    stateful: {
      hasStatefulConfig: isStateful(fleet),
      isStateful: isStateful(fleet),
      perInstanceConfigs: { allEffective: members.every(({ recipe, config }) => alike(recipe.own, config)) },
    },
    autoscaler: autoscalerOf(world, path)?.selfLink,
  };
}

function fillInstanceGroup(fleet: Fleet): void {
  const { world, group, ledger } = fleet;
  const path = instanceGroupOf(fleet.path);
  const vms = ledger.members.map(({ vm }) => vm).filter((vm) => world.get(vm));
  if (!same(vms, membersOf(world, path))) setMembers(world, path, vms);
  const before = world.get<InstanceGroup>(path);
  const { network, subnetwork } =
    ledger.templates[recipeFor(fleet, undefined).template]?.properties?.networkInterfaces?.[0] ?? {};
  const description = `This instance group is controlled by Instance Group Manager '${group.name}'.`;
  const after = {
    ...(before ?? { ...identity(world, path, "instanceGroup"), description }),
    ...withPorts(group.namedPorts),
    network,
    subnetwork,
    size: vms.length,
  };
  if (!same(before, after)) save(world, path, after);
  group.instanceGroup = linkTo(path);
}

/** The same for any order of fields, and with or without the empty ones. */
function settingsOf(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).filter(
    ([key, entry]) => !NOT_FINGERPRINTED.includes(key) && !same(entry, undefined),
  );
  return entries.map(([key, entry]) => [key, settingsOf(entry)]).sort();
}

/** Edits the fleet's group, which the caller saves, and stores the ledger. */
export function settle(fleet: Fleet): void {
  const { world, path, group, ledger } = fleet;
  followAutoscaler(fleet);
  calculate(group);
  shrink(fleet);
  redistribute(fleet);
  roll(fleet);
  grow(fleet);

  const counts = ACTIONS.map((action) => [
    action.toLowerCase().replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    ledger.members.filter((member) => member.action === action).length,
  ]);
  fillInstanceGroup(fleet);
  Object.assign(group, { currentActions: Object.fromEntries(counts), status: statusOf(fleet) });
  group.fingerprint = fingerprint(settingsOf(group));

  const used = new Set(ledger.members.flatMap(({ recipe, next }) => [recipe.template, next?.template]));
  ledger.templates = Object.fromEntries(Object.entries(ledger.templates).filter(([key]) => used.has(key)));
  if (!alike(ledger, world.get(ledgerPath(path)))) world.put(ledgerPath(path), structuredClone(ledger));
}

/** Changes a stored group from outside its own calls. */
export function revise(subject: Subject, change: (fleet: Fleet) => void = () => {}): void {
  const before = subject.world.need<Manager>(subject.path);
  const fleet = openFleet(subject, structuredClone(before));
  change(fleet);
  settle(fleet);
  if (!same(before, fleet.group)) save(subject.world, subject.path, fleet.group);
}

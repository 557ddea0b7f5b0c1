/** What a manager knows of its VMs. It is kept in the world, so a roll goes on after a restart. */
import { badRequest } from "../../errors.ts";
import type { JsonObject } from "../../types.ts";
import { nameOf, type World } from "../../world.ts";
import { metadataValue } from "../guests/attributes.ts";
import { keys } from "../index-keys.ts";
import { collectionOf, linkTo, pathOf, projectOf, scopeOf } from "../paths.ts";
import type { Subject } from "../references.ts";
import type { Instance } from "../shapes.ts";
import { timestamp } from "../store.ts";
import type { Properties, Template } from "../templates/shapes.ts";
import type { AllInstances, Autoscaler, Manager, PreservedState, Version } from "./shapes.ts";

export const LEDGERS = "managedGroups";
const ERRORS_KEPT = 100;

export const ACTIONS = [
  "NONE",
  "CREATING",
  "CREATING_WITHOUT_RETRIES",
  "VERIFYING",
  "RECREATING",
  "DELETING",
  "ABANDONING",
  "RESTARTING",
  "REFRESHING",
  "SUSPENDING",
  "RESUMING",
  "STOPPING",
  "STARTING",
] as const;
export type Action = (typeof ACTIONS)[number];
export type Target = "RUNNING" | "STOPPED" | "SUSPENDED";
export type Failure = { code: string; message: string };

/** All that a VM is made from. */
export type Recipe = {
  /** A key of the ledger's `templates`. */
  template: string;
  version?: string;
  common?: AllInstances;
  own?: PreservedState;
};

export type Member = {
  vm: string;
  target: Target;
  action: Action;
  recipe: Recipe;
  /** What the action under way brings it to. */
  next?: Recipe;
  /** When that action ends. Unset until it has begun. */
  due?: number;
  /** Since when it runs, and since when it has passed its check. */
  startedAt?: number;
  readyAt?: number;
  /** It no longer counts towards the size, and goes as soon as the policy lets it. */
  superseded?: boolean;
  /** Its per-instance config, which `recipe.own` follows once it is applied. */
  config?: PreservedState;
  /** What the stateful policy keeps of it. */
  kept?: PreservedState;
  /** What the flexibility policy chose for it. */
  chosen?: Properties;
  failure?: Failure;
};

export type Ledger = {
  group: string;
  id?: string;
  members: Member[];
  /** By id. A template can be deleted while VMs made from it remain. A seed may not have held its properties. */
  templates: Record<string, { link: string; properties?: Properties }>;
  errors: JsonObject[];
  /** The all-instances config, and when it last changed. */
  revision?: { of: string; at: string };
};

/** A group and its ledger, as copies to edit. */
export interface Fleet {
  world: World;
  path: string;
  group: Manager;
  ledger: Ledger;
}

export const ledgerPath = (group: string) => `${LEDGERS}/${encodeURIComponent(group)}`;
export const instanceGroupOf = (group: string) => group.replace("/instanceGroupManagers/", "/instanceGroups/");
export const subjectAt = (world: World, path: string): Subject => ({ world, path, query: {}, warnings: [] });
export const isLeaving = ({ action }: Member) => action === "DELETING" || action === "ABANDONING";
/** The members that count towards one of the group's three sizes. */
export const counted = ({ ledger }: Fleet, target: Target) =>
  ledger.members.filter((member) => member.target === target && !member.superseded && !isLeaving(member));

export const SIZE_OF = {
  RUNNING: "targetSize",
  STOPPED: "targetStoppedSize",
  SUSPENDED: "targetSuspendedSize",
} as const;

export function changeSize({ group }: Fleet, target: Target, by: number): void {
  group[SIZE_OF[target]] = Math.max(0, (group[SIZE_OF[target]] ?? 0) + by);
}

export const zonesIn = (path: string, group: Manager) =>
  group.distributionPolicy?.zones?.map(({ zone = "" }) => `projects/${projectOf(path)}/zones/${nameOf(zone)}`) ?? [
    scopeOf(path),
  ];

export function autoscalerOf(world: World, group: string): Autoscaler | undefined {
  const path = world.find(keys.usersOf(group)).find((user) => collectionOf(user) === "autoscalers");
  return path ? world.get(path) : undefined;
}

/** Returns the template's key in the ledger. */
function remember({ world, ledger }: Fleet, link: string): string {
  const template = world.get<Template>(pathOf(link));
  const key = template?.id ?? Object.keys(ledger.templates).find((id) => ledger.templates[id]?.link === link) ?? link;
  ledger.templates[key] ??= { link, properties: template?.properties };
  return key;
}

/** What a member would be made from if it were up to date with this version. */
export function recipeFor(fleet: Fleet, version: Version | undefined, own?: PreservedState): Recipe {
  const template = remember(fleet, version?.instanceTemplate ?? fleet.group.instanceTemplate ?? "");
  return { template, version: version?.name || undefined, common: fleet.group.allInstancesConfig?.properties, own };
}

export const versionOf = ({ ledger }: Fleet, { template, version }: Recipe) => ({
  instanceTemplate: ledger.templates[template]?.link,
  name: version,
});

export function assign(member: Member, action: Action, next?: Recipe): void {
  Object.assign(member, { action, next, due: undefined, readyAt: undefined, failure: undefined });
}

export function setTarget(member: Member, target: Target): void {
  const isResting = member.action === "NONE" || member.action === "STOPPING" || member.action === "SUSPENDING";
  if (isResting && member.target !== "RUNNING") assign(member, member.target === "STOPPED" ? "STARTING" : "RESUMING");
  else if (isResting) assign(member, target === "STOPPED" ? "STOPPING" : "SUSPENDING");
  member.target = target;
}

/** An error that only repeats the member's last is listed once. */
export function fail(fleet: Fleet, member: Member, failure: Failure): void {
  if (member.failure?.message === failure.message) return;
  member.failure = failure;
  const instanceActionDetails = {
    action: member.action,
    instance: linkTo(member.vm),
    version: versionOf(fleet, member.next ?? member.recipe),
  };
  const entry = { error: failure, instanceActionDetails, timestamp: timestamp(fleet.world) };
  fleet.ledger.errors = [entry, ...fleet.ledger.errors].slice(0, ERRORS_KEPT);
}

/** A seeded group has no ledger. Its VMs name it, and their template, in their metadata. */
function adopt(fleet: Fleet): void {
  const { world, path, group } = fleet;
  const inProject = (link = "") => link.replace(/^projects\/\d+\//, `projects/${projectOf(path)}/`);
  for (const vm of zonesIn(path, group).flatMap((zone) => world.list<Instance>(`${zone}/instances`))) {
    if (inProject(metadataValue(vm.metadata, "created-by")) !== path) continue;
    const instanceTemplate = linkTo(inProject(metadataValue(vm.metadata, "instance-template")));
    const version = group.versions?.find((other) => other.instanceTemplate === instanceTemplate);
    const target =
      vm.status === "SUSPENDED"
        ? "SUSPENDED"
        : vm.status === "TERMINATED" && group.targetStoppedSize
          ? "STOPPED"
          : "RUNNING";
    const recipe = recipeFor(fleet, version ?? { instanceTemplate });
    fleet.ledger.members.push({ vm: pathOf(vm.selfLink), target, action: "NONE", recipe });
  }
}

/** A node pool's group, or one seeded without its template, is only a count. */
export const isCount = (world: World, path: string, group: Manager) =>
  !world.get(ledgerPath(path)) && !world.get(pathOf(group.instanceTemplate ?? group.versions?.[0]?.instanceTemplate));

export function openFleet({ world, path }: Subject, group: Manager): Fleet {
  if (isCount(world, path, group))
    throw badRequest(`The emulator holds '${path}' as a count of VMs, since it lacks the group's instance template.`);
  const stored = world.get<Ledger>(ledgerPath(path));
  if (stored && stored.id === group.id) return { world, path, group, ledger: structuredClone(stored) };
  const fleet = { world, path, group, ledger: { group: path, id: group.id, members: [], templates: {}, errors: [] } };
  adopt(fleet);
  return fleet;
}

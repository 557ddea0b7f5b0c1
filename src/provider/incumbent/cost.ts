import { type Cost, costAt } from "../../core/cost/cost.ts";
import { loss } from "../../core/cost/loss.ts";
import { isAbandoned } from "../../core/declare/controls.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { worstOf } from "../../core/level.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  distinct,
  hasUnknown,
  isUnknown,
  type Path,
  showPath,
  type Value,
} from "../../core/value.ts";
import { resources } from "../catalogue.ts";
import { costOfForgetting, costOfRemoval, type Facts } from "../offline.ts";
import { changedPaths, differs, toCore, withoutOutputs } from "../plan-values.ts";
import { clusterRules, poolRules } from "./gke.ts";
import { costOfGroup, costOfMember, costOfTemplate, notesOnSource } from "./groups.ts";
import { FROM_TEMPLATE, GROUPS, MEMBERS, type Neighbours, TEMPLATES } from "./neighbours.ts";
import type { Rule } from "./rule.ts";
import { vmRules } from "./vm.ts";

const VM = "google_compute_instance";

/** `like` names the type whose declaration says what a deletion loses. */
const TYPES = new Map<string, { rules: Rule[]; like?: string }>([
  [VM, { rules: vmRules }],
  [FROM_TEMPLATE, { rules: vmRules }],
  ["google_compute_instance_from_machine_image", { rules: vmRules, like: VM }],
  ["google_compute_disk", { rules: [] }],
  ["google_compute_region_disk", { rules: [] }],
  ["google_compute_attached_disk", { rules: [] }],
  ["google_compute_address", { rules: [] }],
  ["google_container_node_pool", { rules: poolRules("") }],
  ["google_container_cluster", { rules: clusterRules }],
]);

/** The types whose cost depends on other objects, so that no table of fields can give it. */
const JOINED = new Map([
  ...TEMPLATES.map((type) => [type, costOfTemplate] as const),
  ...GROUPS.map((type) => [type, costOfGroup] as const),
  ...MEMBERS.map((type) => [type, costOfMember] as const),
]);

const OUTCOMES = { live: "change", interrupt: "interrupt", restart: "down", replace: "replace" } as const;

export const JUDGED_TYPES: readonly string[] = [...TYPES.keys(), ...JOINED.keys()];

export const declarationOf = (type: string): Resource | undefined => resources.find((known) => known.type === type);

/** The declaration that describes a judged type, if one does. */
export const likeOf = (type: string): Resource | undefined => declarationOf(TYPES.get(type)?.like ?? type);

/**
 * What hashicorp/google does when it applies a change, or undefined for a type that is not judged. Pure.
 * The values are shaped as Terraform holds them, with `UNKNOWN` where they are not known. `before` is null for a
 * create and `after` for a deletion. `replaces` is for a replacement that no field causes, as of a tainted object.
 */
export function costUnderIncumbent(
  type: string,
  before: Attributes | null,
  after: Attributes | null,
  replacePaths: readonly Path[] = [],
  replaces = replacePaths.length > 0,
  facts?: Facts,
  neighbours: Neighbours = {},
): Cost | undefined {
  // The incumbent's SDK names the id in every replacement.
  const replacedBy = after && replaces ? replacePaths.filter((path) => showPath(path) !== "id") : undefined;
  const planned = { before, after, replacedBy, neighbours };
  const known = TYPES.get(type);
  if (!known) return JOINED.get(type)?.(planned);
  if (before === null) return costAt("change", "live");
  const resource = likeOf(type);
  if (after === null || replaces) {
    if (!resource) return removeNodes(before, replacedBy);
    const cost = costOfRemoval(resource, toCore(resource.fields, before), replacedBy, facts);
    return { ...cost, notes: [...cost.notes, ...notesOnSource(planned)] };
  }

  const effects = known.rules.flatMap(([patterns, effect]) =>
    patterns
      .flatMap((pattern) => expand(pattern.split("."), before, after))
      .flatMap((path) => {
        const [from = null, to = null] = [at(before, ...path), at(after, ...path)];
        if (!differs(from, to)) return [];
        const [had, has] = [asObject(at(before, ...path.slice(0, -1))), asObject(at(after, ...path.slice(0, -1)))];
        return [{ path, isOpen: hasUnknown(to), ...effect({ from, to, had, has, before, after }) }];
      }),
  );
  const level = worstOf(effects.map((effect) => effect.level));
  const worst = level === "live" ? [] : effects.filter((effect) => effect.level === level);
  const open = worst.filter(({ isOpen }) => isOpen).map(({ path }) => showPath(path));
  const all = (part: "fails" | "notes") => distinct(effects.flatMap((effect) => effect[part] ?? []));
  return costAt(OUTCOMES[level], level, {
    causes:
      level === "live"
        ? withoutOutputs(resource?.fields ?? {}, changedPaths(before, after))
        : worst.map(({ path }) => path),
    losses: distinct(effects.flatMap(({ losses = [] }) => losses)),
    obstacles: all("fails").map((reason) => ({ kind: "expectedFailure", reason })),
    notes: [
      ...all("notes"),
      ...(open.length > 0 ? [`${open.join(", ")} is not known until apply, so the update may prove gentler.`] : []),
    ],
  });
}

/** The paths that a pattern stands for. One that runs into an unknown block yields the fields of the old one. */
function expand([step, ...rest]: string[], before: Value | undefined, after: Value | undefined): Path[] {
  if (step === undefined) return [[]];
  const count = isUnknown(after) ? asList(before).length || 1 : Math.max(asList(before).length, asList(after).length);
  const steps = step === "*" ? Array.from({ length: count }, (_, index) => index) : [step];
  return steps.flatMap((next) => expand(rest, at(before, next), at(after, next)).map((path) => [next, ...path]));
}

/** Steady declares no cluster, so this is all that is known of deleting one. */
function removeNodes(state: Attributes, replacedBy?: readonly Path[]): Cost {
  if (isAbandoned(state)) return costOfForgetting(replacedBy);
  const guard = state.deletion_protection
    ? "deletion_protection"
    : state.deletion_policy === "PREVENT" && "deletion_policy";
  return costAt(replacedBy ? "replace" : "delete", "replace", {
    causes: [...(replacedBy ?? [])],
    losses: [loss("allNodes")],
    obstacles: guard ? [{ kind: "protection", reason: `Its ${guard} forbids deleting it.` }] : [],
  });
}

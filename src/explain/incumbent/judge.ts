import { isAbandoned } from "../../core/declare/controls.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { worstOf } from "../../core/level.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  hasUnknown,
  isUnknown,
  type Path,
  showPath,
  type Value,
} from "../../core/value.ts";
import { resources } from "../../provider/catalogue.ts";
import { distinct, harmless, type Judgement, judgeRemoval, LEFT_BEHIND } from "../judgement.ts";
import { changedPaths, differs, toCore, withoutOutputs } from "../values.ts";
import { clusterRules, poolRules } from "./gke.ts";
import type { Rule } from "./rule.ts";
import { vmRules } from "./vm.ts";

const VM = "google_compute_instance";

/** `like` names the type whose declaration says what a deletion loses. */
const TYPES = new Map<string, { rules: Rule[]; like?: string }>([
  [VM, { rules: vmRules }],
  ["google_compute_instance_from_template", { rules: vmRules, like: VM }],
  ["google_compute_instance_from_machine_image", { rules: vmRules, like: VM }],
  ["google_compute_disk", { rules: [] }],
  ["google_compute_attached_disk", { rules: [] }],
  ["google_compute_address", { rules: [] }],
  ["google_container_node_pool", { rules: poolRules("") }],
  ["google_container_cluster", { rules: clusterRules }],
]);

export const JUDGED_TYPES: readonly string[] = [...TYPES.keys()];

export const declarationOf = (type: string): Resource | undefined => resources.find((known) => known.type === type);

/**
 * What hashicorp/google does when it applies a change, or undefined for a type that is not judged. Pure.
 * The values are shaped as Terraform holds them, with `UNKNOWN` where they are not known. `before` is null for a
 * create and `after` for a deletion. `replaces` is for a replacement that no field causes, as of a tainted object.
 */
export function judgeIncumbent(
  type: string,
  before: Attributes | null,
  after: Attributes | null,
  replacePaths: readonly Path[] = [],
  replaces = replacePaths.length > 0,
): Judgement | undefined {
  const known = TYPES.get(type);
  if (!known) return undefined;
  if (before === null) return harmless();
  const resource = declarationOf(known.like ?? type);
  if (after === null || replaces) {
    // The incumbent's SDK names the id in every replacement.
    const causes = after === null ? undefined : replacePaths.filter((path) => showPath(path) !== "id");
    return resource ? judgeRemoval(resource, toCore(resource.fields, before), causes) : removeNodes(before, causes);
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
  const all = (part: "loses" | "fails" | "notes") => distinct(effects.flatMap((effect) => effect[part] ?? []));
  return {
    level,
    causes:
      level === "live"
        ? withoutOutputs(resource?.fields ?? {}, changedPaths(before, after))
        : worst.map(({ path }) => path),
    loses: all("loses"),
    fails: all("fails"),
    notes: [
      ...all("notes"),
      ...(open.length > 0 ? [`${open.join(", ")} is not known until apply, so the update may prove gentler.`] : []),
    ],
  };
}

/** The paths that a pattern stands for. One that runs into an unknown block yields the fields of the old one. */
function expand([step, ...rest]: string[], before: Value | undefined, after: Value | undefined): Path[] {
  if (step === undefined) return [[]];
  const count = isUnknown(after) ? asList(before).length || 1 : Math.max(asList(before).length, asList(after).length);
  const steps = step === "*" ? Array.from({ length: count }, (_, index) => index) : [step];
  return steps.flatMap((next) => expand(rest, at(before, next), at(after, next)).map((path) => [next, ...path]));
}

/** Steady declares no cluster, so this is all that is known of deleting one. */
function removeNodes(state: Attributes, replacedBy?: readonly Path[]): Judgement {
  const causes = [...(replacedBy ?? [])];
  if (isAbandoned(state)) return { ...harmless(causes, [LEFT_BEHIND]), level: replacedBy ? "replace" : "live" };
  const guard = state.deletion_protection
    ? "deletion_protection"
    : state.deletion_policy === "PREVENT" && "deletion_policy";
  return {
    level: "replace",
    causes,
    loses: ["all of its nodes, and every workload on them"],
    fails: guard ? [`Its ${guard} forbids deleting it.`] : [],
    notes: [],
  };
}

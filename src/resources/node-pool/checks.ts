import { type Diagnostic, error, warning } from "../../core/diagnostic.ts";
import type { Scope } from "../../core/scope.ts";
import { invalid } from "../../core/validate.ts";
import {
  type Attributes,
  asList,
  asText,
  at,
  equal,
  hasUnknown,
  isEmpty,
  isUnknown,
  type Path,
  showPath,
  textAt,
} from "../../core/value.ts";
import { lastSegment } from "../../google/place.ts";
import { placeInCluster } from "./identity.ts";
import { isBlueGreen } from "./methods.ts";

const pathOf = (dotted: string): Path => dotted.split(".");

/** The value at a dotted path, if it is set and known. */
function given(pool: Attributes | null, dotted: string) {
  const value = at(pool, ...pathOf(dotted));
  return isEmpty(value) || isUnknown(value) ? undefined : value;
}

const BATCH = "upgrade_settings.blue_green_settings.standard_rollout_policy";
const EXCLUSIVE = [
  ["name", "name_prefix"],
  ["node_config.preemptible", "node_config.spot"],
  ["autoscaling.max_node_count", "autoscaling.total_max_node_count"],
  ["autoscaling.min_node_count", "autoscaling.total_max_node_count"],
  ["autoscaling.max_node_count", "autoscaling.total_min_node_count"],
  [`${BATCH}.batch_node_count`, `${BATCH}.batch_percentage`],
] as const;
const TWINS = [
  ["node_config.disk_size_gb", "node_config.boot_disk.size_gb"],
  ["node_config.disk_type", "node_config.boot_disk.disk_type"],
] as const;
const RANGES = [
  ["autoscaling.min_node_count", "autoscaling.max_node_count"],
  ["autoscaling.total_min_node_count", "autoscaling.total_max_node_count"],
] as const;

export function checkConfig(pool: Attributes): Diagnostic[] {
  const problems: Diagnostic[] = [];
  const conflict = (detail: string, name: string) =>
    problems.push(error("Conflicting arguments", detail, pathOf(name)));
  for (const [one, other] of EXCLUSIVE) {
    if (given(pool, one) && given(pool, other)) conflict(`Set only one of ${one} and ${other}.`, other);
  }
  for (const [one, other] of TWINS) {
    const [first, second] = [given(pool, one), given(pool, other)];
    if (first && second && first !== second) {
      conflict(`${one} is ${first} and ${other} is ${second}, but they are one setting. Set only one.`, other);
    }
  }
  for (const [min, max] of RANGES) {
    const [least, most] = [given(pool, min), at(pool, ...pathOf(max)) ?? 0];
    if (typeof least === "number" && typeof most === "number" && least > most) {
      problems.push(invalid(pathOf(max), String(most), `at least ${min}, which is ${least}`));
    }
  }
  const drains = asList(pool.node_drain_config).length;
  if (drains > 1) problems.push(invalid(["node_drain_config"], `a list of ${drains}`, "at most 1"));
  return [...problems, ...repeatedTaints(pool), ...overruledPlace(pool)];
}

function repeatedTaints(pool: Attributes): Diagnostic[] {
  const taints = asList(at(pool, "node_config", "taint"));
  const names = taints.map((taint) => `${textAt(taint, "key")}:${textAt(taint, "effect")}`);
  return names.flatMap((name, index) =>
    hasUnknown(taints[index]) || names.indexOf(name) === index
      ? []
      : invalid(["node_config", "taint", index], `a second taint ${name}`, "one taint for each key and effect"),
  );
}

function overruledPlace(pool: Attributes): Diagnostic[] {
  return Object.entries(placeInCluster(asText(pool.cluster))).flatMap(([name, decided]) => {
    const written = lastSegment(asText(pool[name]));
    // A project's number may stand for its id.
    if (!decided || !written || written === decided || [written, decided].some((part) => /^\d+$/.test(part))) return [];
    return warning(`${name} has no effect`, `It is "${written}", but cluster names "${decided}", and decides.`, [name]);
  });
}

/** A pool may keep the settings of the strategy that it has left, so only new ones are wrong. */
export function checkPlan({ root: pool }: Scope, prior: Attributes | null): Diagnostic[] {
  const strategy = at(pool, "upgrade_settings", "strategy");
  if (typeof strategy !== "string") return [];
  const isNew = (name: string) => given(pool, name) && !equal(given(pool, name), given(prior, name));
  const [surge, unavailable] = ["upgrade_settings.max_surge", "upgrade_settings.max_unavailable"];
  const foreign = isBlueGreen(pool) ? [surge, unavailable] : ["upgrade_settings.blue_green_settings"];
  const problems = foreign.filter(isNew).map((name) => {
    const detail = `${name} has no effect under the ${strategy} strategy. Remove it, or change upgrade_settings.strategy.`;
    return error(`${showPath(pathOf(name))} does not suit the strategy`, detail, pathOf(name));
  });
  const stalls = [surge, unavailable].every((name) => at(pool, ...pathOf(name)) === 0);
  const wasSurging = !prior || [surge, unavailable].some((name) => given(prior, name));
  if (!isBlueGreen(pool) && stalls && wasSurging) {
    problems.push(invalid(pathOf(surge), "0, and so is max_unavailable", "at least one of them to be positive"));
  }
  return problems;
}

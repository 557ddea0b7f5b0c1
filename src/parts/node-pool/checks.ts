import {
  asText,
  blocksOf,
  type Diagnostic,
  equal,
  error,
  type FieldPath,
  fieldsOf,
  hasUnknown,
  invalid,
  itemsOf,
  showPath,
  valueAt,
} from "../../core/declare/index.ts";
import { isGiven } from "../common/checks.ts";
import { isBlueGreen, isSurge } from "../node-config/roll.ts";
import { within } from "./context.ts";
import { type Pool, poolField } from "./fields.ts";
import { BLUE_GREEN, BY_AUTOSCALER, BY_COUNT, BY_SHARE, IN_BATCHES, SURGE } from "./upkeep-methods.ts";

/** The value of a field, if it is set and known. */
function given(pool: Pool | null, field: FieldPath) {
  const value = valueAt(pool, field);
  return isGiven(value) ? value : undefined;
}

const [MIN, MAX] = [poolField("autoscaling", "min_node_count"), poolField("autoscaling", "max_node_count")];
const [TOTAL_MIN, TOTAL_MAX] = [
  poolField("autoscaling", "total_min_node_count"),
  poolField("autoscaling", "total_max_node_count"),
];

const script = (name: "gcs_uri" | "gcs_generation" | "gcp_secret_manager_secret_uri") =>
  poolField("node_config", "linux_node_config", "custom_node_init", "init_script", name);

const EXCLUSIVE = [
  [poolField("name"), poolField("name_prefix")],
  [poolField("node_config", "preemptible"), poolField("node_config", "spot")],
  [MAX, TOTAL_MAX],
  [MIN, TOTAL_MAX],
  [MAX, TOTAL_MIN],
  [BY_COUNT, BY_SHARE],
  [IN_BATCHES, BY_AUTOSCALER],
  [script("gcs_uri"), script("gcp_secret_manager_secret_uri")],
  [script("gcs_generation"), script("gcp_secret_manager_secret_uri")],
] as const;
const TWINS = [
  [poolField("node_config", "disk_size_gb"), poolField("node_config", "boot_disk", "size_gb")],
  [poolField("node_config", "disk_type"), poolField("node_config", "boot_disk", "disk_type")],
] as const;
const RANGES = [
  [MIN, MAX],
  [TOTAL_MIN, TOTAL_MAX],
] as const;
/** The schema has lists where GKE has one value. */
const SINGLE = [
  poolField("node_drain_config"),
  poolField("maintenance_policy"),
  poolField("maintenance_policy", 0, "exclusion_until_end_of_support"),
  poolField("node_config", "node_image_config"),
];

/** Where a pool stands in its resource: nowhere, or in a cluster's list. */
type Base = readonly (string | number)[];

export function checkPoolConfig(pool: Pool, base: Base = []): Diagnostic[] {
  const at = (field: FieldPath) => within(base, field);
  const problems: Diagnostic[] = [];
  const conflict = (detail: string, field: FieldPath) =>
    problems.push(error("Conflicting arguments", detail, at(field)));
  for (const [one, other] of EXCLUSIVE) {
    if (given(pool, one) && given(pool, other))
      conflict(`Set only one of ${showPath(one)} and ${showPath(other)}.`, other);
  }
  for (const [one, other] of TWINS) {
    const [first, second] = [given(pool, one), given(pool, other)];
    if (first && second && first !== second) {
      conflict(
        `${showPath(one)} is ${first} and ${showPath(other)} is ${second}, but they are one setting. Set only one.`,
        other,
      );
    }
  }
  for (const [min, max] of RANGES) {
    const [least, most] = [given(pool, min), valueAt(pool, max) ?? 0];
    if (typeof least === "number" && typeof most === "number" && least > most) {
      problems.push(invalid(at(max), String(most), `at least ${showPath(min)}, which is ${least}`));
    }
  }
  for (const field of SINGLE) {
    const list = valueAt(pool, field);
    if (Array.isArray(list) && list.length > 1)
      problems.push(invalid(at(field), `a list of ${list.length}`, "at most 1"));
  }
  return [...problems, ...overlongGrace(pool, base), ...namelessSandbox(pool, base), ...repeatedTaints(pool, base)];
}

function overlongGrace(pool: Pool, base: Base): Diagnostic[] {
  const { shutdown_grace_period_seconds: total, shutdown_grace_period_critical_pods_seconds: critical } = fieldsOf(
    fieldsOf(pool.node_config).kubelet_config,
  );
  if (typeof total !== "number" || typeof critical !== "number" || critical <= total) return [];
  const field = poolField("node_config", "kubelet_config", "shutdown_grace_period_critical_pods_seconds");
  return [invalid(within(base, field), String(critical), `at most shutdown_grace_period_seconds, which is ${total}`)];
}

/** Such a block would make a pool without a sandbox, which its author cannot have meant. */
function namelessSandbox(pool: Pool, base: Base): Diagnostic[] {
  const sandbox = fieldsOf(pool.node_config).sandbox_config;
  const { type, sandbox_type } = fieldsOf(sandbox);
  if (!sandbox || type || sandbox_type) return [];
  return [
    invalid(
      within(base, poolField("node_config", "sandbox_config", "type")),
      "not set",
      "GVISOR, here or in sandbox_type",
    ),
  ];
}

function repeatedTaints(pool: Pool, base: Base): Diagnostic[] {
  const taints = itemsOf(fieldsOf(pool.node_config).taint);
  const names = blocksOf(taints).map(({ key, effect }) => `${asText(key)}:${asText(effect)}`);
  return names.flatMap((name, index) =>
    hasUnknown(taints[index]) || names.indexOf(name) === index
      ? []
      : invalid(
          within(base, poolField("node_config", "taint", index)),
          `a second taint ${name}`,
          "one taint for each key and effect",
        ),
  );
}

/** A pool may keep the settings of the strategy that it has left, so only new ones are wrong. */
export function checkPoolPlan(pool: Pool, prior: Pool | null, base: Base = []): Diagnostic[] {
  const pace = fieldsOf(pool.upgrade_settings);
  if (typeof pace.strategy !== "string") return [];
  const isNew = (field: FieldPath) => given(pool, field) && !equal(given(pool, field), given(prior, field));
  const foreign = [...(isSurge(pace) ? [] : SURGE), ...(isBlueGreen(pace) ? [] : [BLUE_GREEN])];
  const problems = foreign.filter(isNew).map((field) => {
    const detail = `${showPath(field)} has no effect under the ${asText(pace.strategy)} strategy. Remove it, or change upgrade_settings.strategy.`;
    return error(`${showPath(within(base, field))} does not suit the strategy`, detail, within(base, field));
  });
  const stalls = pace.max_surge === 0 && pace.max_unavailable === 0;
  const wasSurging = !prior || SURGE.some((field) => given(prior, field));
  if (isSurge(pace) && stalls && wasSurging) {
    problems.push(
      invalid(within(base, SURGE[0]), "0, and so is max_unavailable", "at least one of them to be positive"),
    );
  }
  return problems;
}

import { succeeded, type Workspace } from "../../support/index.ts";
import type { SavedPlan } from "../../support/workspace.ts";
import { differences, isBlank } from "./compare.ts";

/** What a plan would do, as lines such as "google_compute_disk.a: update labels". */
export async function plannedChanges(workspace: Workspace, made?: SavedPlan): Promise<string[]> {
  const plan = made ?? succeeded(await workspace.plan());
  if (Object.values(plan.actions).every((action) => action === "import")) return [];
  const { resource_changes: changes } = await plan.json();
  return changes.flatMap(({ address, change: { before, after, replace_paths } }) => {
    const action = plan.actions[address];
    if (!action || action === "import") return [];
    const paths = replace_paths
      ? replace_paths.map((steps) => steps.filter((step) => typeof step === "string").join("."))
      : differences(before, after)
          .filter(({ incumbent, steady }) => !isBlank(incumbent) || !isBlank(steady))
          .map(({ path }) => path);
    return `${address}: ${action} ${[...new Set(paths)].sort().join(", ")}`;
  });
}

/** What the incumbent plans for ever, also for objects that it made itself. */
export const INCUMBENT_FAULTS = [
  "google_compute_disk.blank-disk: replace physical_block_size_bytes, size",
  "google_compute_disk.empty-disk: replace disk_encryption_key",
  "google_compute_instance.blank: update advanced_machine_features",
  "google_compute_instance.nulls: update advanced_machine_features",
  "google_container_node_pool.values: replace initial_node_count, node_config.metadata, node_config.oauth_scopes",
];

export const changesBeyondFaults = async (workspace: Workspace) =>
  (await plannedChanges(workspace)).filter((change) => !INCUMBENT_FAULTS.includes(change));

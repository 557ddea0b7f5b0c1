// The safeguards that only Steady can keep. Where hashicorp/google carries a change out, they would be passed over.
import type { Cost } from "../../core/cost/cost.ts";
import type { State } from "../../core/declare/state.ts";
import type { Attributes } from "../../core/value.ts";
import { isOn, type snapshotField, type swapField } from "../../parts/common/safeguards.ts";
import { toCore } from "../plan-values.ts";
import { likeOf } from "./cost.ts";

type Switches = State<{ swap_boot_disk: typeof swapField; snapshot_before_delete: typeof snapshotField }>;

const DISK_LOSSES = ["bootDisk", "autoDeleteDisk", "diskData"];

/** The settings that this change would go against. `object` is shaped as Terraform holds it, with Steady's arguments. */
export function unhonouredBy(type: string, object: Attributes, cost: Cost, defaults: Attributes): string[] {
  const resource = likeOf(type);
  if (!resource || cost.level === "live") return [];
  const value = toCore(resource.fields, object);
  const asks = (name: keyof Switches) => name in resource.fields && isOn(name, value as Switches, defaults);
  const isForDisk = cost.outcome === "replace" && cost.causes.some(([field]) => field === resource.swap?.field);
  return [
    ...(cost.outcome !== "delete" && resource.rollout?.groupOf(value, value, defaults) ? ["rollout"] : []),
    ...(isForDisk && asks("swap_boot_disk") ? ["swap_boot_disk"] : []),
    ...(cost.losses.some(({ kind }) => DISK_LOSSES.includes(kind)) && asks("snapshot_before_delete")
      ? ["snapshot_before_delete"]
      : []),
  ];
}

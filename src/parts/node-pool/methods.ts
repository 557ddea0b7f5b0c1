import { method, replace } from "../../core/declare/index.ts";
import { rankOfSwitch, rollingUpdate } from "../node-config/roll.ts";
import { updateOfPool } from "./context.ts";
import type { PoolWork } from "./fields.ts";
import { maintenanceChanges } from "./maintenance-methods.ts";
import { poolNetworkChanges } from "./network-methods.ts";
import { sizeChanges } from "./size-methods.ts";
import { upkeepChanges } from "./upkeep-methods.ts";
import { versionChanges } from "./version.ts";

const setQueueing = method("update(queuedProvisioning)", "restart", (work: PoolWork) => [
  rollingUpdate(
    updateOfPool(work),
    "queuedProvisioning",
    work.later(({ request }) => ({ queuedProvisioning: request.queuedProvisioning ?? { enabled: false } })),
    { rank: rankOfSwitch(work.want.queued_provisioning) },
  ),
]);

/** How everything but a pool's name changes. */
export const poolChanges = {
  ...sizeChanges,
  ...upkeepChanges,
  ...maintenanceChanges,
  version: versionChanges,
  ...poolNetworkChanges,
  max_pods_per_node: replace,
  placement_policy: replace,
  queued_provisioning: setQueueing,
};

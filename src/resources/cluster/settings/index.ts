import type { ClusterChanges } from "../fields.ts";
import { accessChanges } from "./access.ts";
import { addonChanges } from "./addons.ts";
import { autoscalingChanges } from "./autoscaling.ts";
import type { settingFields } from "./fields.ts";
import { generalChanges } from "./general.ts";
import { ipAllocationChanges } from "./ip-allocation.ts";
import { maintenanceChanges } from "./maintenance.ts";
import { networkChanges } from "./network.ts";
import { nodeDefaultChanges } from "./node-defaults.ts";
import { observabilityChanges } from "./observability.ts";
import { securityChanges } from "./security.ts";

export { checkSettings, checkSettingsPlan } from "./checks.ts";
export { withSettingsOfCreate } from "./creation.ts";

export const settingChanges: ClusterChanges<keyof typeof settingFields> = {
  ...generalChanges,
  ...ipAllocationChanges,
  ...networkChanges,
  ...accessChanges,
  ...securityChanges,
  ...addonChanges,
  ...autoscalingChanges,
  ...nodeDefaultChanges,
  ...observabilityChanges,
  ...maintenanceChanges,
};

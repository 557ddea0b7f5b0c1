import { accessFields } from "../../../parts/cluster/access.ts";
import { addonsConfig } from "../../../parts/cluster/addons.ts";
import { autopilotFields } from "../../../parts/cluster/autopilot.ts";
import { autoscalingFields } from "../../../parts/cluster/autoscaling.ts";
import { generalFields } from "../../../parts/cluster/general.ts";
import { ipAllocationFields } from "../../../parts/cluster/ip-allocation.ts";
import { clusterLabelFields } from "../../../parts/cluster/labels.ts";
import { maintenanceFields } from "../../../parts/cluster/maintenance.ts";
import { networkFields } from "../../../parts/cluster/network.ts";
import { nodeDefaultFields } from "../../../parts/cluster/node-defaults.ts";
import { observabilityFields } from "../../../parts/cluster/observability.ts";
import { securityFields } from "../../../parts/cluster/security.ts";

/** The cluster's own settings: all but its name, its pools and its versions. */
export const settingFields = {
  ...autopilotFields,
  ...generalFields,
  ...clusterLabelFields,
  ...ipAllocationFields,
  ...networkFields,
  ...accessFields,
  ...securityFields,
  addons_config: addonsConfig,
  ...autoscalingFields,
  ...nodeDefaultFields,
  ...observabilityFields,
  ...maintenanceFields,
};

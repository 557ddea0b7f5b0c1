import { isEmpty } from "../../../core/declare/index.ts";
import type { Cluster } from "../../../google/types.ts";
import { PARTNER_ALLOWLISTS } from "../../../parts/cluster/autopilot.ts";
import type { ClusterState } from "../fields.ts";

function autopilotOf({ autopilot }: Cluster, { autopilot_privileged_admission: paths }: ClusterState) {
  if (!Array.isArray(paths)) return autopilot;
  const isUsual = paths.join() === PARTNER_ALLOWLISTS;
  // GKE reads an empty list as its default, and one blank entry as "none".
  const config = isEmpty(paths) ? { allowlistPaths: [""] } : autopilot?.privilegedAdmissionConfig;
  return { ...autopilot, privilegedAdmissionConfig: isUsual ? undefined : config };
}

function endpointsOf({ controlPlaneEndpointsConfig: endpoints }: Cluster) {
  const ip = endpoints?.ipEndpointsConfig;
  if (!ip) return endpoints;
  return { ...endpoints, ipEndpointsConfig: ip.enabled ? { enablePublicEndpoint: true, ...ip } : { enabled: false } };
}

/** The request without the settings that a create cannot carry. Their own calls follow it. */
export function withSettingsOfCreate(request: Cluster, want: ClusterState): Cluster {
  const { addonsConfig: addons, ipAllocationPolicy: ranges, nodePoolAutoConfig: provisioned } = request;
  return {
    ...request,
    autopilot: autopilotOf(request, want),
    controlPlaneEndpointsConfig: endpointsOf(request),
    addonsConfig: addons?.gcePersistentDiskCsiDriverConfig
      ? { ...addons, gcePersistentDiskCsiDriverConfig: { enabled: true } }
      : addons,
    ipAllocationPolicy: { ...ranges, additionalPodRangesConfig: undefined, additionalIpRangesConfigs: undefined },
    nodePoolAutoConfig: provisioned && { ...provisioned, linuxNodeConfig: undefined },
  };
}

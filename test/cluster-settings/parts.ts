import type { Level } from "../../src/core/level.ts";
import { storeMemory } from "../../src/core/memory.ts";
import type { Call, Emulator } from "../../src/emulator/index.ts";
import { project, region } from "../properties/world.ts";
import { type Body, type Direct, PROJECT, REGION, succeeded, valueAt, ZONE } from "../support/index.ts";

export const TYPE = "google_container_cluster";
export const CLUSTER = `${TYPE}.it`;
export const pathOf = (location = ZONE) => `${project}/locations/${location}/clusters/main`;

export const STANDARD: Body = { name: "main", location: ZONE, initial_node_count: 1, deletion_protection: false };
export const AUTOPILOT: Body = { name: "main", location: REGION, enable_autopilot: true, deletion_protection: false };

export const standard = (settings: Body = {}) => ({ [CLUSTER]: { ...STANDARD, ...settings } });
export const regional = (settings: Body = {}) => standard({ location: REGION, ...settings });
export const autopilot = (settings: Body = {}) => ({ [CLUSTER]: { ...AUTOPILOT, ...settings } });

export const stored = (direct: Direct, path: string) => valueAt(direct.state(CLUSTER), path);
export const updatesIn = (requests: Call[]) => requests.map(({ body }) => body?.update ?? body);

/** The state as another provider hands it over: refreshed, and with nothing that Steady remembers. */
export async function adopt(direct: Direct): Promise<void> {
  succeeded(await direct.apply());
  direct.stored.get(CLUSTER).memory = storeMemory({});
}

export const ON = { enabled: true };
export const OFF = { enabled: false };
export const V2 = { datapath_provider: "ADVANCED_DATAPATH" };
export const IDENTITY = { workload_identity_config: { workload_pool: `${PROJECT}.svc.id.goog` } };
export const IN_VPC = { network: "gke", subnetwork: "nodes" };
/** A range to ask for in full. It lies outside those that the emulator hands out, so no other cluster gets it first. */
export const ownRange = (nth: 0 | 1 | 2, prefix: number) => `172.${20 + 4 * nth}.0.0/${prefix}`;
export const limits = (cpus = 8, memory = 64) => [
  { resource_type: "cpu", minimum: 1, maximum: cpus },
  { resource_type: "memory", maximum: memory },
];
export const PROVISIONING = { enabled: true, resource_limits: limits() };

export function seedNetworks(emulator: Emulator): void {
  emulator.add(`${project}/global/networks/auto`, { autoCreateSubnetworks: true });
  emulator.add(`${project}/global/networks/gke`, { autoCreateSubnetworks: false, enableUlaInternalIpv6: true });
  for (const [index, name] of ["nodes", "more", "spare", "dual"].entries()) {
    emulator.add(`${region}/subnetworks/${name}`, {
      network: `${project}/global/networks/gke`,
      ipCidrRange: `10.${index}.0.0/20`,
      secondaryIpRanges: ["pods", "services", "a", "b"].map((rangeName, at) => ({
        rangeName,
        ipCidrRange: `10.${16 + index * 4 + at}.0.0/16`,
      })),
      ...(name === "dual" && { stackType: "IPV4_IPV6", ipv6AccessType: "INTERNAL" }),
    });
  }
}

/** What the emulator recorded of these calls. */
export function harshnessOf(calls: Call[]): Level {
  if (calls.some(({ id }) => id.endsWith("clusters.delete"))) return "replace";
  if (calls.some(({ nodes, disruption }) => nodes?.recreated || disruption?.nodesLater)) return "restart";
  return calls.some(({ disruption }) => disruption?.controlPlaneDown || disruption?.clientsCutOff)
    ? "interrupt"
    : "live";
}

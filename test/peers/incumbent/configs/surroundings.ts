// What the configs refer to and do not manage.
import type { Emulator } from "../../../../src/emulator/index.ts";
import { seedForPools } from "../../../pool/configs.ts";
import { PROJECT, REGION, ZONE } from "../../../support/index.ts";

export const API = "https://www.googleapis.com/compute/v1/";
export const inGlobal = (path: string) => `projects/${PROJECT}/global/${path}`;
export const inRegion = (path: string) => `projects/${PROJECT}/regions/${REGION}/${path}`;
export const inZone = (path: string) => `projects/${PROJECT}/zones/${ZONE}/${path}`;

export const IMAGE = "debian-cloud/debian-12";
export const ACCOUNT = `robot@${PROJECT}.iam.gserviceaccount.com`;
export const KMS_KEY = `projects/${PROJECT}/locations/${REGION}/keyRings/ring/cryptoKeys/key`;
export const RAW_KEY = Buffer.alloc(32, 1).toString("base64");
export const WRAPPED_KEY = Buffer.alloc(256, 2).toString("base64");
export const MANAGER_TAGS = { "tagKeys/123": "tagValues/456" };
const REPLICA_ZONES = [ZONE, `${REGION}-b`].map((zone) => `projects/${PROJECT}/zones/${zone}`);

const LOCKS = { raw: { rawKey: RAW_KEY }, rsa: { rsaEncryptedKey: WRAPPED_KEY }, kms: { kmsKeyName: KMS_KEY } };

export function surround(emulator: Emulator): void {
  seedForPools(emulator);
  const add = (path: string, fields = {}) => emulator.add(path, fields);
  const subnetwork = (name: string, ipCidrRange: string, fields = {}) => {
    add(inGlobal(`networks/${name}`), { autoCreateSubnetworks: false, enableUlaInternalIpv6: true });
    add(inRegion(`subnetworks/${name}`), { network: inGlobal(`networks/${name}`), ipCidrRange, ...fields });
  };
  subnetwork("app", "10.1.0.0/24", { secondaryIpRanges: [{ rangeName: "pods", ipCidrRange: "10.101.0.0/16" }] });
  subnetwork("outer", "10.2.0.0/24", { stackType: "IPV4_IPV6", ipv6AccessType: "EXTERNAL" });
  subnetwork("inner", "10.3.0.0/24", { stackType: "IPV4_IPV6", ipv6AccessType: "INTERNAL" });
  subnetwork("tagged", "10.4.0.0/24");
  subnetwork("consumer", "10.5.0.0/24");
  add(inRegion("networkAttachments/door"), { subnetworks: [inRegion("subnetworks/consumer")] });
  add("projects/host-project/regions/us-central1/subnetworks/shared", { ipCidrRange: "10.6.0.0/24" });

  add(inGlobal("images/base-1"), { family: "base", labels: { tier: "web" }, description: "The first" });
  add(inGlobal("images/base-2"), { family: "base", labels: { tier: "web" } });
  add(inGlobal("snapshots/plain"));
  for (const [name, key] of Object.entries(LOCKS)) {
    add(inGlobal(`images/${name}`), { imageEncryptionKey: key });
    add(inGlobal(`snapshots/${name}`), { snapshotEncryptionKey: key });
    add(inZone(`disks/locked-${name}`), { diskEncryptionKey: key });
  }
  add(inZone("disks/original"), { sizeGb: "20" });
  add(inZone("instantSnapshots/instant"));
  add(inRegion("disks/mirrored"), { replicaZones: REPLICA_ZONES, type: inRegion("diskTypes/pd-balanced") });
  add(`projects/${PROJECT}/zones/us-east1-b/disks/primary`, { sizeGb: "20" });
  add(`projects/${PROJECT}/regions/us-east1/disks/primary`, {
    sizeGb: "200",
    replicaZones: ["zones/us-east1-b", "zones/us-east1-c"],
  });
  add(inZone("storagePools/pool"));
  add(inZone("reservations/held"));
  add(inGlobal("healthChecks/alive"));
  add(inGlobal("instanceTemplates/standing"));
  add(inRegion("resourcePolicies/close"), { workloadPolicy: { type: "HIGH_THROUGHPUT" } });
  add(inRegion("resourcePolicies/nightly"), { snapshotSchedulePolicy: {} });
  add(inRegion("resourcePolicies/office-hours"), { instanceSchedulePolicy: { timeZone: "UTC" } });
}

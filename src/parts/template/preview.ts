// What the plan of a template tells the plans of the groups and VMs that use it.
import { createHash } from "node:crypto";
import { asText, type FieldPath, mapValues, previewAt, type Site } from "../../core/declare/index.ts";
import { parseReference, relativePath } from "../../google/kinds/link.ts";
import type { AttachedDisk, compute, NetworkInterface } from "../../google/types.ts";

export type Properties = compute.Schema$InstanceProperties;

export interface TemplatePreview {
  /** In the form that `comparable` gives, without what is not known. */
  properties: Properties;
  /** What the config supplies only at apply time: the API's property, and the template's argument. */
  unknown: { property: string; path: FieldPath }[];
}

/**
 * The template that this run creates with the id of `link`, or in place of that one. Only a plan is told, and it must
 * allow for a link that proves to be another template's. `successor` is the new id, and empty if it is not known yet.
 */
export const previewOf = (site: Site, link: string) =>
  previewAt<TemplatePreview>(site, relativePath(link).replace(/\?.*/, ""));

/** A note lies in a file, so it holds this in place of a value that may be secret. */
export const digestOf = (value: unknown): string =>
  `sha256:${createHash("sha256")
    .update(typeof value === "string" ? value : JSON.stringify(value ?? ""))
    .digest("hex")}`;

const pathOf = (link: string | null | undefined) => (link ? relativePath(link) : undefined);

function comparableDisk(disk: AttachedDisk, index: number, disks: AttachedDisk[]): AttachedDisk {
  const { sourceImageEncryptionKey: _, sourceSnapshotEncryptionKey: __, ...params } = disk.initializeParams ?? {};
  const scratch = disks.filter(({ type }) => type === "SCRATCH").indexOf(disk);
  return {
    ...disk,
    type: disk.type || "PERSISTENT",
    mode: disk.mode || "READ_WRITE",
    deviceName: disk.deviceName || (scratch >= 0 ? `local-ssd-${scratch}` : `persistent-disk-${index}`),
    source: pathOf(disk.source),
    initializeParams: disk.initializeParams && {
      ...params,
      sourceImage: pathOf(params.sourceImage),
      sourceSnapshot: pathOf(params.sourceSnapshot),
    },
  };
}

function comparableInterface({ name: _, ...nic }: NetworkInterface, project: string): NetworkInterface {
  const access = (configs: NetworkInterface["accessConfigs"]) =>
    configs?.map(({ name: _, type: __, ...config }) => ({ ...config, networkTier: config.networkTier || "PREMIUM" }));
  const network = parseReference(nic.network || "default");
  return {
    ...nic,
    // A subnetwork or an attachment says which network it is in.
    network:
      nic.subnetwork || nic.networkAttachment
        ? undefined
        : `projects/${network?.project ?? project}/global/networks/${network?.name}`,
    subnetwork: pathOf(nic.subnetwork),
    networkAttachment: pathOf(nic.networkAttachment),
    accessConfigs: access(nic.accessConfigs),
    ipv6AccessConfigs: access(nic.ipv6AccessConfigs),
  };
}

function comparableScheduling(given: compute.Schema$Scheduling): compute.Schema$Scheduling {
  const isSpot = given.provisioningModel === "SPOT";
  const isEvictable = isSpot || given.preemptible === true;
  return {
    ...given,
    automaticRestart: given.automaticRestart ?? !isEvictable,
    onHostMaintenance: given.onHostMaintenance || (isEvictable ? "TERMINATE" : "MIGRATE"),
    provisioningModel: given.provisioningModel || "STANDARD",
    instanceTerminationAction: given.instanceTerminationAction || (isSpot ? "STOP" : undefined),
  };
}

/**
 * One form for the properties of a template of `project`, whether they are a request or the API's answer to it. It has
 * the server's defaults, relative links, a digest for each value of metadata, and no key of a disk's source.
 */
export function comparable(properties: Properties, project: string): Properties {
  const { metadata, partnerMetadata, disks, networkInterfaces, scheduling } = properties;
  return {
    ...properties,
    metadata: { items: metadata?.items?.map(({ key, value }) => ({ key, value: digestOf(asText(value)) })) },
    partnerMetadata: partnerMetadata
      ? mapValues(partnerMetadata, ({ entries }) => ({ entries: mapValues(entries ?? {}, digestOf) }))
      : undefined,
    disks: disks?.map(comparableDisk),
    networkInterfaces: networkInterfaces?.map((nic) => comparableInterface(nic, project)),
    scheduling: comparableScheduling(scheduling ?? {}),
  };
}

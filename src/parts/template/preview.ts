// What the plan of a template tells the plans of the groups and VMs that use it.
import { createHash } from "node:crypto";
import { asText, type FieldPath, mapValues, previewAt, type Site } from "../../core/declare/index.ts";
import { parseReference, relativePath } from "../../google/kinds/link.ts";
import type { AttachedDisk, compute, NetworkInterface } from "../../google/types.ts";
import { DEFAULT_NETWORK, DEFAULT_TIER, diskDefaults, schedulingDefaults } from "./defaults.ts";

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
  const usual = diskDefaults(index, disks.filter(({ type }) => type === "SCRATCH").indexOf(disk));
  return {
    ...disk,
    type: disk.type || usual.type,
    mode: disk.mode || usual.mode,
    deviceName: disk.deviceName || usual.deviceName,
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
    configs?.map(({ name: _, type: __, ...config }) => ({
      ...config,
      networkTier: config.networkTier || DEFAULT_TIER,
    }));
  const network = parseReference(nic.network || DEFAULT_NETWORK);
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
  const usual = schedulingDefaults(given.provisioningModel, given.preemptible === true);
  return {
    ...given,
    automaticRestart: given.automaticRestart ?? usual.automaticRestart,
    onHostMaintenance: given.onHostMaintenance || usual.onHostMaintenance,
    provisioningModel: given.provisioningModel || usual.provisioningModel,
    instanceTerminationAction: given.instanceTerminationAction || usual.instanceTerminationAction,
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

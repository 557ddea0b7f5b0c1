/** Instance templates. One is stored much as it was sent: a family stays a family, and a type a bare name. */
import { invalid, required } from "../../errors.ts";
import { checkDistinct, checkLabels } from "../checks.ts";
import type { Collection } from "../collection.ts";
import { canonicalPartnerMetadata } from "../instances/partner-metadata.ts";
import { canonicalScheduling } from "../instances/scheduling.ts";
import { canonicalAccounts, canonicalMetadata, canonicalTags } from "../instances/settings.ts";
import { findMachineType } from "../machine-types.ts";
import { linkTo } from "../paths.ts";
import { checkSameRegion, lookUp, type Subject } from "../references.ts";
import type { AccessConfig, Nic, Subnetwork } from "../shapes.ts";
import { fingerprint } from "../store.ts";
import { propertiesOf } from "./from-instance.ts";
import { type Properties, Template, type TemplateDisk } from "./shapes.ts";

const FIELD = "resource.properties";

function storedDisks(given: TemplateDisk[] = []): TemplateDisk[] {
  if (given.length === 0) throw invalid(`${FIELD}.disks`, "", "At least one disk is required.");
  if (given.slice(1).some(({ boot }) => boot))
    throw invalid(`${FIELD}.disks`, "", "Boot disk must be the first disk attached to the instance.");
  const scratch = given.filter(({ type }) => type === "SCRATCH");
  const disks = given.map((disk, index): TemplateDisk => {
    const usualName = disk.type === "SCRATCH" ? `local-ssd-${scratch.indexOf(disk)}` : `persistent-disk-${index}`;
    const defaults = { kind: "compute#attachedDisk", type: "PERSISTENT", mode: "READ_WRITE" } as const;
    return { ...defaults, ...disk, index, deviceName: disk.deviceName || usualName };
  });
  checkDistinct(
    `${FIELD}.disks.deviceName`,
    disks.map(({ deviceName }) => deviceName),
  );
  return disks;
}

const storedAccess = (configs: AccessConfig[] | undefined, type: AccessConfig["type"], name: string) =>
  configs?.map(
    (config): AccessConfig => ({
      kind: "compute#accessConfig",
      type,
      networkTier: "PREMIUM",
      ...config,
      name: config.name || name,
    }),
  );

function storedInterfaces<T extends Nic>(nics: T[], subject: Subject, isRegional: boolean): T[] {
  const field = `${FIELD}.networkInterfaces`;
  if (nics.length === 0) throw invalid(field, "", "At least one network interface is required.");
  let physical = -1;
  return nics.map((nic) => {
    const [path, subnetwork] = nic.subnetwork
      ? lookUp<Subnetwork>(subject, `${field}.subnetwork`, nic.subnetwork, "subnetworks")
      : [];
    if (path && isRegional) checkSameRegion(subject, `${field}.subnetwork`, path);
    const network = nic.network || subnetwork?.network || (nic.networkAttachment ? "" : "global/networks/default");
    if (!nic.vlan) physical += 1;
    return {
      ...nic,
      kind: "compute#networkInterface",
      name: nic.vlan ? `${nic.parentNicName || `nic${physical}`}.${nic.vlan}` : `nic${physical}`,
      network: network && linkTo(lookUp(subject, `${field}.network`, network, "networks")[0]),
      subnetwork: path && linkTo(path),
      accessConfigs: storedAccess(nic.accessConfigs, "ONE_TO_ONE_NAT", "external-nat"),
      ipv6AccessConfigs: storedAccess(nic.ipv6AccessConfigs, "DIRECT_IPV6", "external-ipv6"),
    };
  });
}

function storedProperties(given: Properties, subject: Subject, isRegional: boolean): Properties {
  const type = findMachineType(required(`${FIELD}.machineType`, given.machineType));
  if (!type) throw invalid(`${FIELD}.machineType`, given.machineType, "Must be the name of a machine type.");
  // Checked as a VM's are, but kept in the order and the spelling that were sent.
  checkLabels(given.labels);
  canonicalTags(given.tags?.items);
  canonicalMetadata(given.metadata);
  canonicalAccounts(subject, given.serviceAccounts);
  const items = given.metadata?.items ?? [];
  return {
    ...given,
    disks: storedDisks(given.disks),
    metadata: { kind: "compute#metadata", fingerprint: fingerprint(items), items },
    networkInterfaces: storedInterfaces(
      required(`${FIELD}.networkInterfaces`, given.networkInterfaces),
      subject,
      isRegional,
    ),
    partnerMetadata: canonicalPartnerMetadata(given.partnerMetadata),
    scheduling: canonicalScheduling(given.scheduling, type),
  };
}

export const instanceTemplates: Collection<Template> = {
  name: "instanceTemplates",
  kind: "instanceTemplate",
  apis: { global: "instanceTemplates", regions: "regionInstanceTemplates" },
  aggregated: true,
  shape: Template,
  operationPrefix: "compute.instanceTemplates.",
  unprefixed: ["delete"],
  create(request, subject) {
    const source = request.sourceInstance ? propertiesOf(request, subject) : undefined;
    const given = required(FIELD, source?.properties ?? request.properties);
    return {
      description: "",
      ...request,
      ...source,
      properties: storedProperties(given, subject, Boolean(request.region)),
    };
  },
  sample: (fields) => {
    const initializeParams = { sourceImage: "projects/debian-cloud/global/images/family/debian-12" };
    const disks = [{ boot: true, autoDelete: true, initializeParams }];
    const properties = { machineType: "e2-medium", disks, networkInterfaces: [{}], ...fields.properties };
    return fields.sourceInstance ? fields : { ...fields, properties };
  },
};

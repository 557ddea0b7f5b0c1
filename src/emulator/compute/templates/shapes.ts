/** A template's properties are a VM's fields, less those of one VM and with some that only a template takes here. */
import { extended, flag, type Infer, listOf, message, oneOf, output, text, textMap } from "../../shape.ts";
import {
  AttachedDisk,
  guestOsFeatures,
  InitializeParams,
  Instance,
  identityFields,
  Nic,
  Scheduling,
  ShieldedConfig,
} from "../shapes.ts";

export const SHARED = [
  ..."advancedMachineFeatures canIpForward confidentialInstanceConfig description displayDevice".split(" "),
  ..."guestAccelerators keyRevocationActionType labels machineType metadata minCpuPlatform".split(" "),
  ..."networkPerformanceConfig partnerMetadata postKeyRevocationActionType privateIpv6GoogleAccess".split(" "),
  ..."reservationAffinity resourcePolicies serviceAccounts shieldedInstanceConfig tags workloadIdentityConfig".split(
    " ",
  ),
];

export const TemplateDisk = extended(AttachedDisk, {
  locked: output<boolean>(),
  initializeParams: extended(InitializeParams, {
    guestOsFeatures,
    multiWriter: flag,
    onUpdateAction: oneOf("RECREATE_DISK", "RECREATE_DISK_IF_SOURCE_CHANGED", "USE_EXISTING_DISK"),
    sourceInstantSnapshot: text,
  }),
});

const sharedOnly = Object.assign((value: unknown, field: string) => Instance(value, field), { fields: SHARED });

const Properties = extended(sharedOnly, {
  disks: listOf(TemplateDisk),
  localSsdEncryptionMode: oneOf(
    "EPHEMERAL_KEY_ENCRYPTION",
    "LOCAL_SSD_ENCRYPTION_MODE_UNSPECIFIED",
    "STANDARD_ENCRYPTION",
  ),
  networkInterfaces: listOf(extended(Nic, { serviceClassId: text })),
  resourceManagerTags: textMap,
  scheduling: extended(Scheduling, { exposeHostTopology: flag, locationHint: text }),
  shieldedVmConfig: ShieldedConfig,
});

const DiskConfig = message({
  autoDelete: flag,
  customImage: text,
  deviceName: text,
  instantiateFrom: oneOf(
    "ATTACH_READ_ONLY",
    "BLANK",
    "CUSTOM_IMAGE",
    "DEFAULT",
    "DO_NOT_INCLUDE",
    "SOURCE_IMAGE",
    "SOURCE_IMAGE_FAMILY",
  ),
});

export const Template = message({
  ...identityFields,
  region: output(),
  properties: Properties,
  sourceInstance: text,
  sourceInstanceParams: message({ diskConfigs: listOf(DiskConfig) }),
});

export type DiskConfig = Infer<typeof DiskConfig>;
export type Properties = Infer<typeof Properties>;
export type Template = Infer<typeof Template>;
export type TemplateDisk = Infer<typeof TemplateDisk>;

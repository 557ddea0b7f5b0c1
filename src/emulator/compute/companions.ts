/** Objects that VMs and disks refer to. The emulator keeps their settings and does not act on them. */
import { required } from "../errors.ts";
import { flag, type Infer, int32, int64, listOf, message, oneOf, output, text } from "../shape.ts";
import type { Collection } from "./collection.ts";
import { linkTo, regionOf, scopeOf } from "./paths.ts";
import { checkSameRegion, lookUp, resolve } from "./references.ts";
import { identityFields, labelled, type Subnetwork } from "./shapes.ts";

const cycle = { startTime: text, duration: output() };
const cron = message({ schedule: text });

const ResourcePolicy = message({
  ...identityFields,
  region: output(),
  diskConsistencyGroupPolicy: message({}),
  groupPlacementPolicy: message({ availabilityDomainCount: int32, collocation: oneOf("COLLOCATED"), vmCount: int32 }),
  workloadPolicy: message({
    acceleratorTopology: text,
    acceleratorTopologyMode: oneOf("AUTO_CONNECT", "PROVISION_ONLY"),
    maxTopologyDistance: oneOf("BLOCK", "CLUSTER", "SUBBLOCK"),
    type: oneOf("HIGH_AVAILABILITY", "HIGH_THROUGHPUT"),
  }),
  instanceSchedulePolicy: message({
    vmStartSchedule: cron,
    vmStopSchedule: cron,
    timeZone: text,
    startTime: text,
    expirationTime: text,
  }),
  snapshotSchedulePolicy: message({
    retentionPolicy: message({
      maxRetentionDays: int32,
      onSourceDiskDelete: oneOf("APPLY_RETENTION_POLICY", "KEEP_AUTO_SNAPSHOTS"),
    }),
    schedule: message({
      dailySchedule: message({ ...cycle, daysInCycle: int32 }),
      hourlySchedule: message({ ...cycle, hoursInCycle: int32 }),
      weeklySchedule: message({ dayOfWeeks: listOf(message({ ...cycle, day: text })) }),
    }),
  }),
});

export const resourcePolicies: Collection<Infer<typeof ResourcePolicy>> = {
  name: "resourcePolicies",
  kind: "resourcePolicy",
  apis: { regions: "resourcePolicies" },
  shape: ResourcePolicy,
  creating: "CREATING",
  create: (request) => request,
};

const provisioning = oneOf("ADVANCED", "STANDARD");
const StoragePool = message({
  ...identityFields,
  ...labelled,
  zone: output(),
  capacityProvisioningType: provisioning,
  performanceProvisioningType: provisioning,
  poolProvisionedCapacityGb: int64,
  poolProvisionedIops: int64,
  poolProvisionedThroughput: int64,
  state: output(),
  storagePoolType: text,
});

export const storagePools: Collection<Infer<typeof StoragePool>> = {
  name: "storagePools",
  kind: "storagePool",
  apis: { zones: "storagePools" },
  shape: StoragePool,
  create: (request, subject) => ({
    ...request,
    state: "READY",
    storagePoolType: linkTo(resolve(subject, "resource.storagePoolType", request.storagePoolType, "storagePoolTypes")),
  }),
  sample: (fields, { path }) => ({
    poolProvisionedCapacityGb: "10240",
    storagePoolType: `${scopeOf(path)}/storagePoolTypes/hyperdisk-balanced`,
    ...fields,
  }),
};

const NetworkAttachment = message({
  ...identityFields,
  region: output(),
  connectionPreference: oneOf("ACCEPT_AUTOMATIC", "ACCEPT_MANUAL"),
  network: output(),
  producerAcceptLists: listOf(text),
  producerRejectLists: listOf(text),
  subnetworks: listOf(text),
});
export type NetworkAttachment = Infer<typeof NetworkAttachment>;

export const networkAttachments: Collection<NetworkAttachment> = {
  name: "networkAttachments",
  kind: "networkAttachment",
  apis: { regions: "networkAttachments" },
  shape: NetworkAttachment,
  create(request, subject) {
    const found = (request.subnetworks ?? []).map((link) =>
      lookUp<Subnetwork>(subject, "resource.subnetworks", link, "subnetworks"),
    );
    for (const [path] of found) checkSameRegion(subject, "resource.subnetworks", path);
    const { network } = required("resource.subnetworks", found[0]?.[1]);
    return { ...request, network, subnetworks: found.map(([path]) => linkTo(path)) };
  },
  sample: (fields, { path }) => ({
    connectionPreference: "ACCEPT_AUTOMATIC",
    subnetworks: [`regions/${regionOf(path)}/subnetworks/default`],
    ...fields,
  }),
};

const Reservation = message({
  ...identityFields,
  zone: output(),
  specificReservation: message({
    count: int64,
    instanceProperties: message({ machineType: text, minCpuPlatform: text }),
  }),
  specificReservationRequired: flag,
});

export const reservations: Collection<Infer<typeof Reservation>> = {
  name: "reservations",
  kind: "reservation",
  apis: { zones: "reservations" },
  shape: Reservation,
  creating: "CREATING",
  create: (request) => request,
};

const SecurityPolicy = message({ ...identityFields, region: output(), type: oneOf("CLOUD_ARMOR_NETWORK") });

export const securityPolicies: Collection<Infer<typeof SecurityPolicy>> = {
  name: "securityPolicies",
  kind: "securityPolicy",
  apis: { regions: "regionSecurityPolicies" },
  shape: SecurityPolicy,
  create: (request) => request,
};

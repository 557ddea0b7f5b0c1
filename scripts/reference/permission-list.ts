// The IAM permissions that Steady's requests need. docs/permissions.md shows them, and tests hold them to the traffic.

export const COMMON = "Any type";

const DISK = {
  "compute.disks": "create delete get resize setLabels update updateKmsKey*",
  "compute.diskTypes": "get*",
  "compute.globalOperations": "get",
  "compute.images": "get getFromFamily",
  "compute.instances": "attachDisk* detachDisk get",
  "compute.licenses": "get*",
  "compute.snapshots": "create get*",
  "compute.zoneOperations": "get",
};

const TEMPLATE = {
  "compute.instanceTemplates": "create delete get",
  "compute.addresses": "get*",
  "compute.images": "get getFromFamily",
  "compute.instanceGroupManagers": "get* list*",
};

const VM = {
  "compute.instances": `addAccessConfig addNetworkInterface* addResourcePolicies attachDisk create delete
    deleteAccessConfig deleteNetworkInterface* detachDisk get getGuestAttributes* list* removeResourcePolicies
    resume setDeletionProtection setDiskAutoDelete setLabels setMachineResources* setMachineType setMetadata
    setMinCpuPlatform setScheduling setSecurityPolicy* setServiceAccount setTags start startWithEncryptionKey stop
    suspend update updateAccessConfig* updateDisplayDevice updateNetworkInterface updateShieldedInstanceConfig`,
  "compute.acceleratorTypes": "get*",
  "compute.addresses": "get* list*",
  "compute.backendServices": "get*",
  "compute.disks": `addResourcePolicies* create* delete* get removeResourcePolicies* resize setLabels update*
    updateKmsKey*`,
  "compute.diskTypes": "get*",
  "compute.globalOperations": "get*",
  "compute.healthChecks": "get*",
  "compute.images": "get getFromFamily",
  "compute.machineTypes": "get*",
  "compute.networkAttachments": "get*",
  "compute.networks": "get*",
  "compute.projects": "get*",
  "compute.regionBackendServices": "get*",
  "compute.regionHealthChecks": "get*",
  "compute.regionOperations": "get*",
  "compute.regions": "get*",
  "compute.regionSecurityPolicies": "get*",
  "compute.resourcePolicies": "get*",
  "compute.snapshots": "create* get*",
  "compute.storagePools": "get*",
  "compute.subnetworks": "get",
  "compute.zoneOperations": "get list*",
};

const MANAGED_GROUP = {
  "compute.instanceGroupManagers": "create delete get list* update",
  "compute.instanceGroups": "update",
  "compute.instanceTemplates": "get*",
  "compute.autoscalers": "get*",
  "compute.backendServices": "list*",
  "compute.healthChecks": "get*",
  "compute.resourcePolicies": "get*",
};

/** By type and collection. A star says that hashicorp/google 7.33.0 does without the permission for that type. */
const LISTS: Record<string, Record<string, string>> = {
  [COMMON]: {
    "compute.addresses": "list*",
    "compute.disks": "list*",
    "compute.globalOperations": "list*",
    "compute.instances": "list*",
    "compute.instanceTemplates": "list*",
    "compute.projects": "get*",
    "compute.regionOperations": "list*",
    "compute.zoneOperations": "list*",
  },
  google_compute_instance: VM,
  google_compute_instance_from_template: { ...VM, "compute.instanceTemplates": "get" },
  google_compute_instance_template: { ...TEMPLATE, "compute.globalOperations": "get" },
  google_compute_region_instance_template: { ...TEMPLATE, "compute.regionOperations": "get" },
  google_compute_instance_group_manager: { ...MANAGED_GROUP, "compute.zoneOperations": "get" },
  google_compute_region_instance_group_manager: {
    ...MANAGED_GROUP,
    "compute.images": "get* getFromFamily*",
    "compute.snapshots": "get*",
    "compute.regionOperations": "get",
  },
  google_compute_disk: {
    ...DISK,
    "compute.disks": `${DISK["compute.disks"]} addResourcePolicies* removeResourcePolicies*`,
    "compute.instantSnapshots": "get*",
    "compute.resourcePolicies": "get*",
    "compute.storagePools": "get*",
  },
  google_compute_region_disk: { ...DISK, "compute.regionOperations": "get", "compute.regions": "get*" },
  google_compute_attached_disk: {
    "compute.disks": "get*",
    "compute.instances": "attachDisk detachDisk get",
    "compute.zoneOperations": "get",
  },
  google_compute_address: {
    "compute.addresses": "create delete get list* setLabels",
    "compute.networks": "get*",
    "compute.publicDelegatedPrefixes": "get*",
    "compute.regionOperations": "get",
    "compute.subnetworks": "get*",
  },
  google_container_node_pool: {
    "container.clusters": "get list* update",
    "container.operations": "get list*",
    "compute.instanceGroupManagers": "get* list",
    "compute.machineTypes": "get*",
  },
  "data.google_compute_image": { "compute.images": "get getFromFamily list" },
  "data.google_compute_address": { "compute.addresses": "get" },
  "data.google_compute_instance": { "compute.disks": "get", "compute.instances": "get" },
};

export const GROUPS = Object.keys(LISTS);

export interface Permission {
  name: string;
  collection: string;
  verb: string;
  /** hashicorp/google does without it. */
  isExtra: boolean;
}

export function permissionsOf(group: string): Permission[] {
  return Object.entries(LISTS[group] ?? {}).flatMap(([collection, verbs]) =>
    verbs.split(/\s+/).map((word) => {
      const verb = word.replace("*", "");
      return { name: `${collection}.${verb}`, collection, verb, isExtra: verb !== word };
    }),
  );
}

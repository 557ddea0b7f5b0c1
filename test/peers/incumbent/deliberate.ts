// Where Steady differs from the incumbent on purpose. docs/migration.md tells users of each entry.
export type Aspect = "schema" | "request" | "object" | "state";

/** Every one of its paths must differ for every one of its types, in each of its aspects. */
interface Deliberate {
  aspects: Aspect[];
  types: string[];
  /** Attributes or API fields. "*" stands for any that is null in the incumbent and empty in Steady. */
  paths: string[];
  reason: string;
}

const TEMPLATES = ["google_compute_instance_template", "google_compute_region_instance_template"];
const GROUPS = ["google_compute_instance_group_manager", "google_compute_region_instance_group_manager"];

export const DELIBERATE: Deliberate[] = [
  {
    aspects: ["schema"],
    types: ["google_compute_instance_from_template"],
    paths: [
      ...["max_disruption", "snapshot_before_delete", "rollout", "swap_boot_disk"],
      ...["network_interface.access_config.max_items", "network_interface.ipv6_access_config.max_items"],
    ],
    reason: "As for google_compute_instance",
  },
  {
    aspects: ["schema"],
    types: [
      "google_compute_instance",
      ...TEMPLATES,
      ...GROUPS,
      "google_compute_disk",
      "google_compute_region_disk",
      "google_compute_attached_disk",
      "google_compute_address",
      "google_container_node_pool",
    ],
    paths: ["max_disruption"],
    reason: "Only Steady has it",
  },
  {
    aspects: ["schema"],
    types: ["google_compute_instance", "google_compute_disk", "google_compute_region_disk"],
    paths: ["snapshot_before_delete"],
    reason: "Only Steady has it",
  },
  {
    aspects: ["schema"],
    types: ["google_compute_instance"],
    paths: ["rollout", "swap_boot_disk"],
    reason: "Only Steady has them",
  },
  {
    aspects: ["schema"],
    types: ["google_compute_instance", ...TEMPLATES],
    paths: ["network_interface.access_config.max_items", "network_interface.ipv6_access_config.max_items"],
    reason: "The API takes one of each per interface, so a second fails at validation instead of at apply",
  },
  {
    aspects: ["schema"],
    types: ["google_container_node_pool"],
    paths: [
      "node_config.sandbox_config.type.required",
      "node_config.sandbox_config.type.optional",
      "upgrade_settings.blue_green_settings.standard_rollout_policy.min_items",
    ],
    reason: "Optional, as in google-beta, which has an alternative to each",
  },
  {
    aspects: ["schema"],
    types: TEMPLATES,
    paths: ["scheduling.local_ssd_recovery_timeout.max_items"],
    reason: "The API takes one. hashicorp/google accepts more, and sends the first",
  },
  {
    aspects: ["schema", "state"],
    types: ["google_compute_instance_template"],
    paths: ["deletion_policy"],
    reason: "Every type of Steady's has it",
  },
  {
    aspects: ["request"],
    types: ["google_compute_disk"],
    paths: ["zone"],
    reason: "The path names the zone, so Steady leaves it out of the body",
  },
  {
    aspects: ["request"],
    types: ["google_compute_region_disk", "google_compute_address"],
    paths: ["region"],
    reason: "The path names the region, so Steady leaves it out of the body",
  },
  {
    aspects: ["request"],
    types: GROUPS,
    paths: ["updatePolicy.replacementMethod"],
    reason: "Steady sends the default, SUBSTITUTE, which hashicorp/google leaves to the server",
  },
  {
    aspects: ["request"],
    types: TEMPLATES,
    paths: ["properties.scheduling.automaticRestart", "properties.scheduling.onHostMaintenance"],
    reason: "With no `scheduling`, Steady sends the default of the first, and hashicorp/google that of the second",
  },
  {
    aspects: ["request"],
    types: TEMPLATES,
    paths: ["properties.disks.architecture"],
    reason: "hashicorp/google sends it in this field, which the API describes as an output",
  },
  {
    aspects: ["request", "object"],
    types: TEMPLATES,
    paths: ["properties.disks.initializeParams.architecture"],
    reason: "Steady sends it here, as both do for a VM's boot disk",
  },
  {
    aspects: ["request"],
    types: ["google_compute_region_disk"],
    paths: ["replicaZones"],
    reason: "Steady sends a zone's own path. hashicorp/google puts `global/` before `zones/`",
  },
  {
    aspects: ["request"],
    types: ["google_compute_address"],
    paths: ["labels"],
    reason: "The API drops labels sent with the insert. Both providers set them afterwards",
  },
  {
    aspects: ["request"],
    types: ["google_container_node_pool"],
    paths: ["nodePool.config"],
    reason: "With no `node_config`, Steady leaves the OAuth scopes to GKE. hashicorp/google sends GKE's defaults",
  },
  {
    aspects: ["request"],
    types: ["google_container_node_pool"],
    paths: ["nodePool.config.shieldedInstanceConfig.enableIntegrityMonitoring"],
    reason: "Steady sends a declared false. hashicorp/google omits it",
  },
  {
    aspects: ["request", "object"],
    types: ["google_compute_address"],
    paths: ["ipVersion"],
    reason: 'Steady sends a declared "IPV4". hashicorp/google omits it, as it is the default',
  },
  {
    aspects: ["state"],
    types: ["google_compute_address"],
    paths: ["ip_version"],
    reason: 'Holds a declared "IPV4", because it was sent',
  },
  {
    aspects: ["state"],
    types: [
      "google_compute_instance",
      "google_compute_disk",
      "google_compute_region_disk",
      "google_compute_attached_disk",
      "google_compute_address",
      "google_container_node_pool",
      ...TEMPLATES,
      ...GROUPS,
      "data.google_compute_image",
      "data.google_compute_instance",
    ],
    paths: ["*"],
    reason: "Where hashicorp/google stores null for something unset, Steady may store the empty value",
  },
  {
    aspects: ["state"],
    types: ["google_compute_instance", "data.google_compute_instance"],
    paths: ["network_interface.ipv6_access_type"],
    reason: 'Steady reads it. hashicorp/google always stores ""',
  },
  {
    aspects: ["state"],
    types: TEMPLATES,
    paths: ["disk.storage_pool"],
    reason: "Steady stores the path, so that a pool of the same name in another zone is a change",
  },
  {
    aspects: ["state"],
    types: TEMPLATES,
    paths: ["network_interface.ipv6_access_config.external_ipv6_prefix_length"],
    reason: 'A template has none, so Steady stores "". hashicorp/google stores "0"',
  },
  {
    aspects: ["state"],
    types: ["google_compute_region_disk"],
    paths: ["source_image_encryption_key.sha256"],
    reason: 'Steady reads it, as both do for a zonal disk. hashicorp/google stores ""',
  },
  {
    aspects: ["state"],
    types: ["google_compute_disk"],
    paths: ["disk_encryption_key"],
    reason: "Steady keeps a declared block that holds no key. hashicorp/google drops it, and plans a replacement",
  },
  {
    aspects: ["state"],
    types: ["google_compute_instance"],
    paths: ["advanced_machine_features"],
    reason: "Steady keeps a declared block of zeros. hashicorp/google drops it, and plans to add it for ever",
  },
  {
    aspects: ["state"],
    types: ["google_compute_instance"],
    paths: ["instance_encryption_key.kms_key_self_link"],
    reason: "Steady stores the key without the version that the API appends, as both do for a VM's disks",
  },
  {
    aspects: ["state"],
    types: ["data.google_compute_instance"],
    paths: ["attached_disk.kms_key_self_link"],
    reason: "Steady stores the key without the version that the API appends, as both do for a VM's disks",
  },
  {
    aspects: ["state"],
    types: ["data.google_compute_instance"],
    paths: [
      "advanced_machine_features",
      "boot_disk.disk_encryption_service_account",
      "confidential_instance_config",
      "description",
      "effective_labels",
      "instance_encryption_key",
      "network_performance_config",
      "reservation_affinity",
      "resource_policies",
    ],
    reason: "Steady reads them. hashicorp/google leaves them empty",
  },
  {
    aspects: ["state"],
    types: ["data.google_compute_address"],
    paths: ["users"],
    reason: "Steady reads it. hashicorp/google leaves it empty",
  },
  {
    aspects: ["state"],
    types: ["google_container_node_pool"],
    paths: ["node_config.kubelet_config.cpu_cfs_quota"],
    reason: "Null where GKE omits it, which means true. hashicorp/google stores false",
  },
];

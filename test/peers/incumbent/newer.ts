// What later releases and google-beta have, and 7.33.0 lacks. `npm run gaps` finds what is still to come.
const OF_TEMPLATES = `
    enable_display network_interface.alias_ipv6_range network_interface.enable_vpc_scoped_dns partner_metadata
    scheduling.graceful_shutdown scheduling.host_error_timeout_seconds scheduling.maintenance_interval
    scheduling.preemption_notice_duration scheduling.skip_guest_os_shutdown workload_identity_config`;

const OF_GROUPS = `
    instance_lifecycle_policy.on_failed_health_check instance_lifecycle_policy.on_repair params update_policy.min_ready_sec`;

const NAMES = {
  google_compute_instance_group_manager: OF_GROUPS,
  google_compute_region_instance_group_manager: `${OF_GROUPS}
    instance_flexibility_policy.instance_selections.disks instance_flexibility_policy.instance_selections.min_cpu_platform`,
  google_compute_instance_template: OF_TEMPLATES,
  google_compute_region_instance_template: OF_TEMPLATES,
  google_compute_instance: `
    erase_windows_vss_signature network_interface.access_config.security_policy network_interface.alias_ipv6_range
    network_interface.enable_vpc_scoped_dns network_interface.ipv6_access_config.security_policy
    network_interface.mac_address network_interface.security_policy partner_metadata scheduling.graceful_shutdown
    scheduling.host_error_timeout_seconds scheduling.maintenance_interval scheduling.preemption_notice_duration
    scheduling.skip_guest_os_shutdown workload_identity_config`,
  google_compute_disk: `
    disk_encryption_key.raw_key_wo disk_encryption_key.raw_key_wo_version disk_encryption_key.rsa_encrypted_key_wo
    disk_encryption_key.rsa_encrypted_key_wo_version erase_windows_vss_signature interface multi_writer
    resource_policies`,
  google_compute_region_disk: `
    disk_encryption_key.raw_key_wo disk_encryption_key.raw_key_wo_version disk_encryption_key.rsa_encrypted_key_wo
    disk_encryption_key.rsa_encrypted_key_wo_version erase_windows_vss_signature interface
    source_snapshot_encryption_key.kms_key_name`,
  google_container_node_pool: `
    ignore_node_count_changes maintenance_policy network_config.additional_node_network_configs.stack_type
    node_config.ephemeral_storage_config node_config.gpudirect_strategy
    node_config.host_maintenance_policy.opportunistic_maintenance_strategy
    node_config.kubelet_config.crash_loop_back_off
    node_config.kubelet_config.shutdown_grace_period_critical_pods_seconds
    node_config.kubelet_config.shutdown_grace_period_seconds node_config.linux_node_config.custom_node_init
    node_config.node_image_config node_config.sandbox_config.sandbox_type node_config.taint_config
    node_drain_config.grace_termination_duration node_drain_config.pdb_timeout_duration
    upgrade_settings.blue_green_settings.autoscaled_rollout_policy`,
};

/** Each as "type path". The VM's data source has the VM's. */
export const NEWER = Object.entries({
  ...NAMES,
  google_compute_instance_from_template: NAMES.google_compute_instance,
  "data.google_compute_instance": NAMES.google_compute_instance,
}).flatMap(([type, paths]) =>
  paths
    .trim()
    .split(/\s+/)
    .map((path) => `${type} ${path}`),
);

// Modules pass "", 0, null and empty blocks for what their caller left out.
import { blankPools } from "../../../pool/configs.ts";
import { type Body, type Config, ref } from "../../../support/index.ts";
import { address, disk, regionDisk } from "./storage.ts";
import { IMAGE } from "./surroundings.ts";
import { vm } from "./vms.ts";

const all = (value: Body[string], names: string): Body =>
  Object.fromEntries(names.split(" ").map((name) => [name, value]));

export const BLANKS: Config = {
  ...Object.assign({}, ...Object.values(blankPools)),
  ...vm("blank", {
    ...all("", "description min_cpu_platform metadata_startup_script key_revocation_action_type project zone"),
    ...all(false, "can_ip_forward deletion_protection enable_display allow_stopping_for_update"),
    ...all([], "tags resource_policies"),
    ...all({}, "labels metadata"),
    boot_disk: {
      ...all("", "device_name disk_encryption_service_account"),
      initialize_params: {
        image: IMAGE,
        ...all("", "type storage_pool"),
        ...all(0, "provisioned_iops provisioned_throughput"),
        ...all({}, "labels resource_manager_tags"),
        resource_policies: [],
        enable_confidential_compute: false,
      },
    },
    network_interface: [
      {
        network: "default",
        ...all("", "subnetwork subnetwork_project network_ip stack_type ipv6_address network_attachment"),
        ...all(0, "queue_count internal_ipv6_prefix_length"),
        access_config: [all("", "nat_ip public_ptr_domain_name")],
      },
    ],
    guest_accelerator: [{ type: "", count: 0 }],
    advanced_machine_features: { enable_nested_virtualization: false, threads_per_core: 0, visible_core_count: 0 },
    confidential_instance_config: { enable_confidential_compute: false },
    scheduling: {
      ...all("", "on_host_maintenance provisioning_model instance_termination_action termination_time"),
      ...all(0, "min_node_cpus availability_domain"),
      preemptible: false,
    },
    service_account: { email: "", scopes: [] },
  }),
  ...vm("nulls", {
    ...all(null, "description hostname labels metadata tags zone desired_status can_ip_forward min_cpu_platform"),
    boot_disk: {
      ...all(null, "auto_delete source mode device_name"),
      initialize_params: { image: IMAGE, ...all(null, "size type labels") },
    },
    network_interface: [
      { subnetwork: "app", ...all(null, "network network_ip"), access_config: [all(null, "nat_ip network_tier")] },
    ],
    scheduling: { preemptible: false, ...all(null, "automatic_restart on_host_maintenance provisioning_model") },
    service_account: { email: null, scopes: ["cloud-platform"] },
    shielded_instance_config: { enable_secure_boot: false, ...all(null, "enable_vtpm enable_integrity_monitoring") },
    advanced_machine_features: { enable_nested_virtualization: false, threads_per_core: null },
  }),
  ...vm("empty-blocks", {
    params: {},
    attached_disk: [
      { source: ref("google_compute_disk.blank-disk", "name"), ...all("", "device_name disk_encryption_key_raw") },
    ],
    network_interface: [
      { subnetwork: "app", alias_ip_range: [{ ip_cidr_range: "10.1.0.64/28", subnetwork_range_name: "" }] },
    ],
  }),
  ...disk("blank-disk", {
    ...all("", "description image snapshot source_disk storage_pool access_mode architecture zone project"),
    ...all(0, "size provisioned_iops provisioned_throughput physical_block_size_bytes"),
    labels: {},
    licenses: [],
    enable_confidential_compute: false,
  }),
  ...disk("nulls-disk", { size: 10, ...all(null, "description image type labels zone") }),
  ...disk("empty-disk", { size: 10, params: {}, disk_encryption_key: { kms_key_self_link: null } }),
  ...regionDisk("blank-twin", {
    ...all("", "description image snapshot source_disk access_mode region project"),
    ...all(0, "provisioned_iops provisioned_throughput"),
    labels: {},
    licenses: [],
  }),
  ...regionDisk("nulls-twin", all(null, "description image size type labels region")),
  ...address("blank", {
    ...all("", "address description purpose network subnetwork network_tier ip_version ipv6_endpoint_type region"),
    prefix_length: 0,
    labels: {},
  }),
  ...address("nulls", all(null, "address address_type description purpose subnetwork labels")),
};

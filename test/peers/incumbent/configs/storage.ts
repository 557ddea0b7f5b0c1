import { type Body, type Config, PROJECT, REGION, ref, ZONE } from "../../../support/index.ts";
import {
  ACCOUNT,
  API,
  IMAGE,
  inGlobal,
  inRegion,
  inZone,
  KMS_KEY,
  MANAGER_TAGS,
  RAW_KEY,
  WRAPPED_KEY,
} from "./surroundings.ts";

export const disk = (name: string, body: Body = {}): Config => ({ [`google_compute_disk.${name}`]: { name, ...body } });
export const regionDisk = (name: string, body: Body = {}): Config => ({
  [`google_compute_region_disk.${name}`]: { name, replica_zones: [ZONE, `${REGION}-b`], ...body },
});
export const address = (name: string, body: Body = {}): Config => ({
  [`google_compute_address.${name}`]: { name, ...body },
});

const raw = { raw_key: RAW_KEY };
const kms = { kms_key_self_link: KMS_KEY, kms_key_service_account: ACCOUNT };
const timeouts = { create: "10m", update: "11m", delete: "12m" };

export const DISKS: Config = {
  ...disk("bare"),
  ...disk("boot", { image: IMAGE }),
  ...disk("from-image", { image: "base", size: 15 }),
  ...disk("data", {
    project: PROJECT,
    zone: ZONE,
    description: "Most arguments",
    type: "pd-ssd",
    size: 20,
    labels: { team: "web" },
    architecture: "X86_64",
    physical_block_size_bytes: 16384,
    licenses: [`${API}projects/debian-cloud/global/licenses/debian-12-bookworm`],
    guest_os_features: [{ type: "GVNIC" }, { type: "UEFI_COMPATIBLE" }],
    params: { resource_manager_tags: MANAGER_TAGS },
    create_snapshot_before_destroy: true,
    create_snapshot_before_destroy_prefix: "last-",
    deletion_policy: "DELETE",
    timeouts,
  }),
  ...disk("hyper", {
    type: "hyperdisk-balanced",
    size: 50,
    access_mode: "READ_WRITE_SINGLE",
    provisioned_iops: 3100,
    provisioned_throughput: 150,
    storage_pool: inZone("storagePools/pool"),
    enable_confidential_compute: true,
    disk_encryption_key: kms,
  }),
  ...disk("of-raw-image", {
    image: inGlobal("images/raw"),
    source_image_encryption_key: raw,
    disk_encryption_key: raw,
  }),
  ...disk("of-kms-image", {
    image: API + inGlobal("images/kms"),
    source_image_encryption_key: kms,
    disk_encryption_key: { rsa_encrypted_key: WRAPPED_KEY },
  }),
  ...disk("of-raw-snapshot", { snapshot: "raw", source_snapshot_encryption_key: raw }),
  ...disk("of-kms-snapshot", { snapshot: inGlobal("snapshots/kms"), source_snapshot_encryption_key: kms }),
  ...disk("clone", { source_disk: inZone("disks/original") }),
  ...disk("of-instant", { source_instant_snapshot: inZone("instantSnapshots/instant") }),
  ...disk("of-object", { source_storage_object: "gs://bucket/disk.tar.gz", size: 10 }),
  ...disk("secondary", { async_primary_disk: { disk: `projects/${PROJECT}/zones/us-east1-b/disks/primary` } }),
  ...disk("guest", { size: 10 }),
  ...disk("lodger", { size: 10 }),
  "google_compute_attached_disk.full": {
    project: PROJECT,
    zone: ZONE,
    instance: ref("google_compute_instance.host", "name"),
    disk: ref("google_compute_disk.guest", "name"),
    device_name: "guest",
    mode: "READ_ONLY",
    interface: "NVME",
    deletion_policy: "DELETE",
    timeouts: { create: "10m", delete: "12m" },
  },
  "google_compute_attached_disk.plain": {
    instance: ref("google_compute_instance.host", "id"),
    disk: ref("google_compute_disk.lodger", "id"),
    depends_on: ["google_compute_attached_disk.full"],
  },
};

export const REGION_DISKS: Config = {
  ...regionDisk("twin"),
  ...regionDisk("twin-data", {
    project: PROJECT,
    region: REGION,
    replica_zones: [`${API}projects/${PROJECT}/zones/${REGION}-f`, `projects/${PROJECT}/zones/${ZONE}`],
    description: "Most arguments",
    type: "pd-ssd",
    size: 20,
    labels: { team: "web" },
    physical_block_size_bytes: 16384,
    licenses: [`${API}projects/debian-cloud/global/licenses/debian-12-bookworm`],
    guest_os_features: [{ type: "GVNIC" }, { type: "UEFI_COMPATIBLE" }],
    create_snapshot_before_destroy: true,
    create_snapshot_before_destroy_prefix: "final-",
    deletion_policy: "DELETE",
    timeouts,
  }),
  ...regionDisk("twin-hyper", {
    type: "hyperdisk-balanced-high-availability",
    size: 50,
    access_mode: "READ_WRITE_SINGLE",
    provisioned_iops: 3100,
    provisioned_throughput: 150,
    disk_encryption_key: { kms_key_name: KMS_KEY },
  }),
  ...regionDisk("twin-of-raw-image", {
    image: inGlobal("images/raw"),
    source_image_encryption_key: raw,
    disk_encryption_key: raw,
  }),
  ...regionDisk("twin-of-rsa-image", {
    image: inGlobal("images/rsa"),
    source_image_encryption_key: { rsa_encrypted_key: WRAPPED_KEY },
    disk_encryption_key: { rsa_encrypted_key: WRAPPED_KEY },
  }),
  ...regionDisk("twin-of-kms-image", {
    image: API + inGlobal("images/kms"),
    source_image_encryption_key: { kms_key_name: KMS_KEY, kms_key_service_account: ACCOUNT },
  }),
  ...regionDisk("twin-of-family", { image: IMAGE }),
  ...regionDisk("twin-of-snapshot", { snapshot: "raw", source_snapshot_encryption_key: raw }),
  ...regionDisk("twin-clone", { source_disk: inZone("disks/original") }),
  ...regionDisk("twin-secondary", {
    async_primary_disk: { disk: `projects/${PROJECT}/regions/us-east1/disks/primary` },
  }),
  ...regionDisk("twin-guest", { type: "pd-balanced", size: 10 }),
  "google_compute_attached_disk.regional": {
    instance: ref("google_compute_instance.host", "id"),
    disk: ref("google_compute_region_disk.twin-guest", "id"),
    depends_on: ["google_compute_attached_disk.plain"],
  },
};

export const ADDRESSES: Config = {
  ...address("bare"),
  ...address("external", {
    project: PROJECT,
    region: REGION,
    description: "Most arguments",
    address_type: "EXTERNAL",
    ip_version: "IPV4",
    network_tier: "STANDARD",
    labels: { team: "web" },
    deletion_policy: "DELETE",
    timeouts,
  }),
  ...address("internal", { address_type: "INTERNAL", subnetwork: "app", address: "10.1.0.9", purpose: "GCE_ENDPOINT" }),
  ...address("range", {
    address_type: "INTERNAL",
    purpose: "IPSEC_INTERCONNECT",
    network: "app",
    address: "192.168.1.0",
    prefix_length: 29,
  }),
  ...address("external-ipv6", {
    ip_version: "IPV6",
    ipv6_endpoint_type: "VM",
    subnetwork: inRegion("subnetworks/outer"),
  }),
  ...address("internal-ipv6", {
    ip_version: "IPV6",
    address_type: "INTERNAL",
    subnetwork: API + inRegion("subnetworks/inner"),
  }),
  ...address("delegated", { ip_collection: inRegion("publicDelegatedPrefixes/ours") }),
};

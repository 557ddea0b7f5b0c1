// The types that Steady serves. The engines start a provider several times in each command, so a type's code is loaded
// only when a call names it.
import type { DataSource, Resource } from "../core/declare/resource.ts";

export type Loaders<T> = Readonly<Record<string, () => Promise<T>>>;

export const resourceLoaders: Loaders<Resource> = {
  google_compute_instance: async () => (await import("../resources/instance/instance.ts")).instance,
  google_compute_instance_from_template: async () =>
    (await import("../resources/instance/from-template/from-template.ts")).instanceFromTemplate,
  google_compute_instance_template: async () =>
    (await import("../resources/instance-template/instance-template.ts")).instanceTemplate,
  google_compute_region_instance_template: async () =>
    (await import("../resources/instance-template/instance-template.ts")).regionInstanceTemplate,
  google_compute_instance_group_manager: async () =>
    (await import("../resources/instance-group-manager/instance-group-manager.ts")).groupManager,
  google_compute_region_instance_group_manager: async () =>
    (await import("../resources/instance-group-manager/instance-group-manager.ts")).regionGroupManager,
  google_compute_disk: async () => (await import("../resources/disk/disk.ts")).disk,
  google_compute_region_disk: async () => (await import("../resources/region-disk/region-disk.ts")).regionDisk,
  google_compute_attached_disk: async () => (await import("../resources/attached-disk/attached-disk.ts")).attachedDisk,
  google_compute_address: async () => (await import("../resources/address/address.ts")).address,
  google_container_cluster: async () => (await import("../resources/cluster/cluster.ts")).cluster,
  google_container_node_pool: async () => (await import("../resources/node-pool/node-pool.ts")).nodePool,
};

export const dataSourceLoaders: Loaders<DataSource> = {
  google_compute_image: async () => (await import("../resources/image/source.ts")).imageSource,
  google_compute_address: async () => (await import("../resources/address/source.ts")).addressSource,
  google_compute_instance: async () => (await import("../resources/instance/source.ts")).instanceSource,
};

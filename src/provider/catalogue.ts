import type { DataSource, Resource } from "../core/declare/resource.ts";
import { address } from "../resources/address/address.ts";
import { addressSource } from "../resources/address/source.ts";
import { attachedDisk } from "../resources/attached-disk/attached-disk.ts";
import { disk } from "../resources/disk/disk.ts";
import { imageSource } from "../resources/image/source.ts";
import { instanceFromTemplate } from "../resources/instance/from-template/from-template.ts";
import { instance } from "../resources/instance/instance.ts";
import { instanceSource } from "../resources/instance/source.ts";
import { groupManager, regionGroupManager } from "../resources/instance-group-manager/instance-group-manager.ts";
import { instanceTemplate, regionInstanceTemplate } from "../resources/instance-template/instance-template.ts";
import { nodePool } from "../resources/node-pool/node-pool.ts";
import { regionDisk } from "../resources/region-disk/region-disk.ts";

export const resources: Resource[] = [
  instance,
  instanceFromTemplate,
  instanceTemplate,
  regionInstanceTemplate,
  groupManager,
  regionGroupManager,
  disk,
  regionDisk,
  attachedDisk,
  address,
  nodePool,
];
export const dataSources: DataSource[] = [imageSource, addressSource, instanceSource];

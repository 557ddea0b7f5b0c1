// How a disk behaves as a resource of its own, zonal or regional.

import {
  advising,
  atCreation,
  fieldsOf,
  pathsIn,
  record,
  replace,
  type Site,
  unlessUnrecorded,
} from "../../core/declare/index.ts";
import { imageMethods, publicImageLookUps } from "../../google/kinds/image.ts";
import type { Disk } from "../../google/types.ts";
import { SUPPLIED_KEY_ADVICE } from "../common/keys.ts";
import { labelChanges } from "../common/labels.ts";
import type { DiskState } from "./fields.ts";
import { diskMethods, iopsChanges, keepingInherited } from "./methods.ts";
import { blockersOfDisk, removeDisk, whyNoLastSnapshot } from "./removal.ts";
import { checkSourceSize } from "./source-size.ts";

const change = diskMethods(
  (_: unknown, own) => own,
  (live: Disk) => live,
);

export const kmsKeyChanges = [change.setKmsKey, replace];
export const policyChanges = change.setPolicies;

export const diskChanges = {
  description: advising(
    replace,
    "The API cannot edit a description. To keep the data, leave the description as it is.",
  ),
  type: replace,
  size: [change.grow, advising(replace, "A disk cannot shrink.")],
  image: imageMethods,
  snapshot: [unlessUnrecorded, replace],
  source_disk: replace,
  provisioned_iops: iopsChanges(change.tune),
  provisioned_throughput: change.tune,
  access_mode: change.setAccessMode,
  physical_block_size_bytes: replace,
  licenses: [keepingInherited, replace],
  guest_os_features: [keepingInherited, replace],
  async_primary_disk: replace,
  erase_windows_vss_signature: atCreation,
  interface: atCreation,
  source_image_encryption_key: atCreation,
  source_snapshot_encryption_key: atCreation,
  ...labelChanges,
  snapshot_before_delete: record,
  create_snapshot_before_destroy: record,
  create_snapshot_before_destroy_prefix: record,
};

export const diskMembers = {
  version: 0,
  identityVersion: 1,
  timeouts: { create: "20m", update: "20m", delete: "20m" },
  remove: removeDisk,
  likelyLookUps: ({ image }: DiskState) => publicImageLookUps(image),
  deletion: {
    birthField: "creation_timestamp",
    protection: whyNoLastSnapshot,
    blockers: blockersOfDisk,
    precautions: ["snapshot_before_delete", "create_snapshot_before_destroy", "create_snapshot_before_destroy_prefix"],
  },
  replacement: {
    advise: ({ owner }: Site<DiskState>) => (fieldsOf(owner.disk_encryption_key).sha256 ? [SUPPLIED_KEY_ADVICE] : []),
    check: (site: Site<DiskState>) => checkSourceSize(site.owner, pathsIn<DiskState>()("size"), site),
  },
} as const;

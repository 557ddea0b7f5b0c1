import {
  atCreation,
  bool,
  defineResource,
  keepLive,
  listOf,
  type Maybe,
  oneOf,
  optional,
  orNewer,
  output,
  part,
  replace,
  type Site,
  shared,
  text,
  unlessUnrecorded,
} from "../../core/declare/index.ts";
import { catalogued, link, policyLink } from "../../google/kinds/link.ts";
import type { Disk } from "../../google/types.ts";
import { atMostOne } from "../../parts/common/checks.ts";
import { paramsField, zonalCollection } from "../../parts/common/collection.ts";
import { keyFields } from "../../parts/common/keys.ts";
import { checkedWhenDeclared, ifDeclared } from "../../parts/common/unread.ts";
import {
  accessFields,
  basicFields,
  creationFields,
  encryptionFields,
  featureFields,
  ORIGIN,
  sendIfTrue,
  sourceIdFields,
  tunedFields,
  usageFields,
} from "../../parts/disk/fields.ts";
import { checkOwnKey, ownKeyChanges, writeOnlyKeyFields } from "../../parts/disk/own-key.ts";
import { checkLastSnapshot } from "../../parts/disk/removal.ts";
import { diskChanges, diskMembers, kmsKeyChanges, policyChanges } from "../../parts/disk/resource.ts";

const collection = zonalCollection<Disk>("disks");
const { rsa_encrypted_key: _, ...sourceKeyFields } = keyFields;

const zonalDisk = part<Disk>()({
  ...collection.fields,
  ...basicFields,
  source_instant_snapshot: optional(
    link("instantSnapshots", { within: ["zones", "regions"] }),
    "The instant snapshot to start from.",
    {
      api: { read: "sourceInstantSnapshot", write: "sourceInstantSnapshot", mayBeOmitted: true },
      unset: ORIGIN,
    },
  ),
  source_storage_object: optional(text, "The Cloud Storage object to start from.", {
    api: { read: "sourceStorageObject", write: "sourceStorageObject", mayBeOmitted: true },
    unset: ORIGIN,
  }),
  ...sourceIdFields,
  source_instant_snapshot_id: output(text, "The number of its instant snapshot."),
  ...tunedFields,
  ...accessFields,
  multi_writer: optional(bool, "Whether several VMs may attach it for writing.", {
    beta: true,
    api: { read: "multiWriter", write: sendIfTrue("multiWriter") },
    unset: keepLive({ initial: false, computed: false }),
  }),
  architecture: optional(orNewer(oneOf("X86_64", "ARM64")), "The CPU architecture.", {
    api: {
      read: ({ architecture }: Disk, { owner }: Site<{ architecture: Maybe<string> }>) =>
        ifDeclared(owner.architecture, architecture, null),
      write: "architecture",
    },
  }),
  enable_confidential_compute: optional(bool, "Whether the disk is in confidential mode.", { unset: keepLive() }),
  storage_pool: optional(catalogued("storagePools"), "The storage pool to put it in."),
  resource_policies: optional(
    listOf(policyLink),
    "Snapshot schedules and other policies. Those that others add are kept.",
    {
      unset: shared({ computed: true }),
    },
  ),
  ...featureFields,
  ...creationFields,
  ...encryptionFields({ ...keyFields, ...writeOnlyKeyFields }, sourceKeyFields, sourceKeyFields),
  params: paramsField,
  ...usageFields,
});

const MULTI_WRITER_ADVICE = "The config does not set multi_writer, so only one VM can write to the new disk.";

export const disk = defineResource(zonalDisk, {
  ...collection.members,
  ...diskMembers,
  type: "google_compute_disk",
  doc: "A zonal persistent disk or Hyperdisk.",
  noun: "Disk",
  via: {
    ...collection.via,
    ...diskChanges,
    source_instant_snapshot: replace,
    source_storage_object: [unlessUnrecorded, replace],
    architecture: checkedWhenDeclared(({ architecture }: Disk) => architecture),
    enable_confidential_compute: replace,
    multi_writer: replace,
    storage_pool: replace,
    resource_policies: policyChanges,
    disk_encryption_key: {
      fields: {
        ...ownKeyChanges,
        kms_key_self_link: kmsKeyChanges,
        kms_key_service_account: [unlessUnrecorded, replace],
      },
    },
    params: atCreation,
  },
  replacement: {
    ...diskMembers.replacement,
    advise: (old, config) => [
      ...diskMembers.replacement.advise(old),
      ...(old.owner.multi_writer && config.multi_writer == null ? [MULTI_WRITER_ADVICE] : []),
    ],
  },
  check: (config) => [...checkOwnKey(config.disk_encryption_key, "kms_key_self_link"), ...checkLastSnapshot(config)],
  checkPlan: ({ owner }, prior) =>
    prior
      ? []
      : atMostOne(owner, ["image", "snapshot", "source_disk", "source_instant_snapshot", "source_storage_object"]),
});

// A disk that VMs are yet to get, as a template or a group's instance selection describes it.
import {
  adapted,
  asText,
  block,
  bool,
  clear,
  defaultTo,
  int64,
  knownText,
  listOf,
  type Maybe,
  mapOf,
  oneOf,
  optional,
  orNewer,
  part,
  resetTo,
  type Site,
  text,
} from "../../core/declare/index.ts";
import { imageReference } from "../../google/kinds/image.ts";
import { labelMap } from "../../google/kinds/labels.ts";
import { catalogued, snapshotLink } from "../../google/kinds/link.ts";
import type { AttachedDisk, compute } from "../../google/types.ts";
import { keyFields } from "../common/keys.ts";
import { diskInterface } from "../disk/fields.ts";
import { deviceNameField, guestFeature, initializeParams, modeField } from "../instance/boot-disk.ts";
import { asApplied } from "./as-applied.ts";
import { byName, policyName, sourceDisk, storagePool } from "./kinds.ts";

type Texts<Name extends string> = Record<Name, Maybe<string>>;

export const LOCAL_SSD = { type: "local-ssd", size: 375 };

export const isScratch = ({ type }: Texts<"type">) => knownText(type).toUpperCase() === "SCRATCH";
const isFirst = ({ path }: Site) => path.at(-2) === 0;

function usualType({ owner }: Site<Texts<"type" | "source">>) {
  if (knownText(owner.source)) return null;
  return isScratch(owner) ? LOCAL_SSD.type : "pd-standard";
}

/** A name that the API would give it anyway stands. */
function usualDeviceName({ path }: Site<Texts<"device_name">>, prior: Texts<"device_name"> | null) {
  const name = asText(prior?.device_name);
  return name === `persistent-disk-${path.at(-2)}` || /^local-ssd-\d+$/.test(name) ? name : null;
}

const { raw_key, rsa_encrypted_key, kms_key_self_link, kms_key_service_account } = keyFields;
export const sourceKey = block({ raw_key, rsa_encrypted_key, kms_key_self_link, kms_key_service_account });

const ownKey = block({
  kms_key_self_link,
  kms_key_service_account: optional(text, "The account that uses the KMS key.", {
    api: {
      read: (key: compute.Schema$CustomerEncryptionKey, site: Site<Texts<"kms_key_service_account">>) =>
        asApplied(site.owner.kms_key_service_account, key.kmsKeyServiceAccount, site),
      write: "kmsKeyServiceAccount",
    },
  }),
});

const { provisioned_iops, provisioned_throughput } = initializeParams.fields;

export const templateDisk = part<AttachedDisk>()({
  type: optional(oneOf("PERSISTENT", "SCRATCH"), "SCRATCH is a local SSD.", { unset: resetTo("PERSISTENT") }),
  boot: optional(bool, "Whether VMs boot from it. The first disk is the boot disk, whatever this says.", {
    tidy: (_: unknown, site: Site) => isFirst(site),
    unset: clear({ computed: true }),
  }),
  auto_delete: optional(bool, "Delete the disk with its VM.", { unset: defaultTo(true) }),
  device_name: adapted(deviceNameField, { unset: resetTo(usualDeviceName) }),
  mode: adapted(modeField, { unset: resetTo("READ_WRITE") }),
  interface: optional(diskInterface, "How it is attached.", { unset: resetTo(null) }),
  source: optional(sourceDisk, "An existing disk to attach, in place of a new one."),
  source_image: optional(imageReference, "The image or image family to start from.", {
    api: "initializeParams.sourceImage",
    unset: resetTo(null),
  }),
  source_snapshot: optional(snapshotLink, "The snapshot to start from.", {
    api: {
      read: (disk: AttachedDisk, site: Site<Texts<"source_snapshot">>) =>
        asApplied(site.owner.source_snapshot, disk.initializeParams?.sourceSnapshot, site),
      write: "initializeParams.sourceSnapshot",
    },
  }),
  disk_name: optional(text, "The name of the new disk. Default: the VM's.", { api: "initializeParams.diskName" }),
  disk_type: optional(
    byName(catalogued("diskTypes")),
    "The disk type. Default: pd-standard, or local-ssd for SCRATCH.",
    {
      api: "initializeParams.diskType",
      unset: resetTo(usualType, { initial: usualType }),
    },
  ),
  disk_size_gb: optional(int64(1), "The size in GB. Default: the source's, or 375 for a local SSD.", {
    api: {
      read: ({ diskSizeGb, initializeParams: params, type }: AttachedDisk) =>
        diskSizeGb ?? params?.diskSizeGb ?? (type === "SCRATCH" ? String(LOCAL_SSD.size) : undefined),
      // A local SSD's size is read from the first, and a persistent disk's from the second.
      write(disk: AttachedDisk, diskSizeGb: string) {
        disk.diskSizeGb = diskSizeGb;
        disk.initializeParams = { ...disk.initializeParams, diskSizeGb };
      },
    },
    unset: resetTo(({ owner }: Site<Texts<"type">>) => (isScratch(owner) ? LOCAL_SSD.size : null)),
  }),
  provisioned_iops: optional(provisioned_iops.kind, provisioned_iops.doc, {
    api: "initializeParams.provisionedIops",
    unset: resetTo(null),
  }),
  provisioned_throughput: optional(provisioned_throughput.kind, provisioned_throughput.doc, {
    api: "initializeParams.provisionedThroughput",
    unset: resetTo(null),
  }),
  architecture: optional(orNewer(initializeParams.fields.architecture.kind), "The new disk's CPU architecture.", {
    api: {
      read: "initializeParams.architecture",
      mayBeOmitted: true,
      // An existing disk has its own, and takes no parameters.
      write(disk: AttachedDisk, architecture: string) {
        if (!disk.source) disk.initializeParams = { ...disk.initializeParams, architecture };
      },
    },
    unset: resetTo(null),
  }),
  guest_os_features: optional(listOf(guestFeature), "Features of the guest, besides its image's."),
  labels: optional(labelMap, "The new disk's labels.", { api: "initializeParams.labels" }),
  resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind to the new disk.", {
    api: {
      read: (disk: AttachedDisk, site: Site<{ resource_manager_tags: unknown }>) =>
        asApplied(site.owner.resource_manager_tags, disk.initializeParams?.resourceManagerTags, site),
      write: "initializeParams.resourceManagerTags",
    },
  }),
  resource_policies: optional(listOf(policyName, { max: 1 }), "A snapshot schedule.", {
    api: "initializeParams.resourcePolicies",
  }),
  storage_pool: optional(storagePool, "The storage pool to put it in. A bare name is sought in the provider's zone.", {
    api: "initializeParams.storagePool",
  }),
  disk_encryption_key: optional(ownKey, "The key to encrypt it with."),
  source_image_encryption_key: optional(sourceKey, "The key of the image.", {
    api: { write: "initializeParams.sourceImageEncryptionKey" },
  }),
  source_snapshot_encryption_key: optional(sourceKey, "The key of the snapshot.", {
    api: { write: "initializeParams.sourceSnapshotEncryptionKey" },
  }),
});

import { inUse, invalid, required } from "../errors.ts";
import { anyValue, trueOrFalse } from "../router.ts";
import { int64, message, output } from "../shape.ts";
import { nameOf } from "../world.ts";
import { checkName } from "./checks.ts";
import { action, type Collection, create, setLabels } from "./collection.ts";
import { updateKmsKey } from "./disk-keys.ts";
import { withPerformanceLimits } from "./disk-performance.ts";
import { storedKey } from "./encryption.ts";
import { keys } from "./index-keys.ts";
import { zonesOf } from "./locations.ts";
import { linkTo, pathOf, projectOf, regionOf, scopeOf } from "./paths.ts";
import { policyActions, policyLinks } from "./policies.ts";
import { inSameLocation, lookUp, resolve, type Subject } from "./references.ts";
import { Disk, type Instance, labelled, Snapshot } from "./shapes.ts";
import { snapshots } from "./snapshots.ts";
import { fromSource } from "./sources.ts";
import { update } from "./store.ts";

const MAX_SIZE_GB = 65_536;

/** A type takes `iops` or `throughput` only if it has a default for it, which follows from the size. */
interface DiskType {
  blankGb: number;
  iops?(sizeGb: number): number;
  throughput?(sizeGb: number): number;
}

const balanced: DiskType = {
  blankGb: 100,
  iops: (size) => Math.min(3000 + 6 * size, 160_000),
  throughput: (size) => Math.min(140 + Math.floor(1.5 * size), 2400),
};
export const diskTypes = new Map<string, DiskType>([
  ["pd-standard", { blankGb: 500 }],
  ["pd-balanced", { blankGb: 100 }],
  ["pd-ssd", { blankGb: 100 }],
  ["pd-extreme", { blankGb: 1000, iops: () => 100_000 }],
  ["hyperdisk-balanced", balanced],
  ["hyperdisk-balanced-high-availability", balanced],
  ["hyperdisk-extreme", { blankGb: 1000, iops: (size) => Math.min(100 * size, 350_000) }],
  ["hyperdisk-throughput", { blankGb: 2048, throughput: (size) => Math.max(20, Math.floor((90 * size) / 1024)) }],
  ["hyperdisk-ml", { blankGb: 100, throughput: (size) => Math.max(400, 24 * size) }],
]);

function performance(disk: Disk): Disk {
  const name = nameOf(disk.type ?? "");
  const type = diskTypes.get(name);
  const setting = (field: "provisionedIops" | "provisionedThroughput", usual: number | undefined) => {
    const value = disk[field];
    if (value === undefined) return usual?.toString();
    if (usual === undefined) throw invalid(`resource.${field}`, value, `Cannot be specified with disk type ${name}.`);
    if (Number(value) <= 0) throw invalid(`resource.${field}`, value, "Must be greater than 0.");
    return value;
  };
  const hyperdisk = name.startsWith("hyperdisk");
  if (disk.accessMode && !hyperdisk)
    throw invalid("resource.accessMode", disk.accessMode, "Only a Hyperdisk has an access mode.");
  return {
    provisionedIops: setting("provisionedIops", type?.iops?.(Number(disk.sizeGb))),
    provisionedThroughput: setting("provisionedThroughput", type?.throughput?.(Number(disk.sizeGb))),
    accessMode: disk.accessMode ?? (hyperdisk ? "READ_WRITE_SINGLE" : undefined),
  };
}

function checkSize(sizeGb: string, least: number): string {
  if (Number(sizeGb) < least || Number(sizeGb) > MAX_SIZE_GB) {
    throw invalid("resource.sizeGb", sizeGb, `Disk size must be from ${least} to ${MAX_SIZE_GB} GB.`);
  }
  return sizeGb;
}

function replicaZones(subject: Subject, links: string[] = []): string[] {
  const regional = subject.path.includes("/regions/");
  // The incumbent writes "projects/p/global/zones/z", and the recordings show that accepted.
  const names = links.map(
    (link) => /^(?:projects\/[^/]+\/)?(?:global\/)?zones\/([^/]+)$/.exec(pathOf(link))?.[1] ?? "",
  );
  const valid = new Set(names.filter((name) => zonesOf(regionOf(subject.path)).includes(name)));
  if (names.length !== (regional ? 2 : 0) || valid.size !== names.length) {
    throw invalid(
      "resource.replicaZones",
      links,
      "A regional disk needs the URLs of two zones of its region, and a zonal disk none.",
    );
  }
  return names.map((name) => linkTo(`projects/${projectOf(subject.path)}/zones/${name}`));
}

function createDisk(request: Disk, subject: Subject): Disk {
  const typePath = request.type
    ? inSameLocation(subject, "resource.type", resolve(subject, "resource.type", request.type, "diskTypes"))
    : `${scopeOf(subject.path)}/diskTypes/pd-standard`;
  const type = diskTypes.get(nameOf(typePath));
  if (!type) throw invalid("resource.type", request.type, "The referenced diskType resource cannot be found.");
  const { physicalBlockSizeBytes = "4096", sourceStorageObject } = request;
  if (!["4096", "16384"].includes(physicalBlockSizeBytes)) {
    throw invalid("resource.physicalBlockSizeBytes", physicalBlockSizeBytes, "Must be 4096 or 16384.");
  }
  if (sourceStorageObject && !/^(gs|https):\/\//.test(sourceStorageObject)) {
    throw invalid("resource.sourceStorageObject", sourceStorageObject, "Must be a Cloud Storage URI.");
  }
  const source = fromSource(subject, request);
  const pool = request.storagePool && lookUp(subject, "resource.storagePool", request.storagePool, "storagePools")[0];
  if (pool) inSameLocation(subject, "resource.storagePool", pool);
  const primaryLink = request.asyncPrimaryDisk?.disk;
  const primary = primaryLink
    ? lookUp<Disk>(subject, "resource.asyncPrimaryDisk.disk", primaryLink, "disks")[1]
    : undefined;

  const disk: Disk = {
    enableConfidentialCompute: false,
    ...request,
    ...source.fields,
    type: linkTo(typePath),
    sizeGb: checkSize(
      request.sizeGb ?? source.sizeGb ?? primary?.sizeGb ?? String(type.blankGb),
      Number(source.sizeGb ?? 1),
    ),
    physicalBlockSizeBytes,
    diskEncryptionKey: storedKey("resource.diskEncryptionKey", request.diskEncryptionKey),
    replicaZones: replicaZones(subject, request.replicaZones),
    resourcePolicies: policyLinks(subject, request.resourcePolicies),
    storagePool: pool && linkTo(pool),
    asyncPrimaryDisk: primary && { disk: primary.selfLink, diskId: primary.id },
    satisfiesPzi: true,
  };
  return { ...disk, ...performance(disk) };
}

const snapshotPath = ({ name }: Snapshot, { path }: Subject) =>
  `projects/${projectOf(path)}/global/snapshots/${checkName("resource.name", name)}`;

const UPDATABLE = ["provisionedIops", "provisionedThroughput", "accessMode"] as const;

export const disks: Collection<Disk> = withPerformanceLimits({
  name: "disks",
  kind: "disk",
  apis: { zones: "disks", regions: "regionDisks" },
  shape: Disk,
  creating: "CREATING",
  deleting: () => "DELETING",
  create: createDisk,
  checkDelete({ users = [] }, { path }) {
    if (users.length > 0) throw inUse(path, pathOf(users[0]));
  },
  deleted(_disk, { world, path }) {
    // Only drift gets here with the disk still attached.
    for (const user of world.find(keys.usersOf(path))) {
      update<Instance>(world, user, (instance) => {
        instance.disks = instance.disks?.filter((attached) => pathOf(attached.source) !== path);
      });
    }
  },
  actions: {
    // The incumbent adds `name` to every request of an update that changes a Hyperdisk's performance.
    setLabels: { ...setLabels<Disk>(), body: message({ ...labelled, name: output() }) },
    ...policyActions<Disk>(),
    resize: action(message({ sizeGb: int64, name: output() }), {
      apply(disk, { sizeGb }) {
        disk.sizeGb = checkSize(required("sizeGb", sizeGb), Number(disk.sizeGb) + 1);
      },
    }),
    update: action(Disk, {
      verb: "PATCH",
      query: { paths: anyValue, updateMask: anyValue },
      apply(disk, patch, { query }) {
        for (const path of required("paths", query.paths ?? query.updateMask).split(",")) {
          const field = UPDATABLE.find((name) => name.toLowerCase() === path.replaceAll("_", "").toLowerCase());
          if (!field) throw invalid("paths", path, `Only ${UPDATABLE.join(", ")} can be updated.`);
          Object.assign(disk, { [field]: required(`resource.${field}`, patch[field]) });
        }
        Object.assign(disk, performance(disk));
      },
    }),
    updateKmsKey,
    createSnapshot: action(Snapshot, {
      query: { guestFlush: trueOrFalse },
      apply(disk, request, subject) {
        const path = snapshotPath(request, subject);
        create(snapshots, { ...subject, path }, { ...request, sourceDisk: disk.selfLink });
      },
      succeeded: (request, subject, { uploads }) => uploads.begin(snapshotPath(request, subject)),
    }),
  },
});

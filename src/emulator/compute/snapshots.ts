import { required } from "../errors.ts";
import { type Collection, setLabels } from "./collection.ts";
import { storedKey } from "./encryption.ts";
import { linkTo } from "./paths.ts";
import { usualFeatures } from "./public-images.ts";
import { inSameLocation, lookUp } from "./references.ts";
import { type Disk, InstantSnapshot, Snapshot } from "./shapes.ts";
import { fromSource } from "./sources.ts";

export const snapshots: Collection<Snapshot> = {
  name: "snapshots",
  kind: "snapshot",
  apis: { global: "snapshots" },
  shape: Snapshot,
  creating: "CREATING",
  deleting: () => "DELETING",
  checkInsert: (request) => required("resource.sourceDisk", request.sourceDisk),
  inserted: ({ path }, { uploads }) => uploads.begin(path),
  create(request, subject) {
    const { fields, sizeGb } = fromSource(subject, request);
    return {
      storageLocations: ["us"],
      ...request,
      ...fields,
      diskSizeGb: sizeGb ?? request.diskSizeGb,
      snapshotEncryptionKey: storedKey("resource.snapshotEncryptionKey", request.snapshotEncryptionKey),
    };
  },
  sample: (fields) => (fields.sourceDisk ? fields : { diskSizeGb: "10", guestOsFeatures: usualFeatures, ...fields }),
  actions: { setLabels: setLabels({ instant: true }) },
};

export const instantSnapshots: Collection<InstantSnapshot> = {
  name: "instantSnapshots",
  kind: "instantSnapshot",
  apis: { zones: "instantSnapshots" },
  shape: InstantSnapshot,
  creating: "CREATING",
  checkInsert: (request) => required("resource.sourceDisk", request.sourceDisk),
  create(request, subject) {
    if (!request.sourceDisk) return { diskSizeGb: "10", ...request };
    const [path, disk] = lookUp<Disk>(subject, "resource.sourceDisk", request.sourceDisk, "disks");
    inSameLocation(subject, "resource.sourceDisk", path);
    return {
      ...request,
      sourceDisk: linkTo(path),
      sourceDiskId: disk.id,
      diskSizeGb: disk.sizeGb,
      architecture: disk.architecture,
    };
  },
  actions: { setLabels: setLabels() },
};

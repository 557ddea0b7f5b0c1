/** How a disk's size and its provisioned performance limit each other. docs/emulator.md gives the sources. */
import { badRequest, invalid, required } from "../errors.ts";
import { nameOf } from "../world.ts";
import type { Action, Collection } from "./collection.ts";
import type { Disk } from "./shapes.ts";

type Limit = { field: "provisionedIops" | "provisionedThroughput"; least: number; most?: number };

const balanced =
  (most: number) =>
  (sizeGb: number): Limit => ({
    field: "provisionedIops",
    least: Math.min(500 * sizeGb, 3000),
    most: Math.min(500 * sizeGb, most),
  });
const limits = new Map<string, (sizeGb: number) => Limit>([
  ["hyperdisk-balanced", balanced(160_000)],
  ["hyperdisk-balanced-high-availability", balanced(100_000)],
  ["hyperdisk-extreme", (sizeGb) => ({ field: "provisionedIops", least: 2 * sizeGb })],
  ["hyperdisk-ml", (sizeGb) => ({ field: "provisionedThroughput", least: Math.max(400, Math.floor(0.12 * sizeGb)) })],
]);

const typeOf = (disk: Disk) => nameOf(disk.type ?? "");
const limitOf = (disk: Disk) => limits.get(typeOf(disk))?.(Number(disk.sizeGb));

function checkLimit(disk: Disk): void {
  const limit = limitOf(disk);
  if (!limit) return;
  const value = Number(disk[limit.field]);
  const what = `Requested provisioned ${limit.field === "provisionedIops" ? "IOPS" : "throughput"}`;
  if (value < limit.least) throw badRequest(`${what} cannot be smaller than ${limit.least}.`);
  if (limit.most && value > limit.most) throw badRequest(`${what} cannot be greater than ${limit.most}.`);
}

/** Adds the limits to a disk's insert, resize and update, and lets an update grow a Hyperdisk. */
export function withPerformanceLimits(disks: Collection<Disk>): Collection<Disk> {
  const [resize, update] = [required("resize", disks.actions?.resize), required("update", disks.actions?.update)];
  const limitedResize: Action<Disk>["apply"] = (disk, body, subject) => {
    resize.apply(disk, body, subject);
    checkLimit(disk);
  };
  const limitedUpdate: Action<Disk>["apply"] = (disk, patch, subject) => {
    const paths = required("paths", subject.query.paths ?? subject.query.updateMask).split(",");
    const hyperdisk = typeOf(disk).startsWith("hyperdisk");
    const others = paths.filter((path) => !hyperdisk || !/^size_?gb$/i.test(path));
    if (others.length < paths.length && patch.sizeGb !== disk.sizeGb) resize.apply(disk, patch, subject);
    if (typeOf(disk) === "pd-extreme" && paths.some((path) => /^provisioned_?iops$/i.test(path))) {
      throw invalid("resource.provisionedIops", patch.provisionedIops, "Cannot be updated on a pd-extreme disk.");
    }
    if (others.length > 0) update.apply(disk, patch, { ...subject, query: { paths: others.join(",") } });
    checkLimit(disk);
  };
  return {
    ...disks,
    create(request, subject) {
      const disk = disks.create(request, subject);
      const { field, most } = limitOf(disk) ?? {};
      // A default never exceeds what the size allows.
      if (field && most && !request[field]) disk[field] = String(Math.min(Number(disk[field]), most));
      checkLimit(disk);
      return disk;
    },
    actions: {
      ...disks.actions,
      resize: { ...resize, apply: limitedResize },
      update: { ...update, apply: limitedUpdate },
    },
  };
}

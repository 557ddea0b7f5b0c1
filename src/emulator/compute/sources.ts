/** What a new disk, image or snapshot takes over from the one that it is made from. */
import { invalid, notFound, notReady } from "../errors.ts";
import { nameOf, type World } from "../world.ts";
import { checkKey, storedKey } from "./encryption.ts";
import { linkTo, pathOf, projectOf } from "./paths.ts";
import { lookUp, resolve, type Subject } from "./references.ts";
import type { Disk, Image, Snapshot } from "./shapes.ts";

type Source = Disk & Image & Snapshot;
export type Inherited = Pick<Source, "architecture" | "guestOsFeatures" | "licenses" | "licenseCodes">;

/** The newest image of a family that is not deprecated. */
export function imageOfFamily(world: World, project: string, family: string): Image {
  const [newest] = world
    .list<Image>(`projects/${project}/global/images`)
    .filter(
      (image) =>
        image.family === family && image.status === "READY" && (image.deprecated?.state ?? "ACTIVE") === "ACTIVE",
    )
    .sort((a, b) => Date.parse(b.creationTimestamp ?? "") - Date.parse(a.creationTimestamp ?? ""));
  if (!newest) throw notFound(`projects/${project}/global/images/family/${family}`);
  return newest;
}

function usableImage(subject: Subject, field: string, link: string): [string, Source] {
  const selector = ["images/family", "imageFamilyViews"].find((collection) => link.includes(`/${collection}/`));
  const family = selector && resolve(subject, field, link, selector);
  const concrete = family ? imageOfFamily(subject.world, projectOf(family), nameOf(family)).selfLink : link;
  const [path, image] = lookUp<Source>(subject, field, concrete, "images");
  const { state, replacement } = image.deprecated ?? {};
  if (state === "OBSOLETE" || state === "DELETED") throw invalid(field, link, `The resource '${path}' is obsolete.`);
  if (state === "DEPRECATED") {
    const advice = replacement ? `A suggested replacement is '${pathOf(replacement)}'.` : "";
    subject.warnings.push({
      code: "DEPRECATED_RESOURCE_USED",
      message: `The resource '${path}' is deprecated. ${advice}`.trim(),
      data: [
        { key: "resource_name", value: path },
        ...(advice ? [{ key: "replacement_suggestion", value: advice }] : []),
      ],
    });
  }
  return [path, image];
}

const SOURCES = [
  { field: "sourceImage", collection: "images", key: "sourceImageEncryptionKey" },
  { field: "sourceSnapshot", collection: "snapshots", key: "sourceSnapshotEncryptionKey" },
  { field: "sourceDisk", collection: "disks", key: "sourceDiskEncryptionKey" },
  { field: "sourceInstantSnapshot", collection: "instantSnapshots", key: undefined },
] as const;

/** Resolves the request's source, if it has one. `fields` go on the new object. */
export function fromSource(subject: Subject, request: Source): { fields: Inherited; sizeGb?: string } {
  const [kind, second] = SOURCES.filter(({ field }) => request[field]);
  if (second) throw invalid(`resource.${second.field}`, request[second.field], "Only one source may be given.");
  const stray = SOURCES.find((other) => other !== kind && other.key && storedKey(other.key, request[other.key]));
  if (stray) throw invalid(`resource.${stray.key}`, "", `Needs ${stray.field}.`);

  let source: Source = {};
  let origin = {};
  if (kind) {
    const [field, link = ""] = [`resource.${kind.field}`, request[kind.field]];
    const [path, found] =
      kind.collection === "images"
        ? usableImage(subject, field, link)
        : lookUp<Source>(subject, field, link, kind.collection);
    if (found.status === "UPLOADING" || found.status === "FAILED") throw notReady(path);
    const lock = found.imageEncryptionKey ?? found.snapshotEncryptionKey ?? found.diskEncryptionKey;
    // A clone is unlocked by its own key.
    const given =
      kind.key &&
      (request[kind.key] ?? (kind.collection === "disks" && lock?.sha256 ? request.diskEncryptionKey : undefined));
    checkKey(`resource.${kind.key}`, path, lock, given);
    source = found;
    origin = {
      [kind.field]: linkTo(path),
      [`${kind.field}Id`]: found.id,
      ...(kind.key && { [kind.key]: storedKey(kind.key, request[kind.key]) }),
    };
  }
  const features = [...(request.guestOsFeatures ?? []), ...(source.guestOsFeatures ?? [])].map(({ type }) => type);
  const licenses = (request.licenses ?? []).map((link) =>
    linkTo(resolve(subject, "resource.licenses", link, "licenses")),
  );
  const fields = {
    sourceImageEncryptionKey: undefined,
    sourceSnapshotEncryptionKey: undefined,
    sourceDiskEncryptionKey: undefined,
    ...origin,
    architecture: request.architecture ?? source.architecture,
    guestOsFeatures: [...new Set(features)].map((type) => ({ type })),
    licenses: [...new Set([...licenses, ...(source.licenses ?? [])])],
    licenseCodes: source.licenseCodes,
  };
  return { fields, sizeGb: source.diskSizeGb ?? source.sizeGb };
}

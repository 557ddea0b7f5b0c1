import {
  asText,
  type Diagnostic,
  error,
  type FieldPath,
  type Maybe,
  type Site,
  showPath,
} from "../../core/declare/index.ts";
import { findImage } from "../../google/kinds/image.ts";
import { diskLink, lookUp, snapshotLink } from "../../google/kinds/link.ts";
import { placeOf } from "../../google/place.ts";
import type { compute, Disk } from "../../google/types.ts";

type NewDisk = Record<"image" | "snapshot", Maybe<string>> & { size: Maybe<number>; source_disk?: Maybe<string> };

function sourceOf({ image, snapshot, source_disk: clone }: NewDisk, site: Site) {
  if (asText(clone)) {
    const { name, sizeGb } = lookUp<Disk>(diskLink.expand(asText(clone), site), site) ?? {};
    return { name, diskSizeGb: sizeGb };
  }
  if (asText(image)) return findImage(asText(image), site);
  return lookUp<compute.Schema$Snapshot>(asText(snapshot) && snapshotLink.expand(asText(snapshot), site), site);
}

/** A disk cannot be smaller than what it starts from. `where` is the path of its size. */
export function checkSourceSize(disk: NewDisk, where: FieldPath, site: Site): Diagnostic[] {
  const { size } = disk;
  const source = typeof size === "number" ? sourceOf(disk, site) : undefined;
  if (!source || !(Number(size) < Number(source.diskSizeGb))) return [];
  const detail = `${showPath(where)} is ${size}, and its source ${source.name} has ${source.diskSizeGb} GB. The old one would be deleted first.`;
  return [error(`The new disk of "${asText(placeOf(site).name)}" would be too small`, detail, where)];
}

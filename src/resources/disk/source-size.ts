import { type Diagnostic, error } from "../../core/diagnostic.ts";
import type { Scope } from "../../core/scope.ts";
import { asObject, asText, at, type Path, showPath } from "../../core/value.ts";
import { findImage } from "../../google/kinds/image.ts";
import { diskLink, snapshotLink } from "../../google/kinds/link.ts";
import { lookUp } from "../../google/uses.ts";

/** A disk cannot be smaller than what it starts from. `where` is the block that describes the new disk. */
export function checkSourceSize(scope: Scope, where: Path): Diagnostic[] {
  const { size, image, snapshot, source_disk: clone } = asObject(at(scope.root, ...where));
  if (typeof size !== "number") return [];
  const source =
    (asText(image) && findImage(asText(image), scope)) ||
    (asText(snapshot) && lookUp(snapshotLink.expand(asText(snapshot), scope), scope)) ||
    (asText(clone) && lookUp(diskLink.expand(asText(clone), scope), scope));
  const least = source ? Number(source.diskSizeGb ?? source.sizeGb) : 0;
  if (!source || !(size < least)) return [];
  const path = [...where, "size"];
  const detail = `${showPath(path)} is ${size}, and its source ${asText(source.name)} has ${least} GB. The old one would be deleted first.`;
  return [error(`The new disk of "${asText(scope.root.name)}" would be too small`, detail, path)];
}

// What separates two templates of a group, by reads and by what the plan of a new one has noted.
import type { Site } from "../../core/declare/index.ts";
import { lookUp, parseReference } from "../../google/kinds/link.ts";
import type { InstanceTemplate } from "../../google/types.ts";
import { comparable, type Properties, previewOf, type TemplatePreview } from "../template/preview.ts";
import { combined, type Difference, eitherOf, NOT_KNOWN, needing } from "./action.ts";
import { differenceBetween, GENTLE } from "./difference.ts";
import { withoutUniqueId } from "./template-key.ts";

/** Undefined if it is missing, may not be read, or is a later template than the key means. */
export function meantBy(key: string, template: InstanceTemplate | undefined): Properties | undefined {
  return !key.includes("?") || key.endsWith(`=${template?.id}`) ? template?.properties : undefined;
}

function contentsOf(key: string, site: Site): Properties | undefined {
  const properties = meantBy(key, lookUp<InstanceTemplate>(withoutUniqueId(key), site));
  return properties && comparable(properties, parseReference(withoutUniqueId(key))?.project ?? "");
}

/** A property with an unknown value is compared as if it stayed, and may need the most that it can. */
function differenceTo(before: Properties, { properties, unknown }: TemplatePreview): Difference {
  const names = [...new Set(unknown.map(({ property }) => property))];
  const staying = Object.fromEntries(names.map((name) => [name, before[name as keyof Properties]]));
  const open = names.map((name): Difference => {
    const most = GENTLE.get(name);
    return { ...(most ? { ...needing("NONE"), most } : NOT_KNOWN), properties: [name] };
  });
  return combined([differenceBetween(before, { ...properties, ...staying }), ...open]);
}

/** `to` is absent while the link is not known. It is then taken to be that of a forerunner's replacement. */
export function differenceOfKeys(
  from: string,
  to: string | undefined,
  forerunners: string[],
  site: Site,
): Difference | undefined {
  // The apply has only reads to go by, so a note counts only if those work.
  const before = contentsOf(from, site);
  if (!before) return undefined;
  const after = to && contentsOf(to, site);
  const coming = (to ? [to] : forerunners).flatMap((key) => {
    const note = previewOf(site, key);
    return note && (!to || note.successor === withoutUniqueId(to)) ? [differenceTo(before, note.contents)] : [];
  });
  // A template that exists and has a note too has just been created, or is about to be replaced under its name.
  const found = after ? [differenceBetween(before, after), ...coming] : coming;
  if (found.length === 0) return undefined;
  return to ? combined(found) : eitherOf(found);
}

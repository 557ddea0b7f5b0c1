// Finds the template that a VM's config names.
import { asText, inBeta, type Model, type Scalar, type Site, text } from "../../../core/declare/index.ts";
import { askAt } from "../../../google/address.ts";
import { addressOfLink, parseReference } from "../../../google/kinds/link.ts";
import { placeOf, regionOf } from "../../../google/place.ts";
import type { InstanceTemplate } from "../../../google/types.ts";
import { templateIdOf, templateLink } from "../../../parts/group/kinds.ts";
import { comparable, type Properties, previewOf, type TemplatePreview } from "../../../parts/template/preview.ts";

export interface TemplateModel extends Model<Properties> {
  /** As read, with the texts of which `contents` has digests. */
  properties?: Properties;
  unknown?: TemplatePreview["unknown"];
}

export const sourceTemplate: Scalar<string> = {
  ...text,
  spelling:
    "A path, a link of any host and API version, or `self_link_unique`. A name is sought in the VM's region, and then globally.",
  expects: templateLink.expects,
};

const uniqueIdIn = (link: string) => /\?uniqueId=(\d+)$/.exec(link)?.[1];

/** The ids that a link may mean. hashicorp/google takes a bare name for a regional template's. */
function idsOf(link: string, site: Site): [string, ...string[]] {
  const id = templateIdOf(link, site);
  if (link.includes("/")) return [id];
  const region = regionOf(placeOf(site));
  return [id.replace("/global/", `/regions/${region}/`), id];
}

export const idOfTemplate = (link: string, site: Site): string => idsOf(link, site)[0];

export function isSameTemplate(one: string, other: string, site: Site): boolean {
  const numbers = new Set([one, other].flatMap((link) => uniqueIdIn(link) ?? []));
  return numbers.size < 2 && idsOf(one, site).some((id) => idsOf(other, site).includes(id));
}

/** The template with its id, or why there is none. */
export function findTemplate(link: string, site: Site, { beta = false } = {}): [string, InstanceTemplate] | string {
  const refusals: string[] = [];
  for (const id of idsOf(link, site)) {
    const wide = beta ? askAt<InstanceTemplate>(inBeta(addressOfLink(id)), site) : undefined;
    const answer = wide && wide.status !== "forbidden" ? wide : askAt<InstanceTemplate>(addressOfLink(id), site);
    if (answer.status !== "found") refusals.push(answer.message);
    else if (answer.body.id === (uniqueIdIn(link) ?? answer.body.id)) return [id, answer.body];
    else refusals.push(`${id} is a later template than the link's uniqueId means.`);
  }
  return refusals.join("\n");
}

/** Only the beta shows all that a VM gets from it. */
export function readTemplate(link: string, site: Site): TemplateModel | string {
  const found = findTemplate(link, site, { beta: true });
  if (typeof found === "string") return found;
  const [id, { properties = {}, creationTimestamp }] = found;
  const contents = JSON.parse(JSON.stringify(comparable(properties, asText(parseReference(id)?.project))));
  return { contents, properties, createdAt: asText(creationTimestamp) };
}

export function foretoldTemplate(link: string, site: Site): TemplateModel | undefined {
  const [note] = idsOf(link, site).flatMap((id) => previewOf(site, id) ?? []);
  return note && { contents: note.contents.properties, unknown: note.contents.unknown };
}

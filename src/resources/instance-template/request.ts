// A group compares its VMs' template with the new one, so a request says all that it can as hashicorp/google's does.
import { asText, type Site, type Unresolved } from "../../core/declare/index.ts";
import { placeOf } from "../../google/place.ts";
import type { InstanceTemplate } from "../../google/types.ts";
import { comparable, type Properties, type TemplatePreview } from "../../parts/template/preview.ts";
import type { Flattened, Template } from "./fields.ts";
import { ordered } from "./order.ts";

export function templateFrom({ name, $description, ...properties }: Flattened, config: Template): InstanceTemplate {
  // A group that tells false from absent would replace its VMs for the difference.
  const disks = properties.disks?.map((disk) => ({
    ...disk,
    boot: disk.boot || undefined,
    autoDelete: disk.autoDelete || undefined,
  }));
  return {
    name,
    description: $description,
    properties: {
      ...properties,
      ...ordered(properties, config),
      canIpForward: properties.canIpForward || undefined,
      disks,
    },
  };
}

/** For the arguments that a function writes. Null for those that describe the template itself. */
const PROPERTIES = new Map<unknown, keyof Properties | null>([
  ["name", null],
  ["description", null],
  ["labels", "labels"],
  ["metadata", "metadata"],
  ["metadata_startup_script", "metadata"],
  ["partner_metadata", "partnerMetadata"],
  ["service_account", "serviceAccounts"],
]);

export function previewTemplate(
  request: Flattened,
  unknown: readonly Unresolved[],
  site: Site,
  config: Template,
): TemplatePreview {
  return {
    properties: comparable(templateFrom(request, config).properties ?? {}, asText(placeOf(site).project)),
    unknown: unknown.flatMap(({ path, property: usual }) => {
      const property = PROPERTIES.has(path[0]) ? PROPERTIES.get(path[0]) : usual;
      return property ? [{ property, path }] : [];
    }),
  };
}

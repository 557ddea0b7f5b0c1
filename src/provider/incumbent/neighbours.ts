// What one change to a template, a group or a per-instance config needs to know of the others. `explain` finds it in
// the plan. The drop-in guard finds it in the API, and in what earlier plan calls have noted.
import { type Attributes, asText } from "../../core/value.ts";
import { lastSegment } from "../../google/place.ts";
import type { Difference } from "../../parts/group/action.ts";
import type { Host } from "../../parts/group/member.ts";
import { templateKey, withoutUniqueId } from "../../parts/group/template-key.ts";

export const TEMPLATES = ["google_compute_instance_template", "google_compute_region_instance_template"];
export const GROUPS = ["google_compute_instance_group_manager", "google_compute_region_instance_group_manager"];
export const MEMBERS = ["google_compute_per_instance_config", "google_compute_region_per_instance_config"];
export const FROM_TEMPLATE = "google_compute_instance_from_template";

/** The place in a config that names a template. */
export interface TemplateUse {
  /** The template's key. Absent while the link is not known. */
  key: string | undefined;
  /** Which `version` block it is. A VM has only 0. */
  index: number;
  /** The templates whose replacement an unknown link may name. By default, the one that it is compared with. */
  forerunners?: string[];
}

export interface Neighbours {
  /** From the template with this key to the one that is named next. Undefined if either's contents are not known. */
  differenceOf?(from: string, to: TemplateUse): Difference | undefined;
  /** For a per-instance config, its group. */
  host?: Host;
}

export { templateKey, withoutUniqueId };

/** The key of a template that exists. */
export const keyOfTemplate = (template: { self_link?: unknown; id?: unknown }): string =>
  withoutUniqueId(templateKey(asText(template.self_link) || asText(template.id), ""));

/** The path of a group, from the group itself or from one of its per-instance configs. */
export function groupKey({ project, zone, region, name, ...rest }: Attributes): string {
  const group = lastSegment(asText(rest.instance_group_manager ?? rest.region_instance_group_manager ?? name));
  const place = zone ? `zones/${lastSegment(asText(zone))}` : `regions/${lastSegment(asText(region))}`;
  return `projects/${asText(project)}/${place}/instanceGroupManagers/${group}`;
}

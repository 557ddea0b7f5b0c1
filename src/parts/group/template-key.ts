import { parseReference } from "../../google/kinds/link.ts";

/** One spelling for each template: its path from `projects/`, with `?uniqueId=` if the link has that. */
export function templateKey(link: string, project: string): string {
  const [named = "", query] = link.split("?");
  const reference = parseReference(named);
  if (!reference) return link;
  const place = reference.location ? `regions/${reference.location}` : "global";
  return `projects/${reference.project ?? project}/${place}/instanceTemplates/${reference.name}${query ? `?${query}` : ""}`;
}

export const withoutUniqueId = (key: string): string => key.replace(/\?.*/s, "");

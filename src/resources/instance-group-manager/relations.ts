// What a group uses, and what uses it.
import { asText, type Blocker, blocksOf, ifKnown, type Site, type Use } from "../../core/declare/index.ts";
import { askList, everywhere } from "../../google/address.ts";
import { relativePath } from "../../google/kinds/link.ts";
import { lastSegment, projectOf } from "../../google/place.ts";
import type { compute } from "../../google/types.ts";
import type { Group } from "../../parts/group/fields.ts";
import { templateIdOf } from "../../parts/group/kinds.ts";
import { groupField } from "./paths.ts";

export const templatesUsed = (site: Site<Group>): Use[] =>
  blocksOf(site.owner.version).flatMap(({ instance_template: link }, index) => {
    const key = asText(link) && ifKnown(() => templateIdOf(asText(link), site));
    const path = groupField("version", index, "instance_template");
    return key ? [{ key, title: `template ${lastSegment(key)}`, path, exclusive: false, holders: () => [] }] : [];
  });

/** One list serves all the groups of a plan. We never see a backend service's own plan, so this can only warn. */
export function servicesUsing(site: Site<Group>): Blocker[] {
  const own = relativePath(asText(site.owner.instance_group));
  const services = askList<compute.Schema$BackendService>(everywhere(projectOf(site.owner), "backendServices"), site);
  return (services ?? [])
    .filter(({ backends }) => backends?.some(({ group }) => relativePath(group ?? "") === own))
    .map(({ name, selfLink }) => ({
      by: { id: relativePath(selfLink ?? ""), title: `backend service "${name}"` },
      keys: [own],
      kind: "user",
      reason:
        `The backend service "${name}" uses it, and Google deletes no group that one uses. The apply fails unless the ` +
        "service lets go first. For a replacement, that needs create_before_destroy and a new name.",
    }));
}

// The managed groups that use a template. Only a list of the project's groups shows them.
import { asText, type Blocker, countOf, type Site } from "../../core/declare/index.ts";
import { askList, everywhere } from "../../google/address.ts";
import { relativePath } from "../../google/kinds/link.ts";
import { placeOf, projectOf } from "../../google/place.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import { neighbourAt } from "../../google/uses.ts";
import { withoutUniqueId } from "../../parts/group/template-key.ts";
import type { Version } from "../../parts/group/versions.ts";

/** Whether the group makes VMs from the template with this link. */
export const isUserOf = (link: string, { instanceTemplate, versions = [] }: InstanceGroupManager): boolean =>
  [{ instanceTemplate }, ...versions].some((version) => isOn(link, version));

const isOn = (link: string, { instanceTemplate: used }: Version): boolean =>
  Boolean(used) && relativePath(withoutUniqueId(used ?? "")) === relativePath(link);

type Linked = Site<{ self_link?: unknown; id?: unknown; name_prefix?: unknown }>;

/** The link names the project by its id, also where the config has its number. */
const linkOf = ({ owner }: Linked) => asText(owner.self_link) || asText(owner.id);

/** Undefined if we may not look, or the list has gaps. */
function groupsUsing(site: Linked): InstanceGroupManager[] | undefined {
  const all = askList<InstanceGroupManager>(everywhere(projectOf(placeOf(site)), "instanceGroupManagers"), site);
  return all?.filter((group) => isUserOf(linkOf(site), group));
}

const IN_USE = "The API deletes no template that a group uses, and the group can move only to one that exists.";
const CREATE_FIRST = "have its replacement created first: lifecycle { create_before_destroy = true }.";

/** The config may have done all that it can for the template, and yet not give the group the new one. */
export const remedyFor = ({ name_prefix }: { name_prefix?: unknown }): string =>
  name_prefix
    ? `${IN_USE} So ${CREATE_FIRST} If that is set, the group must get the new template: see that neither ` +
      "-target nor ignore_changes leaves its version out, and apply its own config if it has another state."
    : `${IN_USE} So give the template name_prefix in place of name, and ${CREATE_FIRST} Pulumi does both if the name ` +
      "is left out.";

export const blockersOf = (site: Linked): Blocker[] =>
  (groupsUsing(site) ?? []).map(({ selfLink }) => ({
    by: neighbourAt(selfLink ?? ""),
    keys: [asText(site.owner.id)],
    reason: remedyFor(site.owner),
    kind: "user",
    follows: true,
  }));

/** What follows for running VMs, which the template's own plan does not touch. */
export function adviseOnGroups(site: Linked): string[] {
  return (groupsUsing(site) ?? []).flatMap(({ selfLink, targetSize, updatePolicy, versions = [] }) => {
    const share = versions.length > 1 ? versions.find((one) => isOn(linkOf(site), one))?.targetSize : undefined;
    const count = share?.calculated ?? targetSize;
    if (!count) return [];
    const vms = count === targetSize ? `its ${countOf(count, "VM")}` : `${count} of its VMs`;
    const fate =
      updatePolicy?.type === "PROACTIVE"
        ? `it updates ${vms} by itself, as its update policy is PROACTIVE`
        : `it leaves ${vms} on the old one, as its update policy is OPPORTUNISTIC`;
    return [`The ${neighbourAt(selfLink ?? "").title} uses it. Once that is given the new template, ${fate}.`];
  });
}

// Who has the say over a group's size.
import { advising, asText, type Difference, firstOf, ignore, type Site, when } from "../../core/declare/index.ts";
import { askList } from "../../google/address.ts";
import { addressOfLink, askAbout, lookUp } from "../../google/kinds/link.ts";
import type { compute, InstanceGroupManager } from "../../google/types.ts";
import type { Group } from "../../parts/group/fields.ts";
import { patch } from "./patch.ts";

type Resize = Difference<number, Group>;

/** An autoscaler that we may not read is taken to be on. */
function isAutoscaled(site: Site<Group>): boolean {
  const link = lookUp<InstanceGroupManager>(asText(site.owner.id), site)?.status?.autoscaler;
  if (!link) return false;
  const answer = askAbout<compute.Schema$Autoscaler>(link, site);
  return answer.status === "found" ? answer.body.autoscalingPolicy?.mode !== "OFF" : answer.status === "forbidden";
}

/** Each per-instance config brings a VM of its own, and raises the size for it. */
function isRaisedByConfigs({ from, to, before }: Resize): boolean {
  const { id, status } = before.owner;
  if (typeof from !== "number" || typeof to !== "number" || to >= from) return false;
  if (firstOf(firstOf(status).stateful).has_stateful_config !== true) return false;
  const configs = askList(`${addressOfLink(asText(id))}/listPerInstanceConfigs`, before);
  return from - to <= (configs?.length ?? 0);
}

const standing = (why: string) =>
  advising<unknown, Resize>(
    ignore,
    ({ from }) => `${why}, so its size of ${from} stands. Leave target_size unset to end this warning.`,
  );

export const sizeChanges = [
  when(
    "an autoscaler that is not OFF has the group",
    ({ before }: Resize) => isAutoscaled(before),
    standing("It has an autoscaler"),
  ),
  when(
    "per-instance configs account for the VMs above it",
    isRaisedByConfigs,
    standing("Its per-instance configs have raised its size"),
  ),
  patch("replace"),
];

import type { Reader } from "../../core/declare/index.ts";
import { present } from "../../google/address.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import type { InstanceGroupManager, NodePool } from "../../google/types.ts";

/** A pool does not know its size: its instance group managers do. It may still list one that is gone. */
export async function readGroups({ instanceGroupUrls }: NodePool, reader: Reader) {
  const read = async ($url: string) => {
    const group = present<InstanceGroupManager>(await reader.get(addressOfLink($url)));
    return group ? [{ ...group, $url }] : [];
  };
  return (await Promise.all((instanceGroupUrls ?? []).map(read))).flat();
}

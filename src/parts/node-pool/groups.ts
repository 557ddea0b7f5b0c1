import type { Reader } from "../../core/declare/index.ts";
import { present } from "../../google/address.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import type { InstanceGroupManager, NodePool } from "../../google/types.ts";

async function readGroup($url: string, reader: Reader) {
  const group = present<InstanceGroupManager>(await reader.get(addressOfLink($url)));
  return group ? [{ ...group, $url }] : [];
}

type BegunReads = Map<string, ReturnType<typeof readGroup>>;

/** Reads the groups that a pool last had while the pool itself is read. Only those that it still lists will count. */
export function beginGroupReads(urls: readonly string[], reader: Reader): BegunReads {
  const reads = new Map(urls.map((url) => [url, readGroup(url, reader)]));
  for (const read of reads.values()) read.catch(() => {});
  return reads;
}

/** A pool does not know its size: its instance group managers do. It may still list one that is gone. */
export async function readGroups({ instanceGroupUrls }: NodePool, reader: Reader, begun?: BegunReads) {
  return (await Promise.all((instanceGroupUrls ?? []).map((url) => begun?.get(url) ?? readGroup(url, reader)))).flat();
}

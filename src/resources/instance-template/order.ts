// A group may take another order of a list for another template, and replace its VMs for that. So sets are sent in the
// order in which hashicorp/google sends them.
import { gzipSync } from "node:zlib";
import { asText, fieldsOf } from "../../core/declare/index.ts";
import { expandScope } from "../../google/kinds/scopes.ts";
import type { compute } from "../../google/types.ts";
import type { Flattened, Template } from "./fields.ts";

function sortedBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ item }) => item);
}

/** Terraform's SDK sorts a set by the decimal text of each CRC-32. `zlib.crc32` would need Node 20.15. */
const setHash = (text: string) => String(gzipSync(text).subarray(-8).readUInt32LE());

function inSetOrder(affinities: compute.Schema$SchedulingNodeAffinity[]) {
  return sortedBy(
    affinities.map((one) => ({ ...one, values: sortedBy(one.values ?? [], setHash) })),
    ({ key, operator, values }) =>
      setHash(`key:${key};operator:${operator};values:{${values.map((value) => `${value};`).join("")}};`),
  );
}

/** Scopes go by their text in the config, where an alias sorts otherwise than its URL. */
function inConfigOrder(scopes: string[], { service_account }: Template): string[] {
  const written = fieldsOf(service_account).scopes;
  const order = (Array.isArray(written) ? written.map(asText).sort() : []).flatMap(expandScope);
  return scopes.toSorted((a, b) => order.indexOf(a) - order.indexOf(b));
}

export function ordered({ metadata, scheduling, serviceAccounts, tags }: Flattened, config: Template): Flattened {
  return {
    metadata: metadata && { items: sortedBy(metadata.items ?? [], ({ key }) => asText(key)) },
    tags: tags && { items: sortedBy(tags.items ?? [], setHash) },
    serviceAccounts: serviceAccounts?.map((one) => ({ ...one, scopes: inConfigOrder(one.scopes ?? [], config) })),
    scheduling: scheduling && {
      ...scheduling,
      nodeAffinities: scheduling.nodeAffinities && inSetOrder(scheduling.nodeAffinities),
    },
  };
}

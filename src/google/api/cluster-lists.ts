// A list of operations must not be older than the reply that it explains, so each reply about a cluster would cost a
// list of the whole location. But a reply that repeats an earlier list of the clusters is as old as that list.
// The list cannot take the reply's place, as it lacks a cluster's credentials.
import type { Answer } from "../../core/scope.ts";
import {
  asList,
  asObject,
  at,
  equal,
  filterKeys,
  type Json,
  type JsonObject,
  mapValues,
  textAt,
} from "../../core/value.ts";
import type { Reply } from "./errors.ts";

const IN_CLUSTERS = /^(.+?\/locations\/[^/]+\/clusters)\/(.+)$/;
/** Only an object's own reply shows these, and no update of ours sets them. */
const UNLISTED = { masterAuth: ["clientCertificate", "clientKey"], networkConfig: ["podIpv4RangeUtilization"] };
/** This many outdated lists of operations pay for a list of the clusters. */
const OUTDATED_FOR_LIST = 2;

interface Collection {
  outdated: number;
  loading?: Promise<void>;
  /** The clusters and their pools, by the rest of their address. */
  objects: Map<string, Json>;
}

function objectsIn(list: JsonObject): Map<string, Json> {
  const objects = new Map<string, Json>();
  for (const cluster of asList(list.clusters)) {
    const name = textAt(cluster, "name");
    objects.set(name, cluster);
    for (const pool of asList(at(cluster, "nodePools"))) objects.set(`${name}/nodePools/${textAt(pool, "name")}`, pool);
  }
  return objects;
}

const asListed = (object: Json) => ({
  ...asObject(object),
  ...mapValues(UNLISTED, (keys, block) => filterKeys(asObject(at(object, block)), (key) => !keys.includes(key))),
});

/** What the clusters of a location showed before its operations were listed. */
export class ClusterLists {
  /** By address. The beta shows more than v1, so each has its own. */
  private readonly collections = new Map<string, Collection>();

  /** Whether the reply about a cluster or a pool shows just what the list did, be it that a cluster lacks that pool. */
  hasShown(address: string, { status, body }: Reply): boolean {
    const [, clusters = "", rest = ""] = IN_CLUSTERS.exec(address) ?? [];
    const objects = this.collections.get(clusters)?.objects;
    const listed = objects?.get(rest);
    if (listed !== undefined) return equal(asListed(listed), asListed(body));
    return status === 404 && objects?.has(rest.split("/nodePools/")[0] ?? "") === true;
  }

  /** Takes note that the reply about this object has outdated a list of operations. */
  noteOutdated(address: string): void {
    const [, clusters] = IN_CLUSTERS.exec(address) ?? [];
    if (!clusters) return;
    const collection = this.collections.get(clusters) ?? { outdated: 0, objects: new Map() };
    this.collections.set(clusters, collection);
    collection.outdated++;
  }

  /** Fetches the lists of `location` that are paid for, each once. */
  async load(location: string, fetch: (address: string) => Promise<Answer>): Promise<void> {
    for (const address of [`container${location}/clusters`, `container@beta${location}/clusters`]) {
      const collection = this.collections.get(address);
      if (!collection || collection.outdated < OUTDATED_FOR_LIST) continue;
      // If listing is forbidden or fails, each reply outdates the operations.
      collection.loading ??= fetch(address).then(
        (answer) => {
          if (answer.status === "found") collection.objects = objectsIn(answer.body);
        },
        () => {},
      );
      await collection.loading;
    }
  }
}

// Where a pool is, whether it has a resource of its own or stands in its cluster's.
import { asText, knownText, type Maybe, type Site } from "../../core/declare/index.ts";
import { path } from "../../google/address.ts";
import { lastSegment, type Place, placeOf, projectOf, zoneOf } from "../../google/place.ts";

export type PoolName = Record<"name" | "name_prefix", Maybe<string>>;
/** A cluster, or a pool that names one. */
export type InCluster = Place & { readonly cluster?: Maybe<string> };

export const locationOf = (object: Place): string => path`projects/${projectOf(object)}/locations/${zoneOf(object)}`;

export const clusterId = (object: InCluster): string =>
  locationOf(object) + path`/clusters/${lastSegment(knownText("cluster" in object ? object.cluster : object.name))}`;

/** Until a name is generated, the prefix stands in for it. */
export const poolIdIn = (object: InCluster, { name, name_prefix }: Partial<PoolName>): string =>
  clusterId(object) + path`/nodePools/${asText(name) || `${asText(name_prefix)}*`}`;

export const poolAddressAt = (site: Site<PoolName>): string => `container/${poolIdIn(placeOf(site), site.owner)}`;

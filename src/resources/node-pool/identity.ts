import {
  InputError,
  keepLive,
  knownText,
  type Maybe,
  optional,
  output,
  pathsIn,
  replace,
  required,
  type Scalar,
  type Site,
  text,
} from "../../core/declare/index.ts";
import { absenceOf, relativePath } from "../../google/kinds/link.ts";
import { lastSegment, locationKind, type Place, projectKind, settingsOf, zoneOf } from "../../google/place.ts";
import { PROJECT_DOC, projectOptions } from "../../parts/common/collection.ts";
import { prefixChanges } from "../../parts/common/name-prefix.ts";
import { clusterId, poolIdIn } from "../../parts/node-pool/address.ts";

const CLUSTER_PATH = /^projects\/([^/]+)\/(?:locations|zones)\/([^/]+)\/clusters\/[a-z][-a-z0-9]*$/;

/** The place that a cluster's id or link names. A bare name has none. */
export function placeInCluster(cluster: string): { project?: string; location?: string } {
  const [, project, location] = CLUSTER_PATH.exec(relativePath(cluster)) ?? [];
  return { project, location };
}

/** The fields that say which pool it is. */
export type PoolName = Place & Record<"cluster" | "name_prefix", Maybe<string>>;

const clusterKind: Scalar<string, string, Site<PoolName>> = {
  ...text,
  spelling: "A name, an id or a link. The last two also decide `project` and `location`.",
  expects: (value) =>
    /^[a-z][-a-z0-9]*$/.test(value) || placeInCluster(value).project
      ? undefined
      : "a cluster's name, or projects/PROJECT/locations/LOCATION/clusters/NAME",
  // The rest of a link is compared as `project` and `location`.
  canonical: lastSegment,
  absent: (_, site) => absenceOf(`container/${clusterId(site.owner)}`, site),
};

const decidedByCluster =
  (name: "project" | "location") =>
  (configured: Maybe<string>, { owner }: Site<PoolName>) =>
    placeInCluster(knownText(owner.cluster))[name] ?? configured;

export const poolId = (pool: PoolName): string => poolIdIn(pool, pool);

function defaultLocation({ world }: Site) {
  const { location, region } = settingsOf(world);
  if (location || region) return location || region;
  const detail = "Set location here, give the cluster's id as cluster, or set the provider's region or zone.";
  throw new InputError("No location is set", detail, pathsIn<PoolName>()("location"));
}

export const placeFields = {
  project: optional(projectKind, PROJECT_DOC, { ...projectOptions, tidy: decidedByCluster("project") }),
  location: optional(locationKind, "The cluster's zone or region. Default: the provider's region, else its zone.", {
    api: { read: (_: unknown, { owner }: Site<PoolName>) => zoneOf(owner) },
    unset: keepLive({ initial: defaultLocation }),
    tidy: decidedByCluster("location"),
  }),
  // After the place, which must see it as configured: the plan keeps the old spelling of an unchanged name.
  cluster: required(clusterKind, "The cluster that it belongs to.", { api: {} }),
};

export const idField = output(text, "The path, which import accepts.", {
  api: { read: (_: unknown, { owner }: Site<PoolName>) => poolId(owner) },
});

export const identityChanges = {
  project: replace,
  location: replace,
  cluster: replace,
  name: replace,
  name_prefix: prefixChanges,
};

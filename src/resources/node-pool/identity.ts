import { randomBytes } from "node:crypto";
import { type FieldOptions, type Fields, optional, output, required } from "../../core/declare/field.ts";
import type { Scalar } from "../../core/declare/kind.ts";
import { type Difference, defer, replace, when } from "../../core/declare/method.ts";
import { matching, text } from "../../core/declare/scalars.ts";
import { InputError } from "../../core/diagnostic.ts";
import { knownText } from "../../core/scope.ts";
import { type Attributes, asText, isEmpty } from "../../core/value.ts";
import { path } from "../../google/address.ts";
import { absenceOf, relativePath } from "../../google/kinds/link.ts";
import { lastSegment, locationKind, projectField, projectOf, zoneOf } from "../../google/place.ts";

const CLUSTER_PATH = /^projects\/([^/]+)\/(?:locations|zones)\/([^/]+)\/clusters\/[a-z][-a-z0-9]*$/;

/** The place that a cluster's id or link names. A bare name has none. */
export function placeInCluster(cluster: string): { project?: string; location?: string } {
  const [, project, location] = CLUSTER_PATH.exec(relativePath(cluster)) ?? [];
  return { project, location };
}

const cluster: Scalar<string> = {
  ...text,
  spelling: "A name, an id or a link. The last two also decide `project` and `location`.",
  expects: (value) =>
    /^[a-z][-a-z0-9]*$/.test(value) || placeInCluster(value).project
      ? undefined
      : "a cluster's name, or projects/PROJECT/locations/LOCATION/clusters/NAME",
  // The rest of a link is compared as `project` and `location`.
  canonical: lastSegment,
  absent: (_, scope) => absenceOf(`container/${clusterId(scope.root)}`, scope),
};

const decidedByCluster =
  (part: "project" | "location"): FieldOptions["tidy"] =>
  (configured, { owner }) =>
    placeInCluster(knownText(owner.cluster))[part] ?? configured;

export const clusterId = (pool: Attributes): string =>
  path`projects/${projectOf(pool)}/locations/${zoneOf(pool)}/clusters/${lastSegment(knownText(pool.cluster))}`;

/** Until a name is generated, the prefix stands in for it. */
export const poolId = (pool: Attributes): string =>
  clusterId(pool) + path`/nodePools/${asText(pool.name) || `${asText(pool.name_prefix)}*`}`;

/** As long as the incumbent's, and like those it sorts by time. */
export function generateName({ name, name_prefix }: Attributes): Attributes | undefined {
  if (asText(name)) return undefined;
  const time = new Date().toISOString().replace(/\D/g, "");
  return { name: `${asText(name_prefix) || "terraform-"}${time}0${randomBytes(4).toString("hex")}` };
}

const LETTERS = "lower-case letters, digits and hyphens, starting with a letter";
const alreadyFits = ({ from, to, before }: Difference) =>
  isEmpty(from) && asText(before.root.name).startsWith(knownText(to));

export const identityFields: Fields = {
  project: { ...projectField, tidy: decidedByCluster("project") },
  location: optional(locationKind, "The cluster's zone or region. Default: the provider's region, else its zone.", {
    api: { read: (_, { root }) => zoneOf(root) },
    unset: "keep",
    tidy: decidedByCluster("location"),
    default({ world: { defaults } }) {
      const location = defaults.location || defaults.region;
      if (location) return location;
      const detail = "Set location here, give the cluster's id as cluster, or set the provider's region or zone.";
      throw new InputError("No location is set", detail, ["location"]);
    },
    via: [replace],
  }),
  // After the place, which must see it as configured: the plan keeps the old spelling of an unchanged name.
  cluster: required(cluster, "The cluster that it belongs to.", { api: {}, via: [replace] }),
  name: optional(
    matching(/^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/, `1 to 40 ${LETTERS} and not ending with a hyphen`),
    "The name. Default: a generated one.",
    { unset: "keep", via: [replace] },
  ),
  name_prefix: optional(
    matching(/^[a-z][-a-z0-9]{0,13}$/, `1 to 14 ${LETTERS}, since 26 more are added`),
    "The start of a generated name.",
    {
      api: { read: (_, { owner }) => asText(owner.name_prefix) },
      unset: "keep",
      via: [when("state has no prefix, and the name starts with this one", alreadyFits, defer), replace],
    },
  ),
  id: output(text, "The path, which import accepts.", { api: { read: (_, { root }) => poolId(root) } }),
};

import type { Scalar } from "../core/declare/kind.ts";
import { matching, text } from "../core/declare/scalars.ts";
import { type Maybe, pathsIn } from "../core/declare/state.ts";
import { InputError } from "../core/diagnostic.ts";
import { knownText, rootOf, type Site } from "../core/scope.ts";
import { asText, isUnknown, textAt } from "../core/value.ts";
import { askAt, path } from "./address.ts";
import type { compute } from "./types.ts";

export const lastSegment = (link: string): string => link.slice(link.lastIndexOf("/") + 1);

export const isZone = (location: string): boolean => /\d-[a-z][a-z0-9]*$/.test(location);
export const regionOfLocation = (location: string): string =>
  isZone(location) ? location.replace(/-[^-]+$/, "") : location;

/** Which object a value belongs to, and where that is. It fills the gaps in links. */
export type Place = { readonly [Name in "project" | "zone" | "region" | "location" | "name" | "id"]?: Maybe<string> };

export const placeOf = (site: Site): Place => rootOf(site);

export const projectOf = ({ project }: Place): string => knownText(project);
export const zoneOf = ({ zone, location }: Place): string => lastSegment(knownText(zone ?? location));
export const regionOf = (place: Place): string =>
  place.region ? lastSegment(knownText(place.region)) : regionOfLocation(zoneOf(place));

/** The provider's settings, as far as resources use them. */
export interface Settings {
  project: Maybe<string>;
  region: Maybe<string>;
  zone: Maybe<string>;
  /** For objects that may be zonal or regional. */
  location: Maybe<string>;
  engine: Maybe<string>;
  default_labels: Maybe<Readonly<Record<string, Maybe<string>>>>;
  add_terraform_attribution_label: Maybe<boolean>;
  terraform_attribution_label_addition_strategy: Maybe<string>;
  exclusive_ssh_keys: Maybe<boolean>;
  /** Steady stands in for google-beta. */
  beta_outputs?: boolean;
}

export const settingsOf = ({ defaults }: { defaults: object }): Settings => defaults as Settings;

/** Links come back with the project's id even if its number was sent. */
export function projectId(project: string, { world, path: where }: Site): string {
  if (!/^\d+$/.test(project)) return project;
  const answer = world.ask(path`compute/projects/${project}`);
  if (answer.status === "found") return textAt(answer.body, "name");
  throw new InputError(
    `Cannot look up project number ${project}`,
    `${answer.message}\nUse the project's id instead.`,
    where,
  );
}

/** The same, or undefined if we may not ask. */
export function idOfProject(project: string, site: Site): string | undefined {
  const isReadable = !/^\d+$/.test(project) || site.world.ask(path`compute/projects/${project}`).status === "found";
  return isReadable ? projectId(project, site) : undefined;
}

export const projectKind: Scalar<string> = {
  ...matching(/^[a-z0-9][-a-z0-9.:]*$/, "a project id or number, such as my-project"),
  spelling: "A project's id or its number.",
  canonical: projectId,
};

export const locationKind: Scalar<string> = {
  ...text,
  spelling: "A name or a link.",
  expects: (value) =>
    /^[a-z][-a-z0-9]*$/.test(lastSegment(value)) ? undefined : "a zone or region, such as us-central1-a",
  canonical: lastSegment,
  decode: (json) => lastSegment(asText(json)),
};

/** A zone that a regional disk is replicated to. */
export const replicaZoneKind: Scalar<string> = {
  ...locationKind,
  fixedByGoogle: true,
  absent(zone, site) {
    const [project, region] = [projectOf(placeOf(site)), regionOf(placeOf(site))];
    const answer = askAt<compute.Schema$Region>(path`compute/projects/${project}/regions/${region}`, site);
    const zones = answer.status === "found" ? answer.body.zones?.map(lastSegment) : undefined;
    return zones && !zones.includes(lastSegment(zone)) ? `${region} has the zones ${zones.join(", ")}.` : undefined;
  },
  encode: (zone, site) => (zone.includes("/") ? zone : `projects/${projectOf(placeOf(site))}/zones/${zone}`),
};

/** A setting of the provider that stands in for an argument. */
export function providerDefault(settings: Settings, name: "project" | "region" | "zone") {
  const given = settings[name];
  if (given) return given;
  const variable = `GOOGLE_${name.toUpperCase()}`;
  const detail = `Set ${name} here or in the provider block, or set ${variable}.`;
  throw new InputError(`No ${name} is set`, detail, pathsIn<Settings>()(name));
}

export const nameKind = matching(
  /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/,
  "1 to 63 lower-case letters, digits and hyphens, starting with a letter and not ending with a hyphen",
);

/** `"web" in us-central1-a` */
export function labelOf({ name, zone, region, location }: Place): string {
  const place = lastSegment(asText(zone ?? region ?? location));
  return (isUnknown(name) ? "(named at apply)" : `"${asText(name)}"`) + (place && ` in ${place}`);
}

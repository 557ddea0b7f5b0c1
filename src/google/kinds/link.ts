import type { Quirk } from "../../core/declare/field.ts";
import type { Scalar } from "../../core/declare/kind.ts";
import { text } from "../../core/declare/scalars.ts";
import { type Answer, knownText, type Site } from "../../core/scope.ts";
import { asText, equal } from "../../core/value.ts";
import { path } from "../address.ts";
import { idOfProject, lastSegment, placeOf, projectId, projectOf, regionOf, settingsOf, zoneOf } from "../place.ts";

export type Within = "global" | "regions" | "zones";

/** A reference as it was written. Host and API version do not count, and the rest may have gaps. */
export interface Reference {
  project?: string;
  within?: Within;
  location?: string;
  collection?: string;
  name: string;
}

const PART = "(\\w[\\w.:-]*)";
const REFERENCE = new RegExp(`^(?:projects/${PART}/)?(?:(global)/|(regions|zones)/${PART}/)?(?:${PART}/)?${PART}$`);

/** The part of a link from `projects/` on. Links are only ever parsed, never fetched. */
export function relativePath(link: string): string {
  const start = link.indexOf("/projects/");
  return start >= 0 && !link.startsWith("projects/") ? link.slice(start + 1) : link.replace(/^\//, "");
}

export function parseReference(link: string): Reference | undefined {
  const [, project, global, scoped, location, collection, name] = REFERENCE.exec(relativePath(link)) ?? [];
  const within = global ? "global" : scoped === "zones" ? "zones" : scoped && "regions";
  return name === undefined ? undefined : { project, within: within || undefined, location, collection, name };
}

/** The API address of the object that a full link names. */
export function addressOfLink(link: string): string {
  return `compute/${relativePath(link)
    .split("/")
    .map((segment) => path`${segment}`)
    .join("/")}`;
}

/** The API's answer about the object of a link. */
export const askAbout = <T>(link: string, { world }: Site) => world.ask(addressOfLink(link)) as Answer<T>;

/** The object, unless it is missing or we may not look. */
export function lookUp<T>(link: string, site: Site): T | undefined {
  const answer = link ? askAbout<T>(link, site) : undefined;
  return answer?.status === "found" ? answer.body : undefined;
}

/** Being forbidden to look says nothing. */
export function absenceOf(address: string, { world }: Site): string | undefined {
  const answer = world.ask(address);
  return answer.status === "missing" ? answer.message : undefined;
}

const asV1 = (link: string) => link.replace(/\/compute\/[a-z0-9]+\/projects\//, "/compute/v1/projects/");

/** A link that the API returns, as the incumbent stores it. */
export const selfLink: Scalar<string> = { ...text, decode: (json) => asV1(asText(json)) };

export interface LinkOptions<S extends Site> {
  /** Where such objects live. The first is where a bare name is sought. */
  within: readonly [Within, ...Within[]];
  /** The project for a reference that names none. By default, the object's own. */
  project?(site: S): string;
  /** How state spells it. By default, as a full link. */
  stored?: "path";
  /** It is often in a project that the caller may not read, whose number then stands as it is. */
  mayBeForeign?: boolean;
}

export interface LinkKind<S extends Site = Site> extends Scalar<string, string, S> {
  /** The reference as a path from `projects/`, its gaps filled. */
  expand(value: string, site: S): string;
}

/** A global object, such as a template, may have no region of its own. */
const regionAround = (site: Site) => regionOf(placeOf(site)) || lastSegment(knownText(settingsOf(site.world).region));

export function link<S extends Site = Site>(collection: string, options: LinkOptions<S>): LinkKind<S> {
  const [home] = options.within;
  const spell = (value: string, site: S, project: (written: string) => string) => {
    const reference = parseReference(value);
    if (!reference) return value;
    const { zone, location: own } = placeOf(site);
    // A regional object has no zone to fill a gap with.
    const isRegional =
      home === "zones" && zone === undefined && own === undefined && options.within.includes("regions");
    const { within = isRegional ? "regions" : home, name } = reference;
    const owner = reference.project ?? (options.project?.(site) || projectOf(placeOf(site)));
    const location = () => reference.location ?? (within === "zones" ? zoneOf(placeOf(site)) : regionAround(site));
    return `projects/${project(owner)}/${within === "global" ? within : `${within}/${location()}`}/${collection}/${name}`;
  };
  const expand = (value: string, site: S) => spell(value, site, (project) => project);
  return {
    ...text,
    spelling:
      "A name, a partial path, or a link of any host and API version. The same name in another project differs.",
    expects(value) {
      const reference = parseReference(value);
      const fits =
        reference &&
        (reference.collection ?? collection) === collection &&
        options.within.includes(reference.within ?? home);
      const place = { global: "global", regions: "regions/REGION", zones: "zones/ZONE" }[home];
      return fits ? undefined : `a name, or a link that ends in projects/PROJECT/${place}/${collection}/NAME`;
    },
    canonical: (value, site) =>
      spell(value, site, (project) =>
        options.mayBeForeign ? (idOfProject(project, site) ?? project) : projectId(project, site),
      ),
    expand,
    absent: (value, site) => absenceOf(addressOfLink(expand(value, site)), site),
    encode: expand,
    decode: (json) => (options.stored === "path" ? relativePath(asText(json)) : asV1(asText(json))),
  };
}

export const PROJECT_BY_NUMBER: Quirk = {
  says: "The API may name the project by its number.",
  explains(declared, returned) {
    const [asked, held] = [parseReference(asText(declared)), parseReference(asText(returned))];
    const isNumber = (project = "") => /^\d+$/.test(project);
    return (
      isNumber(held?.project) && !isNumber(asked?.project) && equal({ ...asked, project: "" }, { ...held, project: "" })
    );
  },
};

/** An entry of a catalogue, such as a disk type. Its name means the same everywhere, and state holds only that. */
export function catalogued(collection: string): LinkKind {
  return {
    ...link(collection, { within: ["zones", "regions"] }),
    spelling: "A name, a partial path or a link.",
    fixedByGoogle: collection !== "storagePools",
    canonical: lastSegment,
    decode: (json) => lastSegment(asText(json)),
  };
}

export const networkLink = link("networks", { within: ["global"] });
export const subnetworkLink = link("subnetworks", { within: ["regions"] });
export const diskLink = link("disks", { within: ["zones", "regions"] });
export const snapshotLink = link("snapshots", { within: ["global", "regions"] });
export const policyLink = link("resourcePolicies", { within: ["regions"] });

import { type Field, optional, type Rule, required } from "../core/declare/field.ts";
import type { Scalar } from "../core/declare/kind.ts";
import { replace } from "../core/declare/method.ts";
import { matching, text } from "../core/declare/scalars.ts";
import { InputError } from "../core/diagnostic.ts";
import { knownText, type Scope } from "../core/scope.ts";
import { type Attributes, asText, isUnknown, textAt } from "../core/value.ts";
import { path } from "./address.ts";

export const lastSegment = (link: string): string => link.slice(link.lastIndexOf("/") + 1);

export const isZone = (location: string): boolean => /\d-[a-z]+\d*$/.test(location);
export const regionOfLocation = (location: string): string =>
  isZone(location) ? location.replace(/-[^-]+$/, "") : location;

// The place of the object that a value belongs to. It fills the gaps in links.
export const projectOf = (root: Attributes): string => knownText(root.project);
export const zoneOf = (root: Attributes): string => lastSegment(knownText(root.zone ?? root.location));
export const regionOf = (root: Attributes): string =>
  root.region ? lastSegment(knownText(root.region)) : regionOfLocation(zoneOf(root));

/** Links come back with the project's id even if its number was sent. */
export function projectId(project: string, { world, path: where }: Scope): string {
  if (!/^\d+$/.test(project)) return project;
  const answer = world.ask(path`compute/projects/${project}`);
  if (answer.status === "found") return textAt(answer.body, "name");
  throw new InputError(
    `Cannot look up project number ${project}`,
    `${answer.message}\nUse the project's id instead.`,
    where,
  );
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

/** A setting of the provider that stands in for an argument. */
export function providerDefault(defaults: Attributes, name: "project" | "region" | "zone") {
  if (defaults[name]) return defaults[name];
  const variable = `GOOGLE_${name.toUpperCase()}`;
  throw new InputError(`No ${name} is set`, `Set ${name} here or in the provider block, or set ${variable}.`, [name]);
}

const fromProvider =
  (name: Parameters<typeof providerDefault>[1]): Rule =>
  ({ world }) =>
    providerDefault(world.defaults, name);

const placing = (name: "project" | "region" | "zone") =>
  ({ unset: "keep", default: fromProvider(name), via: [replace] }) as const;

export const projectField: Field = optional(projectKind, "The project. Default: the provider's.", {
  ...placing("project"),
  api: {},
});
export const zoneField: Field = optional(locationKind, "The zone. Default: the provider's.", {
  ...placing("zone"),
  api: { read: "zone" },
});
export const regionField: Field = optional(locationKind, "The region. Default: the provider's.", {
  ...placing("region"),
  api: { read: "region" },
});

export const nameKind = matching(
  /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/,
  "1 to 63 lower-case letters, digits and hyphens, starting with a letter and not ending with a hyphen",
);
export const nameField: Field = required(nameKind, "The name.", { via: [replace] });

/** `"web" in us-central1-a` */
export function labelOf({ name, zone, region, location }: Attributes): string {
  const place = lastSegment(asText(zone ?? region ?? location));
  return (isUnknown(name) ? "(named at apply)" : `"${asText(name)}"`) + (place && ` in ${place}`);
}

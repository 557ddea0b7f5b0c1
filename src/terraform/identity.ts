// Terraform stores an identity beside some objects, and refuses one whose version is above the provider's.
// So we have one exactly where hashicorp/google does: otherwise state could move in one direction only.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Fields, fieldOf } from "../core/declare/field.ts";
import type { Resource } from "../core/declare/resource.ts";
import { text } from "../core/declare/scalars.ts";
import { InputError } from "../core/diagnostic.ts";
import { type Attributes, asText } from "../core/value.ts";
import { decodeValue } from "./values.ts";
import { pack } from "./wire/msgpack.ts";
import type { Message } from "./wire/protobuf.ts";

/** What it takes to declare a type's identity. */
export type Identified = Pick<Resource, "type" | "importIds" | "identityVersion" | "identitySince">;

/** The build lists them in this file of the package, so that no type has to be loaded for its identity. */
export const IDENTIFIED_FILE = "identities.json";
export const identitiesIn = (folder: string): Identified[] =>
  JSON.parse(readFileSync(join(folder, IDENTIFIED_FILE), "utf8"));

const PART = /\{(\w+)\}/g;
const partsOf = (form = ""): string[] => [...form.matchAll(PART)].map(([, name = ""]) => name);

/** An identity has the parts of the full import id. */
export const identityNames = ({ importIds }: Identified) => partsOf(importIds[0]);
const isRequired = ({ importIds }: Identified, name: string) => importIds.every((form) => partsOf(form).includes(name));

export function identitySchemasReply(resources: readonly Identified[]): Message<"IdentitySchemasReply"> {
  const schemaOf = (resource: Identified): Message<"IdentitySchema"> => ({
    version: resource.identityVersion,
    attributes: identityNames(resource).map((name) => ({
      name,
      type: Buffer.from('"string"'),
      requiredForImport: isRequired(resource, name),
      optionalForImport: !isRequired(resource, name),
    })),
  });
  const identified = resources.filter(({ identityVersion }) => identityVersion !== undefined);
  return { schemas: new Map(identified.map((resource) => [resource.type, schemaOf(resource)])) };
}

export function encodeIdentity(resource: Resource, state: Attributes | null): Message<"Identity"> | undefined {
  if (!state || resource.identityVersion === undefined) return undefined;
  const entries = identityNames(resource).map((name) => [name, asText(state[name]) || null]);
  return { data: { msgpack: pack(Object.fromEntries(entries)) } };
}

/**
 * The identity of a reply. One that older releases lack is only handed on: this process is not told whether the CLI
 * knows of it, and hashicorp/google refuses a VM whose identity is spelt otherwise than it would spell it.
 */
export function identityFor(resource: Resource, state: Attributes | null, held: Message<"Identity"> | undefined) {
  if (resource.identitySince === undefined) return encodeIdentity(resource, state);
  return state ? held : undefined;
}

export const movedIdentity = ({ sourceIdentity }: Message<"MoveRequest">): Message<"Identity"> | undefined =>
  sourceIdentity?.json?.length ? { data: { json: sourceIdentity.json } } : undefined;

/** The id that `import { identity = … }` stands for. A part left out is the provider's setting of the same name. */
export function importIdOf(
  resource: Resource,
  identity: Message<"Identity"> | undefined,
  defaults: Attributes,
): string {
  const fields: Fields = Object.fromEntries(
    identityNames(resource).map((name) => [name, fieldOf("optional", text, "")]),
  );
  const given = decodeValue(fields, identity?.data, "the identity");
  if (!given) return "";
  return (resource.importIds[0] ?? "").replace(PART, (_, name: string) => {
    const part = asText(given[name] || defaults[name]);
    if (part) return part;
    throw new InputError(
      `Invalid import identity for ${resource.type}`,
      `It has no ${name}. Set ${name} in the identity${isRequired(resource, name) ? "" : " or in the provider block"}.`,
    );
  });
}

// A resource whose name is left out gets one, made from its name in the program.
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Resource } from "../core/declare/resource.ts";
import { validate } from "../core/lifecycle.ts";
import { asList, asObject, asText, isEmpty, type Json, type JsonObject } from "../core/value.ts";
import { type Member, membersOf, parseUrn } from "./names.ts";
import { reveal } from "./secrets.ts";
import { toAttributes } from "./values.ts";

/** Lists the inputs that the provider supplied. Other Pulumi providers use it in the same way. */
const SUPPLIED = "__defaults";
const SUFFIX_LENGTH = 7;
export const PENDING_NAME_VERSION = 1;

/** The field that names an object within its collection: it ends an import id, after the collection's own name. */
export function nameMember({ importIds, fields }: Resource): Member | undefined {
  const name = importIds.map((form) => /\/\w+\/\{(\w+)\}$/.exec(form)?.[1]).find(Boolean);
  return [...membersOf(fields).values()].find((member) => member.name === name);
}

export function nameIn(resource: Resource, inputs: JsonObject): string {
  const member = nameMember(resource);
  return member ? asText(reveal(inputs[member.property])) : "";
}

export const hasGeneratedName = (resource: Resource, inputs: JsonObject): boolean =>
  asList(inputs[SUPPLIED]).includes(nameMember(resource)?.property ?? null);

/** Whether a replacement gets another name, and so can be made while the old object is still there. */
export const getsNewName = (resource: Resource, inputs: JsonObject): boolean =>
  nameMember(resource) !== undefined && (hasGeneratedName(resource, inputs) || nameIn(resource, inputs) === "");

/** The inputs with a name: their own, else `known`, else a new one. */
export function withName(resource: Resource, urn: string, inputs: JsonObject, known: string, seed: Uint8Array) {
  const member = nameMember(resource);
  if (!member || !isEmpty(reveal(inputs[member.property]))) return inputs;
  const name = known || generate(member, parseUrn(urn).name, seed);
  const named: JsonObject = { ...inputs, [member.property]: name, [SUPPLIED]: [member.property] };
  const problems = (candidate: JsonObject) => validate(resource, toAttributes(resource.fields, candidate)).length;
  // Another input may ask for a name in its own way, and forbid this one.
  return member.field.role === "optional" && problems(named) > problems(inputs) ? inputs : named;
}

function generate({ field: { kind } }: Member, logicalName: string, seed: Uint8Array): string {
  const hash = createHash("sha256").update(seed.length > 0 ? seed : randomBytes(32));
  const suffix = hash.digest("hex").slice(0, SUFFIX_LENGTH);
  const words = logicalName.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const stem = /^[a-z]/.test(words) ? words : `r-${words.replace(/^-/, "")}`;
  for (let length = stem.length; ; length--) {
    const name = `${stem.slice(0, length).replace(/-$/, "")}-${suffix}`;
    if (length === 1 || kind.shape !== "scalar" || !kind.expects?.(name)) return name;
  }
}

/**
 * The generated names of creates that the engine may not know of. The engine's next run has another seed, and
 * under another name it would make a second object and orphan the first.
 */
export class PendingNames {
  constructor(private readonly folder: string) {}

  private fileOf(urn: string): string {
    return join(this.folder, `${createHash("sha256").update(urn).digest("hex").slice(0, 32)}.json`);
  }

  read(urn: string): string {
    try {
      const { version, name } = asObject(JSON.parse(readFileSync(this.fileOf(urn), "utf8")) as Json);
      return version === PENDING_NAME_VERSION ? asText(name) : "";
    } catch {
      return "";
    }
  }

  write(urn: string, name: string): void {
    const file = this.fileOf(urn);
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(`${file}.tmp`, `${JSON.stringify({ version: PENDING_NAME_VERSION, urn, name })}\n`);
      renameSync(`${file}.tmp`, file);
    } catch {
      // The journal shares the folder, and warns that it cannot be written.
    }
  }

  /** Call it when the engine holds the object of this name. */
  drop(urn: string, name: string): void {
    if (name === "" || this.read(urn) !== name) return;
    try {
      rmSync(this.fileOf(urn), { force: true });
    } catch {
      // As above.
    }
  }
}

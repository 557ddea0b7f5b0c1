// What the engine asks of all types at once. The build works it out, so that no start has to load them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Identified } from "./identity.ts";

export const SCHEMA_FILE = "schema.bin";
export const IDENTITIES_FILE = "identities.json";

/** The encoded reply to GetSchema. */
export const schemaIn = (folder: string): Uint8Array => readFileSync(join(folder, SCHEMA_FILE));

export const identitiesIn = (folder: string): Identified[] =>
  JSON.parse(readFileSync(join(folder, IDENTITIES_FILE), "utf8"));

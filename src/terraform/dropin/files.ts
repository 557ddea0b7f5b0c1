// What `steady install --drop-in` leaves in a mirror. The lock file hashes a package, so a package holds only what is
// the same on every machine. The real provider, and what was learnt from it, lie in a folder of their own.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Shape } from "./shape.ts";

/** In a package, this file turns drop-in mode on. It holds a `Target`. */
export const TARGET_FILE = "drop-in.json";
export const UPSTREAMS = "steady-upstreams";
export const EXECUTABLE_FILE = "provider";
/** The encoded replies to GetSchema and GetResourceIdentitySchemas. A package has its own schema under this name. */
export const SCHEMA_FILE = "schema.bin";
export const IDENTITIES_FILE = "identities.bin";
/** Holds a `Survey`. */
export const SURVEY_FILE = "survey.json";
/** Holds an `Origin`. */
export const ORIGIN_FILE = "origin.json";
export const FORMAT = 1;
/** The time, in seconds, that the install gives the real provider. Any write to the file changes it. */
export const UNTOUCHED_TIME = Date.UTC(2000, 0) / 1000;

/** Each CLI has its own default registry, and state may name either. */
export const HOSTS = ["registry.terraform.io", "registry.opentofu.org"];
export const NAMES = ["google", "google-beta"] as const;

/** The provider that Steady stands in for. */
export interface Target {
  name: (typeof NAMES)[number];
  version: string;
}

/** The package that the real provider came from. */
export interface Origin {
  /** The provider's name in it. */
  executable: string;
  /** The SHA-256 sum of each of its files. */
  digests: Record<string, string>;
}

/** The upstream's schemas, as far as Steady needs them in order to serve its own types. */
export interface Survey {
  provider: Shape;
  resources: Record<string, { version: number; shape: Shape; identity?: { version: number; names: string[] } }>;
  dataSources: Record<string, Shape>;
  /** The resources that were given `max_disruption`. */
  capped: string[];
}

export const digestOf = (bytes: Uint8Array | string): string => createHash("sha256").update(bytes).digest("hex");

export const labelOf = ({ name, version }: Target) => `hashicorp/${name} ${version}`;

export const upstreamFolder = (mirror: string, { name, version }: Target) =>
  join(mirror, UPSTREAMS, `${name}_${version}_${process.platform}_${process.arch}`);

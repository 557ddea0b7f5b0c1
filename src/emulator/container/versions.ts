import type { JsonObject } from "../types.ts";
import type { World } from "../world.ts";
import { refused } from "./errors.ts";

export const DEFAULT_VERSION = "1.35.5-gke.1241004";
const BUILT_IN = [
  DEFAULT_VERSION,
  "1.35.3-gke.1389000",
  "1.34.9-gke.1131000",
  "1.34.6-gke.1307000",
  "1.33.12-gke.1059000",
  "1.32.13-gke.1449000",
];
const FULL_VERSION = /^\d+\.\d+\.\d+-gke\.\d+$/;
const MAX_MINORS_BEHIND = 2;
export const IMAGE_TYPES = ["COS_CONTAINERD", "UBUNTU_CONTAINERD", "WINDOWS_LTSC_CONTAINERD", "CUSTOM_CONTAINERD"];

export const compareVersions = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true });
const minorOf = (version: string) => Number(version.split(".")[1]);

/** Newest first. */
function validVersions(world: World): string[] {
  const published = world.list<{ version: string }>("gke/versions").map(({ version }) => version);
  return [...new Set([...BUILT_IN, ...published])].sort((a, b) => compareVersions(b, a));
}

export function publishVersion(world: World, version: string): void {
  if (!FULL_VERSION.test(version)) throw new Error(`"${version}" is not a full version such as ${DEFAULT_VERSION}.`);
  world.put(`gke/versions/${version}`, { version });
}

export const nextPatch = (version: string) => version.replace(/\d+(?=-gke)/, (patch) => String(Number(patch) + 1));

/** The full version that a pool gets when it asks for a version or an alias. */
export function nodeVersion(world: World, wanted: string | undefined, master = DEFAULT_VERSION): string {
  if (wanted === undefined || wanted === "-") return master;
  const prefix = /^\d+\.\d+$/.test(wanted) ? `${wanted}.` : `${wanted}-gke.`;
  const matches = validVersions(world).filter(
    (version) => wanted === "latest" || version === wanted || version.startsWith(prefix),
  );
  if (matches.length === 0) throw refused(`Node version "${wanted}" is unsupported.`);
  const version = matches.find((match) => compareVersions(match, master) <= 0);
  if (!version) throw refused(`Node version "${matches[0]}" must not be greater than master version "${master}".`);
  if (minorOf(master) - minorOf(version) > MAX_MINORS_BEHIND) {
    throw refused(`Node version "${version}" is more than two minor versions behind master version "${master}".`);
  }
  return version;
}

export function serverConfig(world: World): JsonObject {
  const versions = validVersions(world);
  return {
    defaultClusterVersion: DEFAULT_VERSION,
    validNodeVersions: versions,
    defaultImageType: IMAGE_TYPES[0],
    validImageTypes: IMAGE_TYPES,
    validMasterVersions: versions,
    channels: ["RAPID", "REGULAR", "STABLE"].map((channel) => ({
      channel,
      defaultVersion: DEFAULT_VERSION,
      validVersions: versions,
    })),
  };
}

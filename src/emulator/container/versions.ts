import type { JsonObject } from "../types.ts";
import type { World } from "../world.ts";
import { refused } from "./errors.ts";
import type { Cluster } from "./shapes.ts";

export const DEFAULT_VERSION = "1.35.5-gke.1241004";
const BUILT_IN = [
  DEFAULT_VERSION,
  "1.35.3-gke.1389000",
  "1.34.9-gke.1131000",
  "1.34.6-gke.1307000",
  "1.33.12-gke.1059000",
  "1.32.13-gke.1449000",
];
/** Only the channel RAPID lists these. */
const RAPID_ONLY = ["1.36.1-gke.1002000", "1.35.4-gke.1500000"];
/** A deprecated patch is in no list, and still works when it is named in full. */
const DEPRECATED = ["1.34.4-gke.1047000"];
const FULL_VERSION = /^\d+\.\d+\.\d+-gke\.\d+$/;
const MAX_MINORS_BEHIND = 2;
export const IMAGE_TYPES = ["COS_CONTAINERD", "UBUNTU_CONTAINERD", "WINDOWS_LTSC_CONTAINERD", "CUSTOM_CONTAINERD"];

export const compareVersions = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true });
const minorOf = (version: string) => Number(version.split(".")[1]);

/** Newest first. */
function validVersions(world: World, extra: string[] = []): string[] {
  const published = world.list<{ version: string }>("gke/versions").map(({ version }) => version);
  return [...new Set([...BUILT_IN, ...published, ...extra])].sort((a, b) => compareVersions(b, a));
}

export function publishVersion(world: World, version: string): void {
  if (!FULL_VERSION.test(version)) throw new Error(`"${version}" is not a full version such as ${DEFAULT_VERSION}.`);
  if ([...RAPID_ONLY, ...DEPRECATED].includes(version)) return;
  world.put(`gke/versions/${version}`, { version });
}

export const nextPatch = (version: string) => version.replace(/\d+(?=-gke)/, (patch) => String(Number(patch) + 1));

/** The full version that a pool gets when it asks for a version or an alias. */
export function nodeVersion(world: World, wanted: string | undefined, cluster: Cluster): string {
  const master = cluster.currentMasterVersion ?? DEFAULT_VERSION;
  if (wanted === undefined || wanted === "-") return master;
  const prefix = /^\d+\.\d+$/.test(wanted) ? `${wanted}.` : `${wanted}-gke.`;
  const channel = cluster.releaseChannel?.channel ?? "UNSPECIFIED";
  // A cluster on a slower channel may name a patch of a faster one.
  const byFullName = [master, ...DEPRECATED, ...(channel === "UNSPECIFIED" ? [] : RAPID_ONLY)];
  const extra = [...(channel === "RAPID" ? RAPID_ONLY : []), ...byFullName.filter((version) => version === wanted)];
  const matches = validVersions(world, extra).filter(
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
      validVersions: channel === "RAPID" ? validVersions(world, RAPID_ONLY) : versions,
    })),
  };
}

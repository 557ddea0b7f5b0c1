import type { JsonObject } from "../types.ts";
import type { World } from "../world.ts";
import type { Cluster } from "./cluster/shapes.ts";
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
/** Only the channel RAPID lists these. */
const RAPID_ONLY = ["1.36.1-gke.1002000", "1.35.4-gke.1500000"];
/** Only the channel EXTENDED lists this minor. */
const EXTENDED_ONLY = ["1.31.14-gke.1166000"];
/** From the most mature, as a new cluster picks one. */
const CHANNELS = ["STABLE", "REGULAR", "RAPID"];
/** A deprecated patch is in no list, and still works when it is named in full. */
const DEPRECATED = ["1.34.4-gke.1047000"];
const FULL_VERSION = /^\d+\.\d+\.\d+-gke\.\d+$/;
const MAX_MINORS_BEHIND = 2;
export const IMAGE_TYPES = ["COS_CONTAINERD", "UBUNTU_CONTAINERD", "WINDOWS_LTSC_CONTAINERD", "CUSTOM_CONTAINERD"];

/** Where a test's changes to the defaults of new clusters are kept. */
export const CHANGED_DEFAULTS = "gke/defaults/cluster";
const defaultVersion = (world: World) => world.get<Cluster>(CHANGED_DEFAULTS)?.initialClusterVersion ?? DEFAULT_VERSION;

export const compareVersions = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true });
export const minorOf = (version: string) => Number(version.split(".")[1]);
/** Such as "1.35". */
export const minorName = (version: string) => version.split(".", 2).join(".");

/** The emulator has no release calendar, so support ends with the next year. */
export const endOfSupport = (world: World) => `${new Date(world.now()).getUTCFullYear() + 2}-01-01T00:00:00Z`;

/** Newest first. */
function validVersions(world: World, extra: string[] = []): string[] {
  const published = world.list<{ version: string }>("gke/versions").map(({ version }) => version);
  return [...new Set([...BUILT_IN, ...published, ...extra])].sort((a, b) => compareVersions(b, a));
}

export function publishVersion(world: World, version: string): void {
  if (!FULL_VERSION.test(version)) throw new Error(`"${version}" is not a full version such as ${DEFAULT_VERSION}.`);
  if ([...RAPID_ONLY, ...EXTENDED_ONLY, ...DEPRECATED].includes(version)) return;
  world.put(`gke/versions/${version}`, { version });
}

export const nextPatch = (version: string) => version.replace(/\d+(?=-gke)/, (patch) => String(Number(patch) + 1));

/** What a channel lists, or the server config for a cluster on none. Newest first. */
export const versionsIn = (world: World, channel: string | undefined) =>
  validVersions(world, channel === "RAPID" ? RAPID_ONLY : channel === "EXTENDED" ? EXTENDED_ONLY : []);

const hasMinor = (world: World, channel: string | undefined, version: string) =>
  versionsIn(world, channel).some((listed) => minorOf(listed) === minorOf(version));

/** The versions that a version or an alias can mean, newest first. */
function matching(world: World, wanted: string, channel = "UNSPECIFIED"): string[] {
  // A cluster on a slower channel may name a patch of a faster one.
  if ([...DEPRECATED, ...(channel === "UNSPECIFIED" ? [] : RAPID_ONLY)].includes(wanted)) return [wanted];
  const prefix = /^\d+\.\d+$/.test(wanted) ? `${wanted}.` : `${wanted}-gke.`;
  return versionsIn(world, channel).filter(
    (version) => wanted === "latest" || version === wanted || version.startsWith(prefix),
  );
}

export function checkSkew(node: string, master: string): void {
  if (compareVersions(node, master) > 0) {
    throw refused(`Node version "${node}" must not be greater than master version "${master}".`);
  }
  if (minorOf(master) - minorOf(node) > MAX_MINORS_BEHIND) {
    throw refused(`Node version "${node}" is more than two minor versions behind master version "${master}".`);
  }
}

/** The full version that a pool gets when it asks for a version or an alias. */
export function nodeVersion(world: World, wanted: string | undefined, cluster: Cluster): string {
  const { currentMasterVersion: master = DEFAULT_VERSION, currentEmulatedVersion: emulated } = cluster;
  const asked = wanted === undefined || wanted === "-" ? (emulated ?? master) : wanted;
  if (asked === master && !emulated) return master;
  const matches = asked === master ? [master] : matching(world, asked, cluster.releaseChannel?.channel);
  const isEmulated = (version: string) => !emulated || minorOf(version) <= minorOf(emulated);
  const version = matches.find((match) => compareVersions(match, master) <= 0 && isEmulated(match)) ?? matches[0];
  if (!version) throw refused(`Node version "${wanted}" is unsupported.`);
  checkSkew(version, master);
  if (!isEmulated(version)) {
    throw refused(`Node version "${version}" must not be greater than the emulated version "${emulated}".`);
  }
  return version;
}

/** The full version that a control plane gets when it asks for a version or an alias. */
export function masterVersion(world: World, wanted: string, channel: string | undefined): string {
  const [version] = wanted === "-" ? [defaultVersion(world)] : matching(world, wanted, channel);
  if (version && hasMinor(world, channel, version)) return version;
  throw refused(`Master version "${wanted}" is unsupported${channel ? ` in the release channel ${channel}` : ""}.`);
}

/** A new cluster that names no channel joins the most mature one that has its version, or else REGULAR. */
export function firstVersion(world: World, wanted = "-", releaseChannel: Cluster["releaseChannel"] = undefined) {
  const isAlias = wanted === "-" || wanted === "latest";
  const offers = (channel: string) =>
    matching(world, wanted, channel).some((version) => versionsIn(world, channel).includes(version));
  const channel = releaseChannel ? releaseChannel.channel : (!isAlias && CHANNELS.find(offers)) || "REGULAR";
  return { channel, version: masterVersion(world, wanted, channel) };
}

export function checkChannel(world: World, cluster: Cluster, channel: string | undefined): void {
  const version = cluster.currentMasterVersion ?? DEFAULT_VERSION;
  if (channel && !hasMinor(world, channel, version)) {
    throw refused(`The release channel ${channel} does not have the minor version of "${version}".`);
  }
}

export function serverConfig(world: World): JsonObject {
  const versions = validVersions(world);
  return {
    defaultClusterVersion: defaultVersion(world),
    validNodeVersions: versions,
    defaultImageType: IMAGE_TYPES[0],
    validImageTypes: IMAGE_TYPES,
    validMasterVersions: versions,
    channels: [...CHANNELS.toReversed(), "EXTENDED"].map((channel) => ({
      channel,
      defaultVersion: defaultVersion(world),
      upgradeTargetVersion: defaultVersion(world),
      validVersions: versionsIn(world, channel),
    })),
  };
}

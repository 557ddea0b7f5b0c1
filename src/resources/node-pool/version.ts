import {
  advising,
  asText,
  type Difference,
  fieldsOf,
  ignore,
  keepLive,
  knownText,
  type Method,
  matching,
  method,
  optional,
  requireKnown,
  type Scalar,
  type Site,
  showPath,
  warning,
  when,
} from "../../core/declare/index.ts";
import { askAt } from "../../google/address.ts";
import type { container } from "../../google/types.ts";
import { imageLeftToGke } from "../../parts/node-config/image-methods.ts";
import { rollingUpdate } from "../../parts/node-config/roll.ts";
import { updateOfPool } from "./context.ts";
import type { Pool, PoolWork } from "./fields.ts";
import { clusterId, type PoolName } from "./identity.ts";

const followsCluster = (version: string) => version === "latest" || version === "-";
const numbersOf = (version: string) => (version.match(/\d+/g) ?? []).map(Number);

/** Negative if `version` is older. Only the parts that it has count, so 1.30 equals 1.30.5-gke.1. */
function order(version: string, other: string): number {
  const theirs = numbersOf(other);
  return numbersOf(version).reduce((verdict, part, index) => verdict || part - (theirs[index] ?? 0), 0);
}

const serverConfigOf = (pool: PoolName) => `container/${clusterId(pool).replace(/clusters\/[^/]+$/, "serverConfig")}`;

const offerFor = (site: Site<PoolName>) => askAt<container.Schema$ServerConfig>(serverConfigOf(site.owner), site);

function matches(alias: string, live: string, site: Site<PoolName>): boolean | { unsure: string } {
  if (!followsCluster(alias)) return order(alias, live) === 0;
  const cluster = askAt<container.Schema$Cluster>(`container/${clusterId(site.owner)}`, site);
  if (cluster.status !== "found") return { unsure: cluster.message };
  const master = cluster.body.currentMasterVersion ?? "";
  if (alias === "-" || live === master) return live === master;

  const offer = offerFor(site);
  if (offer.status !== "found") return { unsure: offer.message };
  // Nodes may not be newer than the control plane.
  const usable = (offer.body.validNodeVersions ?? []).filter((valid) => order(valid, master) <= 0);
  return usable.every((valid) => order(valid, live) <= 0);
}

const versionKind: Scalar<string, string, Site<PoolName>> = {
  ...matching(
    /^(latest|-|\d+\.\d+(\.\d+(-[\w.+-]+)?)?)$/,
    'a version such as 1.33, 1.33.4 or 1.33.4-gke.100, "latest" or "-"',
  ),
  spelling:
    "`1.X` and `1.X.Y` are satisfied by any version that starts so. `latest` and `-` (the control plane's) are " +
    "resolved once, so a newer release is no change.",
  fixedByGoogle: true,
  absent(version, site) {
    const offer = followsCluster(version) ? undefined : offerFor(site);
    if (offer?.status !== "found") return undefined;
    const { validNodeVersions, channels } = offer.body;
    const listed = [validNodeVersions, ...(channels ?? []).map((channel) => channel.validVersions)];
    const isListed = (wanted: string) =>
      listed.flatMap((list) => list ?? []).some((valid) => order(wanted, valid) === 0);
    if (isListed(version)) return undefined;
    if (!isListed(numbersOf(version).slice(0, 2).join("."))) return "GKE does not offer that version for nodes here.";
    // GKE goes on taking a patch for a while after it has stopped listing it.
    const detail = "If GKE refuses it, the apply fails, and a pool that this one replaces is gone by then.";
    site.world.report(warning(`GKE does not list the version ${version}`, detail, site.path));
    return undefined;
  },
  selector: { is: (version) => followsCluster(version) || !version.includes("-"), matches },
};

export const versionField = optional(versionKind, "The nodes' Kubernetes version. Default: the control plane's.", {
  unset: keepLive(),
});

type Upgrade = Difference<string, Pool>;

const isOlder = ({ from, to }: Upgrade) => typeof to === "string" && order(to, asText(from)) < 0;

function movedOn(difference: Upgrade): boolean {
  const { from, to, after, path } = difference;
  const wanted = knownText(to);
  const applied = after.world.memory.findings?.selectors?.some(
    ({ field, text }) => field === showPath(path) && text === wanted,
  );
  if (!isOlder(difference) && !(followsCluster(wanted) && applied && from !== to)) return false;
  return requireKnown(fieldsOf(after.owner.management).auto_upgrade) === true;
}

const upgrade = method("update(nodeVersion)", "restart", (work: PoolWork) => [
  rollingUpdate(
    updateOfPool(work),
    "nodeVersion",
    work.later(({ request }) => ({ nodeVersion: request.version })),
    { unknownAfter: imageLeftToGke((name) => work.path("node_config", "node_image_config", 0, name), work.declares) },
  ),
]);

export const versionChanges: Method<PoolWork, Upgrade>[] = [
  when(
    "auto-upgrade is on, and has moved the pool past it",
    movedOn,
    advising(ignore, (difference: Upgrade) =>
      isOlder(difference)
        ? `The pool runs ${asText(difference.from)}, and auto-upgrade decides its version. Remove version from the ` +
          `config, or set management.auto_upgrade = false to go back to ${asText(difference.to)}.`
        : undefined,
    ),
  ),
  advising(upgrade, (difference: Upgrade) =>
    isOlder(difference) ? `This is a downgrade from ${asText(difference.from)}.` : undefined,
  ),
];

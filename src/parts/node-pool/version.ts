import {
  advising,
  asText,
  type Difference,
  fieldsOf,
  ignore,
  keepLive,
  knownText,
  type Method,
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
import { placeOf } from "../../google/place.ts";
import type { container } from "../../google/types.ts";
import { imageLeftToGke } from "../node-config/image-methods.ts";
import { rollingUpdate } from "../node-config/roll.ts";
import { clusterId } from "./address.ts";
import { updateOfPool } from "./context.ts";
import type { Pool, PoolWork } from "./fields.ts";
import { isAlias, minorOf, offerFor, order, versionText } from "./versions.ts";

function matches(alias: string, live: string, site: Site): boolean | { unsure: string } {
  if (!isAlias(alias)) return order(alias, live) === 0;
  const cluster = askAt<container.Schema$Cluster>(`container/${clusterId(placeOf(site))}`, site);
  if (cluster.status !== "found") return { unsure: cluster.message };
  const master = cluster.body.currentMasterVersion ?? "";
  if (alias === "-" || live === master) return live === master;

  const offer = offerFor(site);
  if (offer.status !== "found") return { unsure: offer.message };
  // Nodes may not be newer than the control plane.
  const usable = (offer.body.validNodeVersions ?? []).filter((valid) => order(valid, master) <= 0);
  return usable.every((valid) => order(valid, live) <= 0);
}

/** Why GKE refuses a version, given those that it lists `where`. */
export function absenceAmong(
  listed: readonly string[],
  version: string,
  site: Site,
  where: string,
): string | undefined {
  const isListed = (wanted: string) => listed.some((valid) => order(wanted, valid) === 0);
  if (isListed(version)) return undefined;
  if (!isListed(minorOf(version))) return `GKE does not offer that version ${where}.`;
  // GKE goes on taking a patch for a while after it has stopped listing it.
  const detail = "If GKE refuses it, the apply fails, and a pool that this one replaces is gone by then.";
  site.world.report(warning(`GKE does not list the version ${version}`, detail, site.path));
  return undefined;
}

export const versionKind: Scalar<string> = {
  ...versionText,
  spelling:
    "`1.X` and `1.X.Y` are satisfied by any version that starts so. `latest` and `-` (the control plane's) are " +
    "resolved once, so a newer release is no change.",
  fixedByGoogle: true,
  absent(version, site) {
    const offer = isAlias(version) ? undefined : offerFor(site);
    if (offer?.status !== "found") return undefined;
    const { validNodeVersions, channels } = offer.body;
    const listed = [validNodeVersions, ...(channels ?? []).map((channel) => channel.validVersions)];
    return absenceAmong(
      listed.flatMap((list) => list ?? []),
      version,
      site,
      "for nodes here",
    );
  },
  selector: { is: (version) => isAlias(version) || !version.includes("-"), matches },
};

export const versionField = optional(versionKind, "The nodes' Kubernetes version. Default: the control plane's.", {
  unset: keepLive(),
});

type Upgrade<Owner = unknown> = Difference<string, Owner>;

const isOlder = ({ from, to }: Upgrade) => typeof to === "string" && order(to, asText(from)) < 0;

function movedOn(difference: Upgrade, management: Pool["management"]): boolean {
  const { from, to, after, path } = difference;
  const wanted = knownText(to);
  const applied = after.world.memory.findings?.selectors?.some(
    ({ field, text }) => field === showPath(path) && text === wanted,
  );
  if (!isOlder(difference) && !(isAlias(wanted) && applied && from !== to)) return false;
  return requireKnown(fieldsOf(management).auto_upgrade) === true;
}

const upgrade = method("update(nodeVersion)", "restart", (work: PoolWork) => [
  rollingUpdate(
    updateOfPool(work),
    "nodeVersion",
    work.later(({ request }) => ({ nodeVersion: request.version })),
    { unknownAfter: imageLeftToGke((name) => work.path("node_config", "node_image_config", 0, name), work.declares) },
  ),
]);

/** How a pool's version changes, given its `management` and the call. */
export const versionChangesBy = <W, Owner>(
  managementAt: (site: Site<Owner>) => Pool["management"],
  call: Method<W, Upgrade<Owner>>,
): Method<W, Upgrade<Owner>>[] => [
  when(
    "auto-upgrade is on, and has moved the pool past it",
    (difference: Upgrade<Owner>) => movedOn(difference, managementAt(difference.after)),
    advising(ignore, (difference: Upgrade) =>
      isOlder(difference)
        ? `The pool runs ${asText(difference.from)}, and auto-upgrade decides its version. Remove version from the ` +
          `config, or set management.auto_upgrade = false to go back to ${asText(difference.to)}.`
        : undefined,
    ),
  ),
  advising(call, (difference: Upgrade<Owner>) =>
    isOlder(difference) ? `This is a downgrade from ${asText(difference.from)}.` : undefined,
  ),
];

export const versionChanges = versionChangesBy(({ owner }: Site<Pool>) => owner.management, upgrade);

import { type Field, optional } from "../../core/declare/field.ts";
import type { Scalar } from "../../core/declare/kind.ts";
import { advising, type Difference, ignore, when } from "../../core/declare/method.ts";
import { matching } from "../../core/declare/scalars.ts";
import { warning } from "../../core/diagnostic.ts";
import { knownText, type Scope } from "../../core/scope.ts";
import { type Attributes, asList, asText, at, isUnknown, textAt } from "../../core/value.ts";
import { clusterId } from "./identity.ts";
import { rolling } from "./methods.ts";

const followsCluster = (version: string) => version === "latest" || version === "-";
const numbersOf = (version: string) => (version.match(/\d+/g) ?? []).map(Number);

/** Negative if `version` is older. Only the parts that it has count, so 1.30 equals 1.30.5-gke.1. */
function order(version: string, other: string): number {
  const theirs = numbersOf(other);
  return numbersOf(version).reduce((verdict, part, index) => verdict || part - (theirs[index] ?? 0), 0);
}

const serverConfigOf = (pool: Attributes) => `container/${clusterId(pool).replace(/clusters\/[^/]+$/, "serverConfig")}`;

function matches(alias: string, live: string, { world, root }: Scope): boolean | { unsure: string } {
  if (!followsCluster(alias)) return order(alias, live) === 0;
  const address = `container/${clusterId(root)}`;
  const cluster = world.ask(address);
  if (cluster.status !== "found") return { unsure: cluster.message };
  const master = textAt(cluster.body, "currentMasterVersion");
  if (alias === "-" || live === master) return live === master;

  const offer = world.ask(serverConfigOf(root));
  if (offer.status !== "found") return { unsure: offer.message };
  // Nodes may not be newer than the control plane.
  const usable = asList(offer.body.validNodeVersions).filter((valid) => order(asText(valid), master) <= 0);
  return usable.every((valid) => order(asText(valid), live) <= 0);
}

const versionKind: Scalar<string> = {
  ...matching(
    /^(latest|-|\d+\.\d+(\.\d+(-[\w.+-]+)?)?)$/,
    'a version such as 1.33, 1.33.4 or 1.33.4-gke.100, "latest" or "-"',
  ),
  spelling:
    "`1.X` and `1.X.Y` are satisfied by any version that starts so. `latest` and `-` (the control plane's) are " +
    "resolved once, so a newer release is no change.",
  fixedByGoogle: true,
  absent(version, scope) {
    const offer = followsCluster(version) ? undefined : scope.world.ask(serverConfigOf(scope.root));
    if (offer?.status !== "found") return undefined;
    const { validNodeVersions, channels } = offer.body;
    const listed = [validNodeVersions, ...asList(channels).map((channel) => at(channel, "validVersions"))];
    const isListed = (wanted: string) =>
      listed.flatMap((list) => asList(list)).some((valid) => order(wanted, asText(valid)) === 0);
    if (isListed(version)) return undefined;
    if (!isListed(numbersOf(version).slice(0, 2).join("."))) return "GKE does not offer that version for nodes here.";
    // GKE goes on taking a patch for a while after it has stopped listing it.
    const detail = "If GKE refuses it, the apply fails, and a pool that this one replaces is gone by then.";
    scope.world.report(warning(`GKE does not list the version ${version}`, detail, scope.path));
    return undefined;
  },
  selector: { is: (version) => followsCluster(version) || !version.includes("-"), matches },
};

const isOlder = ({ from, to }: Difference) => typeof to === "string" && order(to, asText(from)) < 0;

function movedOn(difference: Difference): boolean {
  const { from, to, after } = difference;
  const wanted = knownText(to);
  const applied = after.world.memory.selectors?.some(({ field, text }) => field === "version" && text === wanted);
  if (!isOlder(difference) && !(followsCluster(wanted) && applied && from !== to)) return false;
  const automatic = at(after.root, "management", "auto_upgrade");
  if (isUnknown(automatic)) knownText(automatic);
  return automatic === true;
}

export const version: Field = optional(versionKind, "The nodes' Kubernetes version. Default: the control plane's.", {
  unset: "keep",
  via: [
    when(
      "auto-upgrade is on, and has moved the pool past it",
      movedOn,
      advising(ignore, (difference) =>
        isOlder(difference)
          ? `The pool runs ${asText(difference.from)}, and auto-upgrade decides its version. Remove version from the ` +
            `config, or set management.auto_upgrade = false to go back to ${asText(difference.to)}.`
          : undefined,
      ),
    ),
    advising(
      rolling("nodeVersion", ({ request }) => request.version),
      (difference) => (isOlder(difference) ? `This is a downgrade from ${asText(difference.from)}.` : undefined),
    ),
  ],
});

// The control plane's channel and version.

import {
  advising,
  asText,
  block,
  type Difference,
  defer,
  fieldsOf,
  ifKnown,
  isEmpty,
  isUnknown,
  keepLive,
  knownText,
  loss,
  type Maybe,
  matching,
  method,
  oneOf,
  optional,
  orNewer,
  output,
  pathsIn,
  record,
  required,
  type Scalar,
  type Site,
  text,
  UNSEEN,
  type Work,
  wasImported,
  when,
} from "../../core/declare/index.ts";
import { clusterUpdate } from "../../google/cluster-calls.ts";
import { isZone, placeOf, zoneOf } from "../../google/place.ts";
import type { Cluster, container } from "../../google/types.ts";
import { lasting, seconds } from "../../parts/node-config/kinds.ts";
import { absenceAmong } from "../../parts/node-pool/version.ts";
import { type ControlPlane, isAlias, minorOf, offerFor, order, versionText } from "../../parts/node-pool/versions.ts";
import { CLUSTER_RANKS } from "./ranks.ts";

export interface Versioned {
  readonly release_channel: Maybe<{ channel: Maybe<string> }>;
  readonly min_master_version: Maybe<string>;
  readonly master_version: Maybe<string>;
  readonly rollback_safe_upgrade: Maybe<{ control_plane_soak_duration: Maybe<string> }>;
  readonly desired_emulated_version: Maybe<string>;
  readonly emulated_version: Maybe<string>;
}

const NO_CHANNEL = "UNSPECIFIED";
const field = pathsIn<Versioned>();

/** Empty for none, or if it is not known. */
export function channelOf({ release_channel }: Versioned): string {
  const channel = asText(fieldsOf(release_channel).channel).toUpperCase();
  return channel === NO_CHANNEL ? "" : channel;
}

/** What the cluster's channel offers, if that can be read. One that has yet to get its channel may get any. */
export function offerTo(site: Site<Versioned>): { versions: string[]; usual: string } | undefined {
  const offer = offerFor(site);
  if (offer.status !== "found") return undefined;
  const { channels = [], validMasterVersions, defaultClusterVersion } = offer.body;
  const wanted = channelOf(site.owner);
  if (wanted) {
    const channel = channels.find(({ channel }) => channel === wanted);
    return channel?.validVersions
      ? { versions: channel.validVersions, usual: channel.defaultVersion ?? "" }
      : undefined;
  }
  const isOpen = isUnknown(fieldsOf(site.owner.release_channel).channel);
  const versions = [
    ...(validMasterVersions ?? []),
    ...(isOpen ? channels.flatMap((one) => one.validVersions ?? []) : []),
  ];
  return versions.length > 0 ? { versions, usual: defaultClusterVersion ?? "" } : undefined;
}

/** The floor in numbers. Empty for an alias that cannot be looked up. */
export function floorOf(site: Site<Versioned>): string {
  const floor = knownText(site.owner.min_master_version);
  if (!isAlias(floor)) return floor;
  const offer = offerTo(site);
  return (floor === "-" ? offer?.usual : offer?.versions.toSorted(order).at(-1)) ?? "";
}

const floorKind: Scalar<string, string, Site<Versioned>> = {
  ...versionText,
  spelling: "`latest` and `-` (the default one) are resolved when they are set, so a newer release is no change.",
  fixedByGoogle: true,
  absent(floor, site) {
    // A master version that is known stays, so it meets the floor already.
    const offer = isAlias(floor) || asText(site.owner.master_version) ? undefined : offerTo(site);
    const channel = channelOf(site.owner);
    return offer && absenceAmong(offer.versions, floor, site, channel ? `in the channel ${channel}` : "here");
  },
};

/** GKE does not return the floor. A control plane below it shows its own version, so an upgrade is never just assumed. */
function readFloor({ currentMasterVersion: master }: Cluster, { owner }: Site<Versioned>) {
  const floor = asText(owner.min_master_version);
  return master && floor && !isAlias(floor) && order(floor, master) > 0 ? master : UNSEEN;
}

export const controlPlaneFields = {
  release_channel: optional(
    block({
      channel: required(
        orNewer(oneOf(NO_CHANNEL, "RAPID", "REGULAR", "STABLE", "EXTENDED")),
        "UNSPECIFIED leaves all channels.",
        { api: { read: ({ channel }: container.Schema$ReleaseChannel) => channel ?? NO_CHANNEL, write: "channel" } },
      ),
    }),
    "Where its automatic upgrades come from. Default: GKE's choice.",
    {
      api: {
        read: ({ releaseChannel }: Cluster) => releaseChannel ?? {},
        write: "releaseChannel",
      },
      unset: keepLive(),
    },
  ),
  min_master_version: optional(
    floorKind,
    "The oldest version that the control plane may have. GKE upgrades it beyond that.",
    {
      api: { read: readFloor, write: "initialClusterVersion" },
    },
  ),
  master_version: output(text, "The control plane's version.", { api: "currentMasterVersion" }),
  rollback_safe_upgrade: optional(
    block({
      control_plane_soak_duration: optional(
        lasting(seconds, "6h", "168h"),
        "How long the old minor version is emulated.",
      ),
    }),
    "Makes each minor upgrade by `min_master_version` one of two steps, which can be rolled back until the second.",
    { api: { write: "rollbackSafeUpgrade" } },
  ),
  desired_emulated_version: optional(
    matching(/^\d+\.\d+$/, "a minor version, such as 1.33"),
    "Completes a two-step upgrade to this minor version before its soak has ended.",
    { api: {} },
  ),
  emulated_version: output(text, "The minor version that the control plane emulates during a two-step upgrade.", {
    api: "currentEmulatedVersion",
  }),
};

type Raise = Difference<string, Versioned>;
type VersionWork = Work<Versioned, Cluster>;

export function isFloorMet({ before, after }: Pick<Raise, "before" | "after">): boolean {
  const floor = floorOf(after);
  if (!floor) return after.owner.min_master_version !== "latest";
  return order(floor, asText(before.owner.master_version)) <= 0;
}

const isRegional = ({ after }: Raise) => !isZone(zoneOf(placeOf(after)));

/** A zonal control plane has one replica, so it is down while it is upgraded. */
const downtimeOf = (raises: readonly Raise[]) => (raises.every(isRegional) ? [] : [loss("controlPlane")]);

const upgrade = method("update(desiredMasterVersion)", "live", (work: VersionWork, raises: readonly Raise[]) => {
  const desiredMasterVersion = ifKnown(() => floorOf(work.after)) || asText(work.want.min_master_version);
  const body = work.later(({ request }) => ({
    desiredMasterVersion,
    desiredRollbackSafeUpgrade: request.rollbackSafeUpgrade,
  }));
  const unknownAfter = [field("master_version"), field("emulated_version")];
  const effects = { rank: CLUSTER_RANKS.controlPlane, unknownAfter, losses: downtimeOf(raises) };
  return [clusterUpdate(work.address, "desiredMasterVersion", body, effects)];
});

const complete = advising<VersionWork, Raise>(
  method("update(desiredEmulatedVersion)", "live", ({ address, want }: VersionWork, raises: readonly Raise[]) => {
    const desiredEmulatedVersion = asText(want.desired_emulated_version);
    // The next upgrade needs the last one to be complete.
    const effects = {
      rank: CLUSTER_RANKS.controlPlane - 1,
      unknownAfter: [field("emulated_version")],
      losses: downtimeOf(raises),
    };
    return [clusterUpdate(address, "desiredEmulatedVersion", { desiredEmulatedVersion }, effects)];
  }),
  "The control plane's upgrade is completed, and can no longer be rolled back.",
);

/** Whether the config asks to end the soak that is under way. */
export const endsSoak = (prior: Versioned, { desired_emulated_version: wanted }: Versioned): boolean =>
  asText(prior.emulated_version) !== "" &&
  asText(prior.emulated_version) !== knownText(wanted) &&
  minorOf(asText(prior.master_version)) === wanted;

const adviceOnUpgrade = (raise: Raise) =>
  `The control plane is upgraded from ${asText(raise.before.owner.master_version)}, and cannot go back a minor version. ` +
  (isRegional(raise) ? "Its replicas take turns, so the Kubernetes API stays up. " : "Workloads keep running. ") +
  "Pools with auto-upgrade follow later, and GKE then re-creates their nodes.";

const setChannel = method("update(desiredReleaseChannel)", "live", ({ address, want }: VersionWork) => {
  const desiredReleaseChannel = { channel: channelOf(want) || NO_CHANNEL };
  return [clusterUpdate(address, "desiredReleaseChannel", { desiredReleaseChannel }, { rank: CLUSTER_RANKS.channel })];
});

export const controlPlaneChanges = {
  release_channel: advising(
    setChannel,
    "GKE may upgrade the control plane and the nodes to suit the channel, in a maintenance window.",
  ),
  min_master_version: [
    when(
      "the cluster was imported, and it is an alias or is met",
      (raise: Raise) =>
        wasImported(raise) && isEmpty(raise.from) && (isAlias(knownText(raise.to)) || isFloorMet(raise)),
      defer,
    ),
    when("the control plane has that version, or a newer one", (raise: Raise) => isFloorMet(raise), record),
    when("the cluster is regional", isRegional, advising(upgrade, adviceOnUpgrade)),
    advising({ ...upgrade, level: "interrupt" }, adviceOnUpgrade),
  ],
  rollback_safe_upgrade: record,
  desired_emulated_version: [
    when(
      "no upgrade to that version is soaking",
      ({ before, after }: Raise) => !endsSoak(before.owner, after.owner),
      record,
    ),
    when("the cluster is regional", isRegional, complete),
    { ...complete, level: "interrupt" as const },
  ],
};

/** `planned` is as the engine sees it, so its master version is unknown if that is about to change. */
export function outlookOf({ master_version, min_master_version }: Versioned): ControlPlane {
  const floor = asText(min_master_version);
  const stored = asText(master_version);
  return stored ? { version: stored, isStored: true } : { version: isAlias(floor) ? "" : floor };
}

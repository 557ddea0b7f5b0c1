// GKE's version numbers, and the rules between those of a control plane and its nodes.
import {
  asText,
  type Diagnostic,
  type FieldPath,
  type Maybe,
  matching,
  type Site,
  showPath,
} from "../../core/declare/index.ts";
import { askAt } from "../../google/address.ts";
import { placeOf } from "../../google/place.ts";
import type { container } from "../../google/types.ts";
import { clusterId, locationOf } from "./address.ts";

export const versionText = matching(
  /^(latest|-|\d+\.\d+(\.\d+(-[\w.+-]+)?)?)$/,
  'a version such as 1.33, 1.33.4 or 1.33.4-gke.100, "latest" or "-"',
);

export const isAlias = (version: string) => version === "latest" || version === "-";
const numbersOf = (version: string) => (version.match(/\d+/g) ?? []).map(Number);

/** Such as "1.33". */
export const minorOf = (version: string) => numbersOf(version).slice(0, 2).join(".");
export const minorsBetween = (older: string, newer: string) => (numbersOf(newer)[1] ?? 0) - (numbersOf(older)[1] ?? 0);

/** Negative if `version` is older. Only the parts that it has count, so 1.30 equals 1.30.5-gke.1. */
export function order(version: string, other: string): number {
  const theirs = numbersOf(other);
  return numbersOf(version).reduce((verdict, part, index) => verdict || part - (theirs[index] ?? 0), 0);
}

export const offerFor = (site: Site) =>
  askAt<container.Schema$ServerConfig>(`container/${locationOf(placeOf(site))}/serverConfig`, site);

/** What a cluster's plan tells those of its pools. */
export interface ControlPlane {
  /** The version that it has once the plan is applied, or the start of that. Empty if it is not known. */
  version: string;
  /** It comes from state, and GKE may have upgraded the control plane since the last refresh. */
  isStored?: boolean;
}

/** The version that the control plane of the site's cluster has now. Empty if it cannot be read. */
export function liveMasterVersion(site: Site): string {
  const cluster = askAt<container.Schema$Cluster>(`container/${clusterId(placeOf(site))}`, site);
  return cluster.status === "found" ? (cluster.body.currentMasterVersion ?? "") : "";
}

export const MOST_MINORS_BEHIND = 2;

/** Why GKE refuses nodes of this version. Either version may lack its last parts. */
export function skewBetween(nodes: string, controlPlane: string): string | undefined {
  if (order(nodes, controlPlane) > 0 && order(controlPlane, nodes) < 0) return "Nodes may not be newer than it.";
  return minorsBetween(nodes, controlPlane) > MOST_MINORS_BEHIND
    ? `Nodes may trail it by at most ${MOST_MINORS_BEHIND} minor versions.`
    : undefined;
}

/** The version, if it is new and spelt in numbers. */
export const newVersion = (wanted: Maybe<string>, had: Maybe<string>): string =>
  wanted === had || isAlias(asText(wanted)) ? "" : asText(wanted);

export function checkSkew(
  nodes: string,
  planned: ControlPlane,
  { site, field }: { site: Site; field: FieldPath },
  report: (summary: string, detail: string, path: FieldPath) => Diagnostic,
): Diagnostic[] {
  const isDoubted = planned.isStored && nodes && skewBetween(nodes, planned.version);
  const version = (isDoubted && liveMasterVersion(site)) || planned.version;
  const rule = nodes && version && skewBetween(nodes, version);
  if (!rule) return [];
  const detail =
    `${showPath(field)} is ${nodes}, and the control plane's version is ${version}. ${rule} ` +
    "The cluster's min_master_version sets that, and is applied before any pool's version.";
  return [report(`${showPath(field)} does not suit the control plane`, detail, field)];
}

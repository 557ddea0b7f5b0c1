// What hashicorp/google does to a cluster's control plane when a version changes.
import { loss } from "../../core/cost/loss.ts";
import { type Attributes, asText, isUnknown, textAt } from "../../core/value.ts";
import { isZone } from "../../google/place.ts";
import { type Edit, type Effect, LIVE } from "./rule.ts";

const VERSION = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-gke\.(\d+))?$/;

/** Major, minor, patch and GKE's build. Those that are left out are undefined. */
const partsOf = (version: string) =>
  VERSION.exec(version)
    ?.slice(1)
    .map((part) => (part === undefined ? undefined : Number(part)));

/** `absent` stands for each part that `wanted` leaves out. */
function isAhead(wanted: string, current: string, absent: number[]): boolean {
  const [ours, theirs] = [partsOf(wanted) ?? [], partsOf(current) ?? []];
  const gaps = ours.map((part, index) => (part ?? absent[index] ?? 0) - (theirs[index] ?? 0));
  return (gaps.find((gap) => gap !== 0) ?? 0) > 0;
}

export function upgradesControlPlane({ to, before }: Edit): Effect {
  const upgrade = upgrades(before, "The control plane is upgraded, and pools with auto-upgrade follow later.");
  if (isUnknown(to)) return upgrade;
  const [wanted, current] = [asText(to), textAt(before, "master_version")];
  if (!wanted) return LIVE;
  if (!/^v?\d/.test(wanted)) return { ...LIVE, fails: [`The provider cannot compare "${wanted}" with a version.`] };
  // The provider reads "-gke.N" as a pre-release, so "1.35.3" is ahead of every 1.35.3-gke.N.
  if (!isAhead(wanted, current, [0, 0, 0, Number.POSITIVE_INFINITY])) return LIVE;
  const minors = (partsOf(wanted)?.[1] ?? 0) - (partsOf(current)?.[1] ?? Number.POSITIVE_INFINITY);
  return minors > 1 ? { ...upgrade, fails: ["A control plane moves one minor version at a time."] } : upgrade;
}

export function staysBehindControlPlane({ to, before }: Edit): Effect {
  const current = textAt(before, "master_version");
  if (!current || !isAhead(asText(to), current, [])) return LIVE;
  const why = "The provider upgrades an inline pool before the control plane, and nodes cannot be newer than that.";
  return { ...LIVE, fails: [why] };
}

export function completesUpgrade({ to, before }: Edit): Effect {
  return to ? upgrades(before, "The control plane's upgrade is completed, and can no longer be rolled back.") : LIVE;
}

/** A regional control plane stays up, since its replicas are upgraded in turn. */
function upgrades(cluster: Attributes, note: string): Effect {
  if (!isZone(asText(cluster.location))) return { level: "live", notes: [note] };
  return { level: "interrupt", losses: [loss("controlPlane")], notes: [note] };
}

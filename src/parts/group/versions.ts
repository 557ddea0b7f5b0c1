// Which of a group's VMs must go to another version.
import type { compute, InstanceGroupManager } from "../../google/types.ts";
import { amountOf } from "./policy.ts";

/** Its `instanceTemplate` is absent while the link is not known. */
export type Version = compute.Schema$InstanceGroupManagerVersion;

export interface Route {
  from: Version;
  to: Version;
  /** The most VMs that can take it. */
  count: number;
}

export interface Moves {
  count: number;
  /** Unless so, `count` is the most that it can be. */
  isExact: boolean;
  /** Google picks which VM goes where, so any of these may happen. */
  routes: Route[];
  /** Google has no choice, so each route is taken by just its count. */
  isForced: boolean;
}

type Counts = Map<Version, number>;

const isCanary = ({ targetSize }: Version) => (targetSize?.fixed ?? targetSize?.percent) != null;

function shares(versions: readonly Version[], size: number): Map<Version, number> {
  const canary = versions.length > 1 ? versions.find(isCanary) : undefined;
  const share = Math.min(size, amountOf(canary?.targetSize ?? {}, size));
  return new Map(versions.map((version) => [version, version === canary ? share : size - share]));
}

const isSame = (one: Version, other: Version) =>
  one.instanceTemplate === other.instanceTemplate && (one.name || "") === (other.name || "");

const each = (versions: readonly Version[], count: number): Counts => new Map(versions.map((one) => [one, count]));

/** Every way from a version that VMs leave to another that has room. */
const between = (leaving: Counts, room: Counts): Route[] =>
  [...leaving]
    .flatMap(([from, left]) => [...room].map(([to, free]) => ({ from, to, count: Math.min(left, free) })))
    .filter(({ from, to, count }) => count > 0 && !isSame(from, to));

/** A VM keeps its version while that has room. The `standby` VMs stay with theirs for as long as it exists. */
export function movesBetween(
  { versions: old = [], targetSize: had }: InstanceGroupManager,
  { versions: next = [], targetSize: wanted = had }: InstanceGroupManager,
  running: number,
  standby: number,
): Moves {
  const [held, room] = [shares(old, running), shares(next, running)];
  for (const [from, count] of held) {
    const to = next.find((version) => isSame(from, version));
    const staying = to ? Math.min(count, room.get(to) ?? 0) : 0;
    held.set(from, count - staying);
    if (to) room.set(to, (room.get(to) ?? 0) - staying);
  }
  const gone = standby > 0 ? old.filter((from) => !next.some((to) => isSame(from, to))) : [];
  const main = next.filter((version) => next.length === 1 || !isCanary(version));
  const routes = between(held, room);
  // New VMs may fill the room of a version, and no status says which version a standby VM has.
  const isExact =
    (next.length < 2 || (wanted ?? Infinity) <= (had ?? 0)) && (gone.length === 0 || gone.length === old.length);
  const isOneSided = (["from", "to"] as const).some((end) => routes.every((route) => route[end] === routes[0]?.[end]));
  return {
    count: [...held.values()].reduce((sum, count) => sum + count, gone.length > 0 ? standby : 0),
    isExact,
    routes: [...routes, ...between(each(gone, standby), each(main, standby))],
    isForced: isOneSided && gone.length < 2,
  };
}

/** For when any of `count` VMs may go to any other version. */
export function openMoves(before: InstanceGroupManager, after: InstanceGroupManager, count: number): Moves {
  const routes = between(each(before.versions ?? [], count), each(after.versions ?? [], count));
  return { count, isExact: false, routes, isForced: false };
}

/** Whether it has VMs of two versions and may shrink. Those that are left need not be split as the versions ask. */
export function mayShrinkUnevenly({ versions = [], targetSize }: InstanceGroupManager, after: InstanceGroupManager) {
  const had = targetSize ?? 0;
  const mayShrink = after.targetSize !== undefined && (after.targetSize ?? 0) < had;
  return mayShrink && [...shares(versions, had).values()].filter((count) => count > 0).length > 1;
}

/**
 * The old templates whose replacement the unknown link of `to` may be. A canary continues the canary, and the main
 * version the main one. A version that is left alone may continue either.
 */
export function forerunnersOf(
  to: Version,
  { versions: old = [] }: InstanceGroupManager,
  { versions: next = [] }: InstanceGroupManager,
): string[] {
  const continued = next.length < 2 ? old : old.filter((from) => isCanary(from) === isCanary(to));
  return continued.flatMap(({ instanceTemplate }) => instanceTemplate ?? []);
}

// Which of a group's VMs must go to another version.
import type { compute, InstanceGroupManager } from "../../google/types.ts";
import { amountOf } from "./policy.ts";

/** Its `instanceTemplate` is absent while the link is not known. */
export type Version = compute.Schema$InstanceGroupManagerVersion;

export interface Moves {
  count: number;
  /** Google picks which VM goes where, so any of these may happen. */
  routes: [from: Version, to: Version][];
}

const isCanary = ({ targetSize }: Version) => (targetSize?.fixed ?? targetSize?.percent) != null;

function shares(versions: readonly Version[], size: number): Map<Version, number> {
  const canary = versions.length > 1 ? versions.find(isCanary) : undefined;
  const share = Math.min(size, amountOf(canary?.targetSize ?? {}, size));
  return new Map(versions.map((version) => [version, version === canary ? share : size - share]));
}

const isSame = (one: Version, other: Version) =>
  one.instanceTemplate === other.instanceTemplate && (one.name || "") === (other.name || "");

/** A VM keeps its version while that has room. The `standby` VMs stay with theirs for as long as it exists. */
export function movesBetween(
  { versions: old = [] }: InstanceGroupManager,
  { versions: next = [] }: InstanceGroupManager,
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
  const left = (counts: Map<Version, number>) =>
    [...counts].flatMap(([version, count]) => (count > 0 ? [version] : []));
  const gone = standby > 0 ? old.filter((from) => !next.some((to) => isSame(from, to))) : [];
  const main = next.filter((version) => next.length === 1 || !isCanary(version));
  return {
    count: [...held.values()].reduce((sum, count) => sum + count, gone.length > 0 ? standby : 0),
    routes: [...between(left(held), left(room)), ...between(gone, main)],
  };
}

/** Every way from one version to another. */
export const between = (old: readonly Version[], next: readonly Version[]): Moves["routes"] =>
  old.flatMap((from) => next.flatMap((to): Moves["routes"] => (isSame(from, to) ? [] : [[from, to]])));

/** Brings the number of members to the group's three sizes, and keeps its zones even. */
import { byZone, enlist } from "./enlist.ts";
import { assign, autoscalerOf, counted, type Fleet, type Member, SIZE_OF, setTarget, type Target } from "./fleet.ts";
import { isAvailable, outdated } from "./roll.ts";

const STANDBY = ["SUSPENDED", "STOPPED"] as const;
const surplus = (fleet: Fleet, target: Target) => counted(fleet, target).length - (fleet.group[SIZE_OF[target]] ?? 0);

/** No load is emulated, so an autoscaler by itself only keeps the size within its limits. */
export function followAutoscaler({ world, path, group }: Fleet): void {
  const { mode = "OFF", minNumReplicas = 0, maxNumReplicas = 0 } = autoscalerOf(world, path)?.autoscalingPolicy ?? {};
  if (mode !== "OFF") group.targetSize = Math.max(group.targetSize ?? 0, minNumReplicas);
  if (mode === "ON") group.targetSize = Math.min(group.targetSize ?? 0, maxNumReplicas);
}

/** The member that the group misses least: one that is down, stateless, in the fullest zone, out of date, or new. */
function leastNeeded(fleet: Fleet, target: Target): Member | undefined {
  const stale = new Set(outdated(fleet).map(([member]) => member));
  const zones = byZone(fleet);
  const fullest = new Set(zones.flatMap(([, members]) => (members.length === zones.at(-1)?.[1].length ? members : [])));
  const worth = (member: Member) =>
    [isAvailable(fleet, member), member.config, !fullest.has(member), !stale.has(member)].reduce(
      (sum: number, holds) => sum * 2 + (holds ? 1 : 0),
      0,
    );
  return counted(fleet, target)
    .sort((a, b) => worth(b) - worth(a))
    .at(-1);
}

function move(fleet: Fleet, from: Target, to: Target): boolean {
  const member = leastNeeded(fleet, from);
  if (member) setTarget(member, to);
  return Boolean(member);
}

export function shrink(fleet: Fleet): void {
  const isPool = fleet.group.standbyPolicy?.mode === "SCALE_OUT_POOL";
  for (const standby of STANDBY) {
    while (surplus(fleet, "RUNNING") > 0 && surplus(fleet, standby) < 0) move(fleet, "RUNNING", standby);
    const mayDraw = () =>
      surplus(fleet, standby) > 0 || (isPool && !fleet.ledger.members.some(({ superseded }) => superseded));
    while (surplus(fleet, "RUNNING") < 0 && mayDraw()) if (!move(fleet, standby, "RUNNING")) break;
  }
  for (const target of ["RUNNING", ...STANDBY] as const) {
    for (let extra = surplus(fleet, target); extra > 0; extra--) {
      const member = leastNeeded(fleet, target);
      if (member) assign(member, "DELETING");
    }
  }
}

export function grow(fleet: Fleet): void {
  const { group, ledger } = fleet;
  for (const target of ["RUNNING", ...STANDBY] as const) {
    const most = (group[SIZE_OF[target]] ?? 0) + (group.updatePolicy?.maxSurge?.calculated ?? 0);
    const all = ledger.members.filter((member) => member.target === target);
    // During a roll, a VM that is on its way out still takes up surge.
    const room = all.some(({ superseded }) => superseded) ? most - all.length : Number.POSITIVE_INFINITY;
    for (let missing = Math.min(room, -surplus(fleet, target)); missing > 0; missing--) enlist(fleet, target);
  }
}

export function redistribute(fleet: Fleet): void {
  if (fleet.group.updatePolicy?.instanceRedistributionType !== "PROACTIVE") return;
  if (fleet.ledger.members.some(({ action, superseded }) => action !== "NONE" || superseded)) return;
  const counts = byZone(fleet).map(([, members]) => members.length);
  const member = Math.max(...counts) - Math.min(...counts) > 1 && byZone(fleet).at(-1)?.[1].at(-1);
  if (member) assign(member, "DELETING");
}

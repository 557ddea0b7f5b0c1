import { type Call, type Change, RANK } from "../declare/method.ts";
import type { PowerState, Resource } from "../declare/resource.ts";
import type { SwapCalls } from "../declare/swap.ts";
import { type Level, worstOf } from "../level.ts";
import type { Memory } from "../memory.ts";
import { type Attributes, type Path, showPath, UNKNOWN } from "../value.ts";
import { type ObjectWork, workFor } from "./work.ts";

/** A call in its place. The warning prints steps, and the executor runs them. */
export interface Step extends Call {
  level: Level;
  paths: readonly Path[];
  /** It can be made only while the object is stopped. */
  needsStop?: boolean;
  /** "pause" is the stop of a restart, after which Steady owes a start. */
  power?: "pause" | "down" | "up";
  /** It belongs to a swap, which takes its own steps back. */
  ofSwap?: "forward" | "back";
  /** It follows the start, if there is one. */
  isAfterStart?: boolean;
}

/** The calls for a set of changes, in order, with at most one stop, ending in the power state `wanted`. */
export function stepsFor(
  resource: Resource,
  changes: readonly Change[],
  work: ObjectWork,
  wanted?: PowerState,
): Step[] {
  const swap = stepsOfSwap(resource, changes, work, wanted ?? resource.power?.state(work.have));
  const own = withoutFutile(callsFor(changes, work)).sort((a, b) => rankOf(a) - rankOf(b));
  // What can fail harmlessly comes first, and no other call meets the object while it lacks its part.
  const stop = own.findIndex(({ level }) => level === "restart");
  const steps = [...swap.preparing, ...own.toSpliced(stop < 0 ? own.length : stop, 0, ...swap.whileStopped)];
  return [...withPower(resource, steps, work, wanted), ...swap.afterStart];
}

function stepsOfSwap(
  { swap }: Resource,
  changes: readonly Change[],
  work: ObjectWork,
  endsIn: PowerState | undefined,
): Record<keyof SwapCalls, Step[]> {
  const pathsOf = (chosen: Change[]) => chosen.map(({ path }) => path);
  const causes = pathsOf(changes.filter(({ swaps }) => swaps === "cause"));
  const paths = pathsOf(changes.filter(({ swaps }) => swaps));
  const calls = work.swap && swap?.calls({ ...workFor(work), ...work.swap, causes, paths, endsIn });
  const ofSwap = causes.length > 0 ? "forward" : "back";
  const stepsOf = (phase: keyof SwapCalls, level: Level) =>
    (calls?.[phase] ?? []).map(
      (call): Step => ({ level, ...call, paths: call.paths ?? [], ofSwap, isAfterStart: phase === "afterStart" }),
    );
  return {
    preparing: stepsOf("preparing", "live"),
    whileStopped: stepsOf("whileStopped", "restart"),
    afterStart: stepsOf("afterStart", "live"),
  };
}

function withPower({ power }: Resource, steps: Step[], work: ObjectWork, wanted: PowerState | undefined): Step[] {
  if (!power) return steps;

  const now = power.state(work.have);
  const end = wanted ?? now;
  const edits = steps.map((step): Step => {
    const needsStop = step.level === "restart";
    return { ...step, needsStop, level: now === "stopped" ? "live" : step.level };
  });
  const move = (from: PowerState, to: PowerState, role: Step["power"], paths: Path[]): Step[] =>
    from === to
      ? []
      : power.calls(from, to, workFor(work)).map((call) => ({ level: "live", ...call, paths, power: role }));

  const asked = end === now ? [] : [[power.field]];
  const first = edits.findIndex(({ needsStop }) => needsStop);
  if (first < 0) return [...edits, ...move(now, end, end === "stopped" ? "down" : "up", asked)];
  return [
    ...edits.slice(0, first),
    ...move(now, "stopped", end === "stopped" ? "down" : "pause", end === "stopped" ? asked : []),
    ...edits.slice(first),
    ...move("stopped", end, "up", asked),
  ];
}

const rankOf = ({ rank, level }: Step) => rank ?? (level === "restart" ? RANK.stopped : RANK.running);

/** A child that is made anew gets its values then, so nothing updates the old one first. */
function withoutFutile(steps: Step[]): Step[] {
  const renewed = steps.flatMap(({ renews, address }) => (renews ? address : []));
  return steps.filter(({ renews, address }) => renews || !renewed.includes(address));
}

/** A method is asked once for all the changes that chose it within one mount. */
function callsFor(changes: readonly Change[], work: ObjectWork): Step[] {
  const mountOf = ({ after }: Change) => showPath(after.mount);
  return [...new Set(changes.map(({ method }) => method.calls))].flatMap((build) => {
    const all = changes.filter(({ method }) => method.calls === build);
    return [...new Set(all.map(mountOf))].flatMap((mount) => {
      const own = all.filter((change) => mountOf(change) === mount);
      const level = worstOf(own.map(({ method }) => method.level));
      const paths = own.map(({ path }) => path);
      const calls = build?.(workFor(work, own), own) ?? [];
      return calls.map((call) => ({ ...call, level: call.level ?? level, paths: call.paths ?? paths }));
    });
  });
}

export const isHarmless = ({ level, losses = [], power }: Step): boolean =>
  level === "live" && losses.length === 0 && !power;

export const levelOf = (steps: readonly Step[]): Level => worstOf(steps.map(({ level }) => level));

/** The power state to end in: what the config asks for, else running if we stranded it, else as it is. */
export function wantedPower(
  { power }: Resource,
  have: Attributes,
  want: Attributes,
  memory: Memory,
): PowerState | undefined {
  if (!power) return undefined;
  const now = power.state(have);
  if (want[power.field] === UNKNOWN) return now === "stopped" ? "running" : "stopped";
  return power.wanted(want) ?? (memory.findings?.stop?.ours && now === "stopped" ? "running" : now);
}

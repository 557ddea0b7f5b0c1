import { type Call, type Change, RANK, type Work } from "../declare/method.ts";
import type { PowerState, Resource } from "../declare/resource.ts";
import { type Level, worstOf } from "../level.ts";
import type { Memory } from "../memory.ts";
import { type Attributes, type Path, UNKNOWN } from "../value.ts";

/** A call in its place. The warning prints steps, and the executor runs them. */
export interface Step extends Call {
  level: Level;
  paths: readonly Path[];
  /** It can be made only while the object is stopped. */
  needsStop?: boolean;
  /** "pause" is the stop of a restart, after which Steady owes a start. */
  power?: "pause" | "down" | "up";
}

/** The calls for a set of changes, in order, with at most one stop, ending in the power state `wanted`. */
export function stepsFor(resource: Resource, changes: readonly Change[], work: Work, wanted?: PowerState): Step[] {
  const steps = callsFor(changes, work).sort((a, b) => rankOf(a) - rankOf(b));
  const { power } = resource;
  if (!power) return steps;

  const now = power.state(work.have);
  const end = wanted ?? now;
  const edits = steps.map((step): Step => {
    const needsStop = step.level === "restart";
    return { ...step, needsStop, level: now === "stopped" ? "live" : step.level };
  });
  const move = (from: PowerState, to: PowerState, role: Step["power"], paths: Path[]): Step[] =>
    from === to ? [] : power.calls(from, to, work).map((call) => ({ level: "live", ...call, paths, power: role }));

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

function callsFor(changes: readonly Change[], work: Work): Step[] {
  const builders = new Set(changes.map(({ method }) => method.calls));
  return [...builders].flatMap((build) => {
    const own = changes.filter(({ method }) => method.calls === build);
    const level = worstOf(own.map(({ method }) => method.level));
    const paths = own.map(({ path }) => path);
    return (build?.(work, own) ?? []).map((call) => ({
      ...call,
      level: call.level ?? level,
      paths: call.paths ?? paths,
    }));
  });
}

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
  return power.wanted(want) ?? (memory.stop?.ours && now === "stopped" ? "running" : now);
}

import type { Cost, Obstacle } from "../core/cost/cost.ts";
import { showLosses } from "../core/cost/loss.ts";
import { verdictOn } from "../core/cost/verdict.ts";
import type { Level } from "../core/level.ts";
import type { Path } from "../core/value.ts";

/** A verdict in the report's words. Its sentences may quote the object's values, sensitive ones too. */
export interface Judgement {
  level: Level;
  exceedsMax: boolean;
  /** The fields that bring it to that level, as Terraform addresses them: a single block has the index 0. */
  causes: Path[];
  /** What goes away, as noun phrases. */
  loses: string[];
  /** Why the apply is expected to fail, as sentences. The level is what it would cost if it did not. */
  fails: string[];
  notes: string[];
}

const reasonOf = (obstacle: Obstacle) => ("reason" in obstacle ? [obstacle.reason] : []);

/** The maximum is a cap on every change, deletes included, and no resource's own cap lifts it. */
export function judge(cost: Cost, max: Level | undefined): Judgement {
  const defaults = { max_disruption: max ?? null, cap_deletes: true };
  const { refusals } = verdictOn({ title: "", names: [], cap: null }, cost, { defaults });
  return {
    level: cost.level,
    exceedsMax: refusals.some(({ kind }) => kind === "cap"),
    causes: cost.causes,
    loses: showLosses(cost.losses),
    fails: cost.obstacles.flatMap(reasonOf),
    notes: cost.notes,
  };
}

// The cases of a sweep. STEADY_SWEEP_LOG=1 prints how many each change has. Only STEADY_SOAK runs them all.
import assert from "node:assert/strict";
import type { Call } from "../../src/emulator/index.ts";
import { showCall } from "../support/driver.ts";
import { aimAtLast, ENDING, FAULT_NAMES, type FaultName, recipeOf } from "./faults.ts";

export interface Case {
  call: Call;
  nth: number;
  name: FaultName;
  /** The next apply is made in a folder with no journal. */
  elsewhere?: boolean;
  /** Every write lags by this many reads, in this apply and the next. */
  lag?: number;
  /** The next apply finds every list of operations partial. */
  blind?: boolean;
}

const SOAK = Boolean(process.env.STEADY_SOAK);
const LAGS = SOAK ? [1, 3] : [3];
/** At a read, the first two are retried alike, and a kill leaves what it would at a write beside that read. */
const DULL_AT_READS: FaultName[] = ["lost reply", "5xx after the effect", "kill"];

function isUsual({ call, name, lag, blind }: Case): boolean {
  if (!lag) return call.mutating || !DULL_AT_READS.includes(name);
  return call.mutating && (name === "kill" ? Boolean(blind) : ["failed operation", "cancel"].includes(name));
}

function casesOf(clean: Call[], lag?: number): Case[] {
  return clean.flatMap((call, index) =>
    (lag ? ENDING : FAULT_NAMES)
      .filter((name) => aimAtLast(name, clean.slice(0, index + 1)))
      .flatMap((name): Case[] => {
        const one = { call, name, nth: index + 1, lag };
        if (recipeOf(name).ends !== "kill" || !call.mutating) return [one];
        return [one, lag ? { ...one, blind: true } : { ...one, elsewhere: true }];
      }),
  );
}

const show = ({ call, name, nth, elsewhere, lag, blind }: Case) =>
  [
    `${name} at request ${nth} (${showCall(call)})`,
    lag && `with a lag of ${lag}`,
    elsewhere && "resumed elsewhere",
    blind && "resumed with partial lists",
  ]
    .filter(Boolean)
    .join(", ");

/** `rehearse` gives the requests of the change when nothing cuts it short. */
export async function sweep(
  title: string,
  rehearse: (lag?: number) => Promise<Call[]>,
  strike: (clean: Call[], one: Case) => Promise<void>,
  isLikely: (one: Case) => boolean = () => true,
) {
  const failures: string[] = [];
  let count = 0;
  for (const lag of [undefined, ...LAGS]) {
    const clean = await rehearse(lag);
    for (const one of casesOf(clean, lag).filter((one) => SOAK || (isUsual(one) && isLikely(one)))) {
      count++;
      await strike(clean, one).catch(({ message }) => failures.push(`${show(one)}: ${message}`));
    }
  }
  if (process.env.STEADY_SWEEP_LOG) console.log(`${title}: ${count} cases`);
  if (failures.length > 0) assert.fail(`${failures.length} of ${count} cases failed:\n\n${failures.join("\n\n")}`);
}

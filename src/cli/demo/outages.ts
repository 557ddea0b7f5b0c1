// What the emulator saw of a rollout. The provider has no say in it.
import type { Outage } from "../../emulator/index.ts";

const WIDTH = 40;

export function mostDownAtOnce(outages: readonly Outage[]): number {
  const downAt = (moment: number) => outages.filter(({ from, to = Infinity }) => from <= moment && moment < to).length;
  return Math.max(0, ...outages.map(({ from }) => downAt(from)));
}

/** A line for each outage, on one time axis that ends at `now`. */
export function timeline(outages: readonly Outage[], now: number): string[] {
  const start = Math.min(...outages.map(({ from }) => from));
  const column = (moment: number) => Math.round(((moment - start) / Math.max(now - start, 1)) * WIDTH);
  const seconds = (moment: number) => `${((moment - start) / 1000).toFixed(1)} s`;
  return outages.map(({ vm, from, to }) => {
    const bar = ".".repeat(column(from)) + "#".repeat(Math.max(column(to ?? now) - column(from), 1));
    return `${vm}  ${bar.padEnd(WIDTH, ".")}  down from ${seconds(from)}${to ? ` to ${seconds(to)}` : ", and still is"}`;
  });
}

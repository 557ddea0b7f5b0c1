import { setMaxListeners } from "node:events";
import { connect } from "../../src/provider/connect.ts";
import type { Direct } from "../support/index.ts";

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** The requests since the last tally, by method. */
export function tally({ emulator }: Direct) {
  const counts: Record<string, number> = {};
  for (const { id } of emulator.calls) {
    const method = id.split(".").slice(-2).join(".");
    counts[method] = (counts[method] ?? 0) + 1;
  }
  emulator.clearCalls();
  return counts;
}

/** The connection of one run. */
export function runOn({ env }: Direct) {
  const { cloud } = connect({}, { env, workspace: "default", userAgent: "test", log() {} });
  const watch = { signal: new AbortController().signal };
  setMaxListeners(0, watch.signal);
  return { cloud, watch, read: (address: string, fresh = false) => cloud.get(address, { ...watch, fresh }) };
}

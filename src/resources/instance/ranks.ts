import { RANK } from "../../core/declare/index.ts";

/** The order of a VM's calls. Whatever would make a later call invalid goes away first. */
export const RANKS = {
  release: RANK.running - 10,
  /** After the stack type that they depend on. */
  afterPatch: RANK.running + 10,
  /** With the VM stopped, from here on. */
  loosen: RANK.stopped - 20,
  beforeMachineType: RANK.stopped - 10,
  machineType: RANK.stopped,
  afterMachineType: RANK.stopped + 10,
  reshape: RANK.stopped + 20,
  afterMove: RANK.stopped + 30,
} as const;

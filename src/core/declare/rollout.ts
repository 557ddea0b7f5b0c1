// What a resource declares so that its objects go down in turn. `../rollout/` acts on it.
import type { Attributes, JsonObject } from "../value.ts";
import type { Prober, Reader } from "./resource.ts";

/** Objects that share a budget, with the rules that one of them gives. It is plain data, which a plan can store. */
export interface Group {
  /** The same for every member, under any provider configuration. */
  key: string;
  /** As messages name it: `service=db`. */
  title: string;
  /** How many members may be unavailable at once. */
  budget: number;
  /** Durations, as written. */
  settle: string;
  readyTimeout: string;
  /** What its checks are made from. */
  settings: Attributes;
}

export interface Member<Api = JsonObject> {
  id: string;
  title: string;
  live: Api;
  /** When it last started, in ms. */
  startedAt: number;
  /** Set unless it is running. */
  outage?: { reason: string; isDeliberate: boolean };
}

/** Why a member does not count as available. */
export interface Problem {
  reason: string;
  /** It may be serving, but that is not proven yet. So it has no right to go first. */
  isUnproven?: boolean;
}

/** A running member, and the moment in ms before which no result counts. */
export interface Examinee<Api = JsonObject> {
  member: Member<Api>;
  since: number;
}

/** A group's readiness checks. They may remember earlier results. */
export interface Checks<Api = JsonObject> {
  /** Throws if a check cannot be made at all. */
  verify(member: Member<Api>, prober: Prober): Promise<void>;
  /** In the order given. Undefined stands for ready. */
  problemsOf(examinees: readonly Examinee<Api>[], prober: Prober): Promise<(Problem | undefined)[]>;
  /** Takes it out of service before it goes down. Says why that failed, if it did. */
  drain?(member: Member<Api>, prober: Prober): Promise<string | undefined>;
}

export interface Rollout<S = Attributes, Api = JsonObject> {
  /** The group that the settings of `configured` make of `labelled`. Undefined if there is none, or it is not known. */
  groupOf(configured: S, labelled: S, defaults: Attributes): Group | undefined;
  /** False if those settings may apply to it, and are not all known yet. */
  isKnown(configured: S, labelled: S, defaults: Attributes): boolean;
  /** The key of every group that it could be counted in, whatever its own settings say, if they are known. */
  keysOf(value: S): string[] | undefined;
  /** The objects of the group, as they are now. */
  list(group: Group, reader: Reader): Promise<Api[]>;
  memberOf(live: Api, reader: Reader): Promise<Member<Api>>;
  /** The `id` of the member that a state stands for. */
  idOf(value: S): string;
  checksOf(group: Group): Checks<Api>;
  /** How to change that many members after all. */
  advice: string;
}

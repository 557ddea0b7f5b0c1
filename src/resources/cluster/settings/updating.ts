// Builds the methods of a setting from its request and its impact.
import {
  advising,
  amend,
  type Call,
  type CallEffects,
  type Difference,
  type FieldPath,
  fieldsOf,
  hasUnknown,
  type Maybe,
  type Method,
  method,
  refuse,
  type Sending,
  when,
  worstOf,
} from "../../../core/declare/index.ts";
import { clusterUpdate } from "../../../google/cluster-calls.ts";
import type { Cluster, ClusterUpdate } from "../../../google/types.ts";
import type { ClusterState, ClusterWork } from "../fields.ts";
import { CLUSTER_RANKS } from "../ranks.ts";
import { effectsOf, type Impact, isBeingCreated, isZonal } from "./impact.ts";

export type Api = Sending<Cluster>;
export type Methods = Method<ClusterWork, Difference>[];

/** What others build on goes on before them, and off after them. */
export const RANKS = {
  first: CLUSTER_RANKS.settings - 20,
  early: CLUSTER_RANKS.settings - 10,
  usual: CLUSTER_RANKS.settings,
  late: CLUSTER_RANKS.settings + 10,
  afterPools: CLUSTER_RANKS.afterPools,
} as const;

/** A direction of a change that takes something from workloads or clients, on a regional cluster too. */
export interface Withdrawal {
  /** It completes "when …". */
  says: string;
  holds(difference: Difference): boolean;
  advice: string;
}

export interface Options {
  rank?(want: ClusterState): number;
  withdraws?: Withdrawal;
  /** What every change of it breaks, on a regional cluster too. */
  breaks?: string;
  /** What GKE may change along with it, unless the config declares that. */
  follows?: readonly FieldPath[] | ((work: ClusterWork) => FieldPath[]);
  rewrites?: true;
}

export function changing(
  name: string,
  impact: Impact,
  build: (work: ClusterWork, effects: CallEffects) => Call<unknown>[],
  { rank, withdraws, breaks, follows = [], rewrites }: Options = {},
): Methods {
  const usual = method(name, impact.level, (work: ClusterWork) =>
    build(work, {
      ...effectsOf(impact, work),
      rank: rank?.(work.want) ?? RANKS.usual,
      unknownAfter: (typeof follows === "function" ? follows(work) : follows).filter((field) => !work.declares(field)),
      rewrites,
    }),
  );
  if (breaks) return [advising(usual, breaks)];
  const withdrawing = ({ says, holds, advice }: Withdrawal) =>
    when(
      says,
      // A value that is not known yet may prove to be the harsh one.
      (change: Difference) => hasUnknown(change.to, "config") || holds(change),
      advising({ ...usual, level: worstOf([impact.level, "interrupt"]) }, advice),
    );
  const isOnlyZonal = impact.restartsControlPlane && !impact.rolls;
  return [
    ...(withdraws ? [withdrawing(withdraws)] : []),
    ...(isOnlyZonal
      ? [when("the cluster is regional", ({ before }: Difference) => !isZonal(before), { ...usual, level: "live" })]
      : []),
    usual,
  ];
}

/** One field of `clusters.update`. */
export const updating = <Key extends keyof ClusterUpdate>(
  key: Key,
  impact: Impact,
  value: (api: Api, work: ClusterWork) => NonNullable<ClusterUpdate[Key]>,
  options?: Options,
): Methods =>
  changing(
    `update(${key})`,
    impact,
    (work, effects) => [updateCall(work, key, (api) => value(api, work), effects)],
    options,
  );

export const updateCall = <Key extends keyof ClusterUpdate>(
  { address, later }: ClusterWork,
  key: Key,
  value: (api: Api) => NonNullable<ClusterUpdate[Key]>,
  effects: CallEffects,
) =>
  clusterUpdate(
    address,
    key,
    later((api): ClusterUpdate => ({ [key]: value(api) })),
    effects,
  );

/** For a setting that a create cannot carry. Nothing runs on a new cluster, so nothing is disrupted. */
export const alsoAfterCreate = (methods: Methods): Methods => [
  ...methods
    .slice(-1)
    .map((usual) =>
      when("it finishes a create", ({ after }: Difference) => isBeingCreated(after), { ...usual, level: "live" }),
    ),
  ...methods,
];

/** GKE may take a flag that a request leaves out as unchanged, so one that goes off is spelt out. */
function withFlagsOff(amended: object, before: object): object {
  const spelt = Object.entries(before).flatMap(([key, old]) => {
    const now: unknown = Reflect.get(amended, key);
    if (old === true && now === undefined) return [[key, false]];
    const isNested = [old, now].every((one) => one && typeof one === "object" && !Array.isArray(one));
    return isNested ? [[key, withFlagsOff(now as object, old)]] : [];
  });
  return { ...amended, ...Object.fromEntries(spelt) };
}

/** An object of the cluster as just read, with the planned edits. So what others have set in it is sent back. */
export const edited =
  <T extends object>(pick: (cluster: Cluster) => T | null | undefined) =>
  ({ live, current, request }: Api): T =>
    withFlagsOff(amend(pick(live), pick(current), pick(request)), pick(current) ?? {}) as T;

export const refusing = <D extends Difference>(says: string, holds: (difference: D) => boolean, advice: string) =>
  when<unknown, D>(says, holds, advising<unknown, D>(refuse, advice));

type Switch = Maybe<{ enabled?: Maybe<boolean>; disabled?: Maybe<boolean> }>;

/** For a flag, or a block with `enabled` or `disabled`. */
export function isOn(value: unknown): boolean {
  if (typeof value === "boolean" || !value) return value === true;
  const { enabled, disabled } = fieldsOf((Array.isArray(value) ? value[0] : value) as Switch);
  return enabled === undefined ? !disabled : enabled === true;
}

export const whenOff = (advice: string): Withdrawal => ({
  says: "it is switched off",
  holds: ({ from, to }) => isOn(from) && !isOn(to),
  advice,
});

export const whenOn = (advice: string): Withdrawal => ({
  says: "it is switched on",
  holds: ({ from, to }) => !isOn(from) && isOn(to),
  advice,
});

export const whenSetTo = (value: string, advice: string): Withdrawal => ({
  says: `it becomes \`${value}\``,
  holds: ({ to }) => typeof to === "string" && to.toUpperCase() === value,
  advice,
});

export const whenever = (advice: string): Withdrawal => ({
  says: "it had a value",
  holds: ({ from }) => Boolean(from),
  advice,
});

import {
  type AnywhereMethod,
  advising,
  asText,
  type Call,
  type CallEffects,
  type Difference,
  equal,
  hasEveryEntry,
  ignore,
  isUnknown,
  itemsOf,
  type Maybe,
  type Method,
  mapValues,
  method,
  pathsIn,
  RANK,
  recordOf,
  replace,
  type State,
  type Work,
  when,
} from "../../core/declare/index.ts";
import { diskCall, diskUpdate } from "../../google/calls.ts";
import { policyLink } from "../../google/kinds/link.ts";
import type { Disk } from "../../google/types.ts";
import { keyPathOf, swapsKmsKey } from "../common/keys.ts";
import type { accessFields, basicFields, tunedFields } from "./fields.ts";

const TUNED = {
  size: "sizeGb",
  provisioned_iops: "provisionedIops",
  provisioned_throughput: "provisionedThroughput",
  access_mode: "accessMode",
} as const satisfies Partial<Record<keyof (typeof basicFields & typeof tunedFields & typeof accessFields), keyof Disk>>;

type Tuning = Partial<Record<keyof typeof TUNED, unknown>>;
/** A disk's own state, or a boot disk's `initialize_params`. */
type Tuned = State<typeof tunedFields> & { type: Maybe<string>; size: Maybe<number> };

/** What a Hyperdisk of this size must have at least. */
function leastPerformance(type: string, size: number): Partial<Record<keyof typeof tunedFields, number>> {
  if (type.startsWith("hyperdisk-balanced")) return { provisioned_iops: Math.min(500 * size, 3000) };
  if (type === "hyperdisk-extreme") return { provisioned_iops: 2 * size };
  return type === "hyperdisk-ml" ? { provisioned_throughput: Math.ceil(0.12 * size) } : {};
}

const isHyperdisk = ({ before }: Difference<number, Tuned>): boolean =>
  asText(before.owner.type).startsWith("hyperdisk");

/** The ways to change a disk, whether it is a resource of its own or a VM's boot disk. */
export function diskMethods<Have, Api>(
  addressOf: (have: Have, own: string) => string,
  diskIn: (live: Api) => Disk | undefined,
) {
  type OnDisk = Pick<Work<Have, Api>, "address" | "have" | "later" | "declares">;
  const on = <V, Owner = unknown>(
    name: string,
    calls: (address: string, changes: readonly Difference<V, Owner>[], work: OnDisk) => Call<unknown>[],
  ) =>
    method(name, "live", (work: OnDisk, changes: readonly Difference<V, Owner>[]) =>
      calls(addressOf(work.have, work.address), changes, work),
    );

  const update = (address: string, tuning: Tuning, { later }: OnDisk, effects: CallEffects) => {
    const edits = Object.entries(TUNED).flatMap(([name, key]) =>
      Object.entries(tuning).flatMap(([set, to]) => (set === name ? [[key, String(to).toUpperCase()] as const] : [])),
    );
    const settings: Pick<Disk, (typeof TUNED)[keyof typeof TUNED]> = Object.fromEntries(edits);
    return diskUpdate(`${address}?${edits.map(([key]) => `paths=${key}`).join("&")}`, "update", {
      verb: "PATCH",
      body: later(({ live }) => ({ name: diskIn(live)?.name, ...settings })),
      ...effects,
    });
  };

  /**
   * Size, IOPS and throughput share one call. They limit each other, so no order of two calls need be valid, and the API
   * takes only one change of performance in four hours.
   */
  const reshape = on<number, Tuned>("resize", (address, changes, work) => {
    const tuning: Tuning = Object.fromEntries(changes.map(({ path, to }) => [path.at(-1), to]));
    const growth = changes.find(({ path }) => path.at(-1) === "size");
    const fieldBeside = pathsIn<Tuned>(changes[0]?.path.slice(0, -1));
    // A size that is not known yet may be any.
    const size = typeof growth?.to === "number" ? growth.to : Number.POSITIVE_INFINITY;
    const least = growth ? leastPerformance(asText(growth.before.owner.type), size) : {};
    // A value that the config leaves to the server has to grow with the disk.
    const raised = (["provisioned_iops", "provisioned_throughput"] as const).filter(
      (name) => !work.declares(fieldBeside(name)) && Number(growth?.before.owner[name]) < Number(least[name]),
    );
    if (growth && changes.length === 1 && raised.length === 0)
      return [diskCall(address, "resize", { body: { sizeGb: String(growth.to) } })];
    for (const name of raised) tuning[name] = least[name];
    return [update(address, tuning, work, { unknownAfter: raised.map((name) => fieldBeside(name)) })];
  });

  return {
    grow: when("it grows", grows, reshape),
    tune: { ...reshape, name: "disks.update" },
    /** Google's own provider sends this on its own. */
    setAccessMode: on<string>("disks.update", (address, [change], work) => [
      update(address, { access_mode: change?.to }, work, { rank: RANK.running + 1 }),
    ]),
    setKmsKey: when(
      "one KMS key takes the place of another",
      swapsKmsKey,
      on<string>("updateKmsKey", (address, [change]) => [
        diskCall(address, "updateKmsKey", { body: { kmsKeyName: keyPathOf(asText(change?.to)) } }),
      ]),
    ),
    setLabels: on<Readonly<Record<string, Maybe<string>>>>("disks.setLabels", (address, [change], { later }) => {
      const labels = mapValues(recordOf(change?.to), asText);
      return [
        diskCall(address, "setLabels", {
          body: later(({ live }) => ({ labels, labelFingerprint: diskIn(live)?.labelFingerprint })),
        }),
      ];
    }),
    setPolicies: on<Policies>("removeResourcePolicies, addResourcePolicies", (address, changes) =>
      changes.flatMap((change) => policyCalls(address, change)),
    ),
  };
}

/** `tune` for a Hyperdisk. */
export const iopsChanges = <W>(tune: Method<W, Difference<number, Tuned>>) => [
  when("it is a Hyperdisk", isHyperdisk, tune),
  advising(replace, "Only a Hyperdisk's IOPS can be changed."),
];

export type Policies = readonly Maybe<string>[];

/** Disks and VMs take policies alike, one in each call. */
export function policyCalls(address: string, { from, to, after }: Difference<Policies>): Call<unknown>[] {
  const without = (list: Maybe<Policies>, other: Maybe<Policies>) =>
    itemsOf(list).filter((policy) => !itemsOf(other).some((held) => equal(held, policy)));
  const call = (name: "removeResourcePolicies" | "addResourcePolicies", policy: Maybe<string>) =>
    diskCall(address, name, { body: { resourcePolicies: policy ? [policyLink.expand(asText(policy), after)] : [] } });
  return [
    ...without(from, to).map((policy) => call("removeResourcePolicies", policy)),
    ...(isUnknown(to) ? [null] : without(to, from)).map((policy) => call("addResourcePolicies", policy)),
  ];
}

const grows = ({ from, to }: Difference<number, Tuned>): boolean => typeof to === "number" && to > Number(from);

/** A disk has its image's features and licences besides those that were asked for. */
export const keepingInherited: AnywhereMethod = when(
  "the disk has every entry that the config lists",
  hasEveryEntry,
  ignore,
);

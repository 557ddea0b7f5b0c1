import {
  type AnywhereMethod,
  asText,
  type Call,
  type Difference,
  equal,
  hasEveryEntry,
  ignore,
  isUnknown,
  itemsOf,
  type Maybe,
  mapValues,
  method,
  RANK,
  recordOf,
  type Work,
  when,
} from "../../core/declare/index.ts";
import { diskCall, diskUpdate } from "../../google/calls.ts";
import { policyLink } from "../../google/kinds/link.ts";
import type { Disk } from "../../google/types.ts";
import type { accessFields, tunedFields } from "./fields.ts";

const TUNED = {
  provisioned_iops: "provisionedIops",
  provisioned_throughput: "provisionedThroughput",
  access_mode: "accessMode",
} as const satisfies Partial<Record<keyof (typeof tunedFields & typeof accessFields), keyof Disk>>;

/** The ways to change a disk, whether it is a resource of its own or a VM's boot disk. */
export function diskMethods<Have, Api>(
  addressOf: (have: Have, own: string) => string,
  diskIn: (live: Api) => Disk | undefined,
) {
  type OnDisk = Pick<Work<Have, Api>, "address" | "have" | "later">;
  const on = <V>(
    name: string,
    calls: (address: string, changes: readonly Difference<V>[], work: OnDisk) => Call<unknown>[],
  ) =>
    method(name, "live", (work: OnDisk, changes: readonly Difference<V>[]) =>
      calls(addressOf(work.have, work.address), changes, work),
    );

  return {
    resize: on<number>("resize", (address, [change]) => [
      diskCall(address, "resize", { body: { sizeGb: String(change?.to) } }),
    ]),
    setLabels: on<Readonly<Record<string, Maybe<string>>>>("disks.setLabels", (address, [change], { later }) => {
      const labels = mapValues(recordOf(change?.to), asText);
      return [
        diskCall(address, "setLabels", {
          body: later(({ live }) => ({ labels, labelFingerprint: diskIn(live)?.labelFingerprint })),
        }),
      ];
    }),
    /** IOPS and throughput share one call, as the API takes only one such change in four hours. */
    tune: on<unknown>("disks.update", (address, changes, { later }) => {
      const edits = changes.flatMap(({ path, to }) =>
        Object.entries(TUNED).flatMap(([name, key]) =>
          path.at(-1) === name ? [[key, String(to).toUpperCase()] as const] : [],
        ),
      );
      const settings: Pick<Disk, (typeof TUNED)[keyof typeof TUNED]> = Object.fromEntries(edits);
      return [
        diskUpdate(`${address}?${edits.map(([key]) => `paths=${key}`).join("&")}`, "update", {
          verb: "PATCH",
          body: later(({ live }) => ({ name: diskIn(live)?.name, ...settings })),
          // After a resize, since the limits depend on the size.
          rank: RANK.running + 1,
        }),
      ];
    }),
    setPolicies: on<Policies>("removeResourcePolicies, addResourcePolicies", (address, changes) =>
      changes.flatMap((change) => policyCalls(address, change)),
    ),
  };
}

export type Policies = readonly Maybe<string>[];

/** Disks and VMs take policies alike. */
export function policyCalls(address: string, { from, to, after }: Difference<Policies>): Call<unknown>[] {
  const without = (list: Maybe<Policies>, other: Maybe<Policies>) =>
    itemsOf(list).filter((policy) => !itemsOf(other).some((held) => equal(held, policy)));
  const call = (name: "removeResourcePolicies" | "addResourcePolicies", policies: Policies) =>
    diskCall(address, name, {
      body: { resourcePolicies: policies.map((policy) => policyLink.expand(asText(policy), after)) },
    });
  const [removed, added] = [without(from, to), without(to, from)];
  return [
    ...(removed.length > 0 ? [call("removeResourcePolicies", removed)] : []),
    ...(added.length > 0 || isUnknown(to) ? [call("addResourcePolicies", added)] : []),
  ];
}

export const grows = ({ from, to }: Difference<number>): boolean => typeof to === "number" && to > Number(from);

/** A disk has its image's features and licences besides those that were asked for. */
export const keepingInherited: AnywhereMethod = when(
  "the disk has every entry that the config lists",
  hasEveryEntry,
  ignore,
);

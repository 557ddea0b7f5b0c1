import { camelCase } from "../../core/declare/field.ts";
import {
  type Call,
  type Change,
  type Difference,
  ignore,
  type Method,
  method,
  RANK,
  type Work,
  when,
} from "../../core/declare/method.ts";
import { pair } from "../../core/equivalence.ts";
import {
  asList,
  asText,
  equal,
  hasUnknown,
  isUnknown,
  type Json,
  type JsonObject,
  type Value,
} from "../../core/value.ts";
import { post } from "../../google/collection.ts";
import { policyLink } from "../../google/kinds/link.ts";

/** The ways to change a disk, whether it is a resource of its own or a VM's boot disk. */
export function diskMethods(diskOf: (work: Work) => { address: string; live: JsonObject }) {
  const on = (name: string, calls: (address: string, changes: readonly Change[], live: JsonObject) => Call[]) =>
    method(name, "live", (work, changes) => {
      const { address, live } = diskOf(work);
      return calls(address, changes, live);
    });
  const newValue = ([change]: readonly Change[]) => (!change || hasUnknown(change.to) ? null : (change.to as Json));

  return {
    resize: on("resize", (address, changes) => [post(address, "resize", { sizeGb: String(newValue(changes)) })]),
    setLabels: on("disks.setLabels", (address, changes, { labelFingerprint }) => [
      post(address, "setLabels", { labels: newValue(changes) ?? {}, labelFingerprint }),
    ]),
    /** IOPS and throughput share one call, as the API takes only one such change in four hours. */
    tune: on("disks.update", (address, changes, { name }) => {
      const entries = changes.map(({ path, to }) => [camelCase(String(path.at(-1))), String(to).toUpperCase()]);
      const masked = `${address}?${entries.map(([key]) => `paths=${key}`).join("&")}`;
      // After a resize, since the limits depend on the size.
      return [
        {
          name: "update",
          verb: "PATCH",
          address: masked,
          body: { name, ...Object.fromEntries(entries) },
          rank: RANK.running + 1,
        },
      ];
    }),
    setPolicies: on("removeResourcePolicies, addResourcePolicies", (address, changes) =>
      changes.flatMap((change) => policyCalls(address, change)),
    ),
  };
}

/** Disks and VMs take policies alike. */
export function policyCalls(address: string, { from, to, after }: Difference): Call[] {
  const without = (list: Value, other: Value) =>
    asList(list).filter((policy) => !asList(other).some((held) => equal(held, policy)));
  const call = (name: string, policies: Value[]) =>
    post(address, name, { resourcePolicies: policies.map((policy) => policyLink.expand(asText(policy), after)) });
  const [removed, added] = [without(from, to), without(to, from)];
  return [
    ...(removed.length > 0 ? [call("removeResourcePolicies", removed)] : []),
    ...(added.length > 0 || isUnknown(to) ? [call("addResourcePolicies", added)] : []),
  ];
}

export const grows = ({ from, to }: Difference): boolean => typeof to === "number" && to > Number(from);

function onlyLacks({ field: { kind }, from, to, ...sides }: Difference): boolean {
  if (isUnknown(to) || (kind.shape !== "list" && kind.shape !== "blocks")) return false;
  return !pair(kind, asList(to), asList(from), sides).includes(-1);
}

/** A disk has its image's features and licences besides those that were asked for. */
export const keepingInherited: Method = when("the disk has every entry that the config lists", onlyLacks, ignore);

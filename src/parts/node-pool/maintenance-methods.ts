import {
  type Difference,
  defer,
  firstOf,
  isUnknown,
  type Known,
  method,
  record,
  wasImported,
  when,
} from "../../core/declare/index.ts";
import { liveUpdate, POOL_RANKS } from "../node-config/roll.ts";
import { updateOfPool, within } from "./context.ts";
import { type Pool, type PoolChanges, type PoolWork, poolField } from "./fields.ts";

const TIMES = (["start_time", "end_time"] as const).map((name) =>
  poolField("maintenance_policy", 0, "exclusion_until_end_of_support", 0, name),
);

const setMaintenancePolicy = method("update(maintenancePolicy)", "live", (work: PoolWork) => {
  const body = work.later(({ live, request }) => {
    const enabled = request.maintenancePolicy?.exclusionUntilEndOfSupport?.enabled ?? false;
    return { maintenancePolicy: { ...live.maintenancePolicy, exclusionUntilEndOfSupport: { enabled } } };
  });
  return [
    liveUpdate(updateOfPool(work), "maintenancePolicy", body, {
      rank: POOL_RANKS.settings,
      unknownAfter: TIMES.map((field) => within(work.after.path, field)),
      rewrites: true,
    }),
  ];
});

const staysOff = ({ from, to }: Difference<Known<Pool["maintenance_policy"]>>) =>
  [from, to]
    .map((policy) => firstOf(firstOf(policy).exclusion_until_end_of_support).enabled)
    .every((enabled) => !isUnknown(enabled) && !enabled);

export const maintenanceChanges: PoolChanges<"maintenance_policy"> = {
  maintenance_policy: [
    when(
      "an imported pool has no exclusion, and gets none",
      (change) => staysOff(change) && wasImported(change),
      defer,
    ),
    when("the pool has no exclusion, and gets none", staysOff, record),
    setMaintenancePolicy,
  ],
};

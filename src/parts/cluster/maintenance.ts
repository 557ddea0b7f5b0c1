import {
  block,
  blocks,
  implying,
  integer,
  matching,
  oneOf,
  optional,
  orNewer,
  output,
  part,
  required,
  resetTo,
  type Scalar,
  type Site,
  shared,
  text,
  timestamp,
} from "../../core/declare/index.ts";
import type { Cluster, container } from "../../google/types.ts";
import { seconds } from "../node-config/kinds.ts";
import { BY_FIELD, CLEARED } from "./unset.ts";

type Policy = container.Schema$MaintenancePolicy;
type Exclusion = container.Schema$TimeWindow & { exclusionName?: string };

const timeOfDay: Scalar<string> = {
  ...matching(/^([01]?\d|2[0-3]):[0-5]\d$/, "a time of day, such as 03:00"),
  spelling: "A leading zero does not count.",
  canonical: (time) => time.padStart(5, "0"),
  encode: (time) => time.padStart(5, "0"),
};

const recurrence = required(
  {
    ...matching(/FREQ=/i, "an RFC 5545 rule, such as FREQ=WEEKLY;BYDAY=SA,SU"),
    spelling: "`FREQ=DAILY` equals a weekly rule with all seven days. The order of days does not count.",
    canonical(rule: string) {
      const days = /^FREQ=WEEKLY;BYDAY=([A-Z,]+)$/.exec(rule.toUpperCase())?.[1]?.split(",");
      if (!days) return rule.toUpperCase();
      return new Set(days).size === 7 ? "FREQ=DAILY" : days.sort().join();
    },
  },
  "On which days, as an RFC 5545 rule.",
);

function readExclusions({ window }: Policy): Exclusion[] {
  return Object.entries(window?.maintenanceExclusions ?? {}).map(([exclusionName, exclusion]) => ({
    exclusionName,
    ...withoutDerivedEnd(exclusion),
  }));
}

/** GKE works out the end of an exclusion that lasts until the end of support, and takes none beside that. */
export const withoutDerivedEnd = (exclusion: container.Schema$TimeWindow): container.Schema$TimeWindow =>
  exclusion.maintenanceExclusionOptions?.endTimeBehavior === "UNTIL_END_OF_SUPPORT"
    ? { ...exclusion, endTime: undefined }
    : exclusion;

const exclusions = blocks(
  {
    exclusion_name: required(text, "The name."),
    start_time: required(timestamp, "When it starts."),
    end_time: optional(timestamp, "When it ends."),
    exclusion_options: optional(
      block({
        scope: required(
          implying(orNewer(oneOf("NO_UPGRADES", "NO_MINOR_UPGRADES", "NO_MINOR_OR_NODE_UPGRADES")), "NO_UPGRADES"),
          "What it holds back.",
          {
            api: {
              read: ({ scope }: container.Schema$MaintenanceExclusionOptions) => scope ?? "NO_UPGRADES",
              write: "scope",
            },
          },
        ),
        end_time_behavior: optional(orNewer(oneOf("UNTIL_END_OF_SUPPORT")), "In place of `end_time`."),
      }),
      "Its reach.",
      { api: "maintenanceExclusionOptions" },
    ),
  },
  { type: "set", key: ["exclusion_name"], max: 20 },
);

/** A window that someone else has set stands, until the config has one of another kind. */
const ONE_WINDOW = {
  unset: {
    ...resetTo(null, { computed: false }),
    isDisplaced: ({ owner }: Site): boolean => WINDOWS.some((name) => Reflect.get(owner as object, name) != null),
  },
};

const windows = {
  daily_maintenance_window: optional(
    block({
      start_time: required(timeOfDay, "When it opens, in UTC."),
      duration: output(text, "How long it stays open."),
    }),
    "The same hours each day.",
    { api: "window.dailyMaintenanceWindow", ...ONE_WINDOW },
  ),
  recurring_window: optional(
    block({
      start_time: required(timestamp, "When it first opens.", { api: "window.startTime" }),
      end_time: required(timestamp, "When it first closes.", { api: "window.endTime" }),
      recurrence,
    }),
    "A window that repeats, given by its first occurrence.",
    { api: "window.recurringWindow", ...ONE_WINDOW },
  ),
  recurring_maintenance_window: optional(
    block({
      window_start_time: required(
        {
          ...block({
            hours: required(integer(0, 23), "The hour."),
            minutes: required(integer(0, 59), "The minute."),
            seconds: required(integer(0, 59), "The second."),
          }),
          presenceCounts: true,
        },
        "When it opens, in UTC.",
      ),
      window_duration: required(seconds, "How long it stays open."),
      recurrence,
      delay_until: optional(
        block({
          year: required(integer(1, 9999), "The year."),
          month: required(integer(1, 12), "The month."),
          day: required(integer(1, 31), "The day."),
        }),
        "The day before which it does not open.",
      ),
    }),
    "A window that repeats, given by its time of day.",
    { api: "window.recurringMaintenanceWindow", ...ONE_WINDOW },
  ),
};

export const WINDOWS = Object.keys(windows) as (keyof typeof windows)[];

export const maintenanceFields = part<Cluster>()({
  maintenance_policy: optional(
    block({
      ...windows,
      maintenance_exclusion: optional(exclusions, "Times without upgrades. Those that others add are kept.", {
        api: {
          read: readExclusions,
          write(body: Policy, list: Exclusion[]) {
            const entries = list.map(({ exclusionName, ...exclusion }) => [exclusionName, exclusion]);
            body.window = { ...body.window, maintenanceExclusions: Object.fromEntries(entries) };
          },
        },
        unset: shared(),
      }),
      disruption_budget: optional(
        block({
          minor_version_disruption_interval: optional(seconds, "The least time between minor upgrades.", CLEARED),
          patch_version_disruption_interval: optional(seconds, "The least time between patches.", CLEARED),
          last_minor_version_disruption_time: output(text, "When the last minor upgrade was made."),
          last_disruption_time: output(text, "When the last upgrade was made."),
        }),
        "How often GKE may upgrade the control plane.",
        BY_FIELD,
      ),
    }),
    "When GKE may upgrade the cluster and re-create its nodes.",
    {
      api: {
        // A cluster without a policy still has a version of it.
        read: ({ maintenancePolicy: policy }: Cluster) =>
          Object.keys({ ...policy?.window, ...policy?.disruptionBudget }).length > 0 ? policy : undefined,
        write: "maintenancePolicy",
      },
      unset: resetTo({}, { computed: false }),
    },
  ),
}).fields;

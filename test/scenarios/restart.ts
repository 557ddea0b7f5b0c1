import type { Body } from "../support/config.ts";
import { VM, vm } from "./parts.ts";
import type { Scenario, Step } from "./scenario.ts";

const allowed = { allow_stopping_for_update: true };
const resized = (name: string, more: Body = {}) => ({ [VM]: vm(name, { machine_type: "e2-medium", ...more }) });
const COST = ["Caused by: machine_type", "Calls: stop, setMachineType, start"];

const create = (name: string, more: Body = {}): Step => ({
  title: "create",
  config: { [VM]: vm(name, more) },
  actions: { [VM]: "create" },
  calls: [`instances.insert ${name}`],
});

export const restartScenarios: Scenario[] = [
  {
    name: "a new machine type is an announced restart",
    steps({ prefix, zone }) {
      const name = `${prefix}vm`;
      return [
        create(name, allowed),
        {
          title: "resize",
          config: resized(name, allowed),
          actions: { [VM]: "update" },
          warnings: [
            { summary: `"${name}" in ${zone} is restarted by this change (disruption: restart)`, detail: COST },
          ],
          calls: [`instances.stop ${name}`, `instances.setMachineType ${name}`, `instances.start ${name}`],
          state: { [VM]: { machine_type: "e2-medium", current_status: "RUNNING" } },
        },
      ];
    },
  },
  {
    name: "a restart that is not allowed fails the plan",
    steps({ prefix }) {
      const name = `${prefix}vm`;
      const capped = (source: string) => [{ summary: 'above max_disruption = "live"', detail: [source, ...COST] }];
      const untouched = { calls: [], state: { [VM]: { machine_type: "e2-small" } } };
      return [
        create(name),
        {
          title: "without allow_stopping_for_update",
          // The tags could change live, and must wait with the rest.
          config: resized(name, { tags: ["web"] }),
          errors: [{ summary: "needs a restart, which is not allowed", detail: ["allow_stopping_for_update"] }],
          ...untouched,
        },
        {
          title: "under the resource's cap",
          config: resized(name, { ...allowed, max_disruption: "live" }),
          errors: capped("set on this resource"),
          ...untouched,
        },
        {
          title: "under the provider's cap",
          config: { provider: { max_disruption: "live" }, ...resized(name, allowed) },
          errors: capped("set on the provider"),
          ...untouched,
        },
        { title: "back to the old machine type", config: { [VM]: vm(name) } },
      ];
    },
  },
];

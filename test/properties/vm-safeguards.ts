// The VM's settings that only Steady has. What they do to a change is the subject of test/rollout.
import { snapshotRow } from "./disk-rows.ts";
import { type Row, spelt } from "./table.ts";
import { anyLink, imageValues, project, region } from "./world.ts";

const rule = (name: string, values: Row["values"]): Row => ({
  field: `rollout.${name}`,
  with: { labels: { service: "db", tier: "back" }, rollout: { label: "service" } },
  values,
  level: "state",
});

export const safeguardRows: Row[] = [
  { ...rule("label", ["service", "tier"]), removal: "n/a" },
  rule("max_unavailable", [spelt(1, null), 2]),
  rule("settle", [spelt("30s", "0.5m", null), "0s"]),
  rule("ready_timeout", [spelt("10m", "600s", null), "1h"]),
  rule("ready_command", [
    ["test", "a"],
    ["a", "test"],
  ]),
  rule("drain_command", [["true"], ["sleep", "1"]]),
  rule("ready_backend_service", [anyLink(`${project}/global/backendServices/db`), `${region}/backendServices/other`]),
  rule("ready_guest_attribute", ["app/ready", "db/ready"]),
  snapshotRow,
  { field: "swap_boot_disk", values: [false, true], level: "state", alone: true },
  {
    field: "boot_disk.initialize_params.image",
    with: { swap_boot_disk: true },
    values: imageValues,
    level: "replace",
    removal: "n/a",
  },
];

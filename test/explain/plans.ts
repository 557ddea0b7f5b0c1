// Small plans, shaped as `show -json` prints them.
import { explain } from "../../src/explain/report.ts";
import { SOURCES } from "../support/providers.ts";

export const STEADY = { provider_name: SOURCES.steady };
/** Nothing is sensitive, and the plan says so. */
export const MARKED = { before_sensitive: {}, after_sensitive: {} };
const IN_ZONE = "https://www.googleapis.com/compute/v1/projects/p/zones/us-central1-a";

export const nic = (fields = {}) => [
  { name: "nic0", network_ip: "10.0.0.2", access_config: [{ nat_ip: "203.0.113.7" }], ...fields },
];

export const VM = {
  id: "projects/p/zones/us-central1-a/instances/web",
  name: "web",
  project: "p",
  zone: "us-central1-a",
  machine_type: "e2-small",
  current_status: "RUNNING",
  allow_stopping_for_update: true,
  boot_disk: [{ source: `${IN_ZONE}/disks/web-boot`, auto_delete: true }],
  network_interface: nic(),
};

/** An update of a VM by hashicorp/google, unless `change` or `rest` say otherwise. */
export function update(edits, change = {}, rest = {}) {
  const { before = VM } = change as { before?: object };
  return {
    address: "google_compute_instance.web",
    mode: "managed",
    type: "google_compute_instance",
    name: "web",
    provider_name: SOURCES.incumbent,
    change: { actions: ["update"], before, after: edits && { ...before, ...edits }, after_unknown: {}, ...change },
    ...rest,
  };
}

export const deletion = (rest = {}, before: object = VM) => update(null, { actions: ["delete"], before }, rest);
export const RESIZE = update({ machine_type: "e2-medium" });

export const planOf = (...resource_changes) => ({ format_version: "1.2", planned_values: {}, resource_changes });
export const reportOn = (plan, maxDisruption?, options = {}) =>
  explain(plan, { steadySource: SOURCES.steady, maxDisruption, ...options });
export const entryOf = (change) => reportOn(planOf(change)).changes[0];

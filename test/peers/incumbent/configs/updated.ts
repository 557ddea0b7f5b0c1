import { type Body, type Config, ref } from "../../../support/index.ts";
import { BLANKS } from "./blanks.ts";
import { GROUP_EDITS } from "./groups.ts";
import { EVERYTHING } from "./index.ts";
import { ACCOUNT } from "./surroundings.ts";

/** Changes that both providers make in place. An attachment has only settings of its own to change. */
export const EDITS: Config = {
  "google_compute_instance.plain": {
    allow_stopping_for_update: true,
    machine_type: "n2-standard-4",
    description: "Edited",
    can_ip_forward: true,
    labels: { team: "db" },
    tags: ["db"],
    metadata: { role: "db" },
    service_account: { email: ACCOUNT, scopes: ["cloud-platform"] },
    network_interface: [{ network: "default", access_config: [{}] }],
    attached_disk: [{ source: ref("google_compute_disk.bare", "id") }],
    shielded_instance_config: { enable_secure_boot: true },
    scheduling: { automatic_restart: false },
  },
  "google_compute_instance.full": { labels: undefined, tags: ["ssh"], metadata: { added: "yes" } },
  "google_compute_instance.stopped": { desired_status: "RUNNING" },
  "google_compute_instance.guarded": { deletion_protection: false },
  ...GROUP_EDITS,
  "google_compute_disk.data": { size: 30, labels: { team: "db" } },
  "google_compute_disk.hyper": { provisioned_iops: 3200 },
  "google_compute_region_disk.twin-data": { size: 30, labels: { team: "db" } },
  "google_compute_region_disk.twin-hyper": { provisioned_iops: 3200 },
  "google_compute_address.external": { labels: { team: "db" } },
  "google_container_node_pool.tenant": { node_count: 2, management: { auto_repair: false } },
  "google_container_node_pool.windows": {
    node_config: {
      ...(EVERYTHING["google_container_node_pool.windows"].node_config as Body),
      tags: ["rdp"],
      labels: { os: "windows" },
    },
  },
  "google_compute_attached_disk.plain": { deletion_policy: "ABANDON" },
};

const edited = ([address, body]: [string, Body]) => [address, { ...body, ...EDITS[address] }];

/** Without the blanks, some of which the incumbent would replace at each apply. */
export const UPDATED: Config = Object.fromEntries(
  Object.entries(EVERYTHING)
    .filter(([address]) => !BLANKS[address])
    .map(edited),
);

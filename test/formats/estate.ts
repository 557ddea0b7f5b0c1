// The config behind the samples. Leave it as it is: they were written from it, by the commit that names their folder.
import { vm } from "../scenarios/parts.ts";
import { type Config, ref, ZONE } from "../support/index.ts";

export const ESTATE: Config = {
  "google_compute_address.front": { name: "front" },
  "google_compute_disk.root": { name: "root", image: "debian-12", deletion_policy: "PREVENT" },
  "google_compute_disk.data": { name: "data", size: 10 },
  "google_compute_disk.logs": { name: "logs", size: 10 },
  "google_compute_instance.web": vm("web", {
    labels: { team: "web" },
    boot_disk: { source: ref("google_compute_disk.root", "self_link") },
    attached_disk: [{ source: ref("google_compute_disk.data", "id") }],
    network_interface: [
      { network: "default", access_config: [{ nat_ip: ref("google_compute_address.front", "self_link") }] },
    ],
  }),
  "google_compute_attached_disk.logs": {
    instance: ref("google_compute_instance.web", "id"),
    disk: ref("google_compute_disk.logs", "id"),
  },
  "google_container_node_pool.pool": { name: "pool", cluster: "demo", location: ZONE, node_count: 1 },
};

/** The run that created this one was killed, so only the journal knows of it. */
export const INTERRUPTED: Config = { "google_compute_instance.late": vm("late") };

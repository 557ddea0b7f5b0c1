// The config behind the samples in `fleet/`. Leave it as it is: the first release with these types wrote them from it.
import { type Body, type Config, ref, ZONE } from "../support/index.ts";

const TEMPLATE = "google_compute_instance_template.web";

export const fleet = (template: Body = {}, pools = ["a", "b"]): Config => ({
  [TEMPLATE]: {
    name_prefix: "web-",
    machine_type: "e2-small",
    tags: ["old"],
    disk: [{ source_image: "debian-cloud/debian-12" }],
    network_interface: [{ network: "default" }],
    lifecycle: { create_before_destroy: true },
    ...template,
  },
  "google_compute_instance_from_template.app": { name: "app", source_instance_template: ref(TEMPLATE, "self_link") },
  "google_compute_instance_group_manager.web": {
    name: "web",
    base_instance_name: "web",
    target_size: 1,
    version: [{ instance_template: ref(TEMPLATE, "self_link") }],
  },
  "google_container_cluster.main": {
    name: "main",
    location: ZONE,
    node_pool: pools.map((name) => ({ name, node_count: 1 })),
  },
});

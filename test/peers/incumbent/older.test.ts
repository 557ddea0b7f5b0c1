import { expect } from "vitest";
import { INCUMBENT, ref, STEADY, test, ZONE } from "../../support/index.ts";
import { OLDER_INCUMBENT } from "../../support/setup-peers.ts";
import { address, disk, regionDisk } from "./configs/storage.ts";
import { IMAGE } from "./configs/surroundings.ts";
import { vm } from "./configs/vms.ts";

const labels = { team: "web" };
const CONFIG = {
  ...address("web"),
  ...disk("data", { image: IMAGE, labels }),
  ...disk("guest", { size: 10 }),
  ...regionDisk("twin", { labels }),
  ...vm("web", {
    labels,
    tags: ["http"],
    metadata: { role: "web" },
    attached_disk: [{ source: ref("google_compute_disk.data", "id") }],
    scratch_disk: [{ interface: "NVME" }],
    network_interface: [
      { network: "default", access_config: [{ nat_ip: ref("google_compute_address.web", "address") }] },
    ],
    service_account: { scopes: ["cloud-platform"] },
  }),
  ...vm("host", { lifecycle: { ignore_changes: ["attached_disk"] } }),
  "google_compute_attached_disk.guest": {
    instance: ref("google_compute_instance.host", "id"),
    disk: ref("google_compute_disk.guest", "id"),
  },
  "google_container_node_pool.web": {
    name: "web",
    cluster: "demo",
    location: ZONE,
    node_count: 1,
    node_config: { machine_type: "e2-standard-2", labels, taint: [{ key: "a", value: "b", effect: "NO_SCHEDULE" }] },
  },
};

test(`state written by hashicorp/google ${OLDER_INCUMBENT} plans empty, and can be changed`, async ({ open }) => {
  const older = await open({ engine: "terraform", providers: INCUMBENT, incumbent: OLDER_INCUMBENT });
  // That release has no poll_interval, and appends the API version to an http endpoint itself.
  const provider = { poll_interval: undefined, container_custom_endpoint: `${older.emulator.url}/container/` };
  await older.converge({ ...CONFIG, provider });
  expect(older.state("google_compute_instance.web")).not.toHaveProperty("terraform_labels");

  for (const engine of ["terraform", "tofu"] as const) {
    const adopted = (await older.copy({ engine, providers: STEADY })).write(CONFIG);
    expect(await adopted.expectEmptyPlan()).toEqual([]);
  }

  const web = { ...CONFIG["google_compute_instance.web"], labels: { team: "db" } };
  const { calls } = await older.use(STEADY).converge({ ...CONFIG, "google_compute_instance.web": web });
  expect(calls).toEqual(["instances.setLabels web"]);
  expect(older.emulator.get(older.state("google_compute_instance.web").id).labels).toEqual({ team: "db" });
});

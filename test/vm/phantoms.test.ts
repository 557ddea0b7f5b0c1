// Edits and drift that change nothing real, and unknown values that prove to.
import { expect } from "vitest";
import { account, kmsKey, seedCompute, zone } from "../properties/world.ts";
import { VM } from "../scenarios/parts.ts";
import { type Body, dynamic, ref, test, unknown } from "../support/index.ts";
import { names, web } from "./parts.ts";

const POOL = "google_container_node_pool.p";
const pool = (node_config: Body, rest?: Body) => ({
  [POOL]: { name: "p", cluster: "demo", location: "us-central1-a", node_config, ...rest },
});
const g2 = { machine_type: "g2-standard-4" };
const l4 = [{ type: "nvidia-l4", count: 1 }];
const terminating = { scheduling: { on_host_maintenance: "TERMINATE" } };

test("a disk's own key account does not replace the VM that boots from it", async ({ direct }) => {
  const disk_encryption_key = { kms_key_self_link: kmsKey("a"), kms_key_service_account: account("a") };
  await direct.converge({
    "google_compute_disk.root": { name: "root", image: "debian-12", disk_encryption_key },
    ...web({ boot_disk: { source: ref("google_compute_disk.root", "id") } }),
  });
  await direct.expectEmptyPlan();
});

test("hardware that the machine type brings stays when the config drops it", async ({ direct }) => {
  const ssd = { machine_type: "c3-standard-4-lssd" };
  const config = (guest_accelerator: Body[], scratch_disk: Body[]) => ({
    ...web({ ...g2, ...terminating, guest_accelerator }),
    "google_compute_instance.ssd": { ...web({ ...ssd, scratch_disk })[VM], name: "ssd" },
    ...pool({ ...g2, guest_accelerator }),
  });
  await direct.converge(config(l4, [{ interface: "NVME" }]));
  await direct.write(config([], [])).expectEmptyPlan();
  await direct.write(config([{ type: "nvidia-l4", count: 0 }], [])).expectEmptyPlan();
});

test("bundled GPUs go with their machine type", async ({ direct }) => {
  await direct.converge(web({ ...g2, ...terminating }));
  expect(names(await direct.converge(web({ machine_type: "n2-standard-4", ...terminating })))).toEqual([
    "stop",
    "setMachineType",
    "start",
  ]);
  await direct.expectEmptyPlan();
});

test("stating or dropping one of GKE's own defaults makes no call", async ({ direct }) => {
  await direct.converge(pool({ metadata: { "disable-legacy-endpoints": "true" } }));
  await direct.write(pool({})).expectEmptyPlan();
  const defaults = {
    kubelet_config: { cpu_cfs_quota: true },
    reservation_affinity: { consume_reservation_type: "ANY_RESERVATION" },
  };
  // A new block goes into state, where an expression may read it.
  expect(await direct.converge(pool(defaults))).toMatchObject({ calls: [], warnings: [] });
  await direct.expectEmptyPlan();
  await direct.write(pool({})).expectEmptyPlan();
});

test("the script of an imported VM is put back live", async ({ direct }) => {
  await direct.converge(web({ metadata_startup_script: "echo" }));
  direct.stored.clear();
  await direct.import(VM, "web");
  direct.emulator.edit(`${zone}/instances/web`, (held) => Object.assign(held.metadata as object, { items: [] }));
  expect((await direct.converge()).calls).toEqual(["instances.setMetadata web"]);
});

test("an imported VM gets the disks of a block whose number is unknown", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web());
  direct.stored.clear();
  await direct.import(VM, "web");
  expect(names(await direct.converge(web({ attached_disk: dynamic([{ source: "one" }], { later: true }) })))).toEqual([
    "attachDisk",
  ]);
});

test("a new disk beside one that others attached is live", async ({ direct }) => {
  seedCompute(direct.emulator);
  const other = { "google_compute_attached_disk.one": { instance: ref(VM, "id"), disk: "one" } };
  await direct.converge({ ...web(), ...other });
  const attached_disk = [{ source: ref("google_compute_disk.new", "id") }];
  const applied = await direct.converge({
    "google_compute_disk.new": { name: "new" },
    ...web({ attached_disk }),
    ...other,
  });
  expect(applied).toMatchObject({ calls: ["disks.insert new", "instances.attachDisk web"], warnings: [] });
});

test("the plan made at apply time agrees with one made while values were unknown", async ({ workspace }) => {
  const reachable = (access: Body) => ({ network_interface: [{ network: "default", access_config: [access] }] });
  await workspace.converge({ ...web(reachable({})), ...pool({}) });
  const { calls } = await workspace.converge({
    "google_compute_address.ip": { name: "ip" },
    ...web({
      ...reachable({ nat_ip: ref("google_compute_address.ip", "name") }),
      desired_status: unknown("TERMINATED"),
    }),
    "google_compute_instance.plain": {
      ...web({ guest_accelerator: [{ type: "nvidia-l4", count: unknown(0) }] })[VM],
      name: "plain",
    },
    ...pool({ gcfs_config: { enabled: unknown(false) } }, { upgrade_settings: { strategy: unknown("BLUE_GREEN") } }),
  });
  expect(calls.filter((call) => call.endsWith(" web"))).toEqual([
    "instances.deleteAccessConfig web",
    "instances.addAccessConfig web",
    "instances.stop web",
  ]);
  await workspace.expectEmptyPlan();
});

test("a declared IP is planned as known even if its reservation cannot be looked up", async ({ direct }) => {
  seedCompute(direct.emulator);
  const network_interface = [{ network: "default", access_config: [{ nat_ip: "203.0.113.1" }] }];
  await direct.converge(web({ network_interface }));
  direct.emulator.inject({ method: "addresses.list", nth: 2, effect: "permission" });
  expect(names(await direct.converge(web({ network_interface, machine_type: "e2-medium" })))).toContain("stop");
});

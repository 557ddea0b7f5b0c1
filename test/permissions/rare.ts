// By type, the work that makes the requests which its property table does not reach.
import { expect } from "vitest";
import { autoscale, GROUP, REGIONAL, web } from "../group/parts.ts";
import { web as pool } from "../pool/parts.ts";
import { project, rawKey, region, zone } from "../properties/world.ts";
import { bootFrom, VM, vm } from "../scenarios/parts.ts";
import { type Body, type Direct, REGION, ZONE } from "../support/index.ts";
import { addGroup, template } from "../template/parts.ts";

export const REPLICAS = [ZONE, `${REGION}-b`];

export const ANNOUNCING = { metadata: { "enable-guest-attributes": "TRUE" } };

export const inGroup = (rules: Body = {}) => ({
  labels: { service: "web" },
  rollout: { label: "service", settle: "0s", ...rules },
});

/** Puts the VM "web" behind a global or a regional backend service of that name. */
export const serveBehind = ({ emulator }: Direct, scope: string) =>
  emulator.addBackendService(`${scope}/backendServices/web`, {
    vms: ["web"],
    checkIntervalSec: 0.05,
    healthyThreshold: 1,
  });

/** A swap and a resize under the checks that ask the API, and a delete after a snapshot. */
async function safeguardWork(direct: Direct) {
  const web = (more: Body, rules?: Body) => ({
    [VM]: vm("web", { ...ANNOUNCING, ...inGroup(rules), swap_boot_disk: true, snapshot_before_delete: true, ...more }),
  });
  const changeBehind = async (scope: string, more: Body) => {
    const { service, groups } = serveBehind(direct, scope);
    await direct.converge(web(more, { ready_backend_service: service, ready_guest_attribute: "app/ready" }));
    for (const path of [service, ...groups]) direct.emulator.remove(path);
  };
  direct.emulator.setGuests({ readyAttribute: "app/ready" });
  await direct.converge(web({}));
  await changeBehind(`${project}/global`, bootFrom("debian-11"));
  await changeBehind(region, { ...bootFrom("debian-11"), machine_type: "e2-medium", allow_stopping_for_update: true });
  await direct.converge({});
}

async function vmWork(direct: Direct) {
  await safeguardWork(direct);
  const boot = (size: number) => ({
    initialize_params: { image: "debian-12", size, replica_zones: REPLICAS },
    disk_encryption_key_raw: rawKey("k"),
  });
  const web = (more: Body) => ({ [VM]: vm("web", { allow_stopping_for_update: true, boot_disk: boot(200), ...more }) });
  await direct.converge(web({}));
  await direct.converge(web({ network_interface: [{ network: "default" }, { subnetwork: "app", vlan: 7 }] }));
  await direct.converge(web({ machine_type: "e2-medium", boot_disk: boot(300) }));
  await direct.converge(
    web({ hostname: "web.example.com", network_interface: [{ subnetwork: "app", network_ip: "10.1.0.77" }] }),
  );
}

/** The delete of a disk in use detaches it, and attaches it again if its snapshot fails. */
const diskWork = (address: string, body: Body) => async (direct: Direct) => {
  await direct.converge({ [address]: { name: "data", size: 200, create_snapshot_before_destroy: true, ...body } });
  direct.emulator.add(`${zone}/instances/user`, {
    disks: [{ boot: true, source: `${zone}/disks/boot-one` }, { source: direct.state(address).id }],
  });
  direct.emulator.inject({ method: "snapshots.insert", effect: { failOperation: "QUOTA_EXCEEDED" } });
  expect((await direct.destroy()).errors).toHaveLength(1);
  await direct.converge({});
};

async function poolWork(direct: Direct) {
  direct.emulator.inject({ method: "instanceGroupManagers.get", effect: "permission" });
  await direct.converge(pool());
}

/** A delete that a group holds up asks how that group stands. */
const templateWork = (type: string) => async (direct: Direct) => {
  await direct.converge({ [`${type}.web`]: template() });
  await addGroup(direct.emulator, direct.state(`${type}.web`).id);
  expect((await direct.destroy()).errors).toHaveLength(1);
};

const groupWork = (address: string) => async (direct: Direct) => {
  const many = Array.from({ length: 9 }, (_, at) => web({ name: `web-${at}`, target_size: 0 }, address + at));
  const others = Object.assign({}, ...many);
  await direct.converge({ ...others, ...web({}, address) });
  await autoscale(direct.emulator, direct.state(address).id);
  // The autoscaler is someone else's doing.
  direct.emulator.clearCalls();
  await direct.write({ ...others, ...web({ target_size: 3 }, address) }).expectEmptyPlan();
};

export const RARE: Record<string, (direct: Direct) => Promise<void>> = {
  google_compute_instance: vmWork,
  google_compute_instance_from_template: vmWork,
  google_compute_instance_template: templateWork("google_compute_instance_template"),
  google_compute_region_instance_template: templateWork("google_compute_region_instance_template"),
  google_compute_instance_group_manager: groupWork(GROUP),
  google_compute_region_instance_group_manager: groupWork(REGIONAL),
  google_compute_disk: diskWork("google_compute_disk.data", {}),
  google_compute_region_disk: diskWork("google_compute_region_disk.data", { replica_zones: REPLICAS }),
  google_container_node_pool: poolWork,
};

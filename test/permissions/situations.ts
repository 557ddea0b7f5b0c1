// The situation of each row of the page's table. Each prepares a driver for one last apply.
import { arm } from "../faults/faults.ts";
import { asOwner } from "../faults/site.ts";
import { autoscale, web as fleet, PATH as GROUP_PATH, seedTemplates } from "../group/parts.ts";
import { WEB as POOL_PATH, web as pool } from "../pool/parts.ts";
import { project, region, zone } from "../properties/world.ts";
import { bootFrom, VM, vm } from "../scenarios/parts.ts";
import { type Body, type Config, type Direct, REGION, ref, succeeded, ZONE } from "../support/index.ts";
import { TEMPLATE, template } from "../template/parts.ts";
import { ANNOUNCING, inGroup, REPLICAS, serveBehind } from "./rare.ts";

type Situation = (direct: Direct) => Promise<unknown>;

const DISK = "google_compute_disk.data";
const web = (more: Body = {}) => ({ [VM]: vm("web", { allow_stopping_for_update: true, ...more }) });
const nic = (body: Body) => ({ network_interface: [body] });
const disk = (more: Body = {}) => ({ [DISK]: { name: "data", size: 100, ...more } });
const twin = (more: Body = {}) => ({
  "google_compute_region_disk.data": { name: "data", size: 200, replica_zones: REPLICAS, ...more },
});
const address = (more: Body = {}) => ({ "google_compute_address.ip": { name: "ip", ...more } });
const mould = (more: Body = {}) => ({ [TEMPLATE]: template(more) });
const FLEET = fleet({ target_size: 0, version: [{ instance_template: ref(TEMPLATE, "id") }] });
const tagged = (tag: string) => pool({ node_config: { tags: [tag] } });
const LABELS = { labels: { team: "db" } };
const RENAMED = { name: "other" };

const change =
  (before: Config, after = before): Situation =>
  async (direct) => {
    await direct.converge(before);
    direct.write(after);
  };
const create = (config: Config) => change({}, config);

const many = (config: Config) => {
  const [[address, body]] = Object.entries(config);
  const copies = Array.from({ length: 9 }, (_, index) => [address + index, { ...body, name: `copy-${index}` }]);
  return change(Object.fromEntries(copies));
};

const killedAt =
  (method: string, config: Config): Situation =>
  async (direct) => {
    await direct.write(config).apply(arm(direct.emulator, "kill", { method }).options);
    await direct.emulator.idle();
  };

const imported =
  (config: Config): Situation =>
  async (direct) => {
    const [address] = Object.keys(config);
    await direct.converge(config);
    const { id } = direct.state(address);
    direct.stored.clear();
    succeeded(await direct.import(address, String(id)));
  };

const then =
  (first: Situation, next: (direct: Direct) => unknown): Situation =>
  async (direct) => {
    await first(direct);
    await next(direct);
  };

const managed =
  (before: Body, after = before): Situation =>
  (direct) => {
    seedTemplates(direct.emulator);
    return change(fleet(before), fleet(after))(direct);
  };

const byLink = web(nic({ network: "default", access_config: [{ nat_ip: `${region}/addresses/one` }] }));
const lastSnapshot = change(disk({ create_snapshot_before_destroy: true }), {});
const resize = change(web(), web({ machine_type: "e2-medium" }));
const bootDisk = { boot: true, source: `${zone}/disks/boot-one` };

const swap = change(web(), web({ swap_boot_disk: true, ...bootFrom("debian-cloud/debian-11") }));
const snapshotFirst = change(web({ snapshot_before_delete: true }), {});
const inTurn = (rules: Body = {}, more: Body = {}) =>
  change(web({ ...inGroup(rules), ...more }), web({ ...inGroup(rules), ...more, machine_type: "e2-medium" }));
const behind = (scope: string) =>
  then(inTurn({ ready_backend_service: `${scope}/backendServices/web` }), (direct) => serveBehind(direct, scope));
const announcing = then(inTurn({ ready_guest_attribute: "app/ready" }, ANNOUNCING), ({ emulator }) =>
  emulator.setGuests({ readyAttribute: "app/ready" }),
);
const besideStopped = then(inTurn({ ready_timeout: "1s" }), async ({ emulator }) => {
  emulator.add(`${zone}/instances/off`, { labels: inGroup().labels });
  await asOwner(emulator, `${zone}/instances/off`, "stop");
  await emulator.idle();
});

/** By permission, then by the row's words. */
export const SITUATIONS: Record<string, Record<string, Situation>> = {
  "compute.acceleratorTypes.get": {
    "A new GPU type": create(
      web({
        machine_type: "n1-standard-4",
        scheduling: { on_host_maintenance: "TERMINATE" },
        guest_accelerator: [{ type: "nvidia-tesla-t4", count: 1 }],
      }),
    ),
  },
  "compute.addresses.get": {
    "Reading an address": change(address(), address(LABELS)),
    "A new VM names its IP by a link": create(byLink),
    "A replacement names its IP by a link": change(web(), { [VM]: { ...byLink[VM], ...RENAMED } }),
    "An existing VM names its IP by a link": imported(byLink),
  },
  "compute.addresses.list": {
    "Reading many addresses": many(address()),
    "A replacement asks for an unreserved IP": change(
      web(),
      web({ ...RENAMED, ...nic({ network: "default", access_config: [{ nat_ip: "203.0.113.99" }] }) }),
    ),
  },
  "compute.autoscalers.get": {
    "A group with an autoscaler has another size than its config": then(
      managed({}, { target_size: 3 }),
      ({ emulator }) => autoscale(emulator, GROUP_PATH),
    ),
  },
  "compute.backendServices.list": { "Deleting a group": then(managed({}), (direct) => direct.write({})) },
  "compute.backendServices.get": { "A rollout has `ready_backend_service`": behind(`${project}/global`) },
  "compute.disks.create": { "Swapping a boot disk": swap },
  "compute.disks.delete": { "Swapping a boot disk": swap },
  "compute.disks.get": {
    "Reading a disk": change(disk(), disk(LABELS)),
    "Reading a VM's boot disk": change(web(), web({ tags: ["a"] })),
    "Creating a VM": create(web()),
    "Deleting a VM that has another state's disk": async (direct) => {
      await (await direct.copy()).converge(disk({ image: "debian-12" }));
      direct.emulator.edit(`${zone}/disks/data`, (older) => {
        older.creationTimestamp = "2020-01-01T00:00:00Z";
      });
      await change(web({ boot_disk: { source: "data" } }), {})(direct);
    },
    "Swapping a boot disk": swap,
  },
  "compute.disks.list": { "Reading many disks": many(disk()) },
  "compute.diskTypes.get": { "A misspelt disk type": create(disk({ type: "pd-sdd" })) },
  "compute.globalOperations.get": {
    "Waiting for a last snapshot": lastSnapshot,
    "Deleting a VM after a snapshot": snapshotFirst,
  },
  "compute.globalOperations.list": {
    "A snapshot's request gets no answer": then(lastSnapshot, ({ emulator }) =>
      emulator.inject({
        method: "snapshots.insert",
        effect: { status: 500, reason: "backendError", after: true },
        times: 12,
      }),
    ),
  },
  "compute.healthChecks.get": { "A rollout has `ready_backend_service`": behind(`${project}/global`) },
  "compute.images.get": {
    "A new disk names its image in short": create(disk({ image: "build-one" })),
    "A replacement names its image in short": change(web(), web(RENAMED)),
    "A replacement names its image in full": change(
      disk(),
      disk({ ...RENAMED, image: `${project}/global/images/build-one` }),
    ),
    "An imported disk names a family": imported(disk({ image: "family/one" })),
  },
  "compute.images.getFromFamily": { "A new disk names a family in short": create(disk({ image: "debian-12" })) },
  "compute.images.list": {
    "The data source has a `filter`": create({ "data.google_compute_image.os": { filter: 'family = "one"' } }),
  },
  "compute.instanceGroupManagers.get": {
    "Reading a pool, if groups can be listed": change(pool({ node_count: 1 }), pool({ node_count: 2 })),
  },
  "compute.instanceTemplates.get": { "Reading a template": change(mould()) },
  "compute.instanceTemplates.list": { "Reading many templates": many(mould()) },
  "compute.instanceGroupManagers.list": {
    "Replacing a template that a group uses": change({ ...mould(), ...FLEET }, { ...mould({ tags: ["a"] }), ...FLEET }),
    "Reading many pools": many(pool()),
  },
  "compute.instances.attachDisk": { "Swapping a boot disk": swap },
  "compute.instances.create": { "Replacing a VM": change(web(), web(RENAMED)) },
  "compute.instances.delete": { "Deleting a VM after a snapshot": snapshotFirst },
  "compute.instances.detachDisk": { "Swapping a boot disk": swap },
  "compute.instances.get": {
    "Reading a VM": change(web(), web({ tags: ["a"] })),
    "Deleting a disk that a VM has": then(change(disk(), {}), ({ emulator }) =>
      emulator.add(`${zone}/instances/user`, { disks: [bootDisk, { source: `${zone}/disks/data` }] }),
    ),
  },
  "compute.instances.getGuestAttributes": { "A rollout has `ready_guest_attribute`": announcing },
  "compute.instances.list": {
    "Reading many VMs": many(web()),
    "A replacement asks for another VM's IP": then(
      change(web(), web({ ...RENAMED, ...nic({ subnetwork: "app", network_ip: "10.1.0.50" }) })),
      ({ emulator }) =>
        emulator.add(`${project}/zones/us-central1-b/instances/user`, {
          networkInterfaces: [{ subnetwork: `${region}/subnetworks/app`, networkIP: "10.1.0.50" }],
        }),
    ),
    "A rollout counts its members": inTurn(),
  },
  "compute.instances.setMachineType": { "Resizing a VM": resize },
  "compute.instances.setMetadata": { "Swapping a boot disk": swap },
  "compute.instances.start": { "Resizing a VM": resize },
  "compute.instances.stop": {
    "Resizing a VM": resize,
    "Deleting a VM after a snapshot": snapshotFirst,
  },
  "compute.instantSnapshots.get": {
    "A replacement names a missing one": change(disk(), disk({ ...RENAMED, source_instant_snapshot: "gone" })),
  },
  "compute.licenses.get": {
    "A replacement names one": change(disk(), disk({ ...RENAMED, licenses: [`${project}/global/licenses/one`] })),
  },
  "compute.machineTypes.get": { "A misspelt machine type": change(web(), web({ machine_type: "e2-smal" })) },
  "compute.networkAttachments.get": {
    "A replacement names a missing one": change(
      web(),
      web({ network_interface: [{ network: "default" }, { network_attachment: "gone" }] }),
    ),
  },
  "compute.networks.get": {
    "A replacement names a missing one": change(web(), web({ ...RENAMED, ...nic({ network: "gone" }) })),
  },
  "compute.projects.get": {
    "A link names its project by number": async (direct) => {
      await direct.converge(web());
      const reply = await fetch(`${direct.emulator.url}/compute/v1/${project}`, {
        headers: { authorization: "Bearer x" },
      });
      const [number] = /^\d+/.exec((await reply.json()).defaultServiceAccount);
      direct.write(web(nic({ network: `projects/${number}/global/networks/default` })));
    },
    "An imported VM has the account `default`": imported(
      web({ service_account: { email: "default", scopes: ["cloud-platform"] } }),
    ),
  },
  "compute.publicDelegatedPrefixes.get": {
    "A replacement names one": change(address(), address({ ip_collection: "one" })),
  },
  "compute.regionBackendServices.get": { "A rollout has `ready_backend_service`": behind(region) },
  "compute.regionHealthChecks.get": { "A rollout has `ready_backend_service`": behind(region) },
  "compute.regionOperations.get": { "Waiting for a change": change(twin(), twin({ size: 300 })) },
  "compute.regionOperations.list": { "Taking over a create that was killed": killedAt("insert", address()) },
  "compute.regions.get": {
    "A misspelt replica zone": create(twin({ replica_zones: [ZONE, `${REGION}-x`] })),
  },
  "compute.regionSecurityPolicies.get": {
    "A replacement names a missing one": change(
      web(),
      web({ ...RENAMED, ...nic({ network: "default", access_config: [{}], security_policy: "gone" }) }),
    ),
  },
  "compute.resourcePolicies.get": {
    "A replacement names a missing one": change(web(), web({ ...RENAMED, resource_policies: ["gone"] })),
  },
  "compute.snapshots.create": {
    "Deleting a disk after a last snapshot": lastSnapshot,
    "Deleting a VM after a snapshot": snapshotFirst,
  },
  "compute.snapshots.get": {
    "A replacement names a missing one": change(disk(), disk({ snapshot: "gone" })),
    "Deleting a VM after a snapshot": snapshotFirst,
    "A disk has `snapshot_before_delete`": change(disk({ snapshot_before_delete: true }), {}),
  },
  "compute.storagePools.get": {
    "A replacement names a missing one": change(disk(), disk({ type: "hyperdisk-balanced", storage_pool: "gone" })),
  },
  "compute.subnetworks.get": {
    "A replacement names a missing one": change(web(), web({ ...RENAMED, ...nic({ subnetwork: "gone" }) })),
    "A VM moves to another subnetwork": change(web(nic({ subnetwork: "app" })), web(nic({ subnetwork: "db" }))),
  },
  "compute.zoneOperations.get": {
    "Waiting for a change": change(web(), web({ tags: ["a"] })),
    "Waiting for a VM to stop": resize,
  },
  "compute.zoneOperations.list": {
    "Taking over a create that was killed": killedAt("insert", web()),
    "Reading a VM that someone else stopped": then(change(web()), ({ emulator }) =>
      asOwner(emulator, `${zone}/instances/web`, "stop"),
    ),
    "A rollout's member was stopped on purpose": besideStopped,
  },
  "container.clusters.get": { "Reading a pool": change(tagged("a"), tagged("b")) },
  "container.clusters.list": {
    "A version that GKE does not offer": create(pool({ version: "1.2" })),
    "Reading several clusters that changed outside of an apply": then(
      many({ "google_container_cluster.main": { location: ZONE, initial_node_count: 1 } }),
      ({ emulator }) => {
        const clusters = `${project}/locations/${ZONE}/clusters`;
        for (const { name } of emulator.list(clusters))
          emulator.edit(`${clusters}/${name}`, (cluster) => Object.assign(cluster, { resourceLabels: LABELS.labels }));
      },
    ),
  },
  "container.operations.get": { "Waiting for a change": change(tagged("a"), tagged("b")) },
  "container.operations.list": {
    "Changing a pool": change(tagged("a"), tagged("b")),
    "Reading a pool that changed outside of an apply": then(change(tagged("a"), tagged("b")), ({ emulator }) =>
      emulator.edit(POOL_PATH, ({ config }) => Object.assign(config, { tags: ["b"] })),
    ),
    "The reply to a change is lost": then(change(tagged("a"), tagged("b")), ({ emulator }) =>
      emulator.inject({ method: "nodePools.update", effect: "lostReply" }),
    ),
    "Taking over a create that was killed": killedAt("nodePools.create", pool()),
  },
};

// Clients that we did not write, against the emulator.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { seal } from "../../../src/cli/seal.ts";
import { startEmulator } from "../../../src/emulator/index.ts";
import { INCUMBENT, PROJECT, program, start, test } from "../../support/index.ts";

const POOL = `projects/${PROJECT}/locations/us-central1-a/clusters/demo/nodePools/web`;

async function withGcloud(onTestFinished) {
  const home = mkdtempSync(join(tmpdir(), "steady-gcloud-"));
  const emulator = await startEmulator();
  const executable = await program("google-cloud-sdk");
  const { env, close } = await seal({ home, emulatorUrl: emulator.url, path: [dirname(executable)] });
  onTestFinished(async () => {
    await Promise.all([emulator.close(), close()]);
    rmSync(home, { recursive: true, force: true });
  });
  const run = async (command) => {
    const args = [...command.split(" "), `--project=${PROJECT}`, "--quiet"];
    const { code, stdout, stderr } = await start(executable, args, { cwd: home, env }).done;
    expect(code, stderr).toBe(0);
    return stdout;
  };
  return { home, emulator, run };
}

test.concurrent("the incumbent creates, settles, updates and destroys a pool", async ({ open }) => {
  const workspace = await open({ engine: "terraform", providers: INCUMBENT });
  const { emulator } = workspace;
  const pool = (size, tag, machineType) => ({
    "google_container_node_pool.web": {
      name: "web",
      cluster: "demo",
      location: "us-central1-a",
      node_count: size,
      management: { auto_repair: size > 1, auto_upgrade: true },
      upgrade_settings: { max_surge: size, max_unavailable: 0 },
      node_config: {
        machine_type: machineType,
        tags: [tag],
        labels: { tier: tag },
        resource_labels: { tier: tag },
        taint: [{ key: tag, value: "yes", effect: "NO_SCHEDULE" }],
        kubelet_config: { cpu_manager_policy: "static", pod_pids_limit: 1024 * size },
      },
    },
  });
  await workspace.converge(pool(1, "a", "e2-medium"));
  await workspace.expectEmptyPlan();
  await workspace.converge(pool(2, "b", "n2-standard-2"));
  await workspace.expectEmptyPlan();
  expect(emulator.get(POOL).config).toMatchObject({ machineType: "n2-standard-2", tags: ["b"], labels: { tier: "b" } });
  expect(emulator.nodeCount(POOL)).toBe(2);
  expect((await workspace.destroy()).errors).toEqual([]);
  expect(emulator.get(POOL)).toBeUndefined();
}, 300_000);

test.concurrent("the incumbent labels a cluster, and makes a VM from a template", async ({ open }) => {
  const workspace = await open({ engine: "terraform", providers: INCUMBENT });
  await workspace.converge(`
    import {
      to = google_container_cluster.demo
      id = "${PROJECT}/us-central1-a/demo"
    }
    resource "google_container_cluster" "demo" {
      name            = "demo"
      location        = "us-central1-a"
      resource_labels = { team = "a" }
    }
    resource "google_compute_instance_template" "web" {
      name         = "web"
      machine_type = "e2-small"
      disk { source_image = "debian-cloud/debian-12" }
      network_interface { network = "default" }
    }
    resource "google_compute_instance_from_template" "vm" {
      name                     = "vm"
      source_instance_template = google_compute_instance_template.web.self_link
    }`);
  await workspace.expectEmptyPlan();
  expect(workspace.emulator.get(POOL.replace("/nodePools/web", "")).resourceLabels.team).toBe("a");
  expect(workspace.state("google_compute_instance_from_template.vm").machine_type).toBe("e2-small");
}, 300_000);

test.concurrent("the incumbent's snapshot, unique template link, forced boot disk and bare autoscaling settle", async ({
  open,
}) => {
  const workspace = await open({ engine: "terraform", providers: INCUMBENT });
  await workspace.converge(`
    resource "google_compute_disk" "data" {
      name = "data"
      size = 10
    }
    resource "google_compute_snapshot" "copy" {
      name        = "copy"
      zone        = "us-central1-a"
      source_disk = google_compute_disk.data.name
      labels      = { team = "a" }
    }
    resource "google_compute_instance_template" "web" {
      name         = "web"
      machine_type = "e2-small"
      disk { source_image = "debian-cloud/debian-12" }
      network_interface { network = "default" }
    }
    resource "google_compute_instance_from_template" "vm" {
      name                     = "vm"
      source_instance_template = google_compute_instance_template.web.self_link_unique
    }
    resource "google_compute_instance" "forced" {
      name         = "forced"
      machine_type = "h3-standard-88"
      boot_disk {
        force_attach = true
        initialize_params { image = "debian-cloud/debian-12" }
      }
      network_interface { network = "default" }
    }
    resource "google_container_node_pool" "web" {
      name               = "web"
      cluster            = "demo"
      location           = "us-central1-a"
      initial_node_count = 2
      autoscaling {}
      network_config {
        network_performance_config { total_egress_bandwidth_tier = "TIER_UNSPECIFIED" }
      }
    }`);
  await workspace.expectEmptyPlan();
  const { emulator } = workspace;
  const sent = (name) => emulator.mutations().find((call) => call.name === name).body;
  expect(sent("createSnapshot")).toHaveProperty("zone");
  expect(sent("create").nodePool.autoscaling).toMatchObject({ enabled: true, maxNodeCount: 0 });
  expect(emulator.get(`projects/${PROJECT}/global/snapshots/copy`)).toMatchObject({ diskSizeGb: "10" });
  expect((await workspace.destroy()).errors).toEqual([]);
  expect(emulator.list(`projects/${PROJECT}/global/snapshots`)).toEqual([]);
}, 300_000);

test.concurrent("gcloud creates, updates and deletes a pool, and what it prints is a seed", async ({
  onTestFinished,
}) => {
  const { home, emulator, run } = await withGcloud(onTestFinished);
  const gcloud = (command) => run(`container ${command} --zone=us-central1-a`);
  await gcloud("node-pools create web --cluster=demo --num-nodes=2 --tags=a --node-taints=k=v:NoSchedule");
  await gcloud("node-pools update web --cluster=demo --tags=b");
  await gcloud("node-pools update web --cluster=demo --enable-autoscaling --max-nodes=4");
  await gcloud("clusters resize demo --node-pool=web --num-nodes=3");
  expect(emulator.get(POOL)).toMatchObject({ config: { tags: ["b"] }, autoscaling: { maxNodeCount: 4 } });
  expect(emulator.nodeCount(POOL)).toBe(3);

  writeFileSync(join(home, "seed.json"), await gcloud("clusters list --format=json"));
  const copy = await startEmulator({ seedFiles: [join(home, "seed.json")] });
  onTestFinished(() => copy.close());
  expect(copy.get(POOL).config).toEqual(emulator.get(POOL).config);

  await gcloud("node-pools delete web --cluster=demo");
  expect(emulator.get(POOL)).toBeUndefined();
}, 300_000);

test.concurrent("gcloud updates, upgrades and deletes a cluster", async ({ onTestFinished }) => {
  const { emulator, run } = await withGcloud(onTestFinished);
  const gcloud = (command) => run(`container clusters ${command} --location=us-central1`);
  const path = `projects/${PROJECT}/locations/us-central1/clusters/main`;
  // gcloud's create asks Service Usage first, which the emulator does not serve.
  emulator.add(path, { currentMasterVersion: "1.34.9-gke.1131000" });
  await gcloud("update main --logging=SYSTEM,API_SERVER --monitoring=SYSTEM");
  await gcloud("update main --enable-master-authorized-networks --master-authorized-networks=10.0.0.0/8");
  await gcloud("upgrade main --master --cluster-version=1.35");
  expect(emulator.get(path)).toMatchObject({
    currentMasterVersion: "1.35.5-gke.1241004",
    loggingConfig: { componentConfig: { enableComponents: ["SYSTEM_COMPONENTS", "APISERVER"] } },
    masterAuthorizedNetworksConfig: { cidrBlocks: [{ cidrBlock: "10.0.0.0/8" }] },
  });
  await gcloud("delete main");
  expect(emulator.get(path)).toBeUndefined();
}, 300_000);

test.concurrent("gcloud's Compute lists, appended to one file, are a seed", async ({ onTestFinished }) => {
  const { home, emulator, run } = await withGcloud(onTestFinished);
  const paths = ["regions/us-central1/addresses/ip", "zones/us-central1-a/instances/vm"].map(
    (path) => `projects/${PROJECT}/${path}`,
  );
  const objects = paths.map((path) => emulator.add(path));
  const kinds = ["instances", "disks", "addresses", "networks", "networks subnets"];
  const lists = await Promise.all(kinds.map((kind) => run(`compute ${kind} list --format=json`)));
  writeFileSync(join(home, "seed.json"), lists.join(""));
  const notes = [];
  const copy = await startEmulator({ seedFiles: [join(home, "seed.json")], onNote: (note) => notes.push(note) });
  onTestFinished(() => copy.close());
  expect(notes).toEqual([expect.stringMatching(/^Loaded \d+ objects/)]);
  for (const [index, path] of paths.entries()) {
    const withoutFingerprints = JSON.parse(
      JSON.stringify(objects[index], (key, value) => (key === "fingerprint" ? undefined : value)),
    );
    expect(copy.get(path)).toMatchObject(withoutFingerprints);
  }
}, 300_000);

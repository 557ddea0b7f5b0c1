// Google's own client, which knows nothing of our emulator, does its everyday work on it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { seal } from "../../../src/cli/seal.ts";
import { startEmulator } from "../../../src/emulator/index.ts";
import { PROJECT, watchCalls, ZONE } from "../../support/driver.ts";
import { start } from "../../support/process.ts";
import { program } from "../../support/programs.ts";

async function openGcloud(onTestFinished) {
  const executable = await program("google-cloud-sdk");
  const emulator = await startEmulator();
  const home = mkdtempSync(join(tmpdir(), "steady-"));
  const sealed = await seal({ home, emulatorUrl: emulator.url, path: [dirname(executable)] });
  onTestFinished(async () => {
    await Promise.all([sealed.close(), emulator.close()]);
    rmSync(home, { recursive: true, force: true });
  });
  const env = { ...sealed.env, CLOUDSDK_CORE_PROJECT: PROJECT, CLOUDSDK_COMPUTE_ZONE: ZONE };

  /** What the command prints, and the mutations that it sends. */
  async function gcloud(command: string) {
    const watched = watchCalls(emulator);
    const { code, stdout, output } = await start(executable, [...command.split(" "), "--quiet", "--format=json"], {
      env,
    }).done;
    const failed = emulator.calls.filter(({ status }) => status !== 200).map(({ verb, path }) => `${verb} ${path}`);
    expect(code, `gcloud ${command}\n${output}\n${failed.join("\n")}`).toBe(0);
    return { printed: JSON.parse(stdout || "null"), ...watched() };
  }
  return { gcloud, emulator };
}

const VM = `projects/${PROJECT}/zones/${ZONE}/instances/web`;

test.concurrent("gcloud creates, lists, describes, stops, changes and deletes a VM", async ({ onTestFinished }) => {
  const { gcloud, emulator } = await openGcloud(onTestFinished);
  await gcloud("compute instances create web --machine-type=e2-small --labels=team=a --tags=http");
  expect((await gcloud("compute instances list")).printed).toMatchObject([
    { name: "web", status: "RUNNING", labels: { team: "a" }, tags: { items: ["http"] } },
  ]);
  await gcloud("compute instances stop web");
  await gcloud("compute instances set-machine-type web --machine-type=n2-standard-2");
  const { printed } = await gcloud("compute instances describe web");
  expect(printed).toMatchObject({ status: "TERMINATED", machineType: expect.stringMatching(/\/n2-standard-2$/) });
  expect(printed.networkInterfaces[0].accessConfigs[0]).not.toHaveProperty("natIP");
  await gcloud("compute instances delete web");
  expect(emulator.get(VM)).toBeUndefined();
  expect(emulator.list(`projects/${PROJECT}/zones/${ZONE}/disks`)).toEqual([]);
});

test.concurrent("gcloud makes the changes that no recording shows", async ({ onTestFinished }) => {
  const { gcloud, emulator } = await openGcloud(onTestFinished);
  const network = `projects/${PROJECT}/global/networks/vpc`;
  emulator.add(network);
  emulator.add(`projects/${PROJECT}/regions/us-central1/subnetworks/dual`, {
    network,
    ipCidrRange: "10.7.0.0/24",
    stackType: "IPV4_IPV6",
    ipv6AccessType: "EXTERNAL",
  });
  emulator.add(VM, {
    machineType: "n2-standard-2",
    minCpuPlatform: "Intel Cascade Lake",
    serviceAccounts: [{ email: "default", scopes: [] }],
    networkInterfaces: [{ accessConfigs: [{}] }],
    scheduling: { provisioningModel: "SPOT", maxRunDuration: { seconds: "600" }, hostErrorTimeoutSeconds: 120 },
  });
  const nic = () => emulator.get(VM).networkInterfaces[0];

  await gcloud("compute instances update-access-config web --public-ptr --public-ptr-domain=web.example.com.");
  expect(nic().accessConfigs).toMatchObject([{ setPublicPtr: true, publicPtrDomainName: "web.example.com." }]);
  emulator.edit(VM, (vm) => Object.assign(vm, { status: "TERMINATED" }));

  await gcloud(
    "compute instances network-interfaces update web --network=vpc --subnetwork=dual --stack-type=IPV4_IPV6 --ipv6-network-tier=PREMIUM",
  );
  expect(nic()).toMatchObject({
    networkIP: expect.stringMatching(/^10\.7\.0\./),
    ipv6AccessConfigs: [{ type: "DIRECT_IPV6" }],
  });

  // It sends only what changes, and a null for what goes. So the method merges.
  const { requests } = await gcloud(
    "compute instances set-scheduling web --no-preemptible --provisioning-model=STANDARD --clear-instance-termination-action --clear-max-run-duration",
  );
  expect(requests.map(({ body }) => body)).toEqual([
    { preemptible: false, provisioningModel: "STANDARD", instanceTerminationAction: null, maxRunDuration: null },
  ]);
  expect(emulator.get(VM).scheduling).toEqual({
    preemptible: false,
    provisioningModel: "STANDARD",
    automaticRestart: false,
    onHostMaintenance: "TERMINATE",
    hostErrorTimeoutSeconds: 120,
  });

  await gcloud("compute instances set-service-account web --no-service-account --no-scopes");
  await gcloud("compute instances update web --min-cpu-platform=");
  expect(emulator.get(VM)).not.toHaveProperty("serviceAccounts");
  expect(emulator.get(VM)).not.toHaveProperty("minCpuPlatform");

  const disk = `projects/${PROJECT}/zones/${ZONE}/disks/fast`;
  emulator.add(disk, { type: `zones/${ZONE}/diskTypes/hyperdisk-balanced`, sizeGb: "100" });
  await gcloud("compute disks update fast --provisioned-iops=4000 --provisioned-throughput=300");
  expect(emulator.get(disk)).toMatchObject({ provisionedIops: "4000", provisionedThroughput: "300" });
});

test.concurrent("gcloud creates and updates a node pool", async ({ onTestFinished }) => {
  const { gcloud, emulator } = await openGcloud(onTestFinished);
  const pool = `projects/${PROJECT}/locations/${ZONE}/clusters/demo/nodePools/web`;
  await gcloud("container node-pools create web --cluster=demo --num-nodes=2 --node-labels=team=a");
  expect(emulator.nodeCount(pool)).toBe(2);
  await gcloud("container node-pools update web --cluster=demo --node-taints=dedicated=web:NoSchedule");
  await gcloud("container node-pools update web --cluster=demo --machine-type=e2-standard-4");
  expect((await gcloud("container node-pools describe web --cluster=demo")).printed.config).toMatchObject({
    machineType: "e2-standard-4",
    labels: { team: "a" },
    taints: [{ key: "dedicated", value: "web", effect: "NO_SCHEDULE" }],
  });
});

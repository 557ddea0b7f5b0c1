// The tests of `npm test` that send the widest traffic, run again under watch.ts.
import { expect, vi } from "vitest";
import { VM, vm } from "../../scenarios/parts.ts";
import { succeeded, test } from "../../support/index.ts";
import { available } from "./outside.ts";
import { traffic } from "./traffic.ts";

const CALLED = {
  "compute.addresses": "insert setLabels delete",
  "compute.disks": "insert resize update setLabels addResourcePolicies removeResourcePolicies delete",
  "compute.images": "get getFromFamily list",
  "compute.regionDisks": "insert resize update setLabels delete",
  "compute.snapshots": "insert",
  "compute.zoneOperations": "list wait",
  "compute.instances": [
    "insert update delete stop start startWithEncryptionKey suspend resume attachDisk detachDisk setDiskAutoDelete",
    "addAccessConfig updateAccessConfig deleteAccessConfig updateNetworkInterface addResourcePolicies",
    "removeResourcePolicies setDeletionProtection setLabels setMetadata setTags setMachineResources setMachineType",
    "setMinCpuPlatform setScheduling setServiceAccount updateDisplayDevice updateShieldedInstanceConfig",
  ].join(" "),
  "container.projects.locations.clusters.nodePools": "create update setSize setAutoscaling setManagement delete",
  "container.projects.locations.operations": "get list",
};

if (available("checking Steady's requests and the emulator's replies", "discovery", "discovery-beta")) {
  // The rows of the tables reach every field. Their random mixtures add little here.
  vi.stubEnv("STEADY_RUNS", "1");
  await import("../../properties/vm.test.ts");
  await import("../../properties/storage.test.ts");
  await import("../../properties/region-disk.test.ts");
  await import("../../pool/properties.test.ts");
  await import("../../scenarios/direct.test.ts");
  await import("../../e2e/lifecycle.test.ts");

  test("calls that no table reaches", async ({ direct }) => {
    const key = Buffer.alloc(32, "k").toString("base64");
    const boot_disk = { initialize_params: { image: "debian-12" }, disk_encryption_key_raw: key };
    const config = (machine_type: string, service_account) => ({
      [VM]: vm("web", { machine_type, boot_disk, service_account, allow_stopping_for_update: true }),
      "google_compute_disk.data": { name: "data", size: 10, create_snapshot_before_destroy: true },
      "data.google_compute_image.os": { project: "debian-cloud", filter: "family = debian-12", most_recent: true },
    });
    direct.emulator.inject({ method: "instances.insert", effect: "lostReply" });
    await direct.converge(config("e2-small", { scopes: ["cloud-platform"] }));
    await direct.converge(config("e2-medium", { email: "default", scopes: ["cloud-platform"] }));
    succeeded(await direct.destroy());
  });

  // watch.ts fails the file for any departure. This shows that it saw the traffic.
  test("every kind of change was among the traffic", () => {
    const wanted = Object.entries(CALLED).flatMap(([api, names]) => names.split(" ").map((name) => `${api}.${name}`));
    expect(wanted.filter((id) => !traffic.methods.has(id))).toEqual([]);
  });
}

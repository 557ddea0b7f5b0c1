import { expect } from "vitest";
import { VM, vm } from "../scenarios/parts.ts";
import { PROJECT, REGION, succeeded, test, ZONE } from "../support/index.ts";

const VM_PATH = `projects/${PROJECT}/zones/${ZONE}/instances/web`;
const ADDRESS_PATH = `projects/${PROJECT}/regions/${REGION}/addresses/web-ip`;

test.concurrent("objects are imported with no call, and destroyed in order", async ({ workspace }) => {
  const { emulator } = workspace;
  await workspace.converge(`
    resource "google_compute_address" "ip" {
      name = "web-ip"
    }
    resource "google_compute_instance" "web" {
      name         = "web"
      machine_type = "e2-small"
      tags         = ["http"]
      metadata     = { role = "web" }
      boot_disk {
        initialize_params {
          image = "debian-cloud/debian-12"
        }
      }
      network_interface {
        network = "default"
        access_config {
          nat_ip = google_compute_address.ip.address
        }
      }
    }`);

  const fresh = await workspace.copy();
  fresh.writeFiles({
    "terraform.tfstate": null,
    "import.tf": `
      import {
        to = google_compute_instance.web
        id = "${VM_PATH}"
      }`,
  });
  const command = await fresh.import("google_compute_address.ip", ADDRESS_PATH);
  expect(command.code, command.output).toBe(0);
  const imported = succeeded(await fresh.apply());
  expect(imported).toMatchObject({ calls: [], warnings: [] });
  expect(imported.plan.actions).toEqual({ "google_compute_instance.web": "import" });
  expect(fresh.state("google_compute_instance.web")).toMatchObject({
    id: VM_PATH,
    tags: ["http"],
    metadata: { role: "web" },
  });
  expect(await fresh.expectEmptyPlan()).toEqual([]);

  const destroyed = succeeded(await fresh.destroy());
  expect(destroyed.calls).toEqual(["instances.delete web", "addresses.delete web-ip"]);
  expect(fresh.instances()).toEqual({});
  expect(
    [VM_PATH, ADDRESS_PATH, `projects/${PROJECT}/zones/${ZONE}/disks/web`].filter((path) => emulator.get(path)),
  ).toEqual([]);
  expect([...workspace.sealed.refused, ...fresh.sealed.refused]).toEqual([]);
});

test.concurrent("importing what is not there is an error, and stores nothing", async ({ workspace }) => {
  const { code, output } = await workspace.write({ [VM]: vm("web") }).import(VM, VM_PATH);
  expect(code).toBe(1);
  expect(output).toContain(`No VM has the id "${VM_PATH}"`);
  expect(workspace.instances()).toEqual({});
});

test.concurrent("a bad argument gives its path, its value and what would do", async ({ workspace }) => {
  const network_interface = [{ network: "default", access_config: [{ nat_ip: "1.2.3" }] }];
  const { errors } = await workspace.write({ [VM]: vm("web", { network_interface, max_disruption: "reboot" }) }).plan();
  const error = (path: string, detail: RegExp) => ({
    address: VM,
    summary: `Invalid value for ${path}`,
    detail: expect.stringMatching(detail),
  });
  expect(errors.toSorted((a, b) => a.summary.localeCompare(b.summary))).toEqual([
    error("max_disruption", /"reboot".*live.*interrupt.*restart.*replace/),
    error("network_interface[0].access_config[0].nat_ip", /"1.2.3".*IP/),
  ]);
  expect(workspace.emulator.calls).toEqual([]);
});

test.concurrent("Ctrl-C during a create does not lose the VM", async ({ workspace }) => {
  const insert = workspace.emulator.inject({ method: "instances.insert", effect: "holdOperation" });
  const wait = workspace.emulator.inject({ method: "wait", effect: "holdBefore" });
  const apply = workspace.write({ [VM]: vm("web") }).spawn(["apply", "-auto-approve", "-no-color"]);
  await Promise.race([wait.arrived, apply.done]);
  apply.signalGroup("SIGINT");
  const { output } = await apply.done;
  expect(workspace.state(VM)?.id, output).toBe(VM_PATH);
  insert.release();
  wait.release();
  await workspace.expectEmptyPlan();
  expect(workspace.emulator.mutations().map(({ name }) => name)).toEqual(["insert"]);
});

// What the engines and a config's expressions need of plans and state.
import { expect } from "vitest";
import { test } from "../../support/index.ts";
import { names, nodes, POOL, VM, VM_PATH } from "./parts.ts";

const swapping = (more = {}) => nodes({ linux_node_config: { swap_config: { enabled: true, ...more } } });
const OUTPUT = `output "disabled" {
  value = ${POOL}.node_config[0].linux_node_config[0].swap_config[0].encryption_config[0].disabled
}`;

for (const isAdded of [true, false]) {
  test.concurrent(`an output can index a block of defaults (added later: ${isAdded})`, async ({ workspace }) => {
    if (isAdded) await workspace.converge(swapping());
    workspace.writeFiles({ "outputs.tf": OUTPUT });
    const applied = await workspace.converge(swapping({ encryption_config: { disabled: false } }));
    expect([names(applied), applied.warnings]).toEqual([isAdded ? [] : ["create"], []]);
    expect((await workspace.run(["output", "-json", "disabled"])).stdout.trim()).toBe("false");
    expect(await workspace.expectEmptyPlan()).toEqual([]);
  });
}

/** Each new `round` makes `local.nothing` unknown until the apply, where it is null. */
const withMaps = (round: number, entries: string) => `
resource "terraform_data" "later" {
  input = "round ${round}"
}
locals {
  nothing = terraform_data.later.output == "" ? "something" : null
}
resource "google_compute_instance" "vm" {
  name         = "web"
  machine_type = "e2-small"
  labels       = { ${entries} }
  metadata     = { ${entries} }
  boot_disk {
    initialize_params {
      image  = "debian-cloud/debian-12"
      labels = { ${entries} }
    }
  }
  network_interface {
    network = "default"
  }
}`;

for (const engine of ["tofu", "terraform"] as const) {
  test.concurrent(`an unknown map entry may prove null (${engine})`, async ({ open }) => {
    const workspace = await open({ engine });
    expect(names(await workspace.converge(withMaps(1, 'a = "1", b = "2", c = local.nothing')))).toEqual(["insert"]);
    expect(names(await workspace.converge(withMaps(2, 'a = "1", b = "2", c = local.nothing')))).toEqual([]);
    const removed = await workspace.converge(withMaps(3, 'a = "1", b = local.nothing'));
    expect(names(removed).sort()).toEqual(["setLabels", "setLabels", "setMetadata"]);
    expect(workspace.emulator.get(VM_PATH).metadata.items).toEqual([{ key: "a", value: "1" }]);
    expect(workspace.state(VM).labels).toEqual({ a: "1" });
    await workspace.expectEmptyPlan();
  });
}

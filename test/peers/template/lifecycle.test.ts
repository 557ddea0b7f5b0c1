// What the real engine lets Steady know of a replacement's name and order.
import { expect } from "vitest";
import { succeeded, test } from "../../support/index.ts";
import { addGroup, FAMILY, TEMPLATE } from "../../template/parts.ts";

const config = (name: string, machineType: string, lifecycle = "") => `
  locals { name = "${name}" }
  resource "google_compute_instance_template" "web" {
    name         = local.name
    machine_type = "${machineType}"
    disk { source_image = "${FAMILY}" }
    network_interface { network = "default" }
    lifecycle {
      create_before_destroy = true
      ${lifecycle}
    }
  }`;

test("create_before_destroy helps only under another name, also one that ignore_changes hides", async ({
  workspace,
}) => {
  await workspace.converge(config("one", "e2-small"));
  addGroup(workspace.emulator, workspace.state(TEMPLATE).id);
  const doubt = [{ summary: expect.stringContaining('is replaced, and group "fleet"') }];
  expect((await workspace.write(config("one", "e2-medium")).plan()).warnings).toMatchObject(doubt);
  const { actions, warnings } = succeeded(
    await workspace.write(config("two", "e2-medium", "ignore_changes = [name]")).plan(),
  );
  expect([actions, warnings]).toEqual([{ [TEMPLATE]: "replace" }, []]);
});

// The ways in which the real OpenTofu could be led to destroy an object that it was to keep.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { readStream } from "../support/engine-output.ts";
import { PROJECT, succeeded, test, type Workspace, ZONE } from "../support/index.ts";

const VM = "google_compute_instance.vm";
const PATH = `projects/${PROJECT}/zones/${ZONE}/instances/web`;
const hcl = (label: string, more: string) => `
resource "google_compute_instance" "${label}" {
  name         = "web"
  machine_type = "e2-small"
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface { network = "default" }
  ${more}
}`;
const CREATE_FIRST = hcl("vm", "lifecycle { create_before_destroy = true }");

const apply = async (workspace: Workspace, ...args: string[]) =>
  readStream(await workspace.run(["apply", "-auto-approve", "-json", ...args]));
const writes = ({ emulator }: Workspace) => emulator.mutations().map(({ name }) => name);
const summaries = ({ errors }) => errors.map(({ summary }) => summary);
const EXISTS = `VM "web" in ${ZONE} already exists`;

// The folder that made the VM still has its journal entry, since no plan has run there since.
test.concurrent.for(["-replace", "taint"])(
  "create_before_destroy after %s keeps the VM, with a plan made elsewhere",
  async (how, { workspace }) => {
    succeeded(await apply(workspace.write(CREATE_FIRST)));
    expect(readdirSync(join(workspace.dir, ".terraform", "steady"))).toHaveLength(1);
    if (how === "taint") {
      const state = JSON.parse(readFileSync(join(workspace.dir, "terraform.tfstate"), "utf8"));
      state.resources[0].instances[0].status = "tainted";
      workspace.writeFiles({ "terraform.tfstate": JSON.stringify(state) });
    }
    const plan = await (await workspace.copy()).plan(...(how === "taint" ? [] : [`-replace=${VM}`]));
    expect(plan.actions).toEqual({ [VM]: "replace" });

    expect(summaries(await apply(workspace, plan.file))).toEqual([EXISTS]);
    expect(writes(workspace)).toEqual(["insert"]);
    expect(workspace.state(VM).instance_id).toBe(workspace.emulator.get(PATH)?.id);
  },
);

test.concurrent("create_before_destroy keeps the new VM if the old one vanished after the plan", async ({
  workspace,
}) => {
  succeeded(await apply(workspace.write(CREATE_FIRST)));
  workspace.emulator.remove(PATH);
  const { warnings } = succeeded(await apply(workspace, "-refresh=false", `-replace=${VM}`));
  expect(warnings.map(({ summary }) => summary)).toContain(`VM "web" in ${ZONE} was gone already`);
  expect(writes(workspace)).toEqual(["insert", "insert"]);
  expect(workspace.state(VM).instance_id).toBe(workspace.emulator.get(PATH)?.id);
});

test.concurrent("of two resources with one name, only one ever gets the VM", async ({ workspace }) => {
  workspace.write(hcl("one", "") + hcl("two", ""));
  for (const _run of [1, 2]) {
    expect(summaries(await apply(workspace))).toEqual([EXISTS]);
    expect(Object.keys(workspace.instances())).toHaveLength(1);
  }
  expect(writes(workspace)).toEqual(["insert"]);
});

test.concurrent("-replace of a protected VM fails the plan", async ({ workspace }) => {
  succeeded(await apply(workspace.write(hcl("vm", "deletion_protection = true"))));
  expect(summaries(await workspace.plan(`-replace=${VM}`))).toEqual([
    `VM "web" in ${ZONE} cannot be replaced, as it may not be deleted`,
  ]);
});

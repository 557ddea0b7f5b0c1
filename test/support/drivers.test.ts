import { expect } from "vitest";
import { VM, vm } from "../scenarios/parts.ts";
import { PROJECT, succeeded, test, unknown, ZONE } from "./index.ts";

const VM_PATH = `projects/${PROJECT}/zones/${ZONE}/instances/web`;
// Text that an engine would take for its own template syntax.
const SCRIPT = `echo \${HOME} %{x}`;

test("a workspace fails on a plan that is not empty, and on an apply that departs from its plan", async ({
  workspace,
}) => {
  workspace.write({ [VM]: vm("web", { metadata: { role: unknown("web"), script: SCRIPT } }) });
  await expect(workspace.expectEmptyPlan()).rejects.toThrow(/not empty.*metadata += \(known after apply\)/s);

  const plan = await workspace.plan();
  const json = async () => JSON.parse(JSON.stringify(await plan.json()).replaceAll("e2-small", "e2-micro"));
  await expect(workspace.applyPlan({ ...plan, json })).rejects.toThrow(
    `departed from its plan:\n${VM}.machine_type: planned "e2-micro", applied "e2-small"`,
  );
  expect(workspace.state(VM).metadata).toEqual({ role: "web", script: SCRIPT });
});

test("the direct driver imports, sees drift, and destroys", async ({ direct, openDirect }) => {
  const config = { [VM]: vm("web", { tags: ["http"] }) };
  await direct.converge(config);
  const other = (await openDirect({ emulator: direct.emulator })).write(config);
  succeeded(await other.import(VM, VM_PATH));
  await other.expectEmptyPlan();

  direct.emulator.edit(VM_PATH, (live) => Object.assign(live.tags, { items: ["ssh"] }));
  await expect(direct.expectEmptyPlan()).rejects.toThrow(/not empty.*tags/s);
  expect(direct.state(VM).tags).toEqual(["http"]);
  expect((await (await direct.copy()).converge()).calls).toEqual(["instances.setTags web"]);

  expect((await direct.destroy()).calls).toEqual(["instances.delete web"]);
  expect(direct.state(VM)).toBeUndefined();
});

test("a create that says it is unfinished is not held to its plan", async ({ workspace, direct }) => {
  const address = "google_compute_address.ip";
  for (const driver of [workspace, direct]) {
    driver.emulator.inject({ method: "addresses.setLabels", effect: "permission" });
    const { warnings } = await driver.converge({ [address]: { name: "ip", labels: { team: "red" } } });
    expect(warnings).toMatchObject([{ address, summary: expect.stringContaining("is not finished") }]);
    expect((await driver.plan()).actions).toEqual({ [address]: "update" });
  }
});

// The Python example, run by Pulumi's own Python language host, with the SDK that the manual says to generate.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { explain } from "../../../src/explain/report.ts";
import { PROJECT, succeeded, ZONE } from "../../support/driver.ts";
import { built, program } from "../../support/programs.ts";
import { SOURCES } from "../../support/providers.ts";
import { CHECKOUT, test } from "./stack.ts";

/** The language host comes without the `pulumi` library, and conda-forge has no package of that. */
const PYTHON = process.env.STEADY_PYTHON;
const EXAMPLE = join(CHECKOUT, "examples/pulumi-python");
const VMS = `projects/${PROJECT}/zones/${ZONE}/instances`;

test("the Python example is created, changed live, held to its cap and destroyed", async ({ stack, skip }) => {
  if (!PYTHON) return skip("Set STEADY_PYTHON to a Python that has pulumi, parver and setuptools.");
  const { emulator, env, dir } = stack;
  env.PATH += delimiter + dirname(await program("pulumi-sdk-python"));
  const site = join(dir, "site");
  Object.assign(env, { PULUMI_PYTHON_CMD: PYTHON, PYTHONPATH: site, PIP_NO_INDEX: "1" });
  const run = async (command: string, ...args: string[]) => {
    const { code, output } = await stack.launch(command, args).done;
    expect(code, output).toBe(0);
  };

  const plugin = join(built().dist, "pulumi/plugin/pulumi-resource-steady");
  await run(plugin, "install");
  await stack.command("package", "gen-sdk", plugin, "--language", "python", "--out", "sdk");
  await run(PYTHON, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, "./sdk/python");
  cpSync(join(EXAMPLE, "__main__.py"), join(dir, "__main__.py"));
  // The stack belongs to the project "test".
  const project = readFileSync(join(EXAMPLE, "Pulumi.yaml"), "utf8").replace(/^name: .*/, "name: test");
  writeFileSync(join(dir, "Pulumi.yaml"), project);

  await stack.up();
  const [created] = emulator.list(VMS);
  const { name, id } = created;
  expect(created).toMatchObject({ labels: { cost_centre: "web" }, disks: [{ boot: true }, { boot: false }] });
  succeeded(await stack.run("preview", "--refresh", "--expect-no-changes"));

  await stack.command("config", "set", "public", "true");
  expect((await stack.up()).calls).toEqual([`instances.addAccessConfig ${name}`]);
  const [live] = emulator.list(VMS);
  expect(live).toMatchObject({ id, status: "RUNNING" });
  expect(stack.resource("test-dev").outputs).toEqual({ name, ips: [live.networkInterfaces[0].accessConfigs[0].natIP] });

  await stack.command("config", "set", "machineType", "e2-medium");
  const { failed, errors } = explain(await stack.previewJson(), { steadySource: SOURCES.steady });
  expect([failed, errors[0].message]).toEqual([true, expect.stringContaining('above maxDisruption = "interrupt"')]);

  succeeded(await stack.run("destroy"));
  expect([...emulator.list(VMS), ...emulator.list(VMS.replace("instances", "disks"))]).toEqual([]);
  expect(stack.sealed.refused).toEqual([]);
});

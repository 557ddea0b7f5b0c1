import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { commandLine } from "../support/steady.ts";

test("the tour shows OpenTofu's output and the calls at each stop, and leaves nothing behind", async () => {
  const { steady, tmp } = await commandLine();
  const { code, output } = await steady("demo").done;
  expect(code, output).toBe(0);

  const stop = (title: string) => output.split(/^== \d+ of \d+: /m).find((text) => text.startsWith(title));
  expect(stop("Create a VM")).toMatch(/Apply complete! Resources: 1 added.*POST \S+\/instances\n/s);
  expect(stop("Plan again")).toMatch(/No changes\..*something: none/s);
  expect(stop("A live change")).toMatch(/\+ +access_config \{\}\n.*POST \S+\/addAccessConfig/s);
  expect(stop("A live change")).not.toContain("Warning");
  expect(stop("A restart, announced")).toMatch(
    /Warning: .*\(disruption: restart\).*\$ tofu apply.*\/stop\n.*\/setMachineType\n.*\/start\n/s,
  );
  expect(stop("A restart, refused")).toMatch(/Error: .*above max_disruption.*something: none/s);
  expect(stop("Add a node pool")).toMatch(/1 added.*POST \S+\/nodePools\n/s);
  expect(stop("A failed update")).toMatch(/Error: Could not update.*DeployPatch failed/s);
  expect(stop("It stays planned")).toMatch(/unfinished update.*1 changed.*PUT \S+\/nodePools\/workers/s);
  expect(stop("A node roll")).toMatch(/\(disruption: restart\).*3\s+nodes.*1 changed, 0 destroyed/s);
  expect(stop("Clean up")).toMatch(/DELETE \S+\/instances\/web/);
  expect(output).not.toContain("\x1b[");
  expect(readdirSync(tmp)).toEqual([]);
});

test("Ctrl-C ends the tour and leaves nothing behind", async () => {
  const { steady, tmp } = await commandLine();
  const demo = steady("demo");
  await demo.waitFor(/Creating\.\.\./);
  demo.signalGroup("SIGINT");
  const { code, output } = await demo.done;
  expect(code, output).toBe(130);
  expect(output).not.toContain("That was the tour");
  expect(readdirSync(tmp)).toEqual([]);
});

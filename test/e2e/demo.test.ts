import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { mostDownAtOnce, timeline } from "../../src/cli/demo/outages.ts";
import { seal } from "../../src/cli/seal.ts";
import { start } from "../support/process.ts";
import { built } from "../support/programs.ts";
import { commandLine } from "../support/steady.ts";

test("the tour shows a few lines of OpenTofu's output and the calls at each stop, and leaves nothing behind", async () => {
  const { steady, tmp } = await commandLine();
  const { code, output } = await steady("demo").done;
  expect(code, output).toBe(0);

  const stop = (title: string) => output.split(/^== \d+ of \d+: /m).find((text) => text.startsWith(title));
  expect(stop("Create a VM")).toMatch(/will be created.*Apply complete! Resources: 1 added.*web: insert\n/s);
  expect(stop("Plan again")).toMatch(/No changes\..*something: none/s);
  expect(stop("A live change")).toMatch(/\+ +access_config \{\}\n.*web: addAccessConfig\n/s);
  expect(stop("A live change")).not.toContain("Warning");
  expect(stop("A restart, announced")).toMatch(
    /~ machine_type = "e2-small" -> "e2-medium".*\(disruption: restart\).*\$ tofu apply.*web: stop, setMachineType, start\n/s,
  );
  expect(stop("A restart, refused")).toMatch(/Error: .*above max_disruption.*something: none/s);
  expect(stop("Add a node pool")).toMatch(/1 added.*workers: create\n/s);
  expect(stop("A failed update")).toMatch(/Error: Could not update.*DeployPatch failed/s);
  expect(stop("It stays planned")).toMatch(/unfinished update.*1 changed.*workers: update\n/s);
  expect(stop("A node roll")).toMatch(/\(disruption: restart\).*3\s+nodes.*1 changed, 0 destroyed/s);
  expect(stop("A quorum, resized")).toMatch(
    /Rollout: group service=db.*\(and 2 more like it\).*3 changed.*saw it: 1\n( +db-\d +[.#]+ +down from \S+ s to \S+ s\n){3}/s,
  );
  expect(stop("A sick member")).toMatch(
    /VM "(db-\d)" in \S+ did not become ready.*something:\n +\1: stop, setMachineType, start\n\n.*\1 +#+ .*still is\n/s,
  );
  expect(output).not.toMatch(/known after apply|Refreshing state|unchanged attributes/);
  expect(output).not.toContain("\x1b[");
  expect(readdirSync(tmp)).toEqual([]);
});

test("Ctrl-C ends the tour and leaves nothing behind", async () => {
  const { steady, tmp } = await commandLine();
  const demo = steady("demo");
  await demo.waitFor(/Plan: 1 to add/);
  demo.signalGroup("SIGINT");
  const { code, output } = await demo.done;
  expect(code, output).toBe(130);
  expect(output).not.toContain("That was the tour");
  expect(readdirSync(tmp)).toEqual([]);
});

test("if OpenTofu cannot be installed, the first line says what to do", async () => {
  const { home, tmp } = await commandLine();
  // Outside of the checkout, whose own copy of OpenTofu would be found.
  cpSync(built().dist, join(tmp, "dist"), { recursive: true });
  cpSync(new URL("../../package.json", import.meta.url), join(tmp, "package.json"));
  const { env, close } = await seal({ home });
  onTestFinished(close);
  const demo = start(process.execPath, [join(tmp, "dist/cli.js"), "demo"], { env: { ...env, PATH: tmp } });
  const { code, output } = await demo.done;
  expect(code, output).toBe(1);
  expect(output).toMatch(/^error: The tour needs OpenTofu\. Install it .* again\.\n {2}its makers' release: .*\n$/m);
});

test("outages that overlap are counted and drawn as such", () => {
  const outage = (vm: string, from: number, to?: number) => ({ vm, from, to });
  const inTurn = [outage("a", 1000, 2000), outage("b", 2000, 3000)];
  const overlapping = [...inTurn, outage("c", 2500)];
  expect([[], inTurn, overlapping].map(mostDownAtOnce)).toEqual([0, 1, 2]);
  expect(timeline(overlapping, 5000)).toEqual([
    "a  ##########..............................  down from 0.0 s to 1.0 s",
    "b  ..........##########....................  down from 1.0 s to 2.0 s",
    "c  ...............#########################  down from 1.5 s, and still is",
  ]);
});

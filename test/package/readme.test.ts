// The README's install commands are run in test/peers/package.
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { built } from "../support/programs.ts";
import { newMachine } from "./machine.ts";
import { blocks, edit, FENCED, page, readme, section } from "./markdown.ts";

async function machineWithSteady() {
  const machine = await newMachine();
  onTestFinished(machine.close);
  symlinkSync(join(built().dist, "cli.js"), join(machine.bin, "steady"));
  return machine;
}

/** In an excerpt, a line of three dots stands for any lines. */
function patternOf(excerpt: string): RegExp {
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(excerpt.split("...\n").map(literal).join("(.*\n)+"));
}

test("following the README gives the plan that it shows", async () => {
  const { install, config, create, resize, plan, shown, explain, cap, refusal, approve } = readme();
  const { work, run, spawn, refused } = await machineWithSteady();
  const save = (text: string) => writeFileSync(join(work, "main.tf"), text);
  const emulator = spawn("steady emulator");
  const [[exports]] = await Promise.all([
    emulator.waitFor(/(^export .*\n)+/m),
    run(install.replace(/^npm .*\n/gm, "")),
  ]);

  save(config);
  expect(await run(exports + create)).toContain("Apply complete! Resources: 1 added");
  const resized = edit(config, resize);
  save(resized);
  expect(await run(exports + plan)).toMatch(patternOf(shown));
  expect(await spawn(explain).done).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^restart +google_compute_instance\.web/),
  });

  const [rolling] = blocks("docs/rollouts.md", "Rolling changes", ["hcl"]);
  const labelled = resized.replace("allow_stopping_for_update", 'labels = { service = "web" }\n$&');
  for (const block of ['provider "steady" {', 'resource "google_compute_instance" "web" {']) {
    save(labelled.replace(block, `$&\n${rolling}`));
    expect(await run(exports + plan)).toContain("Rollout: group service=web");
  }

  save(edit(resized, cap));
  expect(await spawn(exports + plan).done).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(patternOf(refusal)),
  });
  expect(await run(exports + approve)).toContain("Apply complete! Resources: 0 added, 1 changed");
  expect(refused).toEqual([]);
});

test("the README lists the commands that there are, with flags that they have", async () => {
  const { run } = await machineWithSteady();
  const rows = [...section("README.md", "Commands").matchAll(/^\| `steady (\w+).*/gm)];
  const commands = (await run("steady --help")).split("Commands:")[1].match(/(?<=^ {2})(?!help)\w+/gm);
  expect(rows.map(([, name]) => name).sort()).toEqual(commands?.sort());
  for (const [row, name] of rows) {
    for (const flag of row.match(/--[\w-]+/g) ?? []) expect(await run(`steady ${name} --help`)).toContain(flag);
  }
});

test("the npm scripts and the tarball that the docs name exist", () => {
  const { name, version, scripts } = JSON.parse(page("package.json"));
  const named = (page("README.md") + page("docs/development.md")).match(/(?<=npm run )[\w:]+|(?<=npm )(start|test)/g);
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named ?? ["none"]));
  expect(readme().install).toContain(`./${name}-${version}.tgz`);
});

test("the README has no code block that the tests do not know", () => {
  expect([...page("README.md").matchAll(FENCED)].map(([, , code]) => code)).toEqual(Object.values(readme()));
});

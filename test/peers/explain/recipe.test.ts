// The manual's step for CI, as it is written there, through both engines.
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { built, PROJECT, Workspace, ZONE } from "../../support/index.ts";
import { start } from "../../support/process.ts";

const MANUAL = readFileSync(new URL("../../../docs/explain.md", import.meta.url), "utf8");
const [, STEP] = /- name: Explain\n.*?run: \|\n(.*?)\n +- name: Comment/s.exec(MANUAL);

/** Gives the folder what `npm ci` and the set-up step would, and returns a run of the step. */
function runnerIn({ dir, env, executable }: Workspace) {
  const bin = join(dir, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(join(built().dist, "cli.js"), join(bin, "steady"));
  symlinkSync(executable, join(bin, "tofu"));
  const options = { cwd: dir, env: { ...env, PATH: bin + delimiter + env.PATH, NPM_CONFIG_UPDATE_NOTIFIER: "false" } };
  return async () => {
    rmSync(join(dir, "tfplan"), { force: true });
    // GitHub's flags for `shell: bash`.
    const { code } = await start("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", STEP], options).done;
    return { code, comment: readFileSync(join(dir, "report.md"), "utf8") };
  };
}

const vm = (name, type, rest = "") => `resource "google_compute_instance" "${name}" {
  name                      = "${name}"
  machine_type              = "${type}"
  allow_stopping_for_update = true
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface { network = "default" }
  ${rest}
}\n`;

const PROVIDERS = `
variable "cap" { default = "live" }
provider "google" {}
provider "google" {
  alias          = "strict"
  max_disruption = var.cap
}\n`;

const config = (type, token, disk, more = "") =>
  [
    PROVIDERS,
    vm("capped", type, 'max_disruption = "interrupt"'),
    vm("strict", type, "provider = google.strict"),
    vm("lax", type, 'max_disruption = "restart"'),
    vm("drifted", "e2-small", 'max_disruption = "restart"'),
    vm("hushed", "e2-small", `labels = { token = sensitive("${token}") }`),
    `resource "google_compute_disk" "${disk}" { name = "data" }\n`,
    `resource "google_compute_disk" "held" {
      name           = "held"
      description    = "for ${type}"
      max_disruption = "replace"
    }\n`,
    vm("holder", "e2-small", 'max_disruption = "live"'),
    `resource "google_compute_attached_disk" "mount" {
      instance       = google_compute_instance.holder.id
      disk           = google_compute_disk.held.id
      max_disruption = "replace"
    }\n`,
    more,
  ].join("");

/** The lines of the comment for one address. */
const itemIn = (comment, address) => comment.split(/\n(?=- )/).find((item) => item.split("`")[1] === address);

test.concurrent.for(["tofu", "terraform"] as const)("under %s", async (engine, { onTestFinished }) => {
  const workspace = await Workspace.create({ engine });
  onTestFinished(() => workspace.close());
  const step = runnerIn(workspace);
  await workspace.converge(config("e2-small", "hush1", "old"));
  expect(await step()).toEqual({ code: 0, comment: expect.stringContaining("No changes to any object.") });

  workspace.emulator.edit(`projects/${PROJECT}/zones/${ZONE}/instances/drifted`, (held) => {
    held.machineType = held.machineType.replace("e2-small", "e2-micro");
  });
  workspace.write(config("e2-medium", "hush2", "new"));
  // With the caps in force, the provider refuses the same three.
  const refused = (await workspace.plan()).errors.map(({ summary }) => summary.split('"')[1]);
  expect(new Set(refused)).toEqual(new Set(["capped", "holder", "strict"]));

  const { code, comment } = await step();
  const item = (name) => itemIn(comment, `google_compute_instance.${name}`);
  expect(code).toBe(2);
  expect(item("capped")).toMatch(
    /exceeds the maximum.*"e2-small" -> "e2-medium".*Up to interrupt, set on the resource/s,
  );
  expect(item("strict")).toMatch(/exceeds the maximum.*Up to live, set on the provider/s);
  expect(itemIn(comment, "google_compute_disk.held")).toMatch(/exceeds.*this disturbs:\s+- `\w+\.holder`/s);
  expect(item("lax")).toMatch(/^(?!.*exceeds).*Up to restart, set on the resource/s);
  expect(item("drifted")).toMatch(/"e2-micro" -> "e2-small".*This only reverts/s);
  expect(item("hushed")).toContain("`labels.token: (sensitive) -> (sensitive)`");
  expect(comment).not.toMatch(/hush\d/);
  expect(itemIn(comment, "google_compute_disk.old")).toMatch(/exceeds.*`to {3}= google_compute_disk\.new`/s);

  workspace.write(config("e2-medium", "hush2", "old", vm("typo", "e2-smal")));
  expect(await step()).toEqual({
    code: 1,
    comment: expect.stringMatching(/The plan failed.*- Error: .*`google_compute_instance\.typo`.*\*\*restart\*\*/s),
  });

  // The plan shows this cap as its variable, whose value would permit the restart.
  const misread = config("e2-small", "hush1", "old")
    .replace('default = "live"', 'default = "restart"')
    .replace("= var.cap", '= replace(var.cap, "restart", "live")')
    .replace(/("strict"\n +machine_type += )"e2-small"/, '$1"e2-medium"');
  workspace.write(misread);
  expect(await step()).toEqual({
    code: 2,
    comment: expect.stringMatching(/google_compute_instance\.strict.*The plan fails with its caps in force/s),
  });

  // This one saves no plan.
  workspace.write('output "a" { value = var.absent }');
  expect(await step()).toEqual({
    code: 1,
    comment: expect.stringContaining("- Error: Reference to undeclared input variable (main.tf, line 1)"),
  });
  expect(workspace.sealed.refused).toEqual([]);
});

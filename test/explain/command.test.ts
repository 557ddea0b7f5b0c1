import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { SIZE_LIMIT } from "../../src/explain/input.ts";
import { built, test } from "../support/index.ts";
import { planOf, RESIZE } from "./plans.ts";

const dir = mkdtempSync(join(tmpdir(), "steady-"));
afterAll(() => rmSync(dir, { recursive: true }));
const PLAN = JSON.stringify(planOf(RESIZE));
writeFileSync(join(dir, "plan.json"), PLAN);

/** With an empty environment, so with no credentials. */
function explain(args, input: string | Buffer = "") {
  const command = [join(built().dist, "cli.js"), "explain", ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, {
    cwd: dir,
    env: {},
    input,
    encoding: "utf8",
  });
  return { status, stdout, stderr };
}

test("exits with 2 above the maximum, and still prints the report", () => {
  const within = explain(["plan.json", "--max-disruption", "restart"]);
  expect(within).toEqual({ status: 0, stdout: expect.stringMatching(/^restart {4}google_compute/), stderr: "" });
  const above = explain(["-", "--max-disruption", "interrupt", "--format", "markdown"], PLAN);
  expect(above).toEqual({ status: 2, stdout: expect.stringContaining("**exceeds the maximum**"), stderr: "" });
});

test("exits with 1 on an error, and prints no report", () => {
  writeFileSync(join(dir, "huge.json"), "");
  truncateSync(join(dir, "huge.json"), SIZE_LIMIT + 1);
  for (const [args, message] of [
    [[], "Standard input is empty"],
    [["absent.json"], 'Cannot read "absent.json": There is no such file'],
    [["huge.json"], "larger than 256 MiB"],
    [["plan.json", "--max-disruption", "reboot"], "live, interrupt, restart, replace"],
    [["plan.json", "--own-caps", "--allow", "restart"], "Expected ADDRESS=LEVEL"],
    [["plan.json", "--allow", "a.b=restart"], "--allow has no limit to lift"],
    [["plan.json", "--log", "plan.json"], "is not the log of `plan -json`"],
  ]) {
    expect(explain(args)).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
  }
});

test("a large plan gets the report of a small one, up to the size limit on standard input too", () => {
  const padded = (size) => Buffer.alloc(size, " ").fill(PLAN, 0, PLAN.length);
  expect(explain([], padded(SIZE_LIMIT / 8 + 1))).toEqual(explain(["plan.json"]));
  expect(explain([], padded(SIZE_LIMIT + 1)).stderr).toContain("Standard input is larger than 256 MiB");
});

test("--allow takes an address with = in its key", () => {
  const address = 'google_compute_instance.web["a=b"]';
  const args = ["--max-disruption", "live", "--allow", `${address}=restart`, "--allow", `${address}=live`];
  expect(explain(args, JSON.stringify(planOf({ ...RESIZE, address })))).toMatchObject({ status: 0, stderr: "" });
});

test("a failed plan gets its report, and exits with 1 even above the maximum", () => {
  const failed = JSON.stringify({ ...planOf(RESIZE), errored: true });
  const { status, stdout, stderr } = explain(["--format", "json", "--max-disruption", "live"], failed);
  expect([status, stderr]).toEqual([1, expect.stringContaining("is a plan that failed")]);
  expect(JSON.parse(stdout)).toMatchObject({ failed: true, totals: { exceeding: 1 } });
});

const vm = (name, rest = "", type = "e2-small") => `
  name                      = ${name}
  machine_type              = "${type}"
  allow_stopping_for_update = true
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface {
    network = "default"
    access_config {}
  }
  ${rest}
`;
const address = (name, rest = "") => `resource "google_compute_address" "${name}" {\n name = "${name}"\n${rest}\n}\n`;
const module = (type) => ({
  "app/main.tf": `
    terraform {
      required_providers {
        google = { source = "steady.local/gcp/steady" }
      }
    }
    resource "google_compute_instance" "vm" {\n${vm('"app"', "count = 1", type)}}`,
  ".terraform/modules/modules.json": JSON.stringify({ Modules: [{ Key: "app", Source: "./app", Dir: "app" }] }),
});
const CALL = 'module "app" {\n source = "./app"\n for_each = toset(["a.b"])\n}\n';

test("a real plan, with each thing that the engine can do", async ({ workspace }) => {
  workspace.emulator.add("projects/test-project/regions/us-central1/addresses/found");
  const secret = address("secret", 'address_type = "INTERNAL"\n address = sensitive("10.128.0.77")');
  const kept = address("again") + address("bad") + CALL;
  workspace.writeFiles(module("e2-small"));
  workspace.write(`${kept}${secret}${address("old")}${address("left")}${address("first")}`);
  expect(await workspace.run(["apply", "-auto-approve"])).toMatchObject({ code: 0 });

  await workspace.run(["taint", "google_compute_address.bad"]);
  workspace.writeFiles(module("e2-medium")).write(`${kept}${address("found")}
    resource "google_compute_address" "new" { name = "old" }
    resource "google_compute_address" "first" {
      name = "second"
      lifecycle { create_before_destroy = true }
    }
    resource "terraform_data" "other" {}
    moved {
      from = google_compute_address.old
      to   = google_compute_address.new
    }
    removed {
      from = google_compute_address.left
      lifecycle { destroy = false }
    }
    import {
      to = google_compute_address.found
      id = "found"
    }`);
  const plan = await workspace.plan("-replace=google_compute_address.again");
  expect(plan.errors).toEqual([]);
  const { status, stdout } = explain(["--format", "json"], JSON.stringify(await plan.json()));
  const { changes, totals } = JSON.parse(stdout);
  expect(status).toBe(0);
  expect(totals.other_types.create).toBe(1);
  expect(changes).toMatchObject([
    { address: "google_compute_address.again", level: "replace", action_reason: "replace_by_request", causes: [] },
    { address: "google_compute_address.bad", level: "replace", action_reason: "replace_because_tainted" },
    { address: "google_compute_address.first", level: "replace", create_before_destroy: true, causes: ["name"] },
    { address: "google_compute_address.secret", action: "delete", loses: ["the reserved IP (sensitive)"] },
    { address: 'module.app["a.b"].google_compute_instance.vm[0]', level: "restart", causes: ["machine_type"] },
    { address: "google_compute_address.left", level: "live", action: "forget", loses: [] },
    { address: "google_compute_address.found", level: "live", action: "import" },
    { action: "move", level: "live", previous_address: "google_compute_address.old" },
  ]);
  expect(explain([plan.file]).stderr).toContain("is a binary plan file");
});

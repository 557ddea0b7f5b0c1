// The installed package as a process, with the stand-in as its child.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { Child } from "../../src/terraform/dropin/child.ts";
import { launchIfNeeded } from "../../src/terraform/dropin/early-start.ts";
import { openInstallation } from "../../src/terraform/dropin/installation.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { pathOf } from "../../src/terraform/wire/service.ts";
import { summaries, unwire, wire } from "./engine.ts";
import { buildStandIn, callsIn, installInto, packageIn, scratch } from "./mirror.ts";

const root = scratch();
const mirror = join(root, "mirror");
const PATIENT = { timeout: 300_000, interval: 20 };
const EMPTY = new Uint8Array();
beforeAll(async () => void (await installInto(mirror, (await buildStandIn(root))())));

let launches = 0;
function launch(folder = packageIn(mirror)) {
  const log = join(root, `${++launches}.log`);
  const env = { PATH: dirname(process.execPath), TMPDIR: root, STAND_IN_LOG: log };
  const steady = new Child(join(folder, "terraform-provider-google"), env, "ignore");
  onTestFinished(() => steady.close());
  const logged = async (method) => {
    await expect.poll(() => callsIn(log).map((call) => call.method), PATIENT).toContain(method);
    return callsIn(log)[0];
  };
  const applySlowly = () => {
    const request = { typeName: "google_thing", prior: wire(null), planned: wire({ name: "slow", id: "a" }) };
    return steady.call(pathOf("ApplyResourceChange"), encodeMessage("ApplyRequest", request));
  };
  return { steady, logged, applySlowly };
}

/** An orphan that nobody reaps stays listed, as a zombie. */
function isRunning(pid: number): boolean {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch (cause) {
    if (cause.status === 1) return false;
    throw cause;
  }
}

test("the upstream does not outlive a SIGKILL of Steady", async () => {
  const { logged, applySlowly } = launch();
  const applied = applySlowly().catch((cause) => cause.message);
  const { pid, parent } = await logged("ApplyResourceChange");
  expect(isRunning(pid)).toBe(true);
  process.kill(parent, "SIGKILL");
  await applied;
  await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
});

test("Ctrl-C ends neither, Stop reaches the upstream's work, and Shutdown ends both", async () => {
  const { steady, logged, applySlowly } = launch();
  const applied = applySlowly();
  const { pid, parent } = await logged("ApplyResourceChange");
  for (const one of [pid, parent]) process.kill(one, "SIGINT");
  await steady.call(pathOf("Stop"), EMPTY);
  expect(unwire(decodeMessage("ApplyReply", await applied).state)).toEqual({ name: "slow", id: "a" });
  await steady.close();
  await expect.poll(() => [pid, parent].filter(isRunning), PATIENT).toEqual([]);
});

test("methods that Steady lacks pass through, with their streams and their statuses", async () => {
  const { steady, logged } = launch();
  const large = Buffer.alloc(3 * 2 ** 20, "x");
  expect(Buffer.concat([large, large]).equals(await steady.call(pathOf("CallFunction"), large))).toBe(true);
  await expect(steady.call(pathOf("OpenEphemeralResource"), EMPTY)).rejects.toMatchObject({
    status: 9,
    message: "Not now.",
  });
  await expect(steady.call(pathOf("Unheard"), EMPTY)).rejects.toMatchObject({ status: 12 });

  // The stand-in keeps this stream open until its caller hangs up.
  const typeName = "google_compute_per_instance_config";
  const [events, hangUp] = [[], new AbortController()];
  const receive = (bytes) => events.push(unwire(decodeMessage("ListEvent", bytes).state)) === 2 && hangUp.abort();
  const listed = steady.stream(
    pathOf("ListResource"),
    encodeMessage("ListRequest", { typeName }),
    receive,
    hangUp.signal,
  );
  await expect(listed).rejects.toThrow();
  expect(events).toEqual(["a", "b"].map((name) => ({ name, id: null, max_disruption: null })));
  await logged("ListResource ended");

  const request = encodeMessage("GenerateConfigRequest", { typeName, state: wire(events[0]) });
  const reply = await steady.call(pathOf("GenerateResourceConfig"), request);
  expect(unwire(decodeMessage("GenerateConfigReply", reply).config)).toEqual(events[0]);
});

test("a mirror can be moved whole, and a package that is copied alone says what is wrong", async () => {
  cpSync(mirror, join(root, "moved"), { recursive: true });
  const moved = launch(packageIn(join(root, "moved"))).steady;
  expect(Buffer.from(await moved.call(pathOf("CallFunction"), Buffer.from("a"))).toString()).toBe("aa");
  cpSync(packageIn(mirror), packageIn(join(root, "alone")), { recursive: true });
  await expect(launch(packageIn(join(root, "alone"))).steady.call(pathOf("GetSchema"), EMPTY)).rejects.toThrow(
    "stands in for hashicorp/google 7.99.0, and cannot find the real one",
  );
});

test.each([
  ['resource "google_compute_network" "a" {}', true],
  ['data "google_project" "a" {}', true],
  ['resource "google_compute_instance_iam_member" "a" {}', true],
  ['resource "google_compute_instance" "a" {}\ndata "google_compute_image" "b" {}', false],
  ['# resource "google_compute_network" "a" {}\nresource "random_id" "b" {}', false],
])("for a module with %j, the upstream starts ahead of need: %s", async (config, starts) => {
  const data = join(root, `data-${++launches}`);
  mkdirSync(join(data, "modules"), { recursive: true });
  writeFileSync(join(data, "modules/modules.json"), JSON.stringify({ Modules: [{ Dir: data }] }));
  writeFileSync(join(data, "main.tf"), config);
  const env = { TMPDIR: root, TF_DATA_DIR: data, STAND_IN_LOG: join(data, "log") };
  const child = launchIfNeeded(openInstallation(packageIn(mirror)), env);
  await child?.close();
  expect(child !== undefined).toBe(starts);
});

test("once a delete has begun, the run needs no file that an install of another build would remove", async () => {
  cpSync(mirror, join(root, "reinstalled"), { recursive: true });
  const folder = packageIn(join(root, "reinstalled"));
  const { steady } = launch(folder);
  const deletion = { typeName: "google_thing", prior: wire({ name: "old", id: "a" }), planned: wire(null) };
  await steady.call(pathOf("ApplyResourceChange"), encodeMessage("ApplyRequest", deletion));
  for (const name of readdirSync(folder)) if (name.endsWith(".mjs")) rmSync(join(folder, name));

  const types = ["address", "instance_template", "per_instance_config"].map((name) => `google_compute_${name}`);
  for (const typeName of types) {
    const request = encodeMessage("CheckRequest", { typeName, config: wire({ name: "new" }) });
    const reply = decodeMessage("DiagnosticsReply", await steady.call(pathOf("ValidateResourceTypeConfig"), request));
    expect(summaries(reply), typeName).not.toContain("A file of Steady's is missing");
  }
});

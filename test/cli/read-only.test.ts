import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startEmulator } from "../../src/emulator/index.ts";
import { openClient } from "../../src/provider/client.ts";
import { Upstream } from "../../src/terraform/dropin/upstream.ts";
import { pathOf } from "../../src/terraform/wire/service.ts";
import { openEngine } from "../dropin/engine.ts";
import { buildStandIn, installInto, packageIn, scratch } from "../dropin/mirror.ts";

const root = scratch();
const ZONE = "compute/projects/p/zones/us-central1-a";
const INSERT = { verb: "POST", address: `${ZONE}/disks`, body: { name: "d" } };
const { signal } = new AbortController();

async function connected(env: Record<string, string>) {
  const emulator = await startEmulator();
  onTestFinished(() => emulator.close());
  const open = (more = {}) => openClient({}, { env: { ...emulator.env, ...more }, userAgent: "t", log() {}, pace: 0 });
  return { emulator, client: open(env), writer: open() };
}

test.each(["true", "1", "yes"])("STEADY_READ_ONLY=%s sends no write, and still reads and waits", async (value) => {
  const { emulator, client, writer } = await connected({ STEADY_READ_ONLY: value });
  for (const verb of ["POST", "PUT", "PATCH", "DELETE"]) {
    await expect(client.send({ ...INSERT, verb }, signal)).rejects.toMatchObject({
      kind: "refused",
      message: expect.stringContaining("STEADY_READ_ONLY is set"),
    });
  }
  expect(emulator.calls).toEqual([]);

  const { body } = await writer.send(INSERT, signal);
  const wait = { verb: "POST", address: `${ZONE}/operations/${body.name}/wait`, holdsMs: 0 };
  expect((await client.send(wait, signal)).body.status).toBe("DONE");
  expect((await client.send({ verb: "GET", address: `${ZONE}/disks/d` }, signal)).status).toBe(200);
});

test.each(["", "0", "False"])("STEADY_READ_ONLY=%j lets a write through", async (value) => {
  const { client } = await connected({ STEADY_READ_ONLY: value });
  expect((await client.send(INSERT, signal)).status).toBe(200);
});

test("refused permissions are recorded for both APIs, and rate limits are not", async () => {
  const file = join(mkdtempSync(join(root, "run-")), "denials");
  const { emulator, client } = await connected({ STEADY_DENIALS_FILE: file });
  emulator.inject({ method: "disks.list", effect: "rateLimit" });
  emulator.inject({ method: "instances.list", effect: "permission" });
  emulator.inject({ method: "clusters.get", effect: "permission" });
  const cluster = "container/projects/p/locations/us-central1-a/clusters/demo";
  for (const address of [`${ZONE}/disks`, `${ZONE}/instances`, cluster]) {
    await client.send({ verb: "GET", address }, signal);
  }
  expect(readFileSync(file, "utf8")).toBe("compute.instances.list\ncontainer.clusters.get\n");
});

test("in drop-in mode a plan reaches the upstream, and no apply does", async () => {
  const mirror = join(root, "mirror");
  await installInto(mirror, (await buildStandIn(root))());
  const engine = await openEngine(packageIn(mirror), root, { env: { STEADY_READ_ONLY: "true" } });
  onTestFinished(async () => void (await engine.close()));
  const vm = {
    name: "vm",
    machine_type: "e2-small",
    boot_disk: [{ initialize_params: [{ image: "debian-cloud/debian-12" }] }],
    network_interface: [{ network: "default" }],
  };
  const objects = [
    ["google_thing", { name: "passed-through" }],
    ["google_compute_instance", { ...vm, lineage: "guarded" }],
    ["google_compute_instance", vm],
  ] as const;
  for (const [type, config] of objects) {
    const object = engine.object(type);
    expect(JSON.stringify((await object.apply(config)).diagnostics)).toContain("STEADY_READ_ONLY is set");
    expect(object.state).toBeNull();
  }
  const forwarded = engine.forwarded();
  expect(forwarded).toContain("PlanResourceChange");
  expect(forwarded).not.toContain("ApplyResourceChange");
  expect(engine.emulator.mutations()).toEqual([]);
});

test("an action does not start the upstream", async () => {
  const upstream = new Upstream("theirs", () => expect.fail("It was started."), { STEADY_READ_ONLY: "true" });
  await expect(upstream.stream(pathOf("InvokeAction"), new Uint8Array(), () => {}, signal)).rejects.toThrow(
    "not passed to theirs",
  );
});

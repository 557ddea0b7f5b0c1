import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { buildSeed } from "../../src/cli/seed/build.ts";
import { readState } from "../../src/cli/seed/state.ts";
import { startEmulator } from "../../src/emulator/index.ts";
import { scratch } from "../dropin/mirror.ts";
import { VM, vm } from "../scenarios/parts.ts";
import { built, PROJECT, REGION, ref, start, test, ZONE } from "../support/index.ts";

const root = scratch();
const [IN_PROJECT, IN_ZONE] = [`projects/${PROJECT}`, `projects/${PROJECT}/zones/${ZONE}`];
const IN_REGION = `${IN_PROJECT}/regions/${REGION}`;
const CLUSTER = `${IN_PROJECT}/locations/${ZONE}/clusters/demo`;
const SAMPLE = fileURLToPath(new URL("samples/seed-1.json", import.meta.url));

const stored = (type: string, attributes: object, sensitive_attributes: object[][] = []) => ({
  mode: "managed",
  type,
  instances: [{ attributes, sensitive_attributes }],
});
const stateOf = (...resources: object[]) => JSON.stringify({ version: 4, lineage: "l", resources });
const read = (text: string | Buffer) => readState(Buffer.from(text), "It");
const seedOf = (emulator, state: string) =>
  buildSeed(read(state), { env: emulator.env, signal: new AbortController().signal, onRead() {} });

let files = 0;
function saved(content: string | Buffer): string {
  const file = join(root, `${++files}.json`);
  writeFileSync(file, content);
  return file;
}

async function emulatorWith(...seedFiles: string[]) {
  const emulator = await startEmulator({ seedFiles });
  onTestFinished(() => emulator.close());
  return emulator;
}

test("a second emulator has all that the objects refer to, and an empty plan", async ({ direct, openDirect }) => {
  const { emulator } = direct;
  const around = {
    [`${IN_PROJECT}/global/networks/app`]: { autoCreateSubnetworks: false },
    [`${IN_REGION}/subnetworks/app`]: { network: `${IN_PROJECT}/global/networks/app`, ipCidrRange: "10.1.0.0/24" },
    [`${IN_REGION}/addresses/held`]: {},
    [`${IN_REGION}/resourcePolicies/hours`]: { instanceSchedulePolicy: { timeZone: "UTC" } },
    [`${IN_ZONE}/reservations/booked`]: {},
    [`${IN_PROJECT}/global/snapshots/backup`]: {},
    [`${IN_PROJECT}/global/images/base-1`]: { family: "base" },
  };
  for (const [path, fields] of Object.entries(around)) emulator.add(path, fields);
  const config = {
    "google_compute_disk.data": { name: "data", snapshot: "backup", erase_windows_vss_signature: true },
    [VM]: vm("web", {
      boot_disk: { initialize_params: { image: "family/base" } },
      attached_disk: [{ source: ref("google_compute_disk.data", "id") }],
      network_interface: [
        { subnetwork: "app", access_config: [{ nat_ip: emulator.get(`${IN_REGION}/addresses/held`).address }] },
      ],
      resource_policies: [`${IN_REGION}/resourcePolicies/hours`],
      reservation_affinity: {
        type: "SPECIFIC_RESERVATION",
        specific_reservation: { key: "compute.googleapis.com/reservation-name", values: ["booked"] },
      },
      metadata: { role: "web", note: `${IN_ZONE}/disks/unrelated` },
      partner_metadata: { "test.compute.googleapis.com": JSON.stringify({ entries: { a: "b" } }) },
    }),
    "google_container_node_pool.p": { name: "p", cluster: "demo", location: ZONE, node_count: 2 },
  };
  await direct.converge(config);
  emulator.add(`${IN_PROJECT}/global/images/base-2`, { family: "base" });
  emulator.add(`${IN_ZONE}/disks/unrelated`);
  emulator.clearCalls();

  const state = stateOf(...Object.keys(config).map((address) => stored(address.split(".")[0], direct.state(address))));
  const { seed, notes, complete } = await seedOf(emulator, state);
  expect({ notes, complete }).toEqual({ notes: [], complete: true });
  expect(emulator.calls.filter(({ verb }) => verb !== "GET")).toEqual([]);
  const second = await emulatorWith(saved(JSON.stringify(seed)));
  for (const path of [...Object.keys(around), `${IN_PROJECT}/global/images/base-2`, `${IN_ZONE}/disks/data`]) {
    expect(second.get(path), path).toEqual(emulator.get(path));
  }
  expect(second.get(`${IN_ZONE}/disks/unrelated`)).toBeUndefined();

  const rehearsal = await openDirect({ emulator: second });
  for (const [address, object] of direct.stored) rehearsal.stored.set(address, object);
  await rehearsal.write(config).expectEmptyPlan();
  expect(second.calls.length).toBeGreaterThan(0);
});

test("secrets are withheld, and named", async () => {
  const emulator = await emulatorWith();
  const open = { role: "web", "enable-oslogin": "TRUE" };
  const declared = { marked: "SECRET-1", "db-password": "SECRET-2", pem: "-----BEGIN PRIVATE KEY----- SECRET-3" };
  const items = Object.entries({ ...open, ...declared, added: "SECRET-4" }).map(([key, value]) => ({ key, value }));
  emulator.add(`${IN_ZONE}/instances/web`, { metadata: { items }, description: "Log in with SECRET-1" });
  emulator.add(`${CLUSTER}/nodePools/p`, { config: { metadata: { joiner: "SECRET-5" } } });
  emulator.edit(CLUSTER, (cluster) => Object.assign(cluster, { masterAuth: { clientKey: "SECRET-6" } }));
  const commonInstanceMetadata = { items: [{ key: "k", value: "SECRET-7" }] };
  emulator.inject({
    method: "projects.get",
    effect: { editRead: (p) => Object.assign(p, { commonInstanceMetadata }) },
  });
  const mark = [
    { type: "get_attr", value: "metadata" },
    { type: "index", value: { value: "marked", type: "string" } },
  ];
  const web = { id: `${IN_ZONE}/instances/web`, metadata: { ...open, ...declared } };
  const { seed, notes } = await seedOf(
    emulator,
    stateOf(stored("google_compute_instance", web, [mark]), stored("google_container_cluster", { id: CLUSTER })),
  );
  expect(JSON.stringify({ seed, notes })).not.toContain("SECRET");
  for (const item of items.slice(0, 2)) expect(JSON.stringify(seed)).toContain(JSON.stringify(item));
  const named = notes.find((line) => line.includes("instances/web")).split(/[:,] /);
  expect(named.slice(1).sort()).toEqual(["added", "db-password", "description", "marked", "pem"]);
});

test("the keys of a sensitive map are neither kept nor named", async () => {
  const emulator = await emulatorWith();
  const labels = { "hush-key": "hush-value" };
  const metadata = { items: [{ key: "hush-key", value: "edited since" }] };
  emulator.add(`${IN_ZONE}/instances/web`, { labels: { ...labels, team: "a" }, metadata });
  const marks = ["labels", "metadata"].map((value) => [{ type: "get_attr", value }]);
  const web = { id: `${IN_ZONE}/instances/web`, labels, metadata: labels };
  const { seed, notes } = await seedOf(emulator, stateOf(stored("google_compute_instance", web, marks)));
  expect(JSON.stringify({ seed, notes })).not.toContain("hush");
  expect(JSON.stringify(seed)).toContain('"labels":{"team":"a"}');
  expect(notes.join()).toContain("instances/web: (sensitive)");
});

test("what is gone, forbidden, unserved or beyond the emulator is named, and the rest is kept", async () => {
  const emulator = await emulatorWith();
  for (const name of ["kept", "forbidden", "odd"]) emulator.add(`${IN_ZONE}/disks/${name}`);
  emulator.inject({ method: "disks.list", effect: "permission", times: Infinity });
  emulator.inject({ method: "disks.get", target: "forbidden", effect: "permission", times: Infinity });
  emulator.inject({ method: "disks.get", target: "odd", effect: { rewriteField: "sizeGb", to: true } });
  const disks = ["kept", "forbidden", "odd", "gone"].map((name) => ({ id: `${IN_ZONE}/disks/${name}` }));
  const bucket = stored("google_storage_bucket", { id: "b" });
  const { seed, notes, complete } = await seedOf(
    emulator,
    stateOf(bucket, ...disks.map((disk) => stored("google_compute_disk", disk))),
  );
  expect(seed.objects.map(({ name }) => name)).toEqual(["kept"]);
  expect(complete).toBe(false);
  expect(notes.join("\n")).toMatch(
    /not be read:\n.*forbidden: Required 'compute.disks.get'.*\nLeft out.*\n.*odd: .*\nDo not exist:\n.*gone\n.*\n.*_bucket$/,
  );
});

test("a state is read as backends store it, as `show -json` prints it, and as PowerShell saves it", () => {
  const values = { id: `${IN_ZONE}/disks/d`, description: "é" };
  const raw = stateOf(stored("google_compute_disk", values, [[{ type: "get_attr", value: "description" }]]));
  const resource = { mode: "managed", type: "google_compute_disk", values, sensitive_values: { description: true } };
  const shown = { format_version: "1.0", values: { root_module: { child_modules: [{ resources: [resource] }] } } };
  for (const text of [raw, JSON.stringify(shown), Buffer.from(`\ufeff${raw}\r\n`, "utf16le")]) {
    expect(read(text)).toEqual({
      objects: [{ type: "google_compute_disk", managed: true, values }],
      secrets: ["é"],
      secretKeys: [],
    });
  }
});

test.for([
  ["", "is empty"],
  ['{"version": 4, "password": hunter2}', "is cut off, or is not JSON"],
  ["[]", "is not a state"],
  ['{"version": 5, "resources": []}', "is a state of version 5"],
  ['{"version": 3, "backend": {}}', "only says where the state is"],
  ['{"encrypted_data": ""}', "is encrypted"],
  ['{"format_version": "1.2", "planned_values": {}}', "is a plan, not a state"],
  ['{"version": 3, "deployment": {}}', "is a Pulumi stack"],
  ["[".repeat(100_000) + "]".repeat(100_000), "is nested more than 200 deep"],
])("input %# is refused by its cause", ([text, why]) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ summary: `It ${why}` }));
});

test("the command writes a private file, and says in one line that credentials are missing", async () => {
  const emulator = await emulatorWith(SAMPLE);
  const state = saved(stateOf(stored("google_compute_disk", { id: "projects/shop/zones/us-central1-a/disks/data" })));
  const seed = (env: object, ...args: string[]) =>
    start(process.execPath, [join(built().dist, "cli.js"), "seed", state, ...args], {
      env: { HOME: root, ...emulator.env, ...env },
    }).done;
  const out = join(root, "out.json");
  expect(await seed({}, "--out", out)).toMatchObject({ code: 0, stdout: "" });
  expect(statSync(out).mode & 0o777).toBe(0o600);
  expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject({ version: 1, objects: [{ name: "data" }] });

  // The emulator's variables switch the search for a metadata server off.
  const { code, stdout, stderr } = await seed({ GOOGLE_OAUTH_ACCESS_TOKEN: "" });
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/\nerror: No Google credentials: Run `gcloud auth application-default login`.*\n$/);
});

test("a seed of version 1 loads, and a later one or a state is refused", async () => {
  const emulator = await emulatorWith(SAMPLE);
  expect(emulator.get("projects/123456789012/zones/us-central1-a/disks/data")).toMatchObject({ sizeGb: "20" });
  expect(emulator.get("projects/shop").defaultServiceAccount).toMatch(/^123456789012-compute@/);
  const later = saved(readFileSync(SAMPLE, "utf8").replace('"version": 1', '"version": 2'));
  await expect(emulatorWith(later)).rejects.toThrow("It is of version 2");
  await expect(emulatorWith(saved(stateOf()))).rejects.toThrow("`steady seed` makes a seed from one");
});

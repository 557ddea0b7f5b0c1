// What Google returned to other projects, given to the provider with no emulator in between.

import { expect, test } from "vitest";
import type { Fields } from "../../../src/core/declare/field.ts";
import * as core from "../../../src/core/lifecycle.ts";
import { Activity } from "../../../src/core/relations/activity.ts";
import { Notes } from "../../../src/core/relations/notes.ts";
import { containerFailure, progressOf } from "../../../src/google/api/container-status.ts";
import { computeFailure, isAbout, passingCause } from "../../../src/google/api/errors.ts";
import { dataSourceOf, resourceOf } from "../../support/declarations.ts";
import { available } from "./outside.ts";
import { exchangesIn, objectsIn, recordedFiles, repliesIn } from "./recordings.ts";

const pathOf = (link: string) => link.slice(link.indexOf("projects/"));
const last = (link: string) => link.replace(/.*\//, "");

/** A cloud that holds one object. Its disks and groups were seldom recorded with it, so bare ones stand in. */
function holding(object): core.Runtime {
  const get = async (address: string) => {
    const [, collection, name] = /(\w+)\/([^/]+)$/.exec(address.replace(/\?.*/, "")) ?? [];
    if (name === object.name && object.selfLink.includes(`/${collection}/`)) return { status: "found", body: object };
    const body = { disks: { sizeGb: "10" }, instanceGroupManagers: { targetSize: 1 } }[collection];
    if (body || name === "operations") return { status: "found", body: body ?? {} };
    return { status: "forbidden", message: `${address} was not recorded.` };
  };
  return {
    cloud: { get },
    notes: new Notes(),
    activity: new Activity(),
    journal: { drop() {} },
    defaults: {},
    signal: new AbortController().signal,
    log() {},
  };
}

/** The config that would be written from a state. */
function argumentsIn(fields: Fields, state) {
  const entries = Object.entries(fields).map(([name, { role, kind }]) => {
    const value = role === "output" ? null : (state[name] ?? null);
    if (value === null || !("fields" in kind)) return [name, value];
    const inner = (item) => argumentsIn(kind.fields, item);
    return [name, Array.isArray(value) ? value.map(inner) : inner(value)];
  });
  return Object.fromEntries(entries);
}

const lacksBootDisk = ({ kind, disks = [] }) => kind === "compute#instance" && !disks.some(({ boot }) => boot);

function troublesOf(object) {
  if (lacksBootDisk(object)) return [{ severity: "error", detail: expect.stringContaining("no boot disk attached") }];
  return object.status === "ERROR" ? [{ severity: "warning", summary: expect.stringContaining("is not healthy") }] : [];
}

const READERS = [
  {
    type: "google_compute_instance",
    link: /\/zones\/[^/]+\/instances\/[^/]+$/,
    atLeast: 50,
    state: (vm) => ({
      machine_type: last(vm.machineType),
      current_status: vm.status,
      scheduling: { preemptible: vm.scheduling.preemptible ?? false },
      network_interface: vm.networkInterfaces.map(({ networkIP }) => ({ network_ip: networkIP })),
    }),
  },
  {
    type: "google_compute_instance_template",
    link: /\/global\/instanceTemplates\/[^/]+$/,
    atLeast: 2,
    state: ({ properties: { machineType, disks } }) => ({
      machine_type: machineType,
      disk: disks.map(({ deviceName }) => ({ device_name: deviceName })),
    }),
  },
  {
    type: "google_compute_disk",
    link: /\/zones\/[^/]+\/disks\/[^/]+$/,
    atLeast: 30,
    state: (disk) => ({ size: Number(disk.sizeGb), type: last(disk.type), effective_labels: disk.labels ?? {} }),
  },
  {
    type: "google_compute_region_disk",
    link: /\/regions\/[^/]+\/disks\/[^/]+$/,
    atLeast: 1,
    state: (disk) => ({
      size: Number(disk.sizeGb),
      type: last(disk.type),
      replica_zones: disk.replicaZones.map((zone) => zone.replace("/beta/", "/v1/")),
    }),
  },
  {
    type: "google_compute_address",
    link: /\/regions\/[^/]+\/addresses\/[^/]+$/,
    atLeast: 10,
    state: ({ address, addressType = "EXTERNAL" }) => ({ address, address_type: addressType }),
  },
  {
    type: "google_container_node_pool",
    link: /\/nodePools\/[^/]+$/,
    atLeast: 20,
    state: ({ version, config }) => ({
      version,
      node_config: { machine_type: config.machineType ?? "", disk_size_gb: config.diskSizeGb ?? 0 },
    }),
  },
];

if (available("feeding recorded objects to the provider", "recordings")) {
  const replies = recordedFiles().flatMap(repliesIn);
  const distinct = new Map(replies.flatMap(objectsIn).map((object) => [JSON.stringify(object), object]));
  // A few were edited after they were recorded, and no longer bear the name in their link.
  const objects = [...distinct.values()].filter(({ name, selfLink }) => name === last(selfLink));
  const linked = (link: RegExp) => objects.filter(({ selfLink }) => link.test(selfLink));

  test.for(READERS)("each recorded $type imports, and its own values plan nothing", async (reader) => {
    const resource = resourceOf(reader.type);
    expect(linked(reader.link).length).toBeGreaterThanOrEqual(reader.atLeast);
    for (const object of linked(reader.link)) {
      const id = pathOf(object.selfLink).replace(/zones(\/[^/]+\/clusters)/, "locations$1");
      const { state, memory, diagnostics } = await core.importObject(resource, id, holding(object));
      expect.soft(diagnostics, id).toMatchObject(troublesOf(object));
      if (lacksBootDisk(object)) continue;
      expect.soft(state, id).toMatchObject({ name: object.name, ...reader.state(object) });
      const config = argumentsIn(resource.fields, state);
      const plan = await core.plan(resource, { prior: state, config, memory }, holding(object));
      const calls = plan.changes.filter(({ method }) => !["record", "defer"].includes(method.effect));
      const errors = plan.diagnostics.filter(({ severity }) => severity === "error");
      expect.soft([...errors, ...calls.map(({ path, from, to }) => ({ path, from, to }))], id).toEqual([]);
    }
  });

  test("each recorded image reads through the data source", async () => {
    const images = linked(/\/global\/images\/[^/]+$/);
    expect(images.length).toBeGreaterThan(5);
    for (const image of images) {
      const config = { name: image.name, project: pathOf(image.selfLink).split("/")[1] };
      const { state } = await core.readData(dataSourceOf("google_compute_image"), config, holding(image));
      expect(state).toMatchObject({ self_link: image.selfLink, disk_size_gb: Number(image.diskSizeGb) });
    }
  });

  test("of the finished Compute operations, the four with an error are failures", () => {
    const done = linked(/\/compute\/.*\/operations\//).filter(({ status }) => status === "DONE");
    expect(done.length).toBeGreaterThan(100);
    expect(done.flatMap((operation) => computeFailure(operation) ?? [])).toMatchObject([
      ...Array(3).fill({ kind: "failed", message: expect.stringContaining("RESOURCE_IN_USE_BY_ANOTHER_RESOURCE") }),
      { kind: "missing", message: expect.stringContaining("RESOURCE_NOT_FOUND") },
    ]);
  });

  test("no finished GKE operation is a failure, and their progress is read", () => {
    const done = linked(/container\.googleapis.*\/operations\//).filter(({ status }) => status === "DONE");
    expect(done.length).toBeGreaterThan(10);
    expect(done.flatMap((operation) => containerFailure(operation) ?? [])).toEqual([]);
    expect(done.map(progressOf)).toContain("1 of 1 nodes");
  });

  test("each recorded 404 is taken to be about the object that was asked for", () => {
    const absent = recordedFiles()
      .filter((file) => file.endsWith(".log"))
      .flatMap(exchangesIn)
      .filter(({ path, status }) => path && status === 404);
    expect(absent.length).toBeGreaterThan(40);
    const misread = absent.filter(({ path, reply }) => !isAbout({ status: 404, body: reply }, path));
    expect(misread).toEqual([]);
  });

  test("GKE's failed precondition for a stale fingerprint is not taken for a busy cluster", () => {
    const refusals = replies.filter(({ error }) => error?.status === "FAILED_PRECONDITION");
    expect(refusals).not.toEqual([]);
    for (const body of refusals) expect(passingCause({ status: body.error.code, body })).toBeUndefined();
  });
}

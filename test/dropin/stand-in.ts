// A later release of the real provider, as a process. Its argument is the folder that holds its schemas.
// It has no cloud: an object is whatever was last applied.
// Each call is appended to STAND_IN_LOG. It refuses a value that does not have exactly its schema's attributes.
import { EventEmitter, once } from "node:events";
import { appendFileSync } from "node:fs";
import { equal, isObject, isUnknown, mapValues, UNKNOWN } from "../../src/core/value.ts";
import { shapeOf } from "../../src/terraform/dropin/shape.ts";
import { StatusError } from "../../src/terraform/plugin/grpc.ts";
import { serve } from "../../src/terraform/plugin/serve.ts";
import { METHODS, SERVICE } from "../../src/terraform/wire/layout.ts";
import { pack, unpack } from "../../src/terraform/wire/msgpack.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { openRelease } from "./release-file.ts";

const { env } = process;
/** A double would round it. */
const SERIAL = "9007199254740993";

const { schema, identities } = openRelease(process.argv[2] ?? "");

function check(shape, value) {
  if (!isObject(value)) return;
  const [found, wanted] = [Object.keys(value).sort().join(), Object.keys(shape).sort().join()];
  if (found !== wanted) throw new Error(`The stand-in got the attributes ${found}, and has ${wanted}.`);
  for (const [name, { of }] of Object.entries(shape)) {
    if (typeof of === "object") for (const entry of [value[name]].flat()) check(of, entry);
  }
}

const shapeFor = (method, type) => {
  const owner = method.includes("DataSource") ? schema.dataSources : schema.resources;
  return shapeOf((type ? owner.get(type) : schema.provider).block);
};
const wire = (value) => ({ msgpack: pack(value) });
const problem = (severity, summary) => ({ diagnostics: [{ severity, summary }] });
const PRIVATE = Buffer.from('{"schema_version":"6"}');
const stop = new EventEmitter();

const filled = (value) => {
  if (isUnknown(value)) return null;
  if (Array.isArray(value)) return value.map(filled);
  return isObject(value) ? mapValues(value, filled) : value;
};

const conformed = (shape, value) =>
  mapValues(shape, ({ of, block, holds }, name) => {
    const held = value[name] ?? (block && holds !== "one" ? [] : null);
    return typeof of === "object" && Array.isArray(held) ? held.map((entry) => conformed(of, entry)) : held;
  });

const handlers = {
  GetSchema: () => schema,
  GetResourceIdentitySchemas: () => identities,
  Configure: ({ config }) => {
    if (config.request_reason === "refuse") return problem(1, "No credentials");
    return config.request_reason === "warn" ? problem(2, "Old credentials") : {};
  },
  UpgradeResourceState: ({ stored }, shape) => {
    const held = JSON.parse(
      Buffer.from(stored.json)
        .toString()
        .replace(/(:\s*)(\d{16,})/, '$1"$2"'),
    );
    const own = ["max_disruption", "rollout", "swap_boot_disk", "snapshot_before_delete"].find((name) => name in held);
    if (own) throw new Error(`The stand-in got ${own}.`);
    return { state: wire(conformed(shape, held)) };
  },
  ReadResource: ({ state, ...request }) => {
    const disks = state.attached_disk?.map((disk) => ({ ...disk, bay: `bay of ${disk.device_name}` }));
    const read = { ...state, ...("serial" in state && { serial: SERIAL }), ...(disks && { attached_disk: disks }) };
    if (env.STAND_IN_LINEAGE && "lineage" in read) read.lineage = env.STAND_IN_LINEAGE;
    return { state: wire(read), private: request.private, identity: request.identity };
  },
  PlanResourceChange: ({ prior, proposed }) => {
    const replaces = prior && proposed && !equal(prior.lineage, proposed.lineage);
    // A block that the config leaves out is the server's.
    const kept = (value, name) => (Array.isArray(value) && value.length === 0 ? prior[name] : value);
    const planned = proposed && (prior ? mapValues(proposed, kept) : { ...proposed, id: UNKNOWN });
    const replace = replaces ? [{ steps: [{ attribute: "lineage" }] }, { steps: [{ attribute: "id" }] }] : [];
    return { planned: wire(planned), replace, private: PRIVATE, legacyTypeSystem: true };
  },
  async ApplyResourceChange({ planned }) {
    if (planned?.name === "crash") process.kill(process.pid, "SIGKILL");
    if (planned?.name === "slow") await once(stop, "stop");
    const id = isUnknown(planned?.id) ? `stand-in/${planned.name}` : planned?.id;
    return { state: wire(planned && { ...filled(planned), id }), private: PRIVATE, legacyTypeSystem: true };
  },
  ImportResourceState: ({ typeName, id }, shape) => ({
    objects: [{ typeName, state: wire(conformed(shape, { id, name: id })) }],
  }),
  MoveResourceState: () => problem(1, "No moves"),
  ReadDataSource: ({ config }) => ({ state: wire({ ...config, id: `stand-in/${config.name}` }) }),
  Stop: () => void stop.emit("stop"),
};

function record(entry) {
  if (env.STAND_IN_LOG)
    appendFileSync(env.STAND_IN_LOG, `${JSON.stringify({ pid: process.pid, parent: process.ppid, ...entry })}\n`);
}

async function answer(method, bytes) {
  const request = decodeMessage(METHODS[method][0], bytes);
  const shape = shapeFor(method, request.typeName);
  for (const name of ["config", "state", "prior", "proposed", "planned", "providerMeta"]) {
    if (request[name]) request[name] = unpack(request[name].msgpack, true);
    if (name !== "providerMeta") check(shape, request[name]);
  }
  const { typeName: type, providerMeta: meta } = request;
  record({ method, type, meta, private: request.private && Buffer.from(request.private).toString() });
  return encodeMessage(METHODS[method][1], (await handlers[method]?.(request, shape)) ?? {});
}

const streams = {
  async ListResource(bytes, send, { signal }) {
    const shape = shapeFor("", decodeMessage("ListRequest", bytes).typeName);
    for (const name of ["a", "b"]) send(encodeMessage("ListEvent", { state: wire(conformed(shape, { name })) }));
    await new Promise((done) => signal.addEventListener("abort", done));
    record({ method: "ListResource ended" });
  },
  async GenerateResourceConfig(bytes, send) {
    const { typeName, state } = decodeMessage("GenerateConfigRequest", bytes);
    check(shapeFor("", typeName), unpack(state.msgpack));
    send(encodeMessage("GenerateConfigReply", { config: state }));
  },
  CallFunction: async (bytes, send) => send(Buffer.concat([bytes, bytes])),
  OpenEphemeralResource: () => Promise.reject(new StatusError(9, "Not now.")),
};

const service = new Map(Object.keys(METHODS).map((name) => [`/${SERVICE}/${name}`, (bytes) => answer(name, bytes)]));
// Like the real provider, it does not notice that its parent has gone.
Object.defineProperty(process, "ppid", { value: process.ppid });
void serve({ service, fallback: (path) => streams[path.split("/")[2]], cancel() {}, log() {} }, env);

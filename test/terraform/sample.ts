// A made-up resource with every shape of field, and a cloud in memory, so that these tests outlive any real schema.
import { controls } from "../../src/core/declare/controls.ts";
import { block, blocks, listOf, mapOf, setOf } from "../../src/core/declare/kind.ts";
import { method, replace } from "../../src/core/declare/method.ts";
import { optional, output, required } from "../../src/core/declare/part.ts";
import { bool, integer, text } from "../../src/core/declare/scalars.ts";
import { resetTo } from "../../src/core/declare/unset.ts";
import { InputError } from "../../src/core/diagnostic.ts";
import { Activity } from "../../src/core/relations/activity.ts";
import { Notes } from "../../src/core/relations/notes.ts";
import { schemaReply } from "../../src/terraform/schema.ts";
import { createService } from "../../src/terraform/service.ts";
import { Session } from "../../src/terraform/session.ts";
import { METHODS, SERVICE } from "../../src/terraform/wire/layout.ts";
import { pack, unpack } from "../../src/terraform/wire/msgpack.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { servedFrom } from "./served.ts";

const put = method("put", "live", ({ address, later }) => [
  { name: "put", verb: "PUT", address, body: later(({ request }) => request) },
]);
const [live, fixed] = [{ via: [put] }, { via: [replace] }];
const address = ({ name }) => `widgets/${name}`;

export const widget = {
  type: "sample_widget",
  doc: "A widget.",
  noun: "widget",
  version: 3,
  importIds: ["widgets/{name}"],
  fields: {
    name: required(text, "Its name.", fixed),
    size: optional(integer(), "Its size.", live),
    shiny: optional(bool, "Whether it shines.", { ...live, unset: resetTo(false) }),
    secret: optional(text, "A secret.", { ...live, sensitive: true }),
    notes: optional(listOf(text), "Notes.", live),
    tags: optional(setOf(text), "Tags.", live),
    labels: optional(mapOf(text), "Labels.", live),
    disk: required(block({ image: optional(text, "Its image.", fixed) }), "Its disk."),
    port: optional(
      blocks({ limit: optional(block({ rate: optional(integer(), "Rate.", live) }), "Limit.") }),
      "Ports.",
    ),
    rule: optional(blocks({ key: required(text, "Key.", live) }, { type: "set", max: 4 }), "Rules.", live),
    status: output(block({ phase: output(text, "Phase.") }), "Its status."),
    id: output(text, "Its id."),
    ...controls({ create: "1m" }),
  },
  id: address,
  address,
  label: ({ name }) => `"${name}"`,
  observe: async (value, reader) => (await reader.get(address(value))).body,
  create: ({ address, later }) => ({ name: "insert", verb: "POST", address, body: later(({ request }) => request) }),
  remove: ({ address }) => [{ name: "delete", verb: "DELETE", address }],
};

export const catalogue = {
  provider: { type: "sample", doc: "A provider.", fields: { mood: optional(text, "Its mood.") } },
  resources: [widget],
  dataSources: [
    {
      type: widget.type,
      doc: "A widget that exists.",
      fields: { name: widget.fields.name, size: output(integer(), "Its size."), id: widget.fields.id },
      async find(config, reader) {
        const found = await widget.observe(config, reader);
        if (!found) throw new InputError("No such widget", "Check its name.", ["name"]);
        return found;
      },
    },
  ],
};

/** `wait` stands for the time that an operation takes. */
export function sampleProvider({ wait = async (_signal) => {}, env = {} } = {}) {
  const objects = new Map();
  const dropped = [];
  const journal = {
    read() {},
    write() {},
    idOf() {},
    has() {},
    close() {},
    reopen() {},
    drop: (id) => dropped.push(id),
  };
  const cloud = {
    get: async (at) => (objects.has(at) ? { status: "found", body: objects.get(at) } : { status: "missing" }),
    async submit({ verb, address, body }) {
      if (verb === "DELETE") objects.delete(address);
      else objects.set(address, { ...body, id: address, status: { phase: "ready" } });
      return "operations/1";
    },
    wait: (_operation, { signal }) => wait(signal),
    async trace() {},
  };
  const connections = [];
  const connect = (config, options) => {
    connections.push({ config, ...options });
    return { cloud, journal, notes: new Notes(), activity: new Activity(), defaults: {}, diagnostics: [] };
  };
  const session = new Session({ connect, openJournal: () => journal, version: "1.2.3" }, env, () => {});
  const schema = async () => encodeMessage("SchemaReply", schemaReply(catalogue));
  const service = new Map([[`/${SERVICE}/GetSchema`, schema], ...createService(servedFrom(catalogue), session)]);
  const raw = async (name, bytes) => decodeMessage(METHODS[name][1], await service.get(`/${SERVICE}/${name}`)(bytes));
  const call = (name, request = {}) =>
    raw(name, encodeMessage(METHODS[name][0], { typeName: widget.type, ...request }));
  return { session, service, objects, dropped, connections, raw, call };
}

export async function configured(options) {
  const provider = sampleProvider(options);
  await provider.call("Configure", { config: wire({}) });
  return provider;
}

export const wire = (value) => ({ msgpack: pack(value) });
export const unwire = ({ msgpack }) => unpack(msgpack);
export const json = (value) => Buffer.from(JSON.stringify(value));
export const widgetConfig = (extra = {}) => ({ name: "a", disk: [{ image: "one" }], ...extra });

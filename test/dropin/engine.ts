// The CLI's part, for one object at a time, against drop-in mode in this process and the stand-in in another.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isObject, mapValues } from "../../src/core/value.ts";
import { startEmulator } from "../../src/emulator/index.ts";
import { dataSources, resources } from "../../src/provider/catalogue.ts";
import { connect } from "../../src/provider/connect.ts";
import { openJournal } from "../../src/provider/journal.ts";
import { provider } from "../../src/provider/settings.ts";
import { SCHEMA_FILE } from "../../src/terraform/dropin/files.ts";
import { openInstallation } from "../../src/terraform/dropin/installation.ts";
import { dropIn } from "../../src/terraform/dropin/plugin.ts";
import { shapeOf } from "../../src/terraform/dropin/shape.ts";
import { METHODS } from "../../src/terraform/wire/layout.ts";
import { pack, unpack } from "../../src/terraform/wire/msgpack.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { pathOf } from "../../src/terraform/wire/service.ts";
import { LOCATION_ENV } from "../support/driver.ts";
import { servedFrom } from "../terraform/served.ts";
import { callsIn } from "./mirror.ts";

export const wire = (value) => ({ msgpack: pack(value) });
export const unwire = (value) => (value ? unpack(value.msgpack, true) : null);
export const summaries = ({ diagnostics = [] }) => diagnostics.map(({ summary }) => summary);

/** Every attribute of the schema. Computed ones that the config leaves out come from `prior`, as in a proposal. */
export function whole(shape, value, prior?) {
  return mapValues(shape, ({ of, holds, block, computed }, name) => {
    const given = value[name];
    if (!block) return given ?? (computed ? (prior?.[name] ?? null) : null);
    if (holds === "one") return given ? whole(of, given) : null;
    if (!Array.isArray(given)) return given ?? prior?.[name] ?? [];
    return given.map((entry, index) => whole(of, entry, prior?.[name]?.[index]));
  });
}

/** The CLI refuses a value that lacks an attribute of the schema, or has another. */
function assertShape(shape, value) {
  if (!isObject(value)) return;
  const odd = Object.keys({ ...shape, ...value }).filter((name) => !(name in shape && name in value));
  if (odd.length > 0) throw new Error(`A reply differs from the schema in ${odd}`);
  for (const [name, { of }] of Object.entries(shape)) {
    if (typeof of === "object") for (const entry of [value[name]].flat()) assertShape(of, entry);
  }
}

let sessions = 0;

/** `folder` is an installed package, and `root` a scratch folder. */
export async function openEngine(folder: string, root: string, { settings = {}, env = {}, emulator: shared } = {}) {
  const emulator = shared ?? (await startEmulator());
  const data = join(root, `session-${++sessions}`);
  const log = `${data}.log`;
  const variables = { ...emulator.env, ...LOCATION_ENV, TF_DATA_DIR: data, TMPDIR: root, STAND_IN_LOG: log, ...env };
  const backend = { connect, openJournal, version: "0.0.0" };
  const installation = openInstallation(folder);
  const plugin = dropIn(installation, servedFrom({ provider, resources, dataSources }), backend, variables, () => {});
  const call = async (method, request = {}) =>
    decodeMessage(
      METHODS[method][1],
      await plugin.service.get(pathOf(method))(encodeMessage(METHODS[method][0], request)),
    );
  const schema = decodeMessage("SchemaReply", readFileSync(join(installation.folder, SCHEMA_FILE)));
  const config = wire(whole(shapeOf(schema.provider.block), settings));
  await call("PrepareProviderConfig", { config });
  const configured = await call("Configure", { config });

  let seen = 0;
  /** The calls that reached the stand-in since this was last asked. */
  const forwarded = () => {
    const calls = callsIn(log).slice(seen);
    seen += calls.length;
    return calls.filter(({ type }) => type).map(({ method }) => method);
  };

  function object(typeName: string) {
    const { block, version } = schema.resources.get(typeName);
    const shape = shapeOf(block);
    const checked = (value) => {
      assertShape(shape, unwire(value));
      return unwire(value);
    };
    const keep = (reply) => {
      Object.assign(self, { state: checked(reply.state), private: reply.private, identity: reply.identity });
      return reply;
    };
    const held = () => ({ typeName, private: self.private, identity: self.identity });
    const self = {
      state: null,
      private: undefined,
      identity: undefined,
      validate: (body) => call("ValidateResourceTypeConfig", { typeName, config: wire(whole(shape, body)) }),
      async upgrade(text = JSON.stringify(self.state), from = version) {
        const reply = await call("UpgradeResourceState", {
          typeName,
          version: from,
          stored: { json: Buffer.from(text) },
        });
        return checked(reply.state);
      },
      read: async () => keep(await call("ReadResource", { ...held(), state: wire(self.state) })),
      async import(id) {
        return keep((await call("ImportResourceState", { typeName, id })).objects[0]);
      },
      /** A null body is a destroy. */
      async plan(body) {
        const [prior, config] = [wire(self.state), wire(body && whole(shape, body))];
        const proposed = wire(body && whole(shape, body, self.state));
        const reply = await call("PlanResourceChange", { ...held(), prior, config, proposed });
        return { ...reply, config, value: checked(reply.planned) };
      },
      /** The second plan call of a replacement, or of `-replace`, which gets the bytes of the first. */
      async planCreateHalf(body) {
        const [first, config] = [await self.plan(body), wire(whole(shape, body))];
        return call("PlanResourceChange", {
          typeName,
          prior: wire(null),
          config,
          proposed: config,
          private: first.private,
        });
      },
      async apply(body) {
        const { planned, config, ...plan } = await self.plan(body);
        const refusal = plan.diagnostics?.find(({ severity }) => severity === 1);
        if (refusal) throw new Error(`${refusal.summary}\n${refusal.detail}`);
        const request = {
          typeName,
          prior: wire(self.state),
          planned,
          config,
          private: plan.private,
          identity: plan.identity,
        };
        const reply = keep(await call("ApplyResourceChange", request));
        return { ...reply, diagnostics: [...(plan.diagnostics ?? []), ...(reply.diagnostics ?? [])] };
      },
      privately: () => JSON.parse(Buffer.from(self.private).toString()),
    };
    return self;
  }

  const close = () => Promise.all([plugin.close(), !shared && emulator.close()]);
  return { emulator, schema, configured, call, object, forwarded, calls: () => callsIn(log), close };
}

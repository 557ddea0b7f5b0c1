// The handlers in this process, called in the order in which the engine calls them.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startEmulator } from "../../src/emulator/index.ts";
import { connect } from "../../src/provider/connect.ts";
import { openJournal } from "../../src/provider/journal.ts";
import { catalogue } from "../../src/pulumi/catalogue.ts";
import { Handlers } from "../../src/pulumi/handlers.ts";
import { Session } from "../../src/pulumi/session.ts";
import { LOCATION_ENV, PROJECT, watchCalls, ZONE } from "../support/driver.ts";

export const VMS = `projects/${PROJECT}/zones/${ZONE}/instances`;
export const urnOf = (type: string, name = "web") => `urn:pulumi:dev::test::steady:${type}::${name}`;
export const VM = urnOf("compute:Instance");
export const NO_SEED = new Uint8Array();

export const vm = (more = {}) => ({
  name: "web",
  machineType: "e2-small",
  bootDisk: { initializeParams: { image: "debian-cloud/debian-12" } },
  networkInterfaces: [{ network: "default" }],
  ...more,
});

export async function openEngine(settings = {}) {
  const emulator = await startEmulator();
  const home = mkdtempSync(join(tmpdir(), "steady-"));
  onTestFinished(async () => {
    await emulator.close();
    rmSync(home, { recursive: true });
  });
  const logged: { level: string; text: string }[] = [];
  const env = { ...emulator.env, ...LOCATION_ENV, PULUMI_HOME: home };
  const backend = {
    connect: (config, options) => connect(config, { ...options, pace: 0.01 }),
    openJournal,
    version: "0",
  };

  /** A new process of the provider. */
  async function launch() {
    const session = new Session(catalogue, backend, env, async (level, _, text) => void logged.push({ level, text }));
    const handlers = new Handlers(session);
    await handlers.configure(settings);
    return Object.assign(handlers, { cancel: () => session.cancel() });
  }

  async function create(news, { urn = VM, preview = false, provider = launch() } = {}) {
    const handlers = await provider;
    const { inputs, failures } = await handlers.check(urn, {}, news, NO_SEED);
    if (failures.length > 0) throw new Error(failures[0].reason);
    return handlers.create({ urn, inputs, preview, timeout: 0, isHeard: () => true });
  }

  /** `program` is what the program wrote, where `ignoreChanges` has put old inputs into `news`. */
  async function change(held, news, { urn = VM, ignoreChanges = [], program = news, replaceOnChanges = false } = {}) {
    const handlers = await launch();
    const { inputs } = await handlers.check(urn, held.inputs, news, NO_SEED);
    const request = { urn, id: held.id, olds: held.outputs, oldInputs: held.inputs, news: inputs, ignoreChanges };
    const update = async (preview = false) => {
      const watched = watchCalls(emulator);
      const outputs = await handlers.update({ ...request, preview, timeout: 0 });
      return { id: held.id, inputs, outputs, calls: watched().calls };
    };
    const diff = await handlers.diff(request);
    if (replaceOnChanges || diff.changes.some(({ replaces }) => replaces)) {
      await handlers.check(urn, {}, program, NO_SEED);
    }
    return { ...diff, update };
  }

  const refresh = async (held, urn = VM) => (await launch()).read(urn, held);
  const said = (level: string) => logged.filter((line) => line.level === level).map(({ text }) => text);
  return { emulator, home, launch, create, change, refresh, said };
}

import { expect, test } from "vitest";
import { reveal, secret, textsIn } from "../../src/pulumi/secrets.ts";
import { UNKNOWN_PROPERTY } from "../../src/pulumi/values.ts";
import { NO_SEED, openEngine, VM, VMS, vm } from "./engine.ts";

const hostname = "a.example.com";
const bootDisk = (more = {}, image = "debian-cloud/debian-12") => ({ initializeParams: { image }, ...more });

test.each([{ bootDisk: bootDisk({ autoDelete: false }) }, { deletionPolicy: "ABANDON" }])(
  "what stays behind blocks a replacement only under the same name: %j",
  async (stays) => {
    const { create, change } = await openEngine();
    const generated = { name: undefined, ...stays };
    const replacement = await change(await create(vm(generated)), vm({ ...generated, hostname }));
    expect(replacement).toMatchObject({ deleteFirst: false, changes: [{ path: "hostname", replaces: true }] });
    await expect(change(await create(vm(stays)), vm({ ...stays, hostname }))).rejects.toThrow("cannot be replaced");
  },
);

test("the create is checked with the inputs that ignoreChanges kept from the diff", async () => {
  const { create, change } = await openEngine();
  const program = vm({ hostname, bootDisk: bootDisk({}, "projects/debian-cloud/global/images/gone") });
  const changing = change(await create(vm()), vm({ hostname }), { ignoreChanges: ["bootDisk"], program });
  await expect(changing).rejects.toThrow("Cannot find");
});

test("replaceOnChanges cannot delete a VM whose successor could not be made", async () => {
  const { create, change } = await openEngine();
  const kept = { bootDisk: bootDisk({ autoDelete: false }) };
  const changing = change(await create(vm(kept)), vm({ ...kept, tags: ["a"] }), { replaceOnChanges: true });
  await expect(changing).rejects.toThrow("The disk web stays");
});

test.each(["web", undefined])("a new default zone replaces nothing, and a move is announced: %s", async (name) => {
  const settings = {};
  const { create, change, said } = await openEngine(settings);
  const held = await create(vm({ name }));
  await change(held, vm({ name, hostname }));
  expect(said("warning")).toEqual([expect.stringContaining("is replaced by this change")]);
  Object.assign(settings, { zone: "us-central1-b" });
  expect((await change(held, vm({ name }))).changed).toBe(false);
  await change(held, vm({ name, hostname }));
  expect(said("warning")).toContainEqual(expect.stringContaining("is created elsewhere"));
});

test("a replacement is judged on the live object, not on a stale state", async () => {
  const { create, change, emulator, said } = await openEngine();
  const held = await create(vm({ bootDisk: bootDisk({ autoDelete: false }) }));
  emulator.edit(`${VMS}/web`, (live) => {
    Object.assign(live, { hostname }).disks[0].autoDelete = true;
  });
  const matching = await change(held, vm({ hostname }));
  expect(await matching.update()).toMatchObject({ calls: [], outputs: { hostname } });
  await change(held, vm({ name: "other", bootDisk: bootDisk({ autoDelete: true }) }));
  expect(said("warning")).toEqual([expect.stringContaining("Lost: the boot disk web")]);
});

/** Before it deletes a dependency, the engine asks with the stored inputs, and with no `ignoreChanges`. */
const probe = (provider, { id, inputs, outputs }, property) =>
  provider.diff({
    urn: VM,
    id,
    olds: outputs,
    oldInputs: inputs,
    news: { ...inputs, [property]: UNKNOWN_PROPERTY },
    ignoreChanges: [],
  });

test("drift does not take a VM along with a dependency that is replaced", async () => {
  const { create, refresh, launch, emulator } = await openEngine();
  const created = await create(vm({ hostname, metadata: { peer: "10.0.0.9" } }));
  emulator.edit(`${VMS}/web`, (live) => Object.assign(live, { hostname: "b.example.com" }));
  const { changes } = await probe(await launch(), await refresh(created), "metadata");
  expect(changes.filter(({ replaces }) => replaces)).toEqual([]);
});

test("a new cap fails the preview of a VM that would go with a dependency", async () => {
  const { create, launch } = await openEngine();
  const news = vm({ name: undefined, hostname, bootDisk: bootDisk({ autoDelete: false }) });
  const held = await create(news);
  const preview = async (more) => {
    const provider = await launch();
    expect((await probe(provider, held, "hostname")).changes).toMatchObject([{ replaces: true }]);
    const { inputs } = await provider.check(VM, {}, { ...news, ...more }, NO_SEED);
    return provider.create({ urn: VM, inputs, preview: true, timeout: 0, isHeard: () => true });
  };
  expect((await preview({})).outputs.hostname).toBe(hostname);
  await expect(preview({ maxDisruption: "restart" })).rejects.toThrow('above maxDisruption = "restart"');
});

test("a secret script that someone has edited stays secret", async () => {
  const { create, refresh, emulator } = await openEngine();
  const held = await create(vm({ metadataStartupScript: secret("set -e\nlogin hush-hush\nrun") }));
  const edited = "set -eu\nlogin hush-hush\nrun";
  emulator.edit(`${VMS}/web`, ({ metadata }) => Object.assign(metadata.items[0], { value: edited }));
  const { outputs } = await refresh(held);
  expect(outputs.metadata).toEqual({ "startup-script": secret(edited) });
  expect(reveal(outputs.name)).toBe("web");
});

test("a secret that an import stored in the open is hidden by the next run", async () => {
  const { create, refresh, change } = await openEngine();
  const news = vm({ metadata: { token: secret("hush-hush") } });
  const imported = await refresh({ id: (await create(news)).id, outputs: {}, inputs: {} });
  const next = await change({ ...imported, inputs: news }, news);
  expect(next.changed).toBe(true);
  expect(await next.update()).toMatchObject({ calls: [], outputs: { metadata: news.metadata } });
});

test("so is a secret script, which an import stores among the metadata", async () => {
  const { create, refresh, change } = await openEngine();
  const news = vm({ metadataStartupScript: secret("hush-hush") });
  const { id } = await create(vm({ metadata: { "startup-script": "hush-hush" } }));
  const imported = await refresh({ id, outputs: {}, inputs: {} });
  const next = await change({ ...imported, inputs: news }, news);
  expect(next.changed).toBe(true);
  const held = await next.update();
  expect(textsIn(held.outputs, "plain")).not.toContain("hush-hush");
  expect((await change(held, news)).changed).toBe(false);
});

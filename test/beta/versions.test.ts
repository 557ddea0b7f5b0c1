// Which version of the API an object goes through, and that none of its beta-only settings is lost.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, onTestFinished } from "vitest";
import { names, summaries, VM, VM_PATH, web } from "../peers/answers/parts.ts";
import { vm } from "../scenarios/parts.ts";
import { succeeded, test, unknown } from "../support/index.ts";

const PERIODIC = { scheduling: { maintenance_interval: "PERIODIC" } };
const OTHERS = { "other.example.com": { entries: { key: "value" } } };
const isBeta = ({ path }) => path.startsWith("/compute/beta/");
const betaCalls = ({ emulator }) => emulator.calls.filter(isBeta).map(({ name, target }) => `${name} ${target}`.trim());

function setByOthers({ emulator }) {
  emulator.edit(VM_PATH, (live) => {
    Object.assign(live, { partnerMetadata: OTHERS, postKeyRevocationActionType: "SHUTDOWN" });
    live.scheduling.maintenanceInterval = "PERIODIC";
  });
}

const expectOthersKept = ({ emulator }) =>
  expect(emulator.get(VM_PATH)).toMatchObject({
    partnerMetadata: OTHERS,
    postKeyRevocationActionType: "SHUTDOWN",
    scheduling: { maintenanceInterval: "PERIODIC" },
  });

test("only the VM that sets a beta argument goes through the beta", async ({ direct }) => {
  const both = (more) => ({
    ...web({ ...PERIODIC, ...more }),
    "google_compute_instance.plain": vm("plain", { scheduling: { graceful_shutdown: { enabled: true } }, ...more }),
  });
  await direct.converge(both({}));
  await direct.converge(both({ tags: ["a"] }));
  await direct.expectEmptyPlan();
  expect(new Set(betaCalls(direct))).toEqual(new Set(["get web", "insert web", "setTags web"]));
  expect(direct.state(VM)).toMatchObject({
    self_link: expect.stringContaining("/compute/v1/"),
    network_interface: [{ mac_address: expect.stringMatching(/^42:01:0a:/), network: expect.stringContaining("/v1/") }],
  });
});

test("a fleet in the beta is read from its list", async ({ direct }) => {
  const partner_metadata = { "a.example.com": '{"entries":{"a":1}}' };
  const fleet = [...Array(30).keys()].map((n) => [
    `google_compute_instance.vm${n}`,
    vm(`vm${n}`, { partner_metadata }),
  ]);
  await direct.converge(Object.fromEntries(fleet));
  direct.emulator.clearCalls();
  await direct.expectEmptyPlan();
  expect(betaCalls(direct)).toContain("list");
  expect(direct.emulator.calls.length).toBeLessThan(25);
});

for (const [what, edit, calls] of [
  ["a live one", { description: "new" }, ["update"]],
  ["one in a restart", { advanced_machine_features: { threads_per_core: 1 } }, ["stop", "update", "start"]],
  ["one of a block", { scheduling: { graceful_shutdown: { enabled: true } } }, ["update"]],
] as const) {
  test(`a write of the whole VM keeps the beta settings of others: ${what}`, async ({ direct }) => {
    await direct.converge(web({ machine_type: "n2-standard-2" }));
    setByOthers(direct);
    expect(names(await direct.converge(web({ machine_type: "n2-standard-2", ...edit })))).toEqual(calls);
    expectOthersKept(direct);
    expect(direct.emulator.mutations().filter(isBeta)).toHaveLength(1);
    await direct.expectEmptyPlan();
  });
}

test("without such settings it goes through v1", async ({ direct }) => {
  await direct.converge(web());
  await direct.converge(web({ description: "new" }));
  expect(betaCalls(direct)).toEqual(["get web"]);
});

test("if the beta may not be read, such a write fails before the VM is stopped", async ({ direct }) => {
  await direct.converge(web({ machine_type: "n2-standard-2" }));
  // After the refresh and the first read of the apply.
  const refused = direct.emulator.inject({ method: "instances.get", nth: 3, effect: "permission" });
  const features = { machine_type: "n2-standard-2", advanced_machine_features: { threads_per_core: 1 } };
  const { errors, requests } = await direct.write(web(features)).apply();
  expect(isBeta(await refused.arrived)).toBe(true);
  expect([errors.map(({ detail }) => detail), requests]).toEqual([[expect.stringContaining("would erase")], []]);
});

test("a config's first beta argument leaves those of others, and changes nothing that is so already", async ({
  direct,
}) => {
  await direct.converge(web());
  setByOthers(direct);
  const applied = await direct.converge(web(PERIODIC));
  expect([applied.warnings, applied.requests]).toEqual([[], []]);
  const ours = { "ours.example.com": '{"entries":{"a":1}}' };
  expect(names(await direct.converge(web({ ...PERIODIC, partner_metadata: ours })))).toEqual(["patchPartnerMetadata"]);
  expect(names(await direct.converge(web(PERIODIC)))).toEqual(["patchPartnerMetadata"]);
  expectOthersKept(direct);
  expect(direct.emulator.get(VM_PATH).partnerMetadata).toEqual(OTHERS);
});

test.for([{}, { "a.example.com": '{"entries":{}}' }])(
  "an unknown beta argument may prove to be %j",
  async (value, { direct }) => {
    await direct.converge(web());
    setByOthers(direct);
    await direct.converge(web({ partner_metadata: unknown(value), tags: ["a"] }));
    expect(Object.keys(direct.emulator.get(VM_PATH).partnerMetadata)).toHaveLength(1 + Object.keys(value).length);
    await direct.expectEmptyPlan();
  },
);

test("undoing an edit leaves the setting to its old owner", async ({ direct }) => {
  await direct.converge(web());
  setByOthers(direct);
  direct.emulator.inject({ method: "start", effect: { failOperation: "INTERNAL_ERROR" } });
  expect((await direct.write(web({ scheduling: { maintenance_interval: "AS_NEEDED" } })).apply()).errors).toHaveLength(
    1,
  );
  await direct.write(web()).expectEmptyPlan();
  expectOthersKept(direct);
});

test("an import stays in v1 unless the VM has a beta argument", async ({ direct, openDirect }) => {
  await direct.converge(web());
  const betaReadsAfterImport = async () => {
    const other = (await openDirect({ emulator: direct.emulator })).write(web());
    succeeded(await other.import(VM, VM_PATH));
    direct.emulator.clearCalls();
    await other.expectEmptyPlan();
    return betaCalls(direct);
  };
  expect(await betaReadsAfterImport()).toEqual([]);
  setByOthers(direct);
  expect(await betaReadsAfterImport()).toEqual(["get web"]);
});

test("a custom endpoint in the beta implies v1", async ({ direct, openDirect }) => {
  const env = { GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${direct.emulator.url}/compute/beta/` };
  const other = await openDirect({ emulator: direct.emulator, env });
  await other.converge(web());
  expect(betaCalls(direct)).toEqual([]);
  await other.converge(web(PERIODIC));
  expect(betaCalls(direct)).toContain("setScheduling web");
});

/** A proxy on loopback whose URL names no version. */
async function relayTo(base: string): Promise<string> {
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const onward = request(base + url.slice(1), { method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

test("an endpoint that ends in no version serves all but beta arguments", async ({ direct, openDirect }) => {
  const relay = await relayTo(`${direct.emulator.url}/compute/v1/`);
  const other = await openDirect({ emulator: direct.emulator, env: { GOOGLE_COMPUTE_CUSTOM_ENDPOINT: relay } });
  await other.converge(web());
  const rewritten = await other.converge(web({ description: "new" }));
  expect(summaries(rewritten.warnings)).toEqual([expect.stringContaining("Cannot look for beta-only settings")]);
  const { errors } = await other.write(web(PERIODIC)).plan();
  expect(errors).toMatchObject([{ detail: expect.stringContaining("compute_custom_endpoint ends in neither") }]);
});

// What a plan asks of the API when it changes every VM of a fleet.
import { expect } from "vitest";
import { apply, importObject, plan, read } from "../../src/core/lifecycle.ts";
import { READ_LIMIT, Task } from "../../src/core/run/task.ts";
import { gathering, resolve } from "../../src/core/scope.ts";
import { connect } from "../../src/provider/connect.ts";
import { disk } from "../../src/resources/disk/disk.ts";
import { instance } from "../../src/resources/instance/instance.ts";
import { project, region, zone } from "../properties/world.ts";
import { tally } from "../reads/parts.ts";
import { bootFrom, vm } from "../scenarios/parts.ts";
import { type Body, type Direct, succeeded, test } from "../support/index.ts";

const SIZE = 20;
const fleet = (changes: Body = {}) =>
  Object.fromEntries(
    Array.from({ length: SIZE }, (_, index) => [
      `google_compute_instance.vm${index}`,
      vm(`vm-${index}`, { network_interface: [{ subnetwork: "default", access_config: [{}] }], ...changes }),
    ]),
  );

function runtimeOf({ env }: Direct) {
  const options = { env, workspace: "default", userAgent: "test", log() {} };
  return { ...connect({}, options), log() {}, signal: new AbortController().signal, importHint: () => "" };
}

const REFRESH = { "instances.get": 7, "instances.list": 1, "disks.get": 7, "disks.list": 1 };
/** Whether an IP is reserved: seven are asked about singly, and the list answers for the rest. */
const RESERVATIONS = { "addresses.list": 8 };
const NEW_IMAGE = bootFrom("debian-cloud/debian-11");

test("the checks of a plan that restarts, replaces or deletes a fleet make no request for each VM", async ({
  direct,
}) => {
  await direct.converge(fleet());
  for (const [action, config, checks] of [
    ["update", fleet({ machine_type: "e2-medium", allow_stopping_for_update: true }), { "machineTypes.get": 2 }],
    [
      "replace",
      fleet(NEW_IMAGE),
      { "images.get": 3, "images.getFromFamily": 2, "machineTypes.get": 1, "subnetworks.get": 1 },
    ],
    ["delete", {}, {}],
  ] as const) {
    tally(direct);
    const { actions, warnings } = succeeded(await direct.write(config).plan());
    expect(Object.values(actions)).toEqual(Array(SIZE).fill(action));
    expect(warnings).toHaveLength(SIZE);
    expect(tally(direct)).toEqual({ ...REFRESH, ...RESERVATIONS, ...checks });
  }
});

test.for(["subnetwork", "network"])(
  "replacements on a %s share one search of the zone for unreserved IPs, which finds one that another VM has",
  async (joined, { direct }) => {
    const pinned = (hosts: number[], changes: Body = {}) =>
      Object.fromEntries(
        hosts.map((host, index) => [
          `google_compute_instance.vm${index}`,
          vm(`vm-${index}`, {
            network_interface: [{ [joined]: "default", network_ip: `10.128.0.${host}` }],
            ...changes,
          }),
        ]),
      );
    await direct.converge(pinned([10, 11, 12]));
    tally(direct);
    succeeded(await direct.write(pinned([10, 11, 12], NEW_IMAGE)).plan());
    expect(tally(direct)["instances.list"]).toBe(1);
    const { errors } = await direct.write({ ...pinned([10, 11, 12]), ...pinned([12], NEW_IMAGE) }).plan();
    expect(errors).toMatchObject([{ detail: expect.stringMatching(/"vm-2".* has the IP 10.128.0.12/) }]);
  },
);

const pinnedTo = (network_ip: string, subnetwork = "default") => ({ network_interface: [{ subnetwork, network_ip }] });
const [TAKER, HOLDER] = ["google_compute_instance.a", "google_compute_instance.b"];

test("a replacement that wants the IP of a VM in another zone is refused, and one that wants a free IP is not", async ({
  direct,
}) => {
  const holder = { [HOLDER]: vm("b", { ...pinnedTo("10.128.0.11"), zone: "us-central1-b" }) };
  const taking = (ip: string, more: Body = NEW_IMAGE) => ({
    ...holder,
    [TAKER]: vm("a", { ...pinnedTo(ip), ...more }),
  });
  await direct.converge(taking("10.128.0.10", {}));
  const { errors } = await direct.write(taking("10.128.0.11")).plan();
  expect(errors).toMatchObject([{ detail: expect.stringMatching(/"b" in us-central1-b has the IP 10.128.0.11/) }]);
  await direct.converge(taking("10.128.0.12"));
});

test("a holder in another zone that is planned too late draws only a warning", async ({ direct }) => {
  const pair = (taker: string, holder: string, more: Body = {}) => ({
    [TAKER]: vm("a", { ...pinnedTo(taker), ...more }),
    [HOLDER]: vm("b", { ...pinnedTo(holder), zone: "us-central1-b", ...more }),
  });
  await direct.converge(pair("10.128.0.10", "10.128.0.11"));
  const { warnings } = succeeded(await direct.write(pair("10.128.0.11", "10.128.0.10", NEW_IMAGE)).plan());
  const risks = warnings.filter(({ summary }) => summary.endsWith("needs what another object has"));
  expect(risks).toMatchObject([{ address: TAKER, detail: expect.stringContaining("has the IP 10.128.0.11") }]);
});

test.for([
  ["stays", {}],
  ["is replaced", NEW_IMAGE],
] as const)(
  "a holder that is planned too late fails the plan if it %s and keeps the IP",
  async ([, fate], { direct }) => {
    const pair = (taker: Body, holder: Body) => ({
      [TAKER]: vm("a", taker),
      [HOLDER]: vm("b", { ...pinnedTo("10.128.0.11"), zone: "us-central1-b", ...holder }),
    });
    await direct.converge(pair(pinnedTo("10.128.0.10"), {}));
    const { errors } = await direct.write(pair({ ...pinnedTo("10.128.0.11"), ...NEW_IMAGE }, fate)).plan();
    const summary = 'VM "a" in us-central1-a cannot be replaced';
    expect(errors).toMatchObject([{ address: HOLDER, summary, detail: expect.stringContaining("the IP 10.128.0.11") }]);
  },
);

test.for([
  ["IP", pinnedTo("10.128.0.11"), "the IP 10.128.0.11"],
  ["disk", { attached_disk: [{ source: "data" }] }, "disk data"],
] as const)(
  "a holder that is replaced too gives its %s up only if its config does",
  async ([, use, title], { direct }) => {
    direct.emulator.add(`${zone}/disks/data`);
    const pair = (taker: Body, holder: Body) => ({ [HOLDER]: vm("b", holder), [TAKER]: vm("a", taker) });
    await direct.converge(pair({}, use));
    const { errors } = await direct.write(pair({ ...use, ...NEW_IMAGE }, { ...use, ...NEW_IMAGE })).plan();
    expect(errors).toMatchObject([{ address: TAKER, detail: expect.stringContaining(`has ${title}`) }]);
    await direct.converge(pair({ ...use, ...NEW_IMAGE }, NEW_IMAGE));
  },
);

test("a replaced holder gives its IP up if it takes the same number in another network", async ({ direct }) => {
  const network = `${project}/global/networks/twin`;
  direct.emulator.add(network, { autoCreateSubnetworks: false });
  direct.emulator.add(`${region}/subnetworks/twin`, { network, ipCidrRange: "10.128.0.0/20" });
  await direct.converge({ [HOLDER]: vm("b", pinnedTo("10.128.0.11")), [TAKER]: vm("a", pinnedTo("10.128.0.10")) });
  await direct.converge({
    [HOLDER]: vm("b", { ...pinnedTo("10.128.0.11", "twin"), ...NEW_IMAGE }),
    [TAKER]: vm("a", { ...pinnedTo("10.128.0.11"), ...NEW_IMAGE }),
  });
});

test("the read of an import does not vouch for the unrefreshed state of another block", async ({ direct }) => {
  await direct.converge({ [HOLDER]: vm("b") });
  const { state } = direct.stored.get(HOLDER);
  direct.emulator.edit(`${zone}/instances/b`, (live) => Object.assign(live, { deletionProtection: true }));
  const runtime = runtimeOf(direct);
  const imported = await importObject(instance, "b", runtime);
  await read(instance, imported.state, imported.memory, runtime);
  const { diagnostics } = await plan(instance, { prior: state, config: null, memory: {} }, runtime);
  expect(diagnostics).toMatchObject([{ severity: "error", detail: expect.stringContaining("deletion_protection") }]);
});

test("a look-up that another plan has made costs no second run, unless it must be fresh or follows a write", async ({
  direct,
}) => {
  await direct.converge({ "google_compute_disk.data": { name: "data", size: 10 } });
  const prior = direct.state("google_compute_disk.data") ?? {};
  const runtime = runtimeOf(direct);
  async function look({ fresh = false } = {}) {
    let runs = 0;
    const { status } = await Task.run(runtime, READ_LIMIT, fresh, (task) =>
      task.compute({}, (world) => {
        runs++;
        return world.ask(disk.address(prior));
      }),
    );
    return `${status} in run ${runs}`;
  }
  expect([await look(), await look(), await look({ fresh: true })]).toEqual([
    "found in run 2",
    "found in run 1",
    "found in run 2",
  ]);
  await apply(disk, { prior, planned: null, config: null, memory: {} }, runtime);
  expect(await look()).toBe("missing in run 2");
});

test("a stage that gathers its answers has the earlier ones run twice, and their last result counts", async () => {
  let drafts = 0;
  const { result } = await resolve(
    { defaults: {}, memory: {} },
    async (message) => ({ status: "missing", message }),
    (world) => {
      const draft = ++drafts;
      return gathering(() => [draft, ...["a", "b", "c"].map((question) => world.ask(question))]);
    },
  );
  expect(result).toMatchObject([2, { message: "a" }, { message: "b" }, { message: "c" }]);
});

// A template that a managed group uses.
import { expect } from "vitest";
import { type Body, type Direct, ref, succeeded, test, ZONE } from "../support/index.ts";
import { addGroup, GROUP, TEMPLATE, template } from "./parts.ts";

const web = (more?: Body) => ({ [TEMPLATE]: template(more) });
const EDIT = { machine_type: "e2-medium" };
const FLEET = `group "fleet" in ${ZONE}`;

async function inUse(direct: Direct, body: Body = {}, group: object = {}) {
  await direct.converge(web(body));
  addGroup(direct.emulator, direct.state(TEMPLATE).self_link_unique, group);
}

/** What the API answers while the group's last VMs of the template are still going. */
const holding = (direct: Direct, times: number) =>
  direct.emulator.inject({
    method: "instanceTemplates.delete",
    effect: {
      status: 400,
      reason: "resourceInUseByAnotherResource",
      message: `The instance_template resource '${direct.state(TEMPLATE).id}' is already being used by '${GROUP}'`,
    },
    times,
  });

const served = (more: Body = {}) => ({
  "google_compute_instance_group_manager.fleet": {
    name: "fleet",
    base_instance_name: "fleet",
    target_size: 1,
    version: [{ instance_template: ref(TEMPLATE, "self_link") }],
    ...more,
  },
});

test.for([{}, { version: [{ instance_template: "web" }] }])(
  "under a fixed name, an edit or -replace fails the plan of a group that stays: %j",
  async (naming, { direct }) => {
    await direct.converge({ ...web(), ...served(naming) });
    const refusal = {
      summary: `Instance template "web" cannot be replaced while ${FLEET} uses it`,
      detail: expect.stringMatching(/name_prefix.*create_before_destroy.*STEADY_ALLOW=fleet=replace/s),
    };
    expect((await direct.plan({ replace: [TEMPLATE] })).errors).toMatchObject([refusal]);
    expect(await direct.write({ ...web(EDIT), ...served(naming) }).apply()).toMatchObject({
      errors: [refusal],
      calls: [],
    });
    expect((await direct.write({ ...served(naming), ...web(EDIT) }).plan()).errors).toMatchObject([refusal]);
  },
);

test("a group that is replaced or removed in the same plan needs no allowance", async ({ direct }) => {
  await direct.converge({ ...web(), ...served() });
  const replaced = await direct.converge({ ...web(EDIT), ...served({ base_instance_name: "next" }) });
  expect(replaced.requests.map(({ name, target }) => `${name} ${target}`)).toEqual([
    "delete fleet",
    "delete web",
    "insert web",
    "insert fleet",
  ]);
  const removed = await direct.converge(web());
  expect(removed.requests.map(({ name, target }) => `${name} ${target}`)).toEqual([
    "delete fleet",
    "delete web",
    "insert web",
  ]);
});

test("a group that is allowed replace may be given -replace too", async ({ openDirect }) => {
  const direct = await openDirect({ env: { STEADY_ALLOW: "fleet=replace" } });
  await direct.converge({ ...web(), ...served() });
  succeeded(await direct.write({ ...web(EDIT), ...served() }).apply({ replace: Object.keys(served()) }));
  await direct.expectEmptyPlan();
});

test("a template cannot leave the config while a group there names it", async ({ direct }) => {
  const group = served({ version: [{ instance_template: "web" }] });
  await direct.converge({ ...web(), ...group });
  expect((await direct.write(group).plan()).errors).toMatchObject([
    { summary: expect.stringContaining("cannot be deleted while") },
  ]);
});

test("a group whose plan Steady does not see gets a warning, and the API has the last word", async ({ openDirect }) => {
  const direct = await openDirect({ pace: 0.001 });
  await inUse(direct);
  const { plan, errors } = await direct.write(web(EDIT)).apply();
  expect(plan.errors).toEqual([]);
  expect(plan.warnings[0].detail).toMatch(/Unless this plan deletes or replaces group "fleet".*name_prefix/s);
  expect(errors).toMatchObject([{ detail: expect.stringContaining(`The ${FLEET} still uses it`) }]);
  expect(direct.emulator.get(direct.state(TEMPLATE).id)).toBeDefined();
});

test("a template that is only abandoned is in nobody's way", async ({ direct }) => {
  await inUse(direct, { deletion_policy: "ABANDON" });
  const { calls } = await direct.converge(web({ name: "next", deletion_policy: "ABANDON" }));
  expect(calls).toEqual(["instanceTemplates.insert next"]);
});

test.for([
  ["PROACTIVE", "it updates its 3 VMs by itself"],
  ["OPPORTUNISTIC", "it leaves its 3 VMs on the old one"],
])("a new image says what a group that is %s does to its VMs", async ([type, fate], { direct }) => {
  const named = { name_prefix: "web-", max_disruption: "live" };
  await inUse(direct, named, { targetSize: 3, updatePolicy: { type } });
  const { warnings } = succeeded(await direct.write(web({ ...named, disk: [{ source_image: "debian-11" }] })).plan());
  expect(warnings).toHaveLength(1);
  expect(warnings[0].detail).toContain(`The ${FLEET} uses it. Once that is given the new template, ${fate}`);
});

test("the delete waits while a group that has another template still holds this one", async ({ openDirect }) => {
  const direct = await openDirect({ pace: 0.001 });
  await direct.converge({ ...web(), [`${TEMPLATE}-next`]: template({ name: "next" }) });
  addGroup(direct.emulator, direct.state(`${TEMPLATE}-next`).id);
  const { id } = direct.state(TEMPLATE);
  const refusals = holding(direct, 8);
  await direct.converge({ [`${TEMPLATE}-next`]: template({ name: "next" }) });
  expect(refusals.hits).toBe(8);
  expect(direct.emulator.get(id)).toBeUndefined();
});

test("a wait that runs out names the group, and the template stays in state", async ({ direct }) => {
  await direct.converge(web({ timeouts: { delete: "1s" } }));
  holding(direct, Infinity);
  const { errors } = await direct.destroy();
  expect(errors).toMatchObject([{ detail: expect.stringContaining(`The ${FLEET} had not let go of it`) }]);
  expect(direct.state(TEMPLATE)).toBeDefined();
});

test("a template that has a prefix already is not told to get one", async ({ direct }) => {
  await inUse(direct, { name: undefined, name_prefix: "web-" });
  const [{ detail }] = (await direct.destroy()).errors;
  expect(detail).toMatch(/still uses it.*-target nor ignore_changes/);
  expect(detail).not.toContain("name_prefix");
});

test("a canary's template counts only the canary's VMs", async ({ direct }) => {
  const using = (more?: Body) => ({
    ...web({ name: undefined, name_prefix: "web-", lifecycle: { create_before_destroy: true }, ...more }),
    [`${TEMPLATE}-main`]: template({ name: "main" }),
    ...served({
      target_size: 4,
      version: [
        { instance_template: ref(`${TEMPLATE}-main`, "self_link") },
        { instance_template: ref(TEMPLATE, "self_link"), target_size: { percent: 25 } },
      ],
    }),
  });
  await direct.converge(using());
  const { warnings } = succeeded(await direct.write(using(EDIT)).plan());
  expect(warnings.find(({ address }) => address === TEMPLATE).detail).toContain(
    "it leaves 1 of its VMs on the old one",
  );
});

// A group's own settings: who has its size, what Google refuses, and what the plan holds its apply to.
import { expect } from "vitest";
import { showMessages } from "../support/driver.ts";
import { type Body, PROJECT, REGION, succeeded, test, unknown, ZONE } from "../support/index.ts";
import {
  addConfigs,
  autoscale,
  EAGER,
  GROUP,
  group,
  on,
  PATH,
  post,
  REGIONAL,
  REGIONAL_PATH,
  seedTemplates,
  web,
} from "./parts.ts";

const BOTH = [
  [GROUP, PATH],
  [REGIONAL, REGIONAL_PATH],
];
const LAZY = { type: "OPPORTUNISTIC", minimal_action: "REPLACE" };
const DISK = { stateful_disk: [{ device_name: "persistent-disk-0" }] };

test.for(BOTH)(
  "the size that an autoscaler gave %s stands, also through other edits",
  async ([address, path], { direct }) => {
    seedTemplates(direct.emulator);
    await direct.converge(web({}, address));
    await autoscale(direct.emulator, path);
    direct.emulator.scaleGroup(path, 6);
    expect(showMessages(await direct.expectEmptyPlan())).toMatch(/autoscaler, so its size of 6 stands/);
    const { requests } = await direct.converge(web({ description: "new" }, address));
    expect(requests.map(({ body }) => Object.keys(body))).toEqual([["description", "fingerprint"]]);
    expect(await direct.write(web({ description: "new", target_size: null }, address)).expectEmptyPlan()).toEqual([]);
  },
);

test("an autoscaler that is OFF hands the size back", async ({ direct }) => {
  seedTemplates(direct.emulator);
  await direct.converge(web());
  await autoscale(direct.emulator, PATH, "OFF");
  await direct.converge(web({ target_size: 3 }));
  expect(direct.emulator.get(PATH).targetSize).toBe(3);
});

test("per-instance configs raise the size, and target_size takes none of their VMs away", async ({ direct }) => {
  seedTemplates(direct.emulator);
  await direct.converge(web({ target_size: 2 }));
  await addConfigs(direct.emulator, PATH, "db-1", "db-2");
  expect(showMessages(await direct.expectEmptyPlan())).toMatch(
    /per-instance configs have raised its size, so its size of 4 stands/,
  );
  const shrunk = await direct.write(web({ target_size: 1, max_disruption: "restart" })).plan();
  expect(showMessages(shrunk.errors)).toMatch(
    /needs a change at level replace.*3 VMs of the 4 running will be deleted/s,
  );
  await direct.converge(web({ target_size: 5 }));
  expect(direct.emulator.get(PATH).targetSize).toBe(5);
});

test.for([
  [4, /would now need level "interrupt"/],
  [2, /would now lose what the plan did not name: 7 VMs/],
])("a plan for size %i deletes no VMs that someone has added since", async ([target_size, why], { direct }) => {
  seedTemplates(direct.emulator);
  await direct.converge(web({ target_size: 3 }));
  await post(direct.emulator, `${PATH}/resize?size=9`, {});
  const { errors, calls } = await direct.write(web({ target_size })).apply({ refresh: false });
  expect([showMessages(errors), calls]).toEqual([expect.stringMatching(why), []]);
});

test("a refresh passes a cap of live, and is not called a roll", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const using = (template: string) => web({ version: [on(template)], update_policy: EAGER, max_disruption: "live" });
  await direct.converge(using("one"));
  await direct.emulator.idle();
  const told = showMessages((await direct.converge(using("noted"))).plan.warnings);
  expect(told).toMatch(/2 VMs will be refreshed\.\nThe templates differ in metadata/);
  expect(told).not.toMatch(/roll/);
  await direct.emulator.idle();
  const { errors, calls } = await direct.write(using("larger")).apply();
  expect(showMessages(errors)).toMatch(/level restart.*Caused by: version\n.*2 VMs will be restarted, 1 at a time/s);
  expect([calls, direct.emulator.outages()]).toEqual([[], []]);
});

test("templates that may not be read leave the policy's bounds", async ({ direct }) => {
  seedTemplates(direct.emulator);
  await direct.converge(web({ update_policy: EAGER }));
  direct.emulator.inject({
    method: "instanceTemplates.get",
    times: Infinity,
    effect: { status: 403, reason: "forbidden" },
  });
  const { plan } = await direct.converge(web({ update_policy: EAGER, version: [on("noted")] }));
  expect(showMessages(plan.warnings)).toMatch(/disruption: replace.*cannot be known.*from REFRESH to REPLACE/s);
});

test("stateful rules are removed one by one", async ({ direct }) => {
  seedTemplates(direct.emulator);
  await direct.converge(web({ ...DISK, stateful_internal_ip: [{ interface_name: "nic0" }] }));
  const { requests } = await direct.converge(web());
  expect(requests[0].body.statefulPolicy).toEqual({
    preservedState: { disks: { "persistent-disk-0": null }, internalIPs: { nic0: null } },
  });
  expect(direct.emulator.get(PATH).statefulPolicy).toBeUndefined();
});

test("a canary of size 0 is sent as that, and an empty target_size as none", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const version = [on("one", { target_size: {} }), on("noted", { target_size: { fixed: 0 } })];
  const { requests } = await direct.converge(web({ version }));
  expect(requests[0].body.versions.map(({ targetSize }) => targetSize)).toEqual([undefined, { fixed: 0 }]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

const policy = (more: Body) => ({ update_policy: { ...LAZY, ...more } });
const REFUSED: [string, Body, RegExp][] = [
  [GROUP, policy({ most_disruptive_allowed_action: "RESTART" }), /above most_disruptive_allowed_action/],
  [GROUP, policy({ max_surge_fixed: 0, max_unavailable_fixed: 0 }), /both 0/],
  [GROUP, policy({ replacement_method: "RECREATE", max_surge_fixed: 1 }), /max_surge must be 0/],
  [GROUP, policy({ max_surge_fixed: 1, max_surge_percent: 10 }), /only one of/],
  [GROUP, { ...DISK, update_policy: EAGER }, /stateful.*RECREATE/],
  [GROUP, { version: [on("one"), on("noted")] }, /Exactly one version/],
  [GROUP, { version: [on("one", { target_size: { fixed: 1 } })] }, /Exactly one version/],
  [GROUP, { version: [on("one"), on("one", { target_size: { fixed: 1 } })] }, /different templates/],
  [
    GROUP,
    { version: ["one", "noted", "larger"].map((name, at) => on(name, { target_size: { fixed: at || null } })) },
    /at most two/,
  ],
  [GROUP, { version: [on("regions/us-east1/instanceTemplates/one")] }, /serves no group in us-central1/],
  [REGIONAL, policy({ max_unavailable_fixed: 2 }), /at least its 3 zones/],
  [REGIONAL, policy({ max_surge_percent: 20 }), /only from 10 VMs/],
  [REGIONAL, DISK, /instance_redistribution_type = "NONE"/],
  [
    REGIONAL,
    { ...policy({ instance_redistribution_type: "PROACTIVE" }), distribution_policy_target_shape: "ANY" },
    /EVEN/,
  ],
  [REGIONAL, { distribution_policy_zones: ["us-east1-b"] }, /no zone of us-central1/],
];

test.for(REFUSED)("the plan of %s fails for %j", async ([address, body, why], { direct }) => {
  expect(showMessages((await direct.write(web(body, address)).plan()).errors)).toMatch(why);
});

test("a value that is not known yet fails no such check", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const zones = { distribution_policy_zones: unknown([`${REGION}-a`]) };
  const open = { replacement_method: unknown("RECREATE"), instance_redistribution_type: unknown("NONE") };
  await direct.converge(web({ ...DISK, ...zones, update_policy: { ...EAGER, ...open } }, REGIONAL));
  await direct.expectEmptyPlan();
});

test("the delete of a group that a backend service uses says so", async ({ direct }) => {
  const { emulator } = direct;
  seedTemplates(emulator);
  await direct.converge(web());
  await post(emulator, `projects/${PROJECT}/global/backendServices`, {
    name: "front",
    healthChecks: ["global/healthChecks/web"],
    backends: [{ group: direct.state(GROUP).instance_group }],
  });
  const { plan, errors } = await direct.destroy();
  expect(showMessages(plan.warnings)).toMatch(/Lost: 2 VMs.*The backend service "front" uses it/s);
  expect(errors).toHaveLength(1);
  expect(direct.emulator.get(PATH)).toBeDefined();
});

test("a plan of many groups reads their list, and each template once", async ({ direct }) => {
  const { emulator } = direct;
  seedTemplates(emulator);
  const many = (template: string) =>
    Object.fromEntries(
      Array.from({ length: 40 }, (_, at) => [
        `${GROUP}${at}`,
        group({ name: `web${at}`, target_size: 1, version: [on(template)] }),
      ]),
    );
  await direct.converge(many("one"));
  await emulator.idle();
  const readsOf = async (config) => {
    emulator.clearCalls();
    succeeded(await direct.write(config).plan());
    return (method: string) => emulator.calls.filter(({ id }) => id.includes(method)).length;
  };
  const idle = await readsOf(many("one"));
  expect([idle("Managers.list"), idle("")]).toEqual([1, idle("Managers.get") + 1]);
  expect(idle("")).toBeLessThan(12);
  expect((await readsOf(many("larger")))("instanceTemplates")).toBe(2);
  expect((await readsOf({}))("backendServices")).toBe(1);
});

test("an import id of two parts names the project, as in hashicorp/google", async ({ direct }) => {
  seedTemplates(direct.emulator);
  await direct.converge(web());
  direct.stored.clear();
  succeeded(await direct.import(GROUP, `${PROJECT}/web`));
  expect(direct.state(GROUP)).toMatchObject({ zone: ZONE, instance_group_manager_id: direct.emulator.get(PATH).id });
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("a legacy health check is sent as that", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const health_check = "global/httpHealthChecks/old";
  // The emulator has no such checks, so only the request tells.
  const { requests } = await direct
    .write(web({ auto_healing_policies: { health_check, initial_delay_sec: 0 } }))
    .apply();
  expect(requests[0].body.autoHealingPolicies).toEqual([
    { healthCheck: `projects/${PROJECT}/${health_check}`, initialDelaySec: 0 },
  ]);
});

test("a label with an empty value reaches all_instances_config", async ({ direct }) => {
  seedTemplates(direct.emulator);
  const { warnings } = await direct.converge(web({ all_instances_config: { labels: { canary: "" } } }));
  expect([warnings, direct.emulator.get(PATH).allInstancesConfig.properties.labels]).toEqual([[], { canary: "" }]);
});

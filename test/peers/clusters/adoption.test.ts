// hashicorp/google makes a cluster of each kind, and the tests take copies of its state. The last one changes them.

import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { mapValues } from "../../../src/core/value.ts";
import { explain } from "../../../src/explain/report.ts";
import { inline, texts, WITHOUT_DEFAULT, writes } from "../../cluster/clusters.ts";
import { IN_VPC, seedNetworks } from "../../cluster-settings/parts.ts";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { account } from "../../properties/world.ts";
import {
  BOTH,
  type Body,
  type Config,
  INCUMBENT,
  PROJECT,
  program,
  REGION,
  ref,
  STEADY,
  succeeded,
  Workspace,
  ZONE,
} from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { initFrom } from "../dropin/project.ts";
import { differences, isBlank } from "../incumbent/compare.ts";
import { run, WIDE } from "../incumbent/estate.ts";
import { withImports } from "../incumbent/importing.ts";
import { unlisted } from "../incumbent/listed.ts";
import { plannedChanges } from "../incumbent/plans.ts";

const TYPE = "google_container_cluster";
const cluster = (name: string, body: Body): Config => ({ [`${TYPE}.${name}`]: { name, location: ZONE, ...body } });
const poolIn = (name: string): Config => ({
  [`google_container_node_pool.${name}`]: {
    name: "web",
    cluster: ref(`${TYPE}.${name}`, "id"),
    node_count: 1,
    node_config: { spot: true, machine_type: "e2-small" },
  },
});
const [a, b] = [inline("a", { node_config: { labels: { team: "a" } } }), inline("b")];
const drawn = { name_prefix: "drawn-", initial_node_count: 1 };

const ESTATE: Config = {
  ...cluster("standard", {
    initial_node_count: 1,
    min_master_version: "1.34",
    node_locations: [`${REGION}-b`],
    node_config: { machine_type: "e2-small", tags: ["a"] },
  }),
  ...cluster("private", {
    ...IN_VPC,
    node_pool: [a, b, drawn],
    ip_allocation_policy: { cluster_secondary_range_name: "pods", services_secondary_range_name: "services" },
    private_cluster_config: { enable_private_nodes: true, master_ipv4_cidr_block: "172.16.0.0/28" },
  }),
  // The next two defend themselves as the two most used modules do.
  ...cluster("regional", {
    ...WITHOUT_DEFAULT,
    location: REGION,
    release_channel: { channel: "STABLE" },
    node_config: { service_account: account("nodes") },
    lifecycle: { ignore_changes: ["node_config"] },
  }),
  ...poolIn("regional"),
  ...cluster("modular", {
    remove_default_node_pool: true,
    node_pool: [{ name: "default-pool", initial_node_count: 0, node_config: { service_account: account("nodes") } }],
    lifecycle: { ignore_changes: ["node_pool", "initial_node_count"] },
  }),
  ...poolIn("modular"),
  ...cluster("autopilot", { location: REGION, enable_autopilot: true }),
};

const withLine = (config: Config) => mapValues(config, (body) => ({ ...body, provider: "steady" }));
const edited = (edits: Record<string, Body>): Config =>
  mapValues(ESTATE, (body, address) => ({ ...body, ...(address.startsWith(TYPE) && edits[address.split(".")[1]]) }));

const mirror = join(scratch(), "mirror");
let original: Workspace;

beforeAll(async () => {
  original = await Workspace.create({ engine: "terraform", providers: INCUMBENT, env: WIDE });
  seedNetworks(original.emulator);
  succeeded(await original.write(ESTATE).apply());
  original.emulator.provisionPool(`projects/${PROJECT}/locations/${REGION}/clusters/autopilot`);
  await run(original, "apply", "-refresh-only", "-auto-approve");
  await installInto(mirror, await program("terraform-provider-google"));
});
afterAll(() => original?.close());

test("each moves to Steady and back with empty plans", async () => {
  const workspace = await original.copy({ providers: BOTH });
  const { plan, calls, warnings } = await workspace.converge(withLine(ESTATE));
  expect({ actions: plan.actions, calls, warnings }).toEqual({ actions: {}, calls: [], warnings: [] });
  expect(new Set(Object.values(workspace.instances()).map(({ provider }) => provider))).toEqual(
    new Set([`provider["${SOURCES.steady}"]`]),
  );
  const changed = Object.keys(ESTATE).flatMap((address) =>
    differences(original.state(address), workspace.state(address))
      .filter(({ incumbent, steady }) => !isBlank(incumbent) || !isBlank(steady))
      // Steady spells out what GKE's empty list means.
      .filter(({ path }) => path !== "autopilot_privileged_admission")
      .map((difference) => ({ ...difference, address })),
  );
  expect.soft(unlisted("state", changed)).toEqual([]);
  expect(await plannedChanges(workspace.write(ESTATE))).toEqual([]);
});

test("each of the incumbent's id forms imports into the config that made the cluster, with no change", async () => {
  const workspace = (await original.copy({ providers: STEADY })).writeFiles({ "terraform.tfstate": null });
  const ids = {
    [`${TYPE}.standard`]: `projects/${PROJECT}/locations/${ZONE}/clusters/standard`,
    [`${TYPE}.private`]: `${PROJECT}/${ZONE}/private`,
    [`${TYPE}.regional`]: `${REGION}/regional`,
    [`${TYPE}.modular`]: `${ZONE}/modular`,
    [`${TYPE}.autopilot`]: `${REGION}/autopilot`,
  };
  withImports(workspace.write(mapValues(ids, (_, address) => ESTATE[address])), ids);
  const plan = succeeded(await workspace.plan());
  expect([await plannedChanges(workspace, plan), plan.warnings]).toEqual([[], []]);
});

test("Steady makes the same config under OpenTofu, which then settles, also under hashicorp/google, and survives a destroy", async () => {
  const workspace = await Workspace.create();
  try {
    seedNetworks(workspace.emulator);
    expect((await workspace.converge(ESTATE)).warnings).toEqual([]);
    expect(await workspace.expectEmptyPlan()).toEqual([]);
    const returned = await workspace.copy({ providers: INCUMBENT, incumbent: true });
    expect(await plannedChanges(returned)).toEqual([]);
    const { errors, calls } = await workspace.destroy();
    expect([texts(errors), calls]).toEqual([expect.stringContaining("may not be deleted"), []]);
  } finally {
    await workspace.close();
  }
});

test("in drop-in mode the state plans empty, and pools then change alone, as explain says", async () => {
  const workspace = await original.copy();
  await initFrom(workspace, mirror);
  expect(await workspace.expectEmptyPlan("-refresh=false")).toEqual([]);
  expect(await workspace.expectEmptyPlan()).toEqual([]);

  const change = async (edits: Record<string, Body>) => {
    const plan = succeeded(await workspace.write(edited(edits)).plan());
    const report = explain(await plan.json(), { steadySource: SOURCES.steady });
    const told = report.changes.map(
      ({ address, action, judged_as, level }) => `${address}: ${action} by ${judged_as}, ${level}`,
    );
    const applied = succeeded(await workspace.applyPlan(plan));
    return { told, calls: writes(applied).toSorted(), loses: report.changes.flatMap(({ loses }) => loses).join() };
  };
  const c = inline("c");
  const standard = { min_master_version: "1.35" };
  expect(await change({ private: { node_pool: [c, b, a, drawn] }, standard })).toMatchObject({
    told: [`${TYPE}.standard: update by steady, interrupt`, `${TYPE}.private: update by steady, live`],
    calls: ["create c", "update desiredMasterVersion"],
  });
  const last = {
    private: { node_pool: [inline("a", { node_config: { spot: true } }), c, drawn] },
    standard: { ...standard, node_config: { machine_type: "e2-small", tags: ["a"], spot: true } },
  };
  expect(await change(last)).toEqual({
    told: [`${TYPE}.private: update by steady, replace`, `${TYPE}.standard: update by steady, replace`],
    calls: ["create a", "create default-pool", "delete a", "delete b", "delete default-pool"],
    loses: expect.stringMatching(/"a", with its 1 node.*"b", with its 1 node.*"default-pool", with its 2 nodes/),
  });
  expect(await workspace.expectEmptyPlan()).toEqual([]);
});

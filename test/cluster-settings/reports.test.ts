// What users of hashicorp/google have reported about a cluster's own settings.

import { expect } from "vitest";
import { account } from "../properties/world.ts";
import { showMessages } from "../support/driver.ts";
import { REGION, succeeded, test } from "../support/index.ts";
import { adopt, autopilot, CLUSTER, ON, pathOf, standard, stored, updatesIn, V2 } from "./parts.ts";

const CLOUD_DNS = { clusterDns: "CLOUD_DNS", clusterDnsScope: "CLUSTER_SCOPE", clusterDnsDomain: "cluster.local" };

test.for(["Steady's", "adopted"])(
  "Google moves Autopilot to Cloud DNS, and %s state plans nothing",
  async (whose, { direct }) => {
    await direct.converge(autopilot());
    const change = (dnsConfig: object) =>
      direct.emulator.changeCluster(pathOf(REGION), { networkConfig: { dnsConfig } });
    change({ clusterDns: "KUBE_DNS" });
    succeeded(await direct.apply());
    expect(stored(direct, "dns_config.cluster_dns")).toBe("KUBE_DNS");
    change(CLOUD_DNS);
    if (whose === "adopted") await adopt(direct);
    expect(await direct.expectEmptyPlan()).toEqual([]);
  },
);

test("a default of hashicorp/google in adopted state is not enforced, and a value that is none was declared", async ({
  direct,
}) => {
  await direct.converge(standard({ enable_legacy_abac: true }));
  await adopt(direct);
  direct.emulator.changeCluster(pathOf(), { shieldedNodes: { enabled: false } });
  const { requests } = await direct.converge(standard());
  expect(requests.map(({ name, body }) => [name, body.enabled ?? false])).toEqual([["setLegacyAbac", false]]);
});

test("GKE switches subsetting on: unset is no change, and false is an error and no replacement", async ({ direct }) => {
  await direct.converge(standard({ enable_l4_ilb_subsetting: false }));
  direct.emulator.changeCluster(pathOf(), { networkConfig: { enableL4ilbSubsetting: true } });
  const { errors, actions } = await direct.plan();
  expect(showMessages(errors)).toMatch(/Cannot change enable_l4_ilb_subsetting.*Set it to true, or leave it out/s);
  expect(actions).toEqual({});
  expect(await direct.write(standard()).expectEmptyPlan()).toEqual([]);
});

test("GKE creates the cluster with subsetting although the config says false, and nothing is replaced", async ({
  direct,
}) => {
  direct.emulator.changeClusterDefaults({ networkConfig: { enableL4ilbSubsetting: true } });
  await direct.converge(standard({ enable_l4_ilb_subsetting: false }));
  expect(direct.emulator.get(pathOf()).networkConfig.enableL4ilbSubsetting).toBe(true);
  expect(showMessages(await direct.expectEmptyPlan())).toMatch(/does not read back.*enable_l4_ilb_subsetting/s);
});

test("the default DNS provider that modules write out is no change, whichever GKE shows", async ({ direct }) => {
  const dns_config = { cluster_dns: "PROVIDER_UNSPECIFIED" };
  await direct.converge(standard({ dns_config }));
  const change = (dnsConfig: object) => direct.emulator.changeCluster(pathOf(), { networkConfig: { dnsConfig } });
  change({ clusterDns: "KUBE_DNS" });
  expect(await direct.expectEmptyPlan()).toEqual([]);
  await direct.converge(standard({ dns_config: { cluster_dns: "CLOUD_DNS" } }));
  const { requests } = await direct.converge(standard({ dns_config }));
  expect(updatesIn(requests)).toEqual([{ desiredDnsConfig: { clusterDns: "PROVIDER_UNSPECIFIED" } }]);
});

test("blocks that the server fills are no change, and no empty update goes out beside a real one", async ({
  direct,
}) => {
  await direct.converge(
    standard({ node_pool_defaults: { node_config_defaults: {} }, node_pool_auto_config: {}, addons_config: {} }),
  );
  direct.emulator.changeCluster(pathOf(), {
    binaryAuthorization: { evaluationMode: "DISABLED" },
    fleet: { project: "1234", preRegistered: true },
    nodePoolAutoConfig: { nodeKubeletConfig: {}, linuxNodeConfig: {}, networkTags: {} },
    nodePoolDefaults: { nodeConfigDefaults: { gcfsConfig: {}, containerdConfig: {} } },
    networkConfig: { networkPerformanceConfig: {}, dnsConfig: {} },
    maintenancePolicy: { disruptionBudget: { lastDisruptionTime: "2030-01-01T00:00:00Z" } },
    secretManagerConfig: {},
    userManagedKeysConfig: {},
    resourceUsageExportConfig: {},
  });
  await adopt(direct);
  expect(await direct.expectEmptyPlan()).toEqual([]);
  const { requests } = await direct.converge(standard({ cost_management_config: ON }));
  expect(updatesIn(requests)).toEqual([{ desiredCostManagementConfig: ON }]);
});

test("a fleet for a cluster that the fleet's own API registered is a warning, and no call", async ({ direct }) => {
  await direct.converge(standard());
  direct.emulator.changeCluster(pathOf(), { fleet: { project: "1234", preRegistered: true } });
  const warnings = await direct.write(standard({ fleet: { project: "other" } })).expectEmptyPlan();
  expect(showMessages(warnings)).toMatch(/fleet.project .* is not changed.*fleet's own API/s);
});

test("another dataplane is a replacement, which the plan announces", async ({ direct }) => {
  await direct.converge(standard());
  const { plan, requests, warnings } = await direct.converge(standard(V2));
  expect(plan.actions).toEqual({ [CLUSTER]: "replace" });
  expect(showMessages(warnings)).toMatch(/disruption: replace.*Caused by: datapath_provider.*only when it creates/s);
  expect(requests.map(({ name }) => name)).toEqual(["delete", "create"]);
});

test("Autopilot's node account is sent, and the plan says that it reaches only later pools", async ({ direct }) => {
  const running = (name: string) =>
    autopilot({ cluster_autoscaling: { auto_provisioning_defaults: { service_account: account(name) } } });
  const accountOfNewPool = () => direct.emulator.provisionPool(pathOf(REGION)).config.serviceAccount;
  await direct.converge(running("first"));
  expect(accountOfNewPool()).toBe(account("first"));

  const { warnings } = await direct.converge(running("second"));
  expect(showMessages(warnings)).toMatch(
    /only the nodes of pools that Autopilot makes from now on.*Keep the old account/s,
  );
  expect(accountOfNewPool()).toBe(account("second"));
  await direct.expectEmptyPlan();
});

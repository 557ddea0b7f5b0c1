import { expect } from "vitest";
import { kmsKey } from "../properties/world.ts";
import { showMessages } from "../support/driver.ts";
import { REGION, succeeded, test } from "../support/index.ts";
import {
  autopilot,
  CLUSTER,
  IDENTITY,
  IN_VPC,
  OFF,
  ON,
  PROVISIONING,
  pathOf,
  regional,
  seedNetworks,
  standard,
  stored,
  updatesIn,
} from "./parts.ts";

const namesIn = (requests) =>
  requests.map(({ name, body }) =>
    Object.keys(body?.update?.desiredAddonsConfig ?? body?.update ?? { [name]: 1 }).join(),
  );
const nightly = { daily_maintenance_window: { start_time: "03:00" } };

test("what builds on a setting goes on after it, and off before it", async ({ direct }) => {
  const all = (on: boolean) =>
    standard({
      network_policy: { enabled: on },
      addons_config: { network_policy_config: { disabled: !on }, config_connector_config: { enabled: on } },
      workload_identity_config: on ? IDENTITY.workload_identity_config : { workload_pool: "" },
      maintenance_policy: on ? nightly : undefined,
    });
  await direct.converge(all(false));
  expect(namesIn((await direct.converge(all(true))).requests)).toEqual([
    "setMaintenancePolicy",
    "desiredWorkloadIdentityConfig",
    "networkPolicyConfig",
    "configConnectorConfig",
    "setNetworkPolicy",
  ]);
  expect(namesIn((await direct.converge(all(false))).requests).slice(1)).toEqual([
    "setNetworkPolicy",
    "networkPolicyConfig",
    "configConnectorConfig",
    "desiredWorkloadIdentityConfig",
  ]);
});

test("what a create cannot carry follows it, under any cap and with no warning", async ({ direct }) => {
  seedNetworks(direct.emulator);
  const { requests, warnings } = await direct.converge(
    standard({
      ...IN_VPC,
      max_disruption: "live",
      addons_config: { gce_persistent_disk_csi_driver_config: OFF },
      cluster_autoscaling: PROVISIONING,
      node_pool_auto_config: { linux_node_config: { cgroup_mode: "CGROUP_MODE_V2" } },
      ip_allocation_policy: {
        additional_pod_ranges_config: { pod_range_names: ["a"] },
        additional_ip_ranges_config: [{ subnetwork: "more", pod_ipv4_range_names: ["pods"] }],
      },
    }),
  );
  expect(namesIn(requests).sort()).toEqual([
    "additionalPodRangesConfig",
    "create",
    "desiredAdditionalIpRangesConfig",
    "desiredNodePoolAutoConfigLinuxNodeConfig",
    "gcePersistentDiskCsiDriverConfig",
  ]);
  expect(warnings).toEqual([]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("what others have set in the same object of the API is sent back, also if they did so after the plan", async ({
  direct,
}) => {
  const config = (start_time: string, external: boolean) =>
    standard({
      resource_labels: { at: start_time.replace(":", "") },
      maintenance_policy: { daily_maintenance_window: { start_time } },
      control_plane_endpoints_config: { dns_endpoint_config: { allow_external_traffic: external } },
      cluster_autoscaling: { default_compute_class_enabled: external },
    });
  await direct.converge(config("03:00", false));
  const theirs = {
    resourceLabels: { owner: "ops" },
    maintenancePolicy: {
      window: {
        maintenanceExclusions: { incident: { startTime: "2030-01-01T00:00:00Z", endTime: "2030-01-03T00:00:00Z" } },
      },
    },
    controlPlaneEndpointsConfig: {
      ipEndpointsConfig: { authorizedNetworksConfig: { enabled: true, cidrBlocks: [{ cidrBlock: "10.0.0.0/8" }] } },
    },
    autoscaling: { autopilotGeneralProfile: "NO_PERFORMANCE" },
  };
  direct.emulator.changeCluster(pathOf(), theirs);
  expect((await direct.converge(config("05:00", true))).calls).toHaveLength(4);
  expect(direct.emulator.get(pathOf())).toMatchObject(theirs);
  await direct.expectEmptyPlan();
});

test("a description is never a reason to replace, even beside another change", async ({ direct }) => {
  await direct.converge(standard({ description: "old" }));
  const { plan, requests, warnings } = await direct.converge(
    standard({ description: "new", resource_labels: { a: "b" } }),
  );
  expect([plan.actions, namesIn(requests)]).toEqual([{ [CLUSTER]: "update" }, ["setResourceLabels"]]);
  expect(showMessages(warnings)).toContain("GKE cannot change a description");
});

const dns = (dns_config: object) => ({ dns_config: { cluster_dns: "CLOUD_DNS", ...dns_config } });
const IN_WHOLE_VPC = dns({ cluster_dns_scope: "VPC_SCOPE", cluster_dns_domain: "main.example" });
const apis = (...names: string[]) => ({
  enable_k8s_beta_apis: { enabled_apis: names.map((name) => `a.k8s.io/v1beta1/${name}`) },
});

test.for([
  ["enable_k8s_beta_apis.enabled_apis", standard(apis("x", "y")), standard(apis("x"))],
  ["dns_config.cluster_dns_scope", standard(dns({ cluster_dns_scope: "CLUSTER_SCOPE" })), standard(IN_WHOLE_VPC)],
  ["dns_config.cluster_dns", standard(IN_WHOLE_VPC), standard({ dns_config: { cluster_dns: "KUBE_DNS" } })],
  [
    "dns_config.additive_vpc_scope_dns_domain",
    autopilot(),
    autopilot(dns({ additive_vpc_scope_dns_domain: "a.example" })),
  ],
] as const)("%s goes only one way, and the plan refuses the other", async ([field, first, second], { direct }) => {
  await direct.converge(first);
  const { errors, calls } = await direct.write(second).apply();
  expect(showMessages(errors)).toContain(`Cannot change ${field} of`);
  expect(calls).toEqual([]);
});

test("a fixed setting that only the server has changed replaces nothing", async ({ direct }) => {
  await direct.converge(standard({ datapath_provider: "LEGACY_DATAPATH" }));
  direct.emulator.changeCluster(pathOf(), { networkConfig: { datapathProvider: "ADVANCED_DATAPATH" } });
  expect(showMessages((await direct.plan()).errors)).toContain("was changed outside of its config");
  await direct.write(standard()).expectEmptyPlan();
});

test("a cluster leaves one fleet before it joins another", async ({ direct }) => {
  await direct.converge(standard({ fleet: { project: "first" } }));
  const { requests } = await direct.converge(standard({ fleet: { project: "second" } }));
  expect(updatesIn(requests).map(({ desiredFleet }) => desiredFleet.project)).toEqual(["", "second"]);
});

test("an empty block of authorized networks closes the cluster, and removing the block opens nothing", async ({
  direct,
}) => {
  const networks = () =>
    direct.emulator.get(pathOf(REGION)).controlPlaneEndpointsConfig.ipEndpointsConfig.authorizedNetworksConfig;
  await direct.converge(regional());
  const { warnings } = await direct.converge(regional({ master_authorized_networks_config: {} }));
  expect(showMessages(warnings)).toMatch(/disruption: interrupt.*cut off: all outside the authorized networks\./s);
  expect(networks().enabled).toBe(true);
  await direct.write(regional()).expectEmptyPlan();
});

test("the plan names the ranges that are cut off, and none that a wider one covers", async ({ direct }) => {
  const allowing = (...ranges: string[]) =>
    regional({ master_authorized_networks_config: { cidr_blocks: ranges.map((cidr_block) => ({ cidr_block })) } });
  await direct.converge(allowing("10.1.0.0/16", "203.0.113.0/24"));
  const { warnings } = succeeded(await direct.write(allowing("10.0.0.0/8", "203.0.113.0/25")).plan());
  expect(showMessages(warnings)).toContain("cut off: those in 203.0.113.0/24.");
});

test.for([
  [undefined, "at any time from the call on, since the cluster has no maintenance window."],
  [nightly, "after the apply has ended, in a maintenance window (daily from 03:00 UTC)."],
  [
    {
      recurring_window: {
        start_time: "2030-01-05T02:00:00+01:00",
        end_time: "2030-01-05T13:00:00Z",
        recurrence: "FREQ=WEEKLY;BYDAY=SA,SU",
      },
      maintenance_exclusion: [
        { exclusion_name: "sale", start_time: "2030-01-01T00:00:00Z", end_time: "2030-01-09T00:00:00Z" },
      ],
    },
    'window (first from 2030-01-05T01:00:00Z, then FREQ=WEEKLY;BYDAY=SA,SU), unless an exclusion ("sale") holds that back.',
  ],
] as const)("the plan says when the nodes are re-created: %#", async ([maintenance_policy, time], { direct }) => {
  await direct.converge(standard({ maintenance_policy }));
  const { warnings, requests } = await direct.converge(
    standard({ maintenance_policy, enable_intranode_visibility: true }),
  );
  expect(showMessages(warnings)).toMatch(/disruption: restart.*The cluster is zonal.*GKE re-creates every node/s);
  expect(showMessages(warnings)).toContain(time);
  expect(requests[0].disruption.nodesLater).toBe(1);
});

test("Autopilot's nodes lose their read-only port at once, whatever the window", async ({ direct }) => {
  const port = (enabled: string) =>
    autopilot({
      maintenance_policy: nightly,
      node_pool_auto_config: { node_kubelet_config: { insecure_kubelet_readonly_port_enabled: enabled } },
    });
  await direct.converge(port("TRUE"));
  direct.emulator.provisionPool(pathOf(REGION), { initialNodeCount: 1 });
  const { warnings, requests } = await direct.converge(port("FALSE"));
  expect(showMessages(warnings)).toContain("at once, whatever the maintenance window");
  expect(showMessages(warnings)).not.toContain("zonal");
  expect(requests[0].nodes.recreated).toBeGreaterThan(0);
});

test("a cap of live lets a regional cluster have the add-on that would take a zonal one's API down", async ({
  direct,
}) => {
  const [before, after] = [
    { max_disruption: "live" },
    { max_disruption: "live", addons_config: { gke_backup_agent_config: ON } },
  ];
  const both = (settings) => ({ ...standard(settings), [`${CLUSTER}2`]: regional(settings)[CLUSTER] });
  await direct.converge(both(before));
  const { errors } = await direct.write(both(after)).plan();
  expect(errors.map(({ summary }) => summary)).toEqual([
    expect.stringMatching(/us-central1-a needs a change at level interrupt/),
  ]);
});

test("the client's key and certificate are in no message and no private data", async ({ direct }) => {
  const issuing = (issue_client_certificate: boolean, more = {}) =>
    standard({ master_auth: { client_certificate_config: { issue_client_certificate } }, ...more });
  const seen: unknown[] = [await direct.converge(issuing(true))];
  const secrets = [stored(direct, "master_auth.client_key"), stored(direct, "master_auth.client_certificate")];
  direct.emulator.changeCluster(pathOf(), { masterAuth: { clientKey: "cm90YXRlZA==" } });
  seen.push(await direct.converge(issuing(true, { enable_shielded_nodes: false })), direct.stored.get(CLUSTER).memory);
  seen.push(await direct.write(issuing(false)).plan());
  const shown = JSON.stringify(
    seen.map(({ warnings, plan, details = plan?.details, ...memory }) =>
      warnings ? [warnings, details[CLUSTER].memory] : memory,
    ),
  );
  expect(shown).toContain("disruption: replace");
  for (const secret of [...secrets, "cm90YXRlZA=="]) expect(shown).not.toContain(secret);
});

test("an exclusion that the same apply sets only afterwards is not said to hold the nodes back", async ({ direct }) => {
  const sale = { exclusion_name: "sale", start_time: "2030-01-01T00:00:00Z", end_time: "2030-01-09T00:00:00Z" };
  await direct.converge(standard());
  const { warnings, requests } = await direct.converge(
    standard({ maintenance_policy: { maintenance_exclusion: [sale] }, enable_intranode_visibility: true }),
  );
  expect(namesIn(requests)).toEqual(["desiredIntraNodeVisibilityConfig", "setMaintenancePolicy"]);
  expect(showMessages(warnings)).toContain("since the cluster has no maintenance window.");
});

test("someone else's window stands beside a declared exclusion, and yields to a declared window", async ({
  direct,
}) => {
  const sale = { exclusion_name: "sale", start_time: "2030-01-01T00:00:00Z", end_time: "2030-01-09T00:00:00Z" };
  const windows = () => Object.keys(JSON.parse(JSON.stringify(direct.emulator.get(pathOf()).maintenancePolicy.window)));
  await direct.converge(standard());
  direct.emulator.changeCluster(pathOf(), {
    maintenancePolicy: { window: { dailyMaintenanceWindow: { startTime: "03:00", duration: "PT4H0M0S" } } },
  });
  await direct.converge(standard({ maintenance_policy: { maintenance_exclusion: [sale] } }));
  expect(windows().sort()).toEqual(["dailyMaintenanceWindow", "maintenanceExclusions"]);
  const recurring_window = { start_time: sale.start_time, end_time: "2030-01-01T12:00:00Z", recurrence: "FREQ=DAILY" };
  await direct.converge(standard({ maintenance_policy: { recurring_window } }));
  expect(windows()).toEqual(["recurringWindow"]);
});

test("what has no effect while its feature is off takes no call", async ({ direct }) => {
  const off = (key_name?: string, rotation_config?: object) =>
    standard({
      database_encryption: { state: "DECRYPTED", key_name },
      secret_manager_config: { ...OFF, rotation_config },
    });
  await direct.converge(off());
  const warnings = await direct.write(off(kmsKey("a"), ON)).expectEmptyPlan();
  expect(showMessages(warnings)).toMatch(/Rotation has no effect.*A key has no effect/s);
});

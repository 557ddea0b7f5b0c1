// What taking a setting out of the config does, and what the plan says about it.
import { expect } from "vitest";
import { kmsKey } from "../properties/world.ts";
import { type Message, showMessages } from "../support/driver.ts";
import { test } from "../support/index.ts";
import { adopt, autopilot, IDENTITY, IN_VPC, OFF, ON, pathOf, seedNetworks, standard, updatesIn } from "./parts.ts";

const standingIn = (warnings: Message[]) =>
  warnings.map(({ summary }) => summary.replace(' of "main" stays in force', "")).sort();

const DNS_ONLY = { ip_endpoints_config: OFF, dns_endpoint_config: { allow_external_traffic: true } };

test("each security setting that outlives its block is named, until the next update", async ({ direct }) => {
  const settings = {
    ...IDENTITY,
    master_authorized_networks_config: { cidr_blocks: [{ cidr_block: "203.0.113.0/24" }] },
    private_cluster_config: { enable_private_nodes: true, enable_private_endpoint: true },
    database_encryption: { state: "ENCRYPTED", key_name: kmsKey("a") },
    anonymous_authentication_config: { mode: "ENABLED" },
    service_external_ips_config: ON,
    dns_config: { cluster_dns: "CLOUD_DNS" },
  };
  await direct.converge(standard(settings));
  const warnings = await direct.write(standard()).expectEmptyPlan();
  expect(standingIn(warnings)).toEqual(Object.keys(settings).sort());
  expect(showMessages(warnings)).toMatch(/a replacement is made without it.*--no-enable-master-authorized-networks/);
  expect((await direct.converge(standard({ max_disruption: "live" }))).calls).toEqual([]);
  expect(await direct.expectEmptyPlan()).toEqual([]);
});

test("a removed setting that was off gets no warning", async ({ direct }) => {
  await direct.converge(
    standard({
      network: "default",
      enable_autopilot: false,
      confidential_nodes: OFF,
      service_external_ips_config: OFF,
      database_encryption: { state: "DECRYPTED" },
      private_cluster_config: { enable_private_nodes: false },
      node_pool_defaults: { node_config_defaults: { insecure_kubelet_readonly_port_enabled: "FALSE" } },
    }),
  );
  expect(await direct.write(standard()).expectEmptyPlan()).toEqual([]);
});

test.for(["Steady's", "adopted"])(
  "with %s state, a removal for which hashicorp/google would replace the cluster says so",
  async (whose, { direct }) => {
    seedNetworks(direct.emulator);
    await direct.converge(standard({ ...IN_VPC, description: "shop", enable_kubernetes_alpha: true }));
    if (whose === "adopted") await adopt(direct);
    const warnings = await direct.write(standard()).expectEmptyPlan();
    expect(standingIn(warnings)).toEqual(["description", "enable_kubernetes_alpha", "network"]);
    for (const { detail } of warnings) expect(detail).toContain("hashicorp/google would replace the cluster");
  },
);

test("removing the block of endpoints does not close the only one", async ({ direct }) => {
  await direct.converge(standard({ control_plane_endpoints_config: DNS_ONLY }));
  expect(standingIn(await direct.write(standard()).expectEmptyPlan())).toEqual(["control_plane_endpoints_config"]);
  const { warnings } = await direct
    .write(standard({ control_plane_endpoints_config: { ip_endpoints_config: OFF } }))
    .plan();
  expect(showMessages(warnings)).toContain("No endpoint is left for any client");
});

test("Autopilot loses the features that it does not need, and keeps the others", async ({ direct }) => {
  const addons_config = { gke_backup_agent_config: ON, gcp_filestore_csi_driver_config: ON };
  await direct.converge(autopilot({ ...IDENTITY, addons_config, cost_management_config: ON }));
  const { requests, warnings } = await direct.converge(autopilot({ workload_identity_config: {} }));
  expect(updatesIn(requests)).toEqual([
    { desiredCostManagementConfig: OFF },
    { desiredAddonsConfig: { gkeBackupAgentConfig: OFF } },
  ]);
  expect(showMessages(warnings)).toContain("An Autopilot cluster always has Workload Identity.");
});

test("shielded nodes return once an adopted config stops switching them off", async ({ direct }) => {
  await direct.converge(standard({ enable_shielded_nodes: false }));
  await adopt(direct);
  await direct.expectEmptyPlan();
  expect(updatesIn((await direct.converge(standard())).requests)).toEqual([{ desiredShieldedNodes: ON }]);
});

test("a removed usage export leaves no empty one, on which hashicorp/google would crash", async ({ direct }) => {
  await direct.converge(standard({ resource_usage_export_config: { bigquery_destination: { dataset_id: "a" } } }));
  expect((await direct.converge(standard())).calls).toHaveLength(1);
  expect(direct.emulator.get(pathOf()).resourceUsageExportConfig).toBeUndefined();
});

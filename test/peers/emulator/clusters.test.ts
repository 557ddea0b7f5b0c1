// hashicorp/google takes each kind of cluster through its life on the emulator.
import { expect } from "vitest";
import { INCUMBENT, PROJECT, REGION, ref, succeeded, test, ZONE } from "../../support/index.ts";

const TYPE = "google_container_cluster";
const pathOf = (location: string, name: string) => `projects/${PROJECT}/locations/${location}/clusters/${name}`;

function configOf(isLater: boolean) {
  const cluster = (name: string, location: string, body: object, later: object) => ({
    [`${TYPE}.${name}`]: { name, location, deletion_protection: false, ...body, ...(isLater && later) },
  });
  const allowed = (cidr_block: string) => ({ master_authorized_networks_config: { cidr_blocks: [{ cidr_block }] } });
  return {
    "google_compute_network.net": { name: "net", auto_create_subnetworks: false },
    "google_compute_subnetwork.nodes": {
      name: "nodes",
      network: ref("google_compute_network.net", "id"),
      ip_cidr_range: "10.0.0.0/22",
      secondary_ip_range: ["pods", "services", "more"].map((range_name, index) => ({
        range_name,
        ip_cidr_range: `10.${index + 1}.0.0/16`,
      })),
    },
    ...cluster(
      "standard",
      ZONE,
      {
        initial_node_count: 2,
        min_master_version: "1.34",
        master_auth: { client_certificate_config: { issue_client_certificate: true } },
      },
      {
        min_master_version: "1.35",
        resource_labels: { team: "a" },
        node_config: { machine_type: "e2-small" },
        maintenance_policy: {
          recurring_window: {
            start_time: "2030-01-01T00:00:00Z",
            end_time: "2030-01-01T08:00:00Z",
            recurrence: "FREQ=DAILY",
          },
        },
      },
    ),
    ...cluster(
      "private",
      ZONE,
      {
        initial_node_count: 1,
        network: ref("google_compute_network.net", "id"),
        subnetwork: ref("google_compute_subnetwork.nodes", "id"),
        ip_allocation_policy: {
          cluster_secondary_range_name: "pods",
          services_secondary_range_name: "services",
          additional_pod_ranges_config: { pod_range_names: ["more"] },
        },
        private_cluster_config: {
          enable_private_nodes: true,
          enable_private_endpoint: true,
          master_ipv4_cidr_block: "172.16.0.0/28",
        },
        ...allowed("10.0.0.0/22"),
      },
      allowed("10.0.0.0/8"),
    ),
    ...cluster(
      "regional",
      REGION,
      { initial_node_count: 1, remove_default_node_pool: true, datapath_provider: "ADVANCED_DATAPATH" },
      { workload_identity_config: { workload_pool: `${PROJECT}.svc.id.goog` }, enable_fqdn_network_policy: true },
    ),
    "google_container_node_pool.web": { name: "web", cluster: ref(`${TYPE}.regional`, "id"), node_count: 1 },
    ...cluster(
      "autopilot",
      REGION,
      { enable_autopilot: true },
      { allow_net_admin: true, release_channel: { channel: "RAPID" } },
    ),
  };
}

test("Standard, private, regional and Autopilot clusters are made, settle, change and go", async ({ open }) => {
  const workspace = await open({ engine: "terraform", providers: INCUMBENT });
  const { emulator } = workspace;
  await workspace.converge(configOf(false));
  emulator.provisionPool(pathOf(REGION, "autopilot"));
  await workspace.expectEmptyPlan();
  expect(atob(workspace.state(`${TYPE}.standard`).master_auth[0].client_key)).toContain("PRIVATE KEY");
  expect(workspace.state(`${TYPE}.private`)).toMatchObject({
    endpoint: "172.16.0.2",
    cluster_ipv4_cidr: "10.1.0.0/16",
  });

  await workspace.converge(configOf(true));
  await workspace.expectEmptyPlan();
  expect(emulator.get(pathOf(ZONE, "standard"))).toMatchObject({
    currentMasterVersion: "1.35.5-gke.1241004",
    currentNodeVersion: "1.34.9-gke.1131000",
    nodeConfig: { machineType: "e2-small" },
  });
  expect(emulator.get(pathOf(REGION, "regional"))).toMatchObject({ currentNodeCount: 3, nodePools: [{ name: "web" }] });

  succeeded(await workspace.destroy());
  const left = [ZONE, REGION].flatMap((location) =>
    emulator.list(`projects/${PROJECT}/locations/${location}/clusters`),
  );
  expect(left.map(({ name }) => name)).toEqual(["demo"]);
  expect(emulator.list(`projects/${PROJECT}/zones/${ZONE}/instanceGroupManagers`)).toEqual([]);
});

// Updates of a cluster as hashicorp/google plans them, each with the level that `explain` must announce.
import type { Level } from "../../../src/core/level.ts";
import type { Emulator } from "../../../src/emulator/index.ts";
import { type Body, PROJECT, REGION, ZONE } from "../../support/index.ts";

export interface Case {
  /** What both configs have, beside a name, a zone and one node. */
  base?: Body;
  before?: Body;
  after: Body;
  level: Level;
  says?: RegExp;
  /** The error of an apply that is announced to fail. */
  fails?: RegExp;
  /** The apply makes no call. */
  silent?: true;
  meanwhile?(emulator: Emulator, cluster: string): void;
}

const [B, C] = [`${REGION}-b`, `${REGION}-c`];
const REGIONAL = { location: REGION };
const AUTOPILOT = { ...REGIONAL, enable_autopilot: true, initial_node_count: undefined };
const OLD = { min_master_version: "1.34.6-gke.1307000" };
const NO_POOL = { remove_default_node_pool: true };
const PROVISIONING = {
  cluster_autoscaling: {
    enabled: true,
    resource_limits: ["cpu", "memory"].map((resource_type) => ({ resource_type, maximum: 64 })),
  },
};

const inline = (pool: Body) => ({
  initial_node_count: undefined,
  node_pool: [{ name: "web", node_count: 2, ...pool }],
});
const logs = (...more: string[]) => ({ logging_config: { enable_components: ["SYSTEM_COMPONENTS", ...more] } });
const addon = (name: string, body: Body) => ({ addons_config: { [name]: body } });
const networks = (ranges: string[], flags = {}) => ({
  master_authorized_networks_config: { cidr_blocks: ranges.map((cidr_block) => ({ cidr_block })), ...flags },
});
const dns = (dns_endpoint_config: Body, enabled = true) => ({
  control_plane_endpoints_config: { dns_endpoint_config, ip_endpoints_config: { enabled } },
});
const privately = (body: Body) => ({ private_cluster_config: { enable_private_nodes: true, ...body } });
const defaults = (node_config_defaults: Body) => ({ node_pool_defaults: { node_config_defaults } });
const port = (insecure_kubelet_readonly_port_enabled: string) => ({ insecure_kubelet_readonly_port_enabled });
const autoPort = (value: string) => ({ node_pool_auto_config: { node_kubelet_config: port(value) } });
const cloudDns = (cluster_dns_scope: string) => ({
  dns_config: { cluster_dns: "CLOUD_DNS", cluster_dns_scope, cluster_dns_domain: "shop.local" },
});
const provision = (emulator: Emulator, cluster: string) => void emulator.provisionPool(cluster);
const API_DOWN = /Kubernetes API is down/;

export const CASES: Record<string, Case> = {
  "many settings that disturb nothing": {
    after: {
      resource_labels: { team: "a" },
      release_channel: { channel: "STABLE" },
      maintenance_policy: { daily_maintenance_window: { start_time: "03:00" } },
      monitoring_config: { enable_components: ["SYSTEM_COMPONENTS", "APISERVER"] },
      vertical_pod_autoscaling: { enabled: true },
      cost_management_config: { enabled: true },
      enable_l4_ilb_subsetting: true,
      gateway_api_config: { channel: "CHANNEL_STANDARD" },
      node_config: { tags: ["a"], labels: { a: "b" } },
      ...privately({ master_global_access_config: { enabled: true } }),
      ...logs(),
      ...defaults(port("TRUE")),
      ...PROVISIONING,
    },
    level: "live",
  },

  "a zonal upgrade": { before: OLD, after: { min_master_version: "1.35" }, level: "interrupt" },
  "a regional upgrade": { base: REGIONAL, before: OLD, after: { min_master_version: "1.35" }, level: "live" },
  "a floor below the version": { before: OLD, after: { min_master_version: "1.34" }, level: "live", silent: true },
  "a floor that drops the -gke suffix": { before: OLD, after: { min_master_version: "1.34.6" }, level: "interrupt" },
  "a floor of latest": { before: OLD, after: { min_master_version: "latest" }, level: "live", fails: /[mM]alformed/ },
  "two minors at once": {
    before: { min_master_version: "1.33" },
    after: { min_master_version: "1.35" },
    level: "interrupt",
    fails: /more than one minor/,
  },
  "the control plane and node_version together": {
    before: { ...OLD, node_version: OLD.min_master_version },
    after: { min_master_version: "1.34.9-gke.1131000", node_version: "1.34.9-gke.1131000" },
    level: "restart",
  },
  "the control plane and an inline pool together": {
    before: { ...OLD, ...inline({}) },
    after: { min_master_version: "1.35", ...inline({ version: "1.35.5-gke.1241004" }) },
    level: "restart",
    fails: /must not be greater than master/,
  },

  "control plane logs": { before: logs(), after: logs("APISERVER"), level: "interrupt", says: API_DOWN },
  "regional control plane logs": { base: REGIONAL, before: logs(), after: logs("APISERVER"), level: "live" },
  "no logging service, where the control plane logged": {
    before: logs("SCHEDULER"),
    after: { logging_service: "none" },
    level: "interrupt",
  },
  "an add-on": { after: addon("http_load_balancing", { disabled: true }), level: "interrupt", says: API_DOWN },
  "an add-on's default, spelt out": { after: addon("http_load_balancing", { disabled: false }), level: "live" },
  "workload identity": {
    after: { workload_identity_config: { workload_pool: `${PROJECT}.svc.id.goog` } },
    level: "interrupt",
  },
  "database encryption": {
    after: { database_encryption: { state: "ENCRYPTED", key_name: "projects/p/locations/l/keyRings/r/cryptoKeys/k" } },
    level: "interrupt",
  },
  "Binary Authorization": {
    after: { binary_authorization: { evaluation_mode: "PROJECT_SINGLETON_POLICY_ENFORCE" } },
    level: "interrupt",
  },
  "anonymous access": { after: { anonymous_authentication_config: { mode: "ENABLED" } }, level: "interrupt" },
  "RBAC bindings": {
    after: { rbac_binding_config: { enable_insecure_binding_system_authenticated: false } },
    level: "interrupt",
  },
  "groups for RBAC": {
    after: { authenticator_groups_config: { security_group: "gke-security-groups@example.com" } },
    level: "interrupt",
  },
  "Identity Service": { after: { identity_service_config: { enabled: true } }, level: "interrupt" },
  "a beta API": { after: { enable_k8s_beta_apis: { enabled_apis: ["a.k8s.io/v1beta1/b"] } }, level: "interrupt" },
  "signing keys": { after: { user_managed_keys_config: { service_account_signing_keys: ["k"] } }, level: "interrupt" },
  "legacy ABAC": { after: { enable_legacy_abac: true }, level: "interrupt" },

  "shielded nodes": { after: { enable_shielded_nodes: false }, level: "restart", says: API_DOWN },
  "intranode visibility": { after: { enable_intranode_visibility: true }, level: "restart" },
  "network policy": {
    base: addon("network_policy_config", { disabled: false }),
    after: { network_policy: { enabled: true, provider: "CALICO" } },
    level: "restart",
  },
  "the DNS cache": { after: addon("dns_cache_config", { enabled: false }), level: "restart" },
  "image streaming": { after: defaults({ gcfs_config: { enabled: true } }), level: "restart" },
  "containerd's defaults": {
    after: defaults({ containerd_config: { writable_cgroups: { enabled: true } } }),
    level: "restart",
  },
  "the cgroup mode on Autopilot": {
    base: AUTOPILOT,
    after: { node_pool_auto_config: { linux_node_config: { cgroup_mode: "CGROUP_MODE_V2" } } },
    level: "restart",
  },
  "node_config on Autopilot": {
    base: AUTOPILOT,
    after: { node_config: { tags: ["a"], reservation_affinity: { consume_reservation_type: "NO_RESERVATION" } } },
    level: "live",
    fails: /cannot be accessed or modified/,
  },
  "the pools' default port on Autopilot": { base: AUTOPILOT, after: defaults(port("TRUE")), level: "restart" },
  "the kubelet's port on Autopilot": {
    base: AUTOPILOT,
    before: autoPort("TRUE"),
    after: autoPort("FALSE"),
    level: "restart",
  },
  "the kubelet's port on provisioned pools": {
    base: PROVISIONING,
    before: autoPort("TRUE"),
    after: autoPort("FALSE"),
    meanwhile: provision,
    level: "restart",
  },
  "the kubelet's port where nothing is provisioned": { after: autoPort("TRUE"), level: "live" },

  "the first authorized network": { after: networks(["10.1.0.0/16"]), level: "interrupt", says: /outside the auth/ },
  "a wider network": { before: networks(["10.1.0.0/16"]), after: networks(["10.0.0.0/8"]), level: "live" },
  "a narrower network": {
    before: networks(["10.0.0.0/8", "192.0.2.0/24"]),
    after: networks(["10.1.0.0/16", "192.0.2.0/24"]),
    level: "interrupt",
    says: /Clients in 10.0.0.0\/8, unless/,
  },
  "Google's public addresses": {
    before: networks([], { gcp_public_cidrs_access_enabled: true }),
    after: networks([], { gcp_public_cidrs_access_enabled: false }),
    level: "interrupt",
  },
  "the public endpoint": {
    base: networks([], { gcp_public_cidrs_access_enabled: false }),
    before: privately({}),
    after: privately({ enable_private_endpoint: true }),
    level: "interrupt",
  },
  "global access": {
    before: privately({ master_global_access_config: { enabled: true } }),
    after: privately({ master_global_access_config: { enabled: false } }),
    level: "interrupt",
  },
  "the DNS endpoint": {
    before: dns({ allow_external_traffic: true }),
    after: dns({ allow_external_traffic: false }),
    level: "interrupt",
  },
  "tokens at the DNS endpoint": {
    before: dns({ allow_external_traffic: true, enable_k8s_tokens_via_dns: true }),
    after: dns({ allow_external_traffic: true, enable_k8s_tokens_via_dns: false }),
    level: "interrupt",
  },
  "enforcement at the private endpoint": {
    before: networks(["10.1.0.0/16"]),
    after: networks(["10.1.0.0/16"], { private_endpoint_enforcement_enabled: true }),
    level: "interrupt",
  },
  "the IP endpoints": { after: dns({ allow_external_traffic: true }, false), level: "interrupt" },

  "a zone more": { after: { node_locations: [B] }, level: "live" },
  "another zone": { before: { node_locations: [B] }, after: { node_locations: [C] }, level: "interrupt" },
  "a zone more, while another resource's pool has its own": {
    after: { node_locations: [B] },
    meanwhile: (emulator, cluster) =>
      void emulator.add(`${cluster}/nodePools/other`, { initialNodeCount: 1, locations: [ZONE, C] }),
    level: "interrupt",
  },
  "the default pool's machine": { after: { node_config: { machine_type: "e2-small" } }, level: "restart" },
  "removing the default pool": { after: NO_POOL, level: "replace" },
  "the tags of a default pool that is gone": {
    base: NO_POOL,
    after: { node_config: { tags: ["a"] } },
    meanwhile: (emulator, cluster) => void emulator.add(`${cluster}/nodePools/other`),
    level: "live",
    fails: /default-pool.* not found/,
  },
  "a smaller inline pool": { before: inline({}), after: inline({ node_count: 1 }), level: "interrupt" },
  "an inline pool's image": {
    before: inline({}),
    after: inline({ node_config: { image_type: "UBUNTU_CONTAINERD" } }),
    level: "restart",
  },
  "a description": { after: { description: "new" }, level: "replace" },
  "no dns_config": { before: cloudDns("CLUSTER_SCOPE"), after: {}, level: "live", fails: /Must specify a field/ },
  "another DNS scope": {
    before: cloudDns("CLUSTER_SCOPE"),
    after: cloudDns("VPC_SCOPE"),
    level: "live",
    fails: /scope/,
  },
};

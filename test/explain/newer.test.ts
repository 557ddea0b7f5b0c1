// Plans of releases after 7.33.0, and of google-beta. None can be run, so the plans are written from their source.
import { expect, test } from "vitest";
import { entryOf, nic, update, VM } from "./plans.ts";

const BETA = { provider_name: "registry.terraform.io/hashicorp/google-beta" };
const NO_CALL = [expect.stringContaining("makes no call")];

const ofVm = (from: object, to: object) => entryOf(update(to, { before: { ...VM, ...from } }, BETA));
const scheduling = (settings: object) => ({ scheduling: [{ automatic_restart: true, ...settings }] });
const GRACEFUL = scheduling({ graceful_shutdown: [{ enabled: true }] });

function ofGke(type: string, from: object, to: object) {
  const before = { name: "a", location: "us-central1-a", ...from };
  return entryOf(update(to, { before }, { ...BETA, type, address: `${type}.a` }));
}
const ofPool = (from: object, to: object) => ofGke("google_container_node_pool", from, to);
const ofCluster = (from: object, to: object) => ofGke("google_container_cluster", from, to);
const nodes = (settings: object) => ({ node_config: [settings] });

test("graceful_shutdown restarts a VM only if that is allowed", () => {
  expect(ofVm(scheduling({}), GRACEFUL)).toMatchObject({
    level: "restart",
    causes: ["scheduling[0].graceful_shutdown"],
  });
  const forbidden = { ...scheduling({}), allow_stopping_for_update: false };
  expect(ofVm(forbidden, GRACEFUL)).toMatchObject({ level: "live", fails: [] });
});

test("maintenance_interval is sent only along with another scheduling setting", () => {
  const interval = { maintenance_interval: "PERIODIC" };
  expect(ofVm(scheduling({}), scheduling(interval))).toMatchObject({ level: "live", notes: NO_CALL });
  const both = scheduling({ ...interval, host_error_timeout_seconds: 120 });
  expect(ofVm(scheduling({}), both)).toMatchObject({ level: "live", notes: [] });
});

test("an IPv6 alias range that goes away is an interruption", () => {
  const ranges = (...cidrs: string[]) => ({
    network_interface: nic({ alias_ipv6_range: cidrs.map((ip_cidr_range) => ({ ip_cidr_range })) }),
  });
  expect(ofVm(ranges("fd20::/96"), ranges())).toMatchObject({
    level: "interrupt",
    loses: [expect.stringContaining("fd20::/96")],
  });
  expect(ofVm(ranges(), ranges("fd20::/96")).level).toBe("live");
});

test("only google-beta fails on the access config of a stopped VM", () => {
  const failsOf = (beta: object, current_status: string) =>
    ofVm({ current_status, network_interface: nic(beta) }, { network_interface: nic({ ...beta, access_config: [] }) })
      .fails;
  expect(failsOf({ security_policy: "" }, "TERMINATED")).toEqual([expect.stringContaining("only while the VM runs")]);
  expect([failsOf({ security_policy: "" }, "RUNNING"), failsOf({}, "TERMINATED")]).toEqual([[], []]);
});

test("the replacement that 8.x plans for a count of 0 is avoidable", () => {
  const gpus = (count: number) => ({ guest_accelerator: [{ type: "nvidia-tesla-t4", count }] });
  const before = {
    ...VM,
    machine_type: "n1-standard-4",
    ...scheduling({ on_host_maintenance: "TERMINATE" }),
    ...gpus(1),
  };
  const change = { before, actions: ["delete", "create"], replace_paths: [["guest_accelerator", 0, "count"]] };
  expect(entryOf(update(gpus(0), change, { action_reason: "replace_because_cannot_update" }))).toMatchObject({
    level: "replace",
    comparison: { verdict: "avoidable", steady_level: "restart" },
  });
});

test.for([
  ["restart", { node_image_config: [{ image: "a", image_project: "p" }] }],
  ["restart", { kubelet_config: [{ shutdown_grace_period_seconds: 30 }] }],
  ["restart", { linux_node_config: [{ custom_node_init: [{ init_script: [{ gcs_uri: "gs://a/b" }] }] }] }],
  ["live", { taint_config: [{ architecture_taint_behavior: "NONE" }] }],
] as const)("a pool's update is %s for %j, also inside a cluster", ([level, settings]) => {
  expect(ofPool(nodes({}), nodes(settings)).level).toBe(level);
  expect(ofCluster({ node_pool: [nodes({})] }, { node_pool: [nodes(settings)] }).level).toBe(level);
});

test("a pool's gpudirect_strategy and maintenance_policy are never sent", () => {
  expect(ofPool(nodes({}), nodes({ gpudirect_strategy: "RDMA" })).notes).toEqual(NO_CALL);
  const maintenance_policy = [{ exclusion_until_end_of_support: [{ enabled: true }] }];
  expect(ofPool({}, { maintenance_policy }).notes).toEqual(NO_CALL);
});

test("completing a two-step upgrade interrupts a zonal control plane", () => {
  const to = { desired_emulated_version: "1.34" };
  const levels = [
    ofCluster({}, to),
    ofCluster({ location: "us-central1" }, to),
    ofCluster(to, { desired_emulated_version: null }),
  ];
  expect(levels.map(({ level }) => level)).toEqual(["interrupt", "live", "live"]);
});

test("a cluster's monitoring components change live, in the order of a list or of a set", () => {
  const monitored = (...enable_components: string[]) => ({ monitoring_config: [{ enable_components }] });
  const to = monitored("APISERVER", "SCHEDULER", "SYSTEM_COMPONENTS");
  expect(ofCluster(monitored("SCHEDULER", "SYSTEM_COMPONENTS"), to)).toMatchObject({
    level: "live",
    causes: ["monitoring_config[0].enable_components"],
  });
});

// What becomes of a value that the server does not echo, when later applies change the object, fail or are cut short.
import { expect } from "vitest";
import { arm } from "../faults/faults.ts";
import { DISK, disk, names, nodes, POOL_PATH, summaries, VM_PATH, web } from "../peers/answers/parts.ts";
import { ref, test } from "../support/index.ts";

const CPU = { machine_type: "n2-standard-2", min_cpu_platform: "Intel Ice Lake" };
const truth = ({ emulator }) => emulator.get(VM_PATH);
const drop = ({ emulator }, method, ...fields) => {
  for (const dropField of fields) emulator.inject({ method, effect: { dropField } });
};
const rewrite = ({ emulator }, method, rewriteField, to?) => emulator.inject({ method, effect: { rewriteField, to } });
const failStart = ({ emulator }) => emulator.inject({ method: "start", effect: { failOperation: "INTERNAL_ERROR" } });

test.concurrent("ignore_changes comes and goes without a replacement", async ({ workspace }) => {
  drop(workspace, "nodePools", "config.spot");
  const config = (tag, more = {}) => nodes({ spot: true, tags: [tag] }, more);
  await workspace.converge(config("a"));
  await workspace.converge(config("b", { lifecycle: { ignore_changes: ["node_config[0].spot"] } }));
  await workspace.write(config("b")).expectEmptyPlan();
});

test.concurrent("ignore_changes does not give the value up", async ({ workspace }) => {
  drop(workspace, "instances", "canIpForward");
  await workspace.converge(web({ can_ip_forward: true }));
  const ignoring = { can_ip_forward: true, lifecycle: { ignore_changes: ["can_ip_forward"] } };
  await workspace.write(web(ignoring)).expectEmptyPlan();
  await workspace.converge(web({ ...ignoring, description: "new" }));
  expect(truth(workspace).canIpForward).toBe(true);
});

test.concurrent("a VM that reads a rewritten value survives its replacement", async ({ workspace }) => {
  const config = (size, hostname) => ({ ...disk({ size }), ...web({ hostname, description: ref(DISK, "size") }) });
  await workspace.converge(config(10, "a.example.com"));
  const editRead = (read) => Object.assign(read, read.sizeGb === "20" && { sizeGb: "24" });
  workspace.emulator.inject({ method: "disks", target: "data", effect: { editRead } });
  await workspace.converge(config(20, "b.example.com"));
  expect(truth(workspace)).toMatchObject({ status: "RUNNING", description: "20" });
  expect((await workspace.converge()).calls).toEqual(["instances.update web"]);
  expect(workspace.state(DISK).size).toBe(24);
});

test("a write of the whole VM keeps what reads leave out", async ({ direct }) => {
  const hidden = ["deletionProtection", "canIpForward", "minCpuPlatform", "hostname", "labels.team"];
  drop(direct, "instances", ...hidden, "networkInterfaces.*.nicType");
  const settings = {
    ...CPU,
    deletion_protection: true,
    can_ip_forward: true,
    hostname: "web.example.com",
    labels: { team: "a" },
    network_interface: [{ network: "default", nic_type: "GVNIC" }],
  };
  await direct.converge(web(settings));
  const { fingerprint: _, ...before } = truth(direct);
  expect(names(await direct.converge(web({ ...settings, description: "new" })))).toEqual(["update"]);
  expect(truth(direct)).toMatchObject({ ...before, description: "new" });
});

test("a value that the config gives up is reset if that is free", async ({ direct }) => {
  drop(direct, "instances", "canIpForward", "minCpuPlatform");
  await direct.converge(web({ ...CPU, can_ip_forward: true }));
  expect(names(await direct.converge(web({ ...CPU, can_ip_forward: false })))).toEqual(["update"]);
  expect(truth(direct)).toMatchObject({ canIpForward: false, minCpuPlatform: CPU.min_cpu_platform });

  await direct.write(web({ machine_type: CPU.machine_type })).expectEmptyPlan();
  const resized = await direct.converge(web({ machine_type: "e2-small" }));
  expect(names(resized)).toEqual(["stop", "setMinCpuPlatform", "setMachineType", "start"]);
  await direct.expectEmptyPlan();
});

test("a VM without capacity goes back to a type that reads back rewritten", async ({ direct }) => {
  rewrite(direct, "instances", "machineType");
  await direct.converge(web({ machine_type: "n2-standard-2" }));
  direct.emulator.setCapacity("n2-standard-4", false);
  expect((await direct.write(web({ machine_type: "n2-standard-4" })).apply()).errors).toHaveLength(1);
  expect(truth(direct)).toMatchObject({ status: "RUNNING", machineType: expect.stringMatching(/n2-standard-2$/) });
  await direct.write(web({ machine_type: "n2-standard-2" })).expectEmptyPlan();
});

test("an edit that was undone is made by the next apply", async ({ direct }) => {
  rewrite(direct, "instances", "serviceAccounts.*.scopes");
  await direct.converge(web());
  failStart(direct);
  expect((await direct.write(web({ service_account: { scopes: ["cloud-platform"] } })).apply()).errors).toHaveLength(1);
  const { warnings } = await direct.converge();
  expect(truth(direct).serviceAccounts).toHaveLength(1);
  expect(warnings.map(({ detail }) => detail).join()).not.toContain("Missing");
});

test("a value that no read shows is undone too", async ({ direct }) => {
  drop(direct, "instances", "minCpuPlatform");
  await direct.converge(web({ machine_type: CPU.machine_type }));
  failStart(direct);
  expect((await direct.write(web(CPU)).apply()).errors[0].detail).toContain("put min_cpu_platform back");
  expect(truth(direct)).not.toHaveProperty("minCpuPlatform");
  expect(names(await direct.converge())).toEqual(["stop", "setMinCpuPlatform", "start"]);
});

test("two values that get the same answer cost one roll each", async ({ direct }) => {
  rewrite(direct, "nodePools", "config.kubeletConfig.podPidsLimit", "8192");
  const limited = (pod_pids_limit) => nodes({ kubelet_config: { pod_pids_limit } });
  await direct.converge(limited(2048));
  expect(names(await direct.converge(limited(4096)))).toEqual(["update"]);
  await direct.expectEmptyPlan();
});

async function cancelAt(direct, config, method) {
  const { options, fault } = arm(direct.emulator, "cancel while the operation runs", { method });
  await direct.write(config).apply(options);
  expect(fault.hits).toBe(1);
  fault.release();
  await direct.emulator.idle();
}

test("a roll that ends after Ctrl-C is not repeated", async ({ direct }) => {
  drop(direct, "nodePools", "config.kubeletConfig.podPidsLimit");
  await direct.converge(nodes({}));
  await cancelAt(direct, nodes({ kubelet_config: { pod_pids_limit: 2048 } }), "nodePools.update");
  expect(summaries(await direct.expectEmptyPlan())).toEqual([expect.stringContaining("does not read back")]);
});

test("nor is a restart", async ({ direct }) => {
  drop(direct, "instances", "minCpuPlatform");
  await direct.converge(web({ machine_type: CPU.machine_type }));
  await direct.write(web(CPU)).apply(arm(direct.emulator, "cancel", { method: "setMinCpuPlatform" }).options);
  expect(truth(direct)).toMatchObject({ status: "RUNNING", minCpuPlatform: CPU.min_cpu_platform });
  await direct.expectEmptyPlan();
});

test("a pool that is scaled back after a resize that ends after Ctrl-C shows drift", async ({ direct }) => {
  const sized = (node_count) => nodes({}, { node_count });
  await direct.converge(sized(3));
  await cancelAt(direct, sized(2), "nodePools.setSize");
  direct.emulator.autoscale(POOL_PATH, 3);
  expect(names(await direct.converge())).toEqual(["setSize"]);
  await direct.expectEmptyPlan();
});

test("a value that someone removes after an update that ends after Ctrl-C shows drift", async ({ direct }) => {
  await direct.converge(web({}));
  await cancelAt(direct, web({ tags: ["http"] }), "setTags");
  direct.emulator.edit(VM_PATH, (live) => void delete live.tags.items);
  expect(names(await direct.converge())).toEqual(["setTags"]);
  await direct.expectEmptyPlan();
});

test("a scope that the server adds to a create that ends after Ctrl-C is no drift", async ({ direct }) => {
  const scopes = ["cloud-platform", "userinfo.email"].map((name) => `https://www.googleapis.com/auth/${name}`);
  rewrite(direct, "nodePools", "config.oauthScopes", scopes);
  await cancelAt(direct, nodes({ oauth_scopes: ["cloud-platform"] }), "nodePools.create");
  expect(direct.emulator.get(POOL_PATH)).toBeDefined();
  await direct.expectEmptyPlan();
});

test("a failed update is still resent after a run that may not list operations", async ({ direct }) => {
  await direct.converge(nodes({ disk_size_gb: 50 }));
  direct.emulator.inject({ method: "nodePools.update", effect: { failOperation: "INTERNAL", keep: true } });
  await direct
    .write(nodes({ disk_size_gb: 60 }))
    .apply(arm(direct.emulator, "kill", { method: "operations.get" }).options);
  const denied = direct.emulator.inject({ method: "operations.list", effect: "permission", times: Infinity });
  expect(summaries((await direct.converge()).warnings)).toEqual([expect.stringContaining("Cannot tell whether")]);
  denied.release();
  expect(names(await direct.converge())).toEqual(["update"]);
});

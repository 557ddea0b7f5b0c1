import { describe, expect, test } from "vitest";
import { showPath, UNKNOWN } from "../../src/core/value.ts";
import { judge } from "../../src/explain/judgement.ts";
import { resources } from "../../src/provider/catalogue.ts";
import { costUnderIncumbent, JUDGED_TYPES } from "../../src/provider/incumbent/cost.ts";
import { deletion, entryOf, nic, planOf, RESIZE, reportOn, STEADY, update, VM } from "./plans.ts";

const judgeIncumbent = (...change) => judge(costUnderIncumbent(...change), undefined);

describe("types that only hashicorp/google serves", () => {
  const pool = { name: "default-pool", node_count: 3, version: "1.30.1", node_config: [{ image_type: "COS" }] };
  const cluster = {
    location: "us-central1-a",
    master_version: "1.30.9-gke.1",
    node_locations: ["us-central1-b"],
    node_pool: [pool],
    node_config: pool.node_config,
  };
  const inline = (edits) => ({ node_pool: [{ ...pool, ...edits }] });

  test.each([
    [{ resource_labels: { a: "b" } }, "live", "resource_labels"],
    [inline({ node_count: 4 }), "live", "node_pool[0].node_count"],
    [inline({ node_count: 2 }), "interrupt", "node_pool[0].node_count"],
    [inline({ version: "1.30.9" }), "restart", "node_pool[0].version"],
    [inline({ node_config: [{ image_type: UNKNOWN }] }), "restart", "node_pool[0].node_config[0].image_type"],
    [{ node_config: [{ image_type: "COS", tags: ["a"] }] }, "live", "node_config[0].tags"],
    [{ node_config: [{ image_type: "UBUNTU" }] }, "restart", "node_config[0].image_type"],
    [{ node_version: "1.31" }, "restart", "node_version"],
    [{ node_locations: [] }, "interrupt", "node_locations"],
    [{ min_master_version: "1.30" }, "live", "min_master_version"],
    [{ min_master_version: "1.30.10" }, "interrupt", "min_master_version"],
    [{ network_policy: [{ enabled: true }] }, "restart", "network_policy[0].enabled"],
    [{ network_policy: [{ enabled: false }] }, "live", "network_policy"],
    [{ remove_default_node_pool: true }, "replace", "remove_default_node_pool"],
  ])("a cluster: %j", (edits, level, cause) => {
    const judged = judgeIncumbent("google_container_cluster", cluster, { ...cluster, ...edits });
    expect([judged.level, judged.causes.map(showPath), judged.fails]).toEqual([level, [cause], []]);
  });

  test("a protected cluster cannot be replaced", () => {
    const held = { ...cluster, deletion_protection: true };
    expect(judgeIncumbent("google_container_cluster", held, cluster, [["id"], ["network"]])).toMatchObject({
      level: "replace",
      causes: [["network"]],
      fails: [expect.stringContaining("deletion_protection")],
    });
  });

  test.each(["template", "machine_image"])("a VM from a %s", (source) => {
    const type = `google_compute_instance_from_${source}`;
    expect(judgeIncumbent(type, VM, { ...VM, machine_type: "e2-medium" }).level).toBe("restart");
    expect(judgeIncumbent(type, VM, { ...VM, network_interface: UNKNOWN }).level).toBe("restart");
    expect(judgeIncumbent(type, VM, null).loses).toContain("the boot disk web-boot and all data on it");
  });
});

test("every type that Steady serves is judged for hashicorp/google too", () => {
  expect(JUDGED_TYPES).toEqual(expect.arrayContaining(resources.map(({ type }) => type)));
});

describe("who made the plan", () => {
  const pointer = {
    network_interface: nic({ access_config: [{ nat_ip: "203.0.113.7", public_ptr_domain_name: "a" }] }),
  };
  const dropIn = { before: { ...VM, max_disruption: null } };
  const forwarded = { before: { ...dropIn.before, argument_of_a_later_release: "x" } };

  test.each([
    [{}, {}, "hashicorp/google", "interrupt"],
    [{}, { provider_name: "registry.opentofu.org/hashicorp/google-beta" }, "hashicorp/google", "interrupt"],
    [{}, STEADY, "steady", "live"],
    [{}, { provider_name: "registry.example.com/acme/steady" }, "steady", "live"],
    [dropIn, {}, "steady", "live"],
    [forwarded, {}, "hashicorp/google", "interrupt"],
  ])("%#", (change, rest, judged_as, level) => {
    expect(entryOf(update(pointer, change, rest))).toMatchObject({ judged_as, level });
  });

  test("a change that resets an argument that Steady does not model is the incumbent's", () => {
    const entry = entryOf(update({ ...pointer, argument_of_a_later_release: null }, forwarded));
    expect(entry).toMatchObject({ judged_as: "hashicorp/google", level: "interrupt" });
  });

  test("another provider's type of the same name is only counted", () => {
    const report = reportOn(planOf({ ...RESIZE, provider_name: "example.com/acme/google" }));
    expect([report.changes, report.totals.other_types.update]).toEqual([[], 1]);
  });
});

describe("unknown values in Steady's plans", () => {
  const ip = { network_interface: [{ access_config: [{ nat_ip: true }] }] };
  const afterStop = { current_status: true, cpu_platform: true, ...ip };

  test("those that follow from a restart are no changes", () => {
    const entry = entryOf(update({ machine_type: "e2-medium" }, { after_unknown: afterStop }, STEADY));
    expect(entry).toMatchObject({ level: "restart", causes: ["machine_type"], notes: [] });
  });

  test("one that nothing accounts for is a change", () => {
    expect(entryOf(update({}, { after_unknown: ip }, STEADY)).level).toBe("interrupt");
  });

  test("a stranded VM is only started", () => {
    const before = { ...VM, current_status: "TERMINATED", network_interface: nic({ access_config: [{ nat_ip: "" }] }) };
    const entry = entryOf(update({}, { before, after_unknown: afterStop }, STEADY));
    expect(entry).toMatchObject({ level: "live", notes: [expect.stringContaining("starts it")] });
  });

  test("a pool's unfinished update may roll it", () => {
    const before = { project: "p", location: "us-central1", cluster: "c", name: "n" };
    const rest = { ...STEADY, type: "google_container_node_pool" };
    expect(entryOf(update({}, { before, after_unknown: { operation: true } }, rest)).level).toBe("restart");
  });
});

test("a respelling is phantom, unless the user asked for the replacement", () => {
  const respelt = (action_reason) =>
    entryOf(
      update(
        { zone: "zones/us-central1-a" },
        { actions: ["delete", "create"], replace_paths: [["zone"]] },
        { action_reason },
      ),
    ).comparison;
  expect(respelt("replace_because_cannot_update")).toEqual({ verdict: "phantom", steady_level: null, certain: true });
  expect(respelt("replace_by_request")).toBeNull();
});

test("a deposed object is an entry of its own", () => {
  const { changes } = reportOn(planOf(RESIZE, deletion({ deposed: "1a2b" })));
  expect(changes.map(({ level, deposed }) => [level, deposed])).toEqual([
    ["replace", "1a2b"],
    ["restart", null],
  ]);
});

describe("a value that state holds only once it is declared", () => {
  const before = {
    id: "projects/p/zones/us-central1-a/disks/d",
    name: "d",
    project: "p",
    zone: "us-central1-a",
    size: 10,
  };
  const rest = { type: "google_compute_disk", action_reason: "replace_because_cannot_update" };

  test("leaves the incumbent's replacement undecided", () => {
    const change = { before, actions: ["delete", "create"], replace_paths: [["architecture"]] };
    expect(entryOf(update({ architecture: "X86_64" }, change, rest))).toMatchObject({
      level: "replace",
      comparison: { certain: false },
    });
  });

  test.each([[{}], [STEADY]])("may be unknown: %j", (provider) => {
    expect(entryOf(update({}, { after_unknown: { boot_disk: [{ interface: true }] } }, provider)).level).toBe("live");
  });

  test("costs nothing in Steady's update", () => {
    const entry = entryOf(update({ architecture: "X86_64", size: 20 }, { before }, { type: rest.type, ...STEADY }));
    expect(entry.level).toBe("live");
  });
});

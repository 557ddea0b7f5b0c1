import { expect } from "vitest";
import { REGION, test, ZONE } from "../support/index.ts";
import { bodies, NEWEST, nodes, OLDER, REGIONAL, taint, web } from "./parts.ts";

test("clearing a collection sends its empty wrapper, and no node is touched", async ({ direct }) => {
  const resource_manager_tags = { "tagKeys/1": "tagValues/1" };
  await direct.converge(nodes({ tags: ["a"], labels: { a: "1" }, taint: [taint("a", "1")], resource_manager_tags }));
  const { requests, warnings } = await direct.converge(web());
  expect(bodies(requests)).toEqual([
    { tags: { tags: [] } },
    { labels: { labels: {} } },
    { taints: { taints: [] } },
    { resourceManagerTags: { tags: {} } },
  ]);
  expect(requests.map(({ nodes }) => nodes.recreated)).toEqual([0, 0, 0, 0]);
  expect(warnings).toEqual([]);
});

test("machine and disk share one roll, other groups go alone, and upgrade settings go first", async ({ direct }) => {
  await direct.converge(web({ version: OLDER }));
  const { requests, warnings } = await direct.converge(
    nodes(
      { machine_type: "e2-standard-4", disk_size_gb: 200, disk_type: "pd-ssd", image_type: "UBUNTU_CONTAINERD" },
      {
        version: NEWEST,
        node_count: 2,
        node_locations: [ZONE, `${REGION}-b`],
        upgrade_settings: { max_surge: 3, max_unavailable: 1 },
      },
    ),
  );
  expect(bodies(requests)).toEqual([
    { upgradeSettings: { strategy: "SURGE", maxSurge: 3, maxUnavailable: 1 } },
    { nodeCount: 2 },
    { locations: [ZONE, `${REGION}-b`] },
    { machineType: "e2-standard-4", diskSizeGb: "200", diskType: "pd-ssd" },
    { nodeVersion: NEWEST },
    { imageType: "UBUNTU_CONTAINERD" },
  ]);
  expect(requests.at(-1).nodes.recreated).toBe(4);
  expect(warnings).toHaveLength(1);
  expect(warnings[0].detail).toContain("4 nodes, with max_surge = 3 and max_unavailable = 1");
  await direct.expectEmptyPlan();
});

test("resource_labels is an announced roll, of as many nodes as the zones really have", async ({ direct }) => {
  direct.emulator.add(REGIONAL);
  const regional = { cluster: "big", location: REGION, autoscaling: { max_node_count: 9 } };
  await direct.converge(web(regional));
  direct.emulator.autoscale(`${REGIONAL}/nodePools/web`, [5, 2, 1]);
  const { requests, warnings } = await direct.converge(nodes({ resource_labels: { team: "a" } }, regional));
  expect(warnings.map(({ summary }) => summary)).toEqual([
    `Node pool "web" in ${REGION} (cluster "big") has its nodes re-created by this change (disruption: restart)`,
  ]);
  expect(warnings[0].detail).toMatch(/Caused by: node_config.resource_labels\n.*8 nodes/s);
  expect(requests.map(({ nodes }) => nodes.recreated)).toEqual([8]);
});

test("a blue-green roll leaves new instance groups, which the plan shows as unknown", async ({ direct }) => {
  const blueGreen = { upgrade_settings: { strategy: "BLUE_GREEN" } };
  const urls = () => direct.state("google_container_node_pool.pool").instance_group_urls;
  await direct.converge(web(blueGreen));
  const before = urls();
  const { warnings } = await direct.converge(nodes({ machine_type: "e2-standard-4" }, blueGreen));
  expect(warnings[0].detail).toContain("BLUE_GREEN");
  expect(urls()).not.toEqual(before);
});

test("a feature goes on before what needs it, and off after it", async ({ direct }) => {
  const order = async (config) => bodies((await direct.converge(config)).requests).flatMap(Object.keys);
  await direct.converge(web());
  const on = { enabled: true };
  expect(await order(nodes({ fast_socket: on, gvnic: on, machine_type: "n2-standard-4" }))).toEqual([
    "machineType",
    "gvnic",
    "fastSocket",
  ]);
  expect(await order(nodes({ machine_type: "e2-medium" }))).toEqual(["fastSocket", "gvnic", "machineType"]);
});

const wrong = {
  "Set only one of name and name_prefix": web({ name_prefix: "a-" }),
  "1 to 31 lower-case": web({ name: undefined, name_prefix: "a".repeat(32) }),
  "a cluster's name, or projects/": web({ cluster: "clusters/demo" }),
  "a version such as": web({ version: "newest" }),
  "at least autoscaling.min_node_count, which is 3": web({ autoscaling: { min_node_count: 3, max_node_count: 2 } }),
  "and autoscaling.total_max_node_count": web({ autoscaling: { max_node_count: 2, total_max_node_count: 4 } }),
  "they are one setting": nodes({ disk_size_gb: 50, boot_disk: { size_gb: 60 } }),
  "one taint for each key and effect": nodes({ taint: [taint("a", "1"), taint("a", "2")] }),
  "no effect under the BLUE_GREEN strategy": web({ upgrade_settings: { strategy: "BLUE_GREEN", max_surge: 2 } }),
  "at least one of them to be positive": web({ upgrade_settings: { max_surge: 0, max_unavailable: 0 } }),
  "a list of 2. Expected at most 1": web({ node_drain_config: [{}, {}] }),
};
for (const [detail, config] of Object.entries(wrong)) {
  test(`the plan fails with: ${detail}`, async ({ direct }) => {
    expect((await direct.write(config).plan()).errors).toMatchObject([{ detail: expect.stringContaining(detail) }]);
  });
}

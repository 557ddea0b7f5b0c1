import { expect } from "vitest";
import { group } from "../group/parts.ts";
import { type Config, REGION, ref, test } from "../support/index.ts";
import { template } from "../template/parts.ts";
import { range, tally } from "./parts.ts";

const zoneAt = (index: number) => `${REGION}-${"abc"[index % 3]}`;

function service(index: number): Config {
  const name = `service-${index}`;
  const link = ref(`google_compute_instance_template.${name}`, "self_link");
  const vms = range(2).map((vm) => [
    `google_compute_instance_from_template.${name}-${vm}`,
    { name: `${name}-${vm}`, zone: zoneAt(index * 2 + vm), source_instance_template: link },
  ]);
  return {
    [`google_compute_instance_template.${name}`]: template({ name }),
    [`google_compute_instance_group_manager.${name}`]: group({
      name,
      zone: zoneAt(index),
      target_size: 0,
      version: [{ instance_template: link }],
    }),
    ...Object.fromEntries(vms),
  };
}

const CLUSTER = "google_container_cluster.main";
const pool = (index: number): Config => ({
  [`google_container_node_pool.pool-${index}`]: { name: `pool-${index}`, cluster: ref(CLUSTER, "id"), node_count: 1 },
});

const estate = (services: number, pools: number): Config =>
  Object.assign(
    { [CLUSTER]: { name: "main", location: REGION, initial_node_count: 1 } },
    ...range(services).map(service),
    ...range(pools).map(pool),
  );

test("the requests of an estate's empty plan do not grow with it", async ({ direct }) => {
  const requestsAt = async (services: number, pools: number) => {
    await direct.converge(estate(services, pools));
    tally(direct);
    expect(await direct.expectEmptyPlan()).toEqual([]);
    return tally(direct);
  };
  const requests = await requestsAt(9, 2);
  expect(requests).toEqual({
    "clusters.get": 1,
    "disks.get": 10,
    "disks.list": 3,
    "instanceGroupManagers.get": 8,
    "instanceGroupManagers.list": 3,
    // Through v1 for their own resources, and through the beta for the VMs.
    "instanceTemplates.get": 8,
    "instanceTemplates.list": 2,
    "instances.get": 10,
    "instances.list": 3,
  });
  // With one more pool, the groups that the cluster names pay for a list by themselves.
  expect(await requestsAt(11, 3)).toEqual({ ...requests, "instanceGroupManagers.get": 5 });
});

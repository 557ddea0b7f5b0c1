import { expect } from "vitest";
import { test, ZONE } from "../support/index.ts";
import { CLUSTER } from "./parts.ts";

const config = (spot: boolean) => `
resource "google_container_node_pool" "pool" {
  count       = 2
  name_prefix = "web-"
  cluster     = "demo"
  location    = "${ZONE}"
  node_count  = 1
  node_config { spot = ${spot} }
  lifecycle { create_before_destroy = true }
}`;

test("with name_prefix, new pools are made before the old ones are deleted", async ({ workspace }) => {
  const pools = () => workspace.emulator.list(`${CLUSTER}/nodePools`);
  const apply = async (spot: boolean) => {
    const { code, output } = await workspace.write(config(spot)).run(["apply", "-auto-approve"]);
    expect(code, output).toBe(0);
  };
  await apply(false);
  workspace.emulator.clearCalls();
  await apply(true);
  const calls = workspace.emulator.mutations().map(({ name }) => name);
  expect([calls[0], calls.at(-1), calls.length]).toEqual(["create", "delete", 4]);
  expect(pools().map(({ config }) => config.spot)).toEqual([true, true]);
  await workspace.expectEmptyPlan();
});

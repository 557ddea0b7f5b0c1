import { expect } from "vitest";
import { parsePlan } from "../../../src/explain/input.ts";
import { explain } from "../../../src/explain/report.ts";
import { showMessages } from "../../support/driver.ts";
import { type Body, succeeded } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { test } from "../pulumi/stack.ts";
import { group, template, vmsOf } from "./parts.ts";

const program = (edit: Body, more: Body = {}) => ({
  ...template("web", { lifecycle: undefined, ...edit }),
  ...group("web", { target_size: 2, wait_for_instances: true, ...more }),
});

test("under Pulumi a new template's effect on the VMs is announced, capped and explained", async ({ stack }) => {
  const capped = { max_disruption: "live" };
  await stack.up(program({}, capped));
  const refreshed = succeeded(await stack.write(program({ labels: { a: "1" } }, capped)).apply());
  expect(showMessages(refreshed.plan.warnings)).toMatch(/2 VMs will be refreshed/);
  expect(stack.emulator.outages()).toEqual([]);

  const smaller = { labels: { a: "1" }, machine_type: "n2-standard-2" };
  const { errors } = await stack.write(program(smaller, capped)).plan();
  expect(showMessages(errors)).toMatch(/level restart.*2 VMs will be restarted, 1 at a time/s);

  const preview = parsePlan(Buffer.from(JSON.stringify(await stack.write(program(smaller)).previewJson())), "It");
  const { changes } = explain(preview, { steadySource: SOURCES.steady });
  expect(changes.find(({ type }) => type.endsWith("GroupManager"))).toMatchObject({ level: "restart" });
  succeeded(await stack.apply());
  expect(vmsOf(stack.emulator, "web").map(({ machineType }) => machineType)).toEqual(
    Array(2).fill(expect.stringContaining("n2-standard-2")),
  );
  expect((await stack.plan()).actions).toEqual({});
  await stack.up({});
});

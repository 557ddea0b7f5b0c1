// A service and its list of components are two ways to say what GKE collects.
import { describe, expect } from "vitest";
import { showMessages } from "../support/driver.ts";
import { test } from "../support/index.ts";
import { OFF, pathOf, standard, stored, V2 } from "./parts.ts";

const SYSTEM = { enable_components: ["SYSTEM_COMPONENTS"] };
const NOTHING = { enable_components: [] };

describe.for(["logging", "monitoring"])("%s", (kind) => {
  const [service, config] = [`${kind}_service`, `${kind}_config`];
  const [none, usual] = [{ [service]: "none" }, { [service]: `${kind}.googleapis.com/kubernetes` }];

  test.for([
    ['"none" is added to components', { [config]: SYSTEM }, { ...none, [config]: SYSTEM }, "names components"],
    ['components are added to "none"', none, { ...none, [config]: SYSTEM }, "names components"],
    ["a service has no components", {}, { ...usual, [config]: NOTHING }, "is empty"],
  ] as const)("the plan fails if %s", async ([, before, after, message], { direct }) => {
    await direct.converge(standard(before));
    const { errors } = await direct.write(standard(after)).plan();
    expect(showMessages(errors)).toContain(`but ${config}.enable_components ${message}`);
  });

  test("either form may take the other's place", async ({ direct }) => {
    await direct.converge(standard(none));
    await direct.converge(standard({ [config]: SYSTEM }));
    expect(stored(direct, service)).toBe(usual[service]);
    await direct.converge(standard(none));
    expect(stored(direct, `${config}.enable_components`)).toEqual([]);
  });

  test.for([
    ["the service", none, usual],
    ["cluster_telemetry", { cluster_telemetry: { type: "DISABLED" } }, { cluster_telemetry: { type: "ENABLED" } }],
  ] as const)("only the declared components are collected once %s goes on", async ([, off, on], { direct }) => {
    await direct.converge(standard(off));
    await direct.converge(standard({ ...on, [config]: SYSTEM }));
    expect(direct.emulator.get(pathOf())[`${kind}Config`].componentConfig.enableComponents).toEqual([
      "SYSTEM_COMPONENTS",
    ]);
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });
});

test("components that the config leaves out contradict no service", async ({ direct }) => {
  await direct.converge(standard());
  await direct.converge(standard({ monitoring_service: "none", monitoring_config: { managed_prometheus: OFF } }));
  expect(stored(direct, "monitoring_service")).toBe("none");
});

test("a replacement with both forms fails the plan, before the cluster is deleted", async ({ direct }) => {
  const both = { monitoring_service: "none", logging_config: SYSTEM };
  await direct.converge(standard());
  await direct.converge(standard(both));
  const { errors, calls } = await direct.write(standard({ ...both, ...V2 })).apply();
  expect(showMessages(errors)).toContain("GKE creates no cluster with both monitoring_service and logging_config");
  expect(calls).toEqual([]);
});

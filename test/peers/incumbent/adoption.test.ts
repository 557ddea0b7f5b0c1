// The incumbent makes everything once for each engine, and the tests take copies of its state.
// The last one changes the objects.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { mapValues } from "../../../src/core/value.ts";
import { BOTH, type Config, INCUMBENT, STEADY, type Workspace } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";
import { differences, isBlank } from "./compare.ts";
import { EVERYTHING } from "./configs/index.ts";
import { EDITS, UPDATED } from "./configs/updated.ts";
import { buildEstate, MANAGED, run } from "./estate.ts";
import { unlisted } from "./listed.ts";
import { changesBeyondFaults } from "./plans.ts";

const withLine = (config: Config): Config =>
  mapValues(config, (body, address) => (address === "provider" ? body : { ...body, provider: "steady" }));

const holdersIn = (workspace: Workspace) => [
  ...new Set(Object.values(workspace.instances()).map(({ provider }) => /"(.*)"/.exec(provider)[1])),
];
const identitiesIn = (workspace: Workspace) =>
  mapValues(workspace.instances(), ({ identity, identity_schema_version }) => ({ identity, identity_schema_version }));
const stateFile = (workspace: Workspace) => readFileSync(join(workspace.dir, "terraform.tfstate"), "utf8");

async function withEditedState(workspace: Workspace, edit: (instance, type: string) => void) {
  const copy = await workspace.copy({ providers: STEADY });
  const state = JSON.parse(stateFile(copy));
  for (const { mode, type, instances } of state.resources) if (mode === "managed") edit(instances[0], type);
  return copy.writeFiles({ "terraform.tfstate": JSON.stringify(state) });
}

describe.for(["terraform", "tofu"] as const)("under %s", (engine) => {
  let original: Workspace;
  beforeAll(async () => {
    ({ workspace: original } = await buildEstate({ engine, providers: INCUMBENT }));
    // An object's state lacks what later ones did to it, such as its users.
    await run(original, "apply", "-refresh-only", "-auto-approve");
  });
  afterAll(() => original?.close());

  test("provider = steady changes nothing, keeps the stored values, and can be taken out again", async () => {
    const workspace = await original.copy({ providers: BOTH });
    const { plan, calls, warnings } = await workspace.converge(withLine(EVERYTHING));
    expect({ actions: plan.actions, calls, warnings }).toEqual({ actions: {}, calls: [], warnings: [] });
    expect(holdersIn(workspace)).toEqual([SOURCES.steady]);
    expect.soft(identitiesIn(workspace)).toEqual(identitiesIn(original));
    const changed = MANAGED.flatMap((address) =>
      differences(original.state(address), workspace.state(address))
        .filter(({ incumbent, steady }) => !isBlank(incumbent) || !isBlank(steady))
        .map((difference) => ({ ...difference, address })),
    );
    expect.soft(unlisted("state", changed)).toEqual([]);

    expect(await changesBeyondFaults(workspace.write(EVERYTHING))).toEqual([]);
  });

  test("changing the source takes only init, in both directions", async () => {
    const workspace = (await original.copy()).writeFiles({ ".terraform.lock.hcl": null });
    await run(workspace.use(STEADY), "init");
    expect((await workspace.converge()).plan.actions).toEqual({});
    expect(holdersIn(workspace)).toEqual([SOURCES.steady]);
    await run(workspace, "init");
    expect(readFileSync(join(workspace.dir, ".terraform.lock.hcl"), "utf8")).not.toContain("hashicorp/google");

    await run(workspace.use(INCUMBENT), "init");
    expect(await changesBeyondFaults(workspace)).toEqual([]);
  });

  test("after state replace-provider, the incumbent need not be installed", async () => {
    const workspace = await original.copy({ providers: STEADY, incumbent: false });
    await run(workspace, "state", "replace-provider", "-auto-approve", SOURCES.incumbent, SOURCES.steady);
    expect(await workspace.expectEmptyPlan("-refresh=false")).toEqual([]);
    expect(await workspace.expectEmptyPlan()).toEqual([]);
  });

  test("the other engine's state opens, although only Terraform stores identities", async () => {
    const workspace = await original.copy({ providers: STEADY, engine: engine === "tofu" ? "terraform" : "tofu" });
    expect(await workspace.expectEmptyPlan()).toEqual([]);
  });

  test("a schema version that Steady cannot read is refused, and the state is untouched", async () => {
    const workspace = await withEditedState(original, (instance) => {
      if (instance.attributes.name === "plain") instance.schema_version = 5;
    });
    const before = stateFile(workspace);
    const { code, output } = await workspace.run(["apply", "-auto-approve", "-json"]);
    expect(code).toBe(1);
    expect(output).toContain("It has schema version 5, and Steady reads version 6.");
    expect(stateFile(workspace)).toBe(before);
  });

  test("the incumbent takes back what Steady has updated", async () => {
    const workspace = await original.copy({ providers: BOTH });
    await workspace.converge(withLine(EVERYTHING));
    const capped = mapValues(withLine(UPDATED), (body, address) =>
      EDITS[address] ? { ...body, max_disruption: "restart" } : body,
    );
    const { plan } = await workspace.converge(capped);
    expect(plan.actions).toMatchObject(mapValues(EDITS, () => "update"));
    await workspace.write(UPDATED).expectEmptyPlan();

    await run(
      workspace.use(INCUMBENT),
      "state",
      "replace-provider",
      "-auto-approve",
      SOURCES.steady,
      SOURCES.incumbent,
    );
    await workspace.expectEmptyPlan();
  });
});

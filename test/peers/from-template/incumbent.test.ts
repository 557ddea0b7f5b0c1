// hashicorp/google and Steady make the same VMs from templates, and take them over from each other.
import { expect } from "vitest";
import { INCUMBENT, PROJECT, STEADY, test, type Workspace } from "../../support/index.ts";
import { differences, meaningOf, withoutPicks } from "../incumbent/compare.ts";
import { COMBINATIONS, FROM_TEMPLATE, OVERRIDES } from "../incumbent/configs/from-template.ts";
import { surround } from "../incumbent/configs/surroundings.ts";
import { run, WIDE } from "../incumbent/estate.ts";
import { plannedChanges } from "../incumbent/plans.ts";

const CONFIG = { ...COMBINATIONS, ...OVERRIDES };
const COPIES = Object.keys(CONFIG).filter((address) => address.startsWith(FROM_TEMPLATE));

function objectOf(workspace: Workspace, address: string) {
  const { emulator } = workspace;
  const vm = emulator.get(workspace.state(address).id);
  const diskObjects = vm.disks.flatMap(({ source }) => (source ? emulator.get(source) : []));
  return withoutPicks(meaningOf({ ...vm, diskObjects }, PROJECT), JSON.stringify(CONFIG));
}

test.concurrent.for(["terraform", "tofu"] as const)("under %s", async (engine, { open }) => {
  const make = async (providers) => {
    const workspace = await open({ engine, providers, env: WIDE });
    surround(workspace.emulator);
    const { warnings } = await workspace.converge(CONFIG);
    return { workspace, warnings };
  };
  const [{ workspace: theirs }, { workspace: ours, warnings }] = await Promise.all([make(INCUMBENT), make(STEADY)]);
  expect([...warnings, ...(await ours.expectEmptyPlan())]).toEqual([]);
  // The incumbent heeds desired_status only in an update.
  await theirs.converge();
  const found = COPIES.flatMap((address) =>
    differences(objectOf(theirs, address), objectOf(ours, address)).map(
      ({ path, incumbent, steady }) => `${address.split(".")[1]} ${path}: ${JSON.stringify([incumbent, steady])}`,
    ),
  );
  // Where a scheduling block leaves this out, the incumbent turns it off, and Steady takes the template's.
  expect(found).toEqual(
    ["ending", "confidential", "bundled"].map((name) => `${name} scheduling.automaticRestart: [false,true]`),
  );

  const switchTo = async (workspace: Workspace, providers) => {
    await run(workspace.writeFiles({ ".terraform.lock.hcl": null }).use(providers), "init");
    return workspace;
  };
  const adopted = await switchTo(await theirs.copy(), STEADY);
  const { plan, warnings: said } = await adopted.apply();
  expect([plan.actions, said]).toEqual([{}, []]);
  expect(await plannedChanges(await switchTo(adopted, INCUMBENT))).toEqual([]);
  expect(await plannedChanges(await ours.copy({ providers: INCUMBENT, incumbent: true }))).toEqual([]);
});

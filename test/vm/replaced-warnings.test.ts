// A warning that a value stays as it is would be false of an object that the plan replaces.
import { expect } from "vitest";
import { inline, MAIN, main, poolResource, WITHOUT_DEFAULT, withPools } from "../cluster/clusters.ts";
import { IDENTITY } from "../cluster-settings/parts.ts";
import { addTemplate, from } from "../from-template/following.ts";
import { COPY, TEMPLATES } from "../from-template/parts.ts";
import { NEWEST, nodes, OLDER, POOL, WEB } from "../pool/parts.ts";
import { project, region, seedCompute } from "../properties/world.ts";
import { bootFrom, VM } from "../scenarios/parts.ts";
import { type Config, type Direct, succeeded, test } from "../support/index.ts";
import { TEMPLATE, template } from "../template/parts.ts";
import { web } from "./parts.ts";

const summariesOf = ({ warnings }: { warnings: { summary: string }[] }) => warnings.map(({ summary }) => summary);

/** `config` gives the one warning, and no longer once `edit` replaces the object. Returns what is said then. */
async function expectOnlyWhileStaying(direct: Direct, config: Config, address: string, edit: object, words: string) {
  const warnings = await direct.write(config).expectEmptyPlan();
  expect(summariesOf({ warnings })).toEqual([expect.stringContaining(words)]);
  const plan = succeeded(await direct.write({ ...config, [address]: { ...config[address], ...edit } }).plan());
  expect(new Set(Object.values(plan.actions))).toEqual(new Set(["replace"]));
  expect(summariesOf(plan).join("\n")).not.toContain(words);
  return summariesOf(plan);
}

async function importVm(direct: Direct) {
  direct.stored.clear();
  succeeded(await direct.import(VM, "web"));
}

const HOSTNAME = { hostname: "web.example.com" };
const DESCRIBED = { description: "new" };
const FEWER_PODS = { default_max_pods_per_node: 32 };

test("a disk that is kept after an import", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web({ attached_disk: [{ source: "one" }] }));
  await importVm(direct);
  const said = await expectOnlyWhileStaying(direct, web(), VM, HOSTNAME, "Keeping disk");
  expect(said).toContainEqual(expect.stringMatching(/^The replacement of "web" is made without disk .*one/));
});

test("an image that cannot be checked", async ({ direct }) => {
  seedCompute(direct.emulator);
  await direct.converge(web(bootFrom("one")));
  direct.emulator.add(`${project}/global/images/newer`, { family: "one" });
  direct.emulator.remove(`${project}/global/images/build-one`);
  await importVm(direct);
  await expectOnlyWhileStaying(direct, web(bootFrom("one")), VM, HOSTNAME, "Cannot check");
});

test("a template that was made again under its name", async ({ direct }) => {
  addTemplate(direct, "one");
  await direct.converge(from("one"));
  direct.emulator.remove(`${TEMPLATES}/one`);
  addTemplate(direct, "one", { machineType: "e2-medium" });
  await expectOnlyWhileStaying(direct, from("one"), COPY, HOSTNAME, "was made again");
});

test("default labels that wait for a replacement", async ({ direct }) => {
  await direct.converge({ [TEMPLATE]: template() });
  const config = { provider: { default_labels: { team: "a" } }, [TEMPLATE]: template() };
  await expectOnlyWhileStaying(direct, config, TEMPLATE, DESCRIBED, "do not replace");
});

test("a pool that its cluster keeps", async ({ direct }) => {
  await direct.converge(withPools(inline("a"), inline("b")));
  Object.assign(direct.stored.get(MAIN) ?? {}, { memory: undefined });
  await expectOnlyWhileStaying(direct, withPools(inline("a")), MAIN, FEWER_PODS, "Keeping the pool");
});

test("a setting that outlives its block is said to end with the cluster", async ({ direct }) => {
  await direct.converge(main({ ...IDENTITY, initial_node_count: 1 }));
  const said = await expectOnlyWhileStaying(
    direct,
    main({ initial_node_count: 1 }),
    MAIN,
    FEWER_PODS,
    "stays in force",
  );
  expect(said).toContain('workload_identity_config of "main" ends with this replacement');
});

test("a warning about the config itself is given for a replacement too", async ({ direct }) => {
  const nic = { subnetwork: `${region}/subnetworks/default`, subnetwork_project: "other" };
  await direct.converge(web({ network_interface: [nic] }));
  const plan = await direct.write(web({ network_interface: [nic], ...HOSTNAME })).plan();
  // The engines show only the warnings of a replacement's first plan.
  expect(plan.details[VM]).toMatchObject({
    replace: [["hostname"]],
    diagnostics: expect.arrayContaining([expect.objectContaining({ summary: expect.stringContaining("disagrees") })]),
  });
});

test("a version that auto-upgrade has passed", async ({ direct }) => {
  const config = nodes({}, { version: OLDER });
  await direct.converge(config);
  direct.emulator.autoUpgrade(WEB, NEWEST);
  await expectOnlyWhileStaying(direct, config, POOL, { node_config: { spot: true } }, "is not changed");
});

test("a value that is used only at creation, in a pool that goes with its cluster", async ({ direct }) => {
  const sized = (initial_node_count: number) => ({
    ...main(WITHOUT_DEFAULT),
    ...poolResource("web", { node_count: undefined, initial_node_count }),
  });
  await direct.converge(sized(1));
  await expectOnlyWhileStaying(direct, sized(2), MAIN, FEWER_PODS, "is not changed");
});

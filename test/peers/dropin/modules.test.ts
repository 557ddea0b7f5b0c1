import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect } from "vitest";
import { HOSTS, installInto, packageIn, scratch } from "../../dropin/mirror.ts";
import { PROJECT, program, succeeded, test, ZONE } from "../../support/index.ts";
import { configure, estate, initFrom, OLDER_7, usingEstate } from "./project.ts";

const PINNED = "7.33.0";
const FAST = 'poll_interval = "250ms"';
const CASES = [
  { engine: "tofu", name: "google", version: PINNED, settings: FAST },
  { engine: "terraform", name: "google", version: PINNED, settings: FAST },
  // No beta provider can be installed here, so the other one goes by its name.
  { engine: "tofu", name: "google-beta", version: PINNED, settings: FAST },
  { engine: "terraform", name: "google", version: OLDER_7, settings: "" },
] as const;

const root = scratch();
const mirrorOf = (kind: string, name: string, version: string) => join(root, `${kind}-${name}-${version}`);

beforeAll(async () => {
  for (const [name, version] of [
    ["google", PINNED],
    ["google-beta", PINNED],
    ["google", OLDER_7],
  ]) {
    const real = mirrorOf("real", name, version);
    for (const host of Object.values(HOSTS)) {
      const file = join(packageIn(real, name, version, host), `terraform-provider-${name}_v${version}`);
      mkdirSync(dirname(file), { recursive: true });
      symlinkSync(await program("terraform-provider-google", version), file);
    }
    await installInto(mirrorOf("drop-in", name, version), real);
  }
});

test.concurrent.for(CASES)(
  "a module gets Steady as $name $version on $engine, and goes back",
  async (one, { open }) => {
    const { engine, name, version, settings } = one;
    const workspace = await open({ engine });
    const write = (changes = {}) => configure(workspace, usingEstate(name, { settings, ...changes }));
    const agents = (method: string) =>
      workspace.emulator.calls.filter(({ id }) => id.endsWith(method)).map(({ headers }) => headers["user-agent"]);
    write().writeFiles({ "estate/main.tf": estate(name) });

    await initFrom(workspace, mirrorOf("drop-in", name, version));
    expect(succeeded(await workspace.apply()).warnings).toEqual([]);
    expect([...agents("instances.insert"), ...agents("nodePools.create")]).toEqual([
      expect.stringContaining("steady-gcp/"),
      expect.stringContaining("steady-gcp/"),
    ]);
    expect(agents("networks.insert")).toEqual([
      expect.stringMatching(/terraform-provider-google.*blueprints\/estate\/v1/),
    ]);
    expect(await workspace.expectEmptyPlan()).toEqual([]);

    await initFrom(workspace, mirrorOf("real", name, version));
    const { env, emulator } = workspace;
    // The older release adds a second "v1" to an endpoint that is not https.
    if (version === OLDER_7) env.GOOGLE_CONTAINER_CUSTOM_ENDPOINT = `${emulator.url}/container/`;
    // It plans nothing, and leaves the state as the real provider writes it.
    expect(succeeded(await workspace.apply()).plan.actions).toEqual({});
    Object.assign(env, workspace.sealed.env);
    expect(workspace.state("module.estate.google_compute_instance.vm")).not.toHaveProperty("max_disruption");

    await initFrom(workspace, mirrorOf("drop-in", name, version));
    const changed = succeeded(await write({ machineType: "e2-medium", tags: ["b"] }).apply());
    expect(changed.warnings.map(({ summary }) => summary)).toEqual([
      `VM "vm" in ${ZONE} is restarted by this change (disruption: restart)`,
    ]);
    expect(changed.calls.filter((call) => call.endsWith(" vm"))).toHaveLength(4);
    expect(changed.calls).toHaveLength(5);

    succeeded(await workspace.destroy());
    expect(workspace.instances()).toEqual({});
    expect(workspace.emulator.list(`projects/${PROJECT}/zones/${ZONE}/instances`)).toEqual([]);
    expect(workspace.emulator.get(`projects/${PROJECT}/global/networks/net`)).toBeUndefined();
    expect(
      workspace.emulator.get(`projects/${PROJECT}/locations/${ZONE}/clusters/demo/nodePools/pool`),
    ).toBeUndefined();
  },
);

// Deletes are announced, capped on request, and put back if they fail halfway.
import { describe, expect } from "vitest";
import { type Config, test } from "../../support/index.ts";
import {
  DATA,
  data,
  disksOf,
  ENGINES,
  expectRefusal,
  failed,
  holding,
  LIVE,
  machine,
  NEW_HOST,
  POOL,
  pool,
  poolPath,
  reachable,
  region,
  WEB,
  warned,
  web,
  zone,
} from "./parts.ts";

const LOSES_BOOT_DISK = /is (deleted|replaced).*Lost: the boot disk web and all data on it/s;
const CAPPED = { provider: { ...LIVE.provider, cap_deletes: true } };

describe.concurrent.for(ENGINES)("under %s", (engine) => {
  const hcl = (label: string, key: string, trigger: number, settings = "") => `
    provider "google" {
      max_disruption = "live"
      ${settings}
    }
    resource "terraform_data" "trigger" { input = ${trigger} }
    resource "google_compute_disk" "${label}" {
      for_each = toset(["${key}"])
      name     = "data"
      lifecycle { replace_triggered_by = [terraform_data.trigger] }
    }
    resource "google_compute_instance" "web" {
      name         = "web"
      machine_type = "e2-small"
      boot_disk {
        initialize_params { image = "debian-12" }
      }
      attached_disk { source = google_compute_disk.${label}["${key}"].name }
      network_interface { network = "default" }
    }`;

  test("a renamed block, a mistyped key and a trigger are announced, and refused under cap_deletes", async ({
    open,
  }) => {
    const workspace = await open({ engine });
    await workspace.converge(hcl("data", "a", 1));
    for (const edit of [
      ["store", "a", 1],
      ["data", "aa", 1],
      ["data", "a", 2],
    ] as const) {
      const plan = await workspace.write(hcl(...edit)).plan();
      expect(failed(plan)).toBe("");
      expect(warned(plan)).toMatch(
        /Disk "data" in us-central1-a is (deleted|replaced).*Lost: its attachment to VM web; all data on it/s,
      );
      expect(warned(plan).includes("add a `moved` block")).toBe(edit[2] === 1);
      await expectRefusal(workspace, hcl(...edit, "cap_deletes = true"), [
        "cap_deletes extends it",
        "STEADY_ALLOW=data=replace",
      ]);
    }
    await workspace.converge(hcl("store", "a", 1));
    expect(disksOf(workspace)).toEqual(["data"]);
    await workspace.expectEmptyPlan();
  });

  test("cap_deletes governs a destroy, -replace and a taint, and without it they pass the cap", async ({ open }) => {
    const workspace = await open({ engine });
    await workspace.converge(web());
    const check = async (...args: string[]) => {
      const plan = await workspace.write({ ...LIVE, ...web() }).plan(...args);
      expect(failed(plan)).toBe("");
      // With no other object to carry it, the engine drops the warning of -replace.
      if (!args[0]?.startsWith("-replace")) expect(warned(plan)).toMatch(LOSES_BOOT_DISK);
      await expectRefusal(workspace, { ...CAPPED, ...web() }, ["STEADY_ALLOW=web=replace"], ...args);
      workspace.env.STEADY_CAP_DELETES = "true";
      const late = await workspace.applyPlan(plan);
      expect([late.calls, failed(late)]).toEqual([[], expect.stringContaining('above max_disruption = "live"')]);
      delete workspace.env.STEADY_CAP_DELETES;
    };
    await check("-destroy");
    await check(`-replace=${WEB}`);
    await workspace.run(["taint", WEB]);
    await check();
    workspace.env.STEADY_ALLOW = "web=replace";
    await workspace.run(["untaint", WEB]);
    const replaced = await workspace.write({ ...CAPPED, ...web() }).apply(`-replace=${WEB}`);
    expect(replaced.calls).toEqual(["instances.delete web", "instances.insert web"]);
    expect(warned(replaced)).toMatch(LOSES_BOOT_DISK);
  });

  test("a large destroy stays short, and names every object in JSON", async ({ open }) => {
    const workspace = await open({ engine });
    await workspace.converge(
      'resource "google_compute_disk" "d" {\n count = 40\n name = format("d%d", count.index)\n}',
    );
    const { warnings } = await workspace.plan("-destroy");
    expect(warnings.filter(({ detail }) => detail.includes("all data on it"))).toHaveLength(40);
    const { output } = await workspace.run(["plan", "-destroy", "-no-color"]);
    expect(output.match(/^Warning: /gm)).toHaveLength(11);
  });

  test("warnings that are printed again after the apply do not speak of the future", async ({ open }) => {
    const workspace = await open({ engine });
    await workspace.converge(web());
    const { output } = await workspace
      .write(web({ machine_type: "e2-medium" }))
      .run(["apply", "-auto-approve", "-no-color"]);
    const [, afterwards] = output.split("Modifications complete");
    expect(afterwards).toContain("is restarted by this change");
    expect(afterwards).not.toContain("will be");
  });
});

describe.concurrent("allow", () => {
  const fleet = (provider: Config[string], machine_type: string) => ({
    provider: { max_disruption: "live", ...provider },
    ...machine("web-1", { machine_type, max_disruption: "live" }),
    ...machine("db", { machine_type }),
  });

  test("lifts a cap by name, wildcard or id, and the variable counts beside the block", async ({ workspace }) => {
    await workspace.converge(fleet({}, "e2-small"));
    const web = { allow: { "web-*": "restart" } };
    workspace.env.STEADY_ALLOW = "other=replace";
    const text = await expectRefusal(workspace, fleet(web, "e2-medium"), ["STEADY_ALLOW=other=replace,db=restart"]);
    expect(text).not.toContain("web-1");
    workspace.env.STEADY_ALLOW = "db=interrupt";
    await expectRefusal(workspace, fleet(web, "e2-medium"), ["STEADY_ALLOW=db=restart"]);
    workspace.env.STEADY_ALLOW = ` ${zone}/instances/db = restart, `;
    expect((await workspace.converge()).calls).toHaveLength(6);
  });

  test("that is malformed is an error that shows the form", async ({ workspace }) => {
    await expectRefusal(workspace, fleet({ allow: { db: "reboot" } }, "e2-small"), [
      "one of live, interrupt, restart, replace",
    ]);
    workspace.env.STEADY_ALLOW = "db:restart";
    await expectRefusal(workspace, fleet({}, "e2-small"), ["The form is STEADY_ALLOW=NAME=LEVEL"]);
  });
});

test.concurrent("a disk whose snapshot fails is attached again, and the error says so", async ({ workspace }) => {
  const kept = data({ create_snapshot_before_destroy: true });
  await workspace.converge({ ...kept, ...web(holding("name", { device_name: "store" })) });
  workspace.emulator.inject({ method: "snapshots.insert", effect: "quota" });
  const result = await workspace.write(web()).apply();
  expect(failed(result)).toMatch(/snapshots.insert: Quota.*Steady undid detachDisk on VM "web"/s);
  expect(workspace.emulator.get(`${zone}/instances/web`).disks).toMatchObject([
    { boot: true },
    { deviceName: "store" },
  ]);
  expect(workspace.state(DATA)).toBeDefined();
});

test.concurrent("a warning counts a pool's nodes and rolls, and knows that an IP is reserved", async ({
  workspace,
}) => {
  const { emulator } = workspace;
  const ip = emulator.add(`${region}/addresses/front`).address;
  const scaled = (node_config) => pool({ initial_node_count: 1, autoscaling: { max_node_count: 20 }, node_config });
  await workspace.converge({ ...scaled({}), ...web(reachable(ip)) });
  emulator.autoscale(poolPath, 12);
  const replaced = warned(
    await workspace.write({ ...scaled({ spot: true }), ...web({ ...reachable(ip), ...NEW_HOST }) }).plan(),
  );
  expect(replaced).toContain("all of its nodes (12)");
  expect(replaced).toContain("It has 12 nodes now, and the new pool starts with 1.");
  expect(replaced).not.toContain("unless it is reserved");
  const thrice = scaled({
    machine_type: "e2-standard-2",
    image_type: "UBUNTU_CONTAINERD",
    resource_labels: { a: "b" },
  });
  const { warnings } = await workspace.write({ ...thrice, ...web(reachable(ip)) }).plan();
  expect(warnings).toMatchObject([
    { address: POOL, detail: expect.stringContaining("Every node is re-created 3 times") },
  ]);
});

test.concurrent("after an import, what leaves the config is named in every plan, and ssh-keys can be drift", async ({
  workspace,
}) => {
  const full = {
    labels: { team: "web", tier: "gold" },
    metadata: { "ssh-keys": "me:key" },
    min_cpu_platform: "Intel Cascade Lake",
    machine_type: "n2-standard-2",
  };
  await workspace.converge(web(full));
  await workspace.run(["state", "rm", WEB]);
  await workspace.import(WEB, "web");
  expect(await workspace.expectEmptyPlan()).toEqual([]);
  await workspace.converge();

  const reduced = web({ labels: { team: "web" }, machine_type: "n2-standard-2" });
  for (let run = 0; run < 2; run++) {
    const text = warned(await workspace.converge(reduced));
    for (const name of ['labels["tier"]', 'metadata["ssh-keys"]', "min_cpu_platform"])
      expect(text).toContain(`Keeping ${name}`);
  }
  const { calls } = await workspace.converge({ provider: { exclusive_ssh_keys: true }, ...reduced });
  expect(calls).toEqual(["instances.setMetadata web"]);
  expect(workspace.emulator.get(`${zone}/instances/web`).metadata.items).toBeUndefined();
});

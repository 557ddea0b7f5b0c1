// What a VM keeps from its own config and from its record of the old template.
import { describe, expect } from "vitest";
import { showMessages } from "../support/driver.ts";
import { type Body, ref, succeeded, test } from "../support/index.ts";
import { template } from "../template/parts.ts";
import {
  addTemplate,
  change,
  forget,
  from,
  LARGER,
  live,
  metadataOf,
  OLDER_IMAGE,
  REPLACED,
  RESTART,
} from "./following.ts";
import { COPY, COPY_PATH, copy, onVm, pair, TEMPLATE, TEMPLATES, TYPE } from "./parts.ts";

describe("an override", () => {
  test("hides the template's change, and stands once it is removed", async ({ direct }) => {
    const own = { machine_type: "e2-small", metadata: { own: "x" } };
    const newer = { ...LARGER, metadata_startup_script: "new" };
    expect((await change(direct, pair({}, own), pair(newer, own))).calls).toEqual([]);
    await direct.write(pair(newer)).expectEmptyPlan();
    const { calls, warnings } = await direct.converge(pair({ ...newer, tags: ["a"] }));
    expect(onVm(calls)).toEqual(["setTags"]);
    expect(showMessages(warnings)).toContain("They are in machine_type, metadata.");
  });

  test("lies over the template's labels and scheduling", async ({ direct }) => {
    const settings = (team: string, on_host_maintenance: string) => ({
      machine_type: "n2-standard-2",
      labels: { team, env: team },
      scheduling: { on_host_maintenance },
    });
    const own = { labels: { env: "mine" }, scheduling: { automatic_restart: false } };
    await change(direct, pair(settings("a", "TERMINATE"), own), pair(settings("b", "MIGRATE"), own));
    expect(live(direct)).toMatchObject({
      labels: { team: "b", env: "mine" },
      scheduling: { automaticRestart: false, onHostMaintenance: "MIGRATE" },
    });
    await direct.converge(pair(settings("b", "MIGRATE")));
    expect(live(direct).labels.env).toBe("b");
    await direct.expectEmptyPlan();
  });

  test("of false or of no GPUs counts at creation", async ({ direct }) => {
    const settings = {
      machine_type: "n1-standard-2",
      can_ip_forward: true,
      enable_display: true,
      advanced_machine_features: { enable_nested_virtualization: true, threads_per_core: 1 },
      guest_accelerator: [{ type: "nvidia-tesla-t4", count: 1 }],
      scheduling: { on_host_maintenance: "TERMINATE" },
    };
    const own = {
      can_ip_forward: false,
      enable_display: false,
      advanced_machine_features: { enable_nested_virtualization: false },
      guest_accelerator: [{ type: "nvidia-tesla-t4", count: 0 }],
    };
    expect(onVm((await direct.converge(pair(settings, own))).calls)).toEqual(["insert"]);
    expect(direct.state(COPY)).toMatchObject({
      ...own,
      guest_accelerator: [],
      advanced_machine_features: { enable_nested_virtualization: false, threads_per_core: 1 },
    });
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });

  const SPOT = { scheduling: { provisioning_model: "SPOT", preemptible: true, automatic_restart: false } };
  test.for([
    [{}, SPOT, { preemptible: false }, false],
    [{}, SPOT, { provisioning_model: "STANDARD" }, false],
    [SPOT, {}, { preemptible: true }, true],
  ] as const)(
    "of the provisioning model holds from %j to %j: %j",
    async ([first, next, scheduling, is], { direct }) => {
      const config = (settings: Body) => pair({ machine_type: "n2-standard-2", ...settings }, { scheduling });
      await change(direct, config(first), config(next));
      expect(live(direct).scheduling.preemptible).toBe(is);
      const { warnings } = await direct.write(config({ ...next, metadata_startup_script: "new" })).plan();
      expect(showMessages(warnings)).toContain("may refuse the new VM, once the old one is gone");
    },
  );

  test("of the boot disk's size leaves the image to the template", async ({ direct }) => {
    const own = { boot_disk: { auto_delete: true, initialize_params: { size: 30 } } };
    expect((await change(direct, pair({}, own), pair(OLDER_IMAGE, own))).calls).toEqual(REPLACED);
    expect(direct.state(COPY).boot_disk).toMatchObject({
      initialize_params: { size: 30, image: expect.stringContaining("debian-11") },
    });
  });

  test("of the boot disk's settings alone keeps the template's image", async ({ direct }) => {
    await direct.converge(pair(OLDER_IMAGE, { boot_disk: { device_name: "root" } }));
    expect(direct.state(COPY).boot_disk).toMatchObject({
      device_name: "root",
      auto_delete: false,
      initialize_params: { image: expect.stringContaining("debian-11") },
    });
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });
});

describe("with the config unchanged", () => {
  test.for(["gone", "forbidden", "failing"])("a template that is %s is no change", async (fate, { direct }) => {
    addTemplate(direct, "one");
    await direct.converge(from("one"));
    if (fate === "gone") direct.emulator.remove(`${TEMPLATES}/one`);
    else
      direct.emulator.inject({
        method: "instanceTemplates.get",
        effect: fate === "failing" ? { status: 503, reason: "backendError" } : "permission",
        times: Infinity,
      });
    expect(await direct.expectEmptyPlan()).toEqual([]);
    forget(direct);
    expect(await direct.expectEmptyPlan()).toEqual([]);
    expect(onVm((await direct.converge(from("one", { tags: ["a"] }))).calls)).toEqual(["setTags"]);
  });

  test("many VMs cost one read of their template", async ({ direct }) => {
    addTemplate(direct, "one");
    const names = Array.from({ length: 12 }, (_, index) => `vm-${index}`);
    await direct.converge(Object.fromEntries(names.map((name) => [`${TYPE}.${name}`, from("one", { name })[COPY]])));
    for (const isGone of [false, true]) {
      if (isGone) direct.emulator.remove(`${TEMPLATES}/one`);
      direct.emulator.clearCalls();
      await direct.expectEmptyPlan();
      expect(direct.emulator.calls.filter(({ id }) => id.includes("instanceTemplates"))).toHaveLength(1);
    }
  });

  test("a template that someone made again under its name gets a warning, and is followed once the link changes", async ({
    direct,
  }) => {
    addTemplate(direct, "one");
    await direct.converge(from("one"));
    direct.emulator.remove(`${TEMPLATES}/one`);
    const { id } = addTemplate(direct, "one", { machineType: "e2-medium" });
    expect(showMessages(await direct.expectEmptyPlan())).toContain("It now differs in machine_type");
    expect(onVm((await direct.converge(from(`one?uniqueId=${id}`))).calls)).toEqual(RESTART);
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });
});

test("no text of a template's metadata is kept in the VM's private data", async ({ direct }) => {
  await direct.converge(pair({ metadata: { token: "first-secret" } }));
  await direct.converge(pair({ metadata: { token: "second-secret" } }));
  expect(direct.memory(COPY).findings.basis.contents.metadata.items).toHaveLength(1);
  expect(JSON.stringify(direct.stored.get(COPY).memory)).not.toContain("secret");
});

describe("without a record of the old template", () => {
  test("the VM gets what the new one sets, and keeps the rest with a warning", async ({ direct }) => {
    addTemplate(direct, "one", {
      tags: { items: ["old"] },
      scheduling: { provisioningModel: "SPOT", preemptible: true, automaticRestart: false },
    });
    addTemplate(direct, "two", { tags: { items: ["new"] }, machineType: "e2-medium" });
    const { said } = await change(direct, from("one"), from("two"), () => {
      forget(direct);
      direct.emulator.remove(`${TEMPLATES}/one`);
    });
    expect(direct.state(COPY)).toMatchObject({
      ...LARGER,
      tags: ["old", "new"],
      scheduling: { provisioning_model: "STANDARD" },
    });
    expect(said).toContain("They are in tags. Steady has no record");
  });

  test("an imported VM is taken as it is, and follows from then on", async ({ direct }) => {
    direct.emulator.add(COPY_PATH, { machineType: "e2-micro" });
    succeeded(await direct.import(COPY, COPY_PATH));
    const { calls, warnings } = await direct.converge({
      [TEMPLATE]: template({ name_prefix: "web-" }),
      [COPY]: copy(),
    });
    expect([onVm(calls), showMessages(warnings)]).toEqual([[], expect.stringContaining("They are in machine_type")]);
    expect(onVm((await direct.converge(pair(LARGER))).calls)).toEqual(RESTART);
  });
});

describe("under ignore_changes", () => {
  const ignoring = (path: string, metadata: Body, overrides: Body = {}) =>
    pair({ metadata }, { ...overrides, lifecycle: { ignore_changes: [path] } });

  test("one key of metadata leaves the others to the template", async ({ direct }) => {
    const config = (role: string) => ignoring('metadata["ssh-keys"]', { "startup-script": "boot", role });
    await direct.converge(config("web"));
    direct.emulator.edit(COPY_PATH, (vm) => vm.metadata.items.push({ key: "ssh-keys", value: "mine" }));
    expect(await direct.expectEmptyPlan()).toEqual([]);
    const { calls, warnings } = await direct.converge(config("db"));
    expect([onVm(calls), warnings]).toEqual([["setMetadata"], []]);
    expect(metadataOf(direct)).toEqual({ "startup-script": "boot", role: "db", "ssh-keys": "mine" });
  });

  test("the plan names what the VM does not get", async ({ direct }) => {
    const config = (role: string) => ignoring("metadata", { role });
    const { calls, said } = await change(direct, config("web"), config("db"));
    expect([calls, said]).toEqual([[], expect.stringContaining("does not get the new template's metadata")]);
  });

  test.for([
    [{}, REPLACED],
    [{ metadata: { own: "x" } }, []],
  ] as const)("a new script replaces the VM, unless an override hides it: %j", async ([own, calls], { direct }) => {
    const config = (script: string) => ignoring("metadata", { "startup-script": script }, own);
    expect((await change(direct, config("a"), config("b"))).calls).toEqual(calls);
  });
});

describe("a template under a fixed name", () => {
  const named = (more: Body, overrides?: Body) => pair({ name_prefix: null, name: "web", ...more }, overrides);

  test("that was deleted, and is created only by the next apply, is followed then", async ({ direct }) => {
    await direct.converge(named({}));
    direct.emulator.inject({ method: "instanceTemplates.insert", effect: { failOperation: "QUOTA_EXCEEDED" } });
    expect((await direct.write(named(LARGER)).apply()).errors).toHaveLength(1);
    expect(onVm((await direct.converge()).calls)).toEqual(RESTART);
    expect(await direct.expectEmptyPlan()).toEqual([]);
  });

  test("that the VM names by its name is not followed by an apply whose plan did not say so", async ({ direct }) => {
    const regional = TEMPLATE.replace("compute_", "compute_region_");
    const config = (more: Body, tag: string) => ({
      [regional]: template(more),
      [COPY]: copy({ source_instance_template: ref(regional, "name"), tags: [tag] }),
    });
    await direct.converge(config({}, "a"));
    const { calls } = await direct.converge(config(LARGER, "b"));
    expect(onVm(calls)).toEqual(["setTags"]);
  });
});

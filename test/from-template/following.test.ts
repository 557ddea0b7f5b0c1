// What a new template does to the VM that was made from the old one.
import { describe, expect, onTestFinished } from "vitest";
import { storeMemory } from "../../src/core/memory.ts";
import { mostDown, namesIn, READY, rules, stopped } from "../rollout/parts.ts";
import { showMessages } from "../support/driver.ts";
import { type Body, Direct, PROJECT, ref, succeeded, test, unknown, ZONE } from "../support/index.ts";
import { template } from "../template/parts.ts";
import { COPY, COPY_PATH, copy, FAMILY, onVm, pair, TEMPLATE, TEMPLATES, TYPE } from "./parts.ts";

const LARGER = { machine_type: "e2-medium" };
const RESTART = ["stop", "setMachineType", "start"];
const REPLACED = ["delete", "insert"];
const OLDER_IMAGE = { disk: [{ source_image: "debian-cloud/debian-11" }] };
const live = ({ emulator }: Direct) => emulator.get(COPY_PATH);
const metadataOf = (direct: Direct) =>
  Object.fromEntries(live(direct).metadata.items.map(({ key, value }) => [key, value]));

/** Applies `before` and then `after`, and gives the second apply's calls on the VM and its warnings. */
async function change(direct: Direct, before, after, between = () => {}) {
  await direct.converge(before);
  between();
  const { calls, warnings } = await direct.converge(after);
  await direct.expectEmptyPlan();
  return { calls: onVm(calls), said: showMessages(warnings) };
}

/** Leaves the state as hashicorp/google would. */
const forget = (direct: Direct) => direct.stored.set(COPY, { ...direct.stored.get(COPY), memory: storeMemory({}) });

const addTemplate = ({ emulator }: Direct, name: string, properties: object = {}) =>
  emulator.add(`${TEMPLATES}/${name}`, {
    properties: {
      machineType: "e2-small",
      disks: [{ boot: true, autoDelete: true, initializeParams: { sourceImage: FAMILY } }],
      networkInterfaces: [{ network: "global/networks/default" }],
      ...properties,
    },
  });
const from = (name: string, more?: Body) => ({
  [COPY]: copy({ source_instance_template: `${TEMPLATES}/${name}`, ...more }),
});

describe("reported", () => {
  test.for([{}, { name_prefix: null, name: "web" }])(
    "a machine type that is edited in the template restarts the VM and keeps it: %j",
    async (naming, { direct }) => {
      await direct.converge(pair(naming));
      const { id } = live(direct);
      const { calls, warnings } = await direct.converge(pair({ ...naming, ...LARGER }));
      expect(onVm(calls)).toEqual(RESTART);
      expect(showMessages(warnings)).toMatch(/disruption: restart[\s\S]*Caused by: machine_type/);
      expect(live(direct)).toMatchObject({ id, status: "RUNNING", machineType: expect.stringMatching(/e2-medium$/) });
      expect(await direct.expectEmptyPlan()).toEqual([]);
    },
  );

  test.for(["self_link", "self_link_unique"])(
    "a template that is made again unchanged leaves it alone: %s",
    async (link, { direct }) => {
      const settings = { name_prefix: null, name: "web", metadata_startup_script: "boot", tags: ["a"] };
      await direct.converge({
        ...pair(settings, { source_instance_template: ref(TEMPLATE, link) }),
        provider: { max_disruption: "live" },
      });
      direct.emulator.edit(COPY_PATH, (vm) => Object.assign(vm, { canIpForward: true }));
      const { calls, warnings } = succeeded(await direct.apply({ replace: [TEMPLATE] }));
      expect([calls.length, onVm(calls), warnings]).toEqual([2, [], []]);
      expect(await direct.expectEmptyPlan()).toEqual([]);
    },
  );

  test("a link that is spelt for the beta, or any other way, is no change", async ({ direct }) => {
    const { id } = addTemplate(direct, "one");
    await direct.converge(from("one"));
    for (const link of [
      `https://www.googleapis.com/compute/beta/${TEMPLATES}/one`,
      `${TEMPLATES}/one?uniqueId=${id}`,
      "global/instanceTemplates/one",
      "one",
    ])
      expect(await direct.write(from("", { source_instance_template: link })).expectEmptyPlan()).toEqual([]);
  });
});

describe("a replacement", () => {
  const script = (key: string, value: string) => ({ metadata: { [key]: value } });
  const sized = (disk_size_gb) => ({ disk: [{ source_image: FAMILY, disk_size_gb }] });
  const data = (disk_size_gb: number) => ({ disk: [{ source_image: FAMILY }, { disk_size_gb }] });
  const ssd = {
    machine_type: "n2-standard-2",
    disk: [{ source_image: FAMILY }, { type: "SCRATCH", interface: "NVME" }],
  };

  test.for([
    ["an image", {}, OLDER_IMAGE, /Caused by: boot_disk.initialize_params.image/],
    ["a startup script", { metadata_startup_script: "a" }, { metadata_startup_script: "b" }, /startup-script differs/],
    ["cloud-init's input", script("user-data", "a"), script("user-data", "b"), /user-data differs/],
    ["a smaller boot disk", sized(30), sized(20), /No update can give it/],
    ["a size that is not known", sized(30), sized(unknown(20)), /size is not known until apply, and may be smaller/],
    ["a data disk that is made with it", data(10), data(20), /other data disks/],
    ["a stop that discards local SSDs", ssd, { ...ssd, machine_type: "n2-standard-4" }, /local SSD data/],
    ["a script that is not known", {}, { metadata_startup_script: unknown("b") }, /not known until apply/],
    ["metadata that is not known", {}, { metadata: unknown({ a: "b" }) }, /may hold another startup script/],
    [
      "a disk type that is not known",
      {},
      { disk: [{ source_image: FAMILY, disk_type: unknown("pd-ssd") }] },
      /disk\[0\].disk_type is not known/,
    ],
  ] as const)("comes of %s", async ([, before, after, why], { direct }) => {
    const { calls, said } = await change(direct, pair(before), pair(after));
    expect([calls, said]).toEqual([REPLACED, expect.stringMatching(why)]);
  });

  test("stands in for a stop that is not allowed, and says what would keep the VM", async ({ direct }) => {
    const strict = { allow_stopping_for_update: null };
    const { calls, said } = await change(direct, pair({}, strict), pair(LARGER, strict));
    expect(calls).toEqual(REPLACED);
    expect(said).toMatch(/which would keep the VM.*allow_stopping_for_update = true/);
    const { errors } = await direct
      .write(pair({ ...LARGER, tags: ["a"] }, { ...strict, machine_type: "e2-small" }))
      .plan();
    expect(showMessages(errors), "an override's stop is refused, as for any VM").toContain("allow_stopping_for_update");
  });

  test.for([
    { allow_stopping_for_update: unknown(false) },
    { allow_stopping_for_update: null, desired_status: unknown("RUNNING") },
  ])("stands in for a stop that may prove not to be allowed: %j", async (open, { direct }) => {
    const { calls, said } = await change(direct, pair(), pair(LARGER, open));
    expect([calls, said]).toEqual([REPLACED, expect.stringContaining("Whether it may be stopped is not known")]);
  });

  test.for([true, false])("does not come of a disk that was grown by hand; on record: %s", async (has, { direct }) => {
    addTemplate(direct, "one");
    addTemplate(direct, "two", {
      disks: [{ boot: true, autoDelete: true, initializeParams: { sourceImage: FAMILY, diskSizeGb: "30" } }],
    });
    const { calls, said } = await change(direct, from("one"), from("two"), () => {
      direct.emulator.edit(COPY_PATH.replace("instances", "disks"), (disk) => Object.assign(disk, { sizeGb: "50" }));
      if (has) return;
      forget(direct);
      direct.emulator.remove(`${TEMPLATES}/one`);
    });
    expect([calls, said]).toEqual([[], expect.not.stringContaining("replaced")]);
    expect(direct.state(COPY).boot_disk).toMatchObject({ initialize_params: { size: 50 } });
  });

  test("is planned, with the reason, if the new template cannot be known", async ({ direct }) => {
    for (const name of ["one", "two"]) addTemplate(direct, name);
    const { calls, said } = await change(
      direct,
      from("one"),
      from("", { source_instance_template: unknown(`${TEMPLATES}/two`) }),
    );
    expect([calls, said]).toEqual([REPLACED, expect.stringMatching(/cannot be known in this plan[\s\S]*-target/)]);
  });

  test("fails the plan under a cap, or if the template could not make the new VM", async ({ direct }) => {
    const image = `projects/${PROJECT}/global/images/app`;
    direct.emulator.add(image);
    addTemplate(direct, "one", { disks: [{ boot: true, autoDelete: true, initializeParams: { sourceImage: image } }] });
    addTemplate(direct, "two");
    await direct.converge(from("one"));
    const refusalOf = async (config) => showMessages((await direct.write(config).plan()).errors);
    expect(await refusalOf(from("two", { max_disruption: "restart" }))).toContain("above max_disruption");
    expect(await refusalOf(from("typo"))).toContain("Cannot read its template");
    direct.emulator.remove(image);
    expect(await refusalOf(from("one", { name: "other" }))).toContain("cannot make the boot disk");
  });

  test("gives way to a swap of the boot disk", async ({ direct }) => {
    const swapping = { swap_boot_disk: true };
    await direct.converge(pair(sized(20), swapping));
    const { id } = live(direct);
    await direct.converge(pair({ disk: [{ source_image: "debian-cloud/debian-11", disk_size_gb: 20 }] }, swapping));
    expect(live(direct).id).toBe(id);
    expect(direct.state(COPY).boot_disk).toMatchObject({
      auto_delete: true,
      initialize_params: { size: 20, image: expect.stringContaining("debian-11") },
    });
    await direct.expectEmptyPlan();
  });

  test("says so if the new VM may find the old boot disk", async ({ direct }) => {
    const keeping = (script: string) =>
      pair({ disk: [{ source_image: FAMILY, auto_delete: false }], metadata_startup_script: script });
    expect((await change(direct, keeping("a"), keeping("b"))).said).toContain(
      "The disk app stays and has the new VM's name",
    );
  });

  test.for([
    ["root", [{ source_image: FAMILY, disk_name: "root", auto_delete: false }]],
    ["app-1", [{ source_image: FAMILY }, { disk_size_gb: 10, auto_delete: false }]],
  ] as const)("says so if the new VM may find the old disk %s", async ([name, disk], { direct }) => {
    const { said } = await change(
      direct,
      pair({ disk }),
      pair({ disk: [{ ...disk[0], ...OLDER_IMAGE.disk[0] }, ...disk.slice(1)] }),
    );
    expect(said).toContain(`The disk ${name} stays and has the name of one that the template makes`);
  });

  test.for([
    { disk: [{ source_image: `projects/${PROJECT}/global/images/typo` }] },
    { network_interface: [{ subnetwork: "typo" }], metadata_startup_script: "new" },
  ])("warns if a template of the same plan names what is missing: %j", async (settings, { direct }) => {
    await direct.converge(pair());
    const { warnings } = succeeded(await direct.write(pair(settings)).plan());
    expect(showMessages(warnings)).toMatch(/no VM follows the old one.*typo/);
  });

  test("takes the snapshot that is asked for", async ({ direct }) => {
    const careful = { snapshot_before_delete: true };
    await change(direct, pair({}, careful), pair(OLDER_IMAGE, careful));
    expect(direct.emulator.list(`projects/${PROJECT}/global/snapshots`)).toHaveLength(1);
  });
});

describe("an update", () => {
  test("leaves what others have put on the VM", async ({ direct }) => {
    const settings = (value: string) => ({
      labels: { [value]: "x" },
      tags: [value],
      metadata: { [value]: "x", same: "x" },
    });
    const { calls, said } = await change(direct, pair(settings("old")), pair(settings("new")), () => {
      direct.emulator.edit(COPY_PATH, (vm) =>
        Object.assign(vm, {
          labels: { ...vm.labels, theirs: "x" },
          tags: { items: ["old", "theirs"] },
          metadata: {
            items: [
              { key: "old", value: "x" },
              { key: "same", value: "edited" },
              { key: "theirs", value: "x" },
            ],
          },
          machineType: vm.machineType.replace("small", "medium"),
        }),
      );
    });
    expect(calls.sort()).toEqual(["setLabels", "setMetadata", "setTags"]);
    expect(metadataOf(direct)).toEqual({ new: "x", same: "edited", theirs: "x" });
    expect(live(direct).tags.items.sort()).toEqual(["new", "theirs"]);
    expect(Object.keys(live(direct).labels).sort()).toEqual(["goog-terraform-provisioned", "new", "theirs"]);
    expect(said).toMatch(/keeps values[\s\S]*They are in machine_type, tags, effective_labels, metadata\./);
  });

  test("detaches only the disk that the template gives up", async ({ direct }) => {
    for (const name of ["one", "two"])
      direct.emulator.add(`projects/${PROJECT}/zones/${ZONE}/disks/${name}`, { sizeGb: "10" });
    const disks = (source: string) => ({
      disk: [{ source_image: FAMILY }, { disk_size_gb: 10 }, { source, auto_delete: false }],
    });
    const { calls } = await change(direct, pair(disks("one")), pair(disks("two")), () => forget(direct));
    expect(calls).toEqual(["detachDisk", "attachDisk"]);
    expect(live(direct).disks.map(({ source }) => source.replace(/.*\//, ""))).toEqual(["app", "app-1", "two"]);
  });

  test.for([
    [{ machine_type: unknown("e2-medium") }, RESTART],
    [{ machine_type: unknown("e2-small") }, []],
    [{ metadata: { role: unknown("db") } }, ["setMetadata"]],
    [{ labels: { role: unknown("db") } }, ["setLabels"]],
    [{ tags: unknown(["db"]) }, ["setTags"]],
    [{ network_interface: [{ subnetwork: unknown("default") }] }, []],
    [
      { service_account: { email: unknown(`a@${PROJECT}.iam.gserviceaccount.com`), scopes: ["cloud-platform"] } },
      ["stop", "setServiceAccount", "start"],
    ],
  ] as const)(
    "allows for a value of the template that is known only at apply time: %j",
    async ([after, expected], { direct }) => {
      const script = { metadata_startup_script: "boot", network_interface: [{ subnetwork: "default" }] };
      expect((await change(direct, pair(script), pair({ ...script, ...after }))).calls).toEqual(expected);
    },
  );

  test("adds and removes settings that only the beta shows", async ({ direct }) => {
    const partner = { partner_metadata: { "a.example.com": '{"entries":{"tier":"gold"}}' } };
    expect((await change(direct, pair(partner), pair({ tags: ["a"] }))).calls.sort()).toEqual([
      "patchPartnerMetadata",
      "setTags",
    ]);
    expect(live(direct).partnerMetadata ?? {}).toEqual({});
  });

  test("makes no call if the link proves to be another template's than the plan took it for", async ({ direct }) => {
    addTemplate(direct, "other", { machineType: "e2-standard-8" });
    await direct.converge(pair());
    const elsewhere = pair(LARGER, { source_instance_template: unknown(`${TEMPLATES}/other`) });
    elsewhere[COPY].description = ref(TEMPLATE, "name");
    await expect(direct.write(elsewhere).apply()).rejects.toThrow(
      /machine_type: first "e2-medium", then "e2-standard-8"/,
    );
    expect(live(direct).machineType).toMatch(/e2-small$/);
  });

  test("names a difference that no argument of a VM stands for", async ({ direct }) => {
    for (const name of ["one", "two"]) addTemplate(direct, name, { scheduling: { locationHint: name } });
    const { calls, said } = await change(direct, from("one"), from("two"));
    expect([calls, said]).toEqual([[], expect.stringContaining("They are in scheduling.")]);
  });

  test("of a stopped VM needs no leave to stop it", async ({ direct }) => {
    const off = { allow_stopping_for_update: null, desired_status: "TERMINATED" };
    expect((await change(direct, pair({}, off), pair(LARGER, off))).calls).toEqual(["setMachineType"]);
  });

  test("is not made under ignore_changes on the link", async ({ direct }) => {
    const ignoring = (tag: string) => ({ tags: [tag], lifecycle: { ignore_changes: ["source_instance_template"] } });
    expect((await change(direct, pair({}, ignoring("a")), pair(OLDER_IMAGE, ignoring("b")))).calls).toEqual([
      "setTags",
    ]);
  });

  test("that failed is finished, or undone when the old template comes back", async ({ direct }) => {
    addTemplate(direct, "one", { tags: { items: ["one"] } });
    addTemplate(direct, "two", { tags: { items: ["two"] }, machineType: "e2-medium" });
    await direct.converge(from("one"));
    direct.emulator.inject({ method: "instances.setMachineType", effect: { failOperation: "QUOTA_EXCEEDED" } });
    expect((await direct.write(from("two")).apply()).errors).toHaveLength(1);
    expect(live(direct).tags.items).toEqual(["two"]);
    expect((await direct.plan()).details[COPY].cost.level).toBe("restart");
    expect(onVm((await direct.converge(from("one"))).calls)).toEqual(["setTags"]);
    expect(live(direct).tags.items).toEqual(["one"]);
    await direct.expectEmptyPlan();
  });
});

test.for([
  ["tags.items", { tags: ["new"] }],
  ["minCpuPlatform", { min_cpu_platform: "Intel Ice Lake" }],
] as const)(
  "a value of the template that the server does not echo is sent once: %s",
  async ([dropField, edit], { direct }) => {
    const base = { machine_type: "n2-standard-2" };
    direct.emulator.inject({ method: "instances", effect: { dropField } });
    const sloppy = await Direct.create({ emulator: direct.emulator, pace: 0.00001, shared: Object.keys(edit) });
    onTestFinished(() => sloppy.close());
    const { calls, said } = await change(sloppy, pair(base), pair({ ...base, ...edit }));
    expect([calls.length > 0, said]).toEqual([true, expect.stringContaining(Object.keys(edit)[0])]);
    expect(
      (await change(sloppy, pair({ ...base, ...edit }), pair({ ...base, ...edit, labels: { a: "b" } }))).calls,
    ).toEqual(["setLabels"]);
  },
);

describe("under a rollout whose label is the template's", () => {
  const fleet = (more: Body) => ({
    provider: { rollout: rules() },
    [TEMPLATE]: template({
      name_prefix: "web-",
      labels: { service: "web" },
      metadata: { "enable-guest-attributes": "TRUE" },
      ...more,
    }),
    ...Object.fromEntries(namesIn("web", 3).map((name) => [`${TYPE}.${name}`, copy({ name })])),
  });

  test("the VMs restart in turn, and are not replaced all at once", async ({ openDirect }) => {
    const direct = await openDirect({ guests: { readyAttribute: READY, bootMs: 20 } });
    await direct.converge(fleet({}));
    expect(showMessages((await direct.write(fleet(OLDER_IMAGE)).plan()).errors)).toContain(
      "takes down more members of service=web",
    );
    const result = succeeded(
      await direct.write(fleet(LARGER)).apply({ schedule: { slots: 10, pick: ([first]) => first } }),
    );
    expect([stopped(result).length, mostDown(direct.emulator)]).toEqual([3, 1]);
  });
});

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

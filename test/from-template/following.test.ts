// When a new template replaces the VM that was made from the old one.
import { describe, expect } from "vitest";
import { showMessages } from "../support/driver.ts";
import { PROJECT, ref, succeeded, test, unknown } from "../support/index.ts";
import { addTemplate, change, forget, from, LARGER, live, OLDER_IMAGE, REPLACED, RESTART } from "./following.ts";
import { COPY, COPY_PATH, FAMILY, onVm, pair, TEMPLATE, TEMPLATES } from "./parts.ts";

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

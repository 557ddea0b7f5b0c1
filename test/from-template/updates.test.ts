// When a new template is brought to a VM in place.
import { describe, expect, onTestFinished } from "vitest";
import { mostDown, namesIn, READY, rules, stopped } from "../rollout/parts.ts";
import { showMessages } from "../support/driver.ts";
import { type Body, Direct, PROJECT, ref, succeeded, test, unknown, ZONE } from "../support/index.ts";
import { template } from "../template/parts.ts";
import { addTemplate, change, forget, from, LARGER, live, metadataOf, OLDER_IMAGE, RESTART } from "./following.ts";
import { COPY, COPY_PATH, copy, FAMILY, onVm, pair, TEMPLATE, TEMPLATES, TYPE } from "./parts.ts";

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

// The same promises under Pulumi, with no preview to stop at.
import { describe, expect } from "vitest";
import { ref } from "../../support/index.ts";
import { test } from "../pulumi/stack.ts";
import { DATA, data, disksOf, failed, holding, LIVE, NEW_HOST, warned, web, zone } from "./parts.ts";

describe.concurrent("under Pulumi", () => {
  test("a VM's cap stops the replacement of its disk, and an allowance lets it come back", async ({ stack }) => {
    const holder = web({ ...holding("name"), max_disruption: "live" });
    await stack.up({ ...data(), ...holder });
    const refused = await stack.write({ ...data({ type: "pd-ssd" }), ...holder }).run("up");
    expect([refused.calls, failed(refused)]).toEqual([[], expect.stringContaining("STEADY_ALLOW=web=interrupt")]);
    stack.env.STEADY_ALLOW = "web=interrupt";
    await stack.up();
    expect(disksOf(stack)).toEqual(["data"]);
    expect((await stack.plan()).actions).toEqual({});
  });

  test("an auto-named VM is deleted first if it holds a writable disk, and else last", async ({ stack }) => {
    const verbs = async (config) => (await stack.up(config)).requests.map(({ name }) => name);
    await stack.up({ ...data(), ...web({ name: undefined, ...holding("id") }) });
    expect(await verbs({ ...data(), ...web({ name: undefined, ...holding("id"), ...NEW_HOST }) })).toEqual([
      "delete",
      "insert",
    ]);
    expect(await verbs({ ...data(), ...web({ name: undefined }) })).toEqual(["insert", "delete"]);
  });

  test("a delete is announced, capped on request, and spares a boot disk that has a resource", async ({ stack }) => {
    const root = { ...data({ image: "debian-12", deletion_policy: "PREVENT" }) };
    const capped = { provider: { ...LIVE.provider, cap_deletes: true } };
    await stack.up({ ...capped, ...root, ...web({ boot_disk: { source: ref(DATA, "self_link") } }) });
    const removing = await stack.write({ ...capped, ...root }).run("up");
    expect([removing.calls, failed(removing)]).toEqual([[], expect.stringContaining("capDeletes extends it")]);
    expect(warned(await stack.up({ provider: { ...capped.provider, allow: { web: "replace" } }, ...root }))).toContain(
      "whatever runs on it",
    );
    expect(stack.emulator.get(`${zone}/disks/data`)).toBeDefined();
  });

  test("drift alone does not replace a disk", async ({ stack }) => {
    await stack.up(data());
    stack.emulator.edit(`${zone}/disks/data`, (disk) => Object.assign(disk, { sizeGb: "30" }));
    const result = await stack.run("up", "--refresh");
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining("set size = 30")]);
  });
});

import { describe, expect } from "vitest";
import {
  BIGGER,
  bootDiskOf,
  diskNames,
  failed,
  fleet,
  mostDown,
  NEW_IMAGE,
  READY,
  rules,
  snapshots,
  stopped,
  warned,
} from "../../rollout/parts.ts";
import { test } from "../pulumi/stack.ts";

const provider = {
  poll_interval: "100ms",
  rollout: rules({ ready_timeout: "5m" }),
  swap_boot_disk: true,
  snapshot_before_delete: true,
};

describe.concurrent("under Pulumi", () => {
  test("the provider's settings roll a new image and size through a group, and keep each old disk", async ({
    stack,
  }) => {
    stack.emulator.setGuests({ readyAttribute: READY });
    await stack.up({ provider, ...fleet("db", 3) });
    stack.emulator.setGuests({ bootMs: 500 });
    const result = await stack.up({ provider, ...fleet("db", 3, { ...BIGGER, ...NEW_IMAGE }) });
    expect([stopped(result).length, mostDown(stack.emulator), snapshots(stack).length]).toEqual([3, 1, 3]);
    expect([bootDiskOf(stack, "db-0").sourceImage, diskNames(stack).length]).toEqual([
      expect.stringContaining("debian-11"),
      3,
    ]);
    expect(warned(result)).toContain("group service=db");
    expect((await stack.plan()).actions).toEqual({});
    expect([failed(await stack.run("destroy")), snapshots(stack).length]).toEqual(["", 6]);
  });

  test("a preview refuses too many replacements, and a sick member halts the rest", async ({ stack }) => {
    const rollout = rules({ ready_timeout: "1s" });
    stack.emulator.setGuests({ readyAttribute: READY });
    await stack.up(fleet("db", 3, { rollout }));
    const preview = await stack.write(fleet("db", 3, { rollout, hostname: "new.example.com" })).plan();
    expect(failed(preview)).toContain("more members of service=db at once than maxUnavailable = 1");
    stack.emulator.setGuests({ bootMs: 3_600_000 });
    const result = await stack.write(fleet("db", 3, { rollout, ...BIGGER })).run("up");
    expect([stopped(result).length, failed(result)]).toEqual([
      1,
      expect.stringContaining("did not become ready within 1s"),
    ]);
  });
});

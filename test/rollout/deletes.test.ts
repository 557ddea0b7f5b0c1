import { describe, expect } from "vitest";
import { PROJECT, REGION, ref, unknown } from "../support/index.ts";
import { addressOf, BIGGER, failed, fleet, mostDown, namesIn, READY, rules, script, stopped, warned } from "./parts.ts";
import { AT_ONCE, prepare, resize, test } from "./site.ts";

describe.concurrent("deletes", () => {
  const NEW_HOST = { hostname: "new.example.com" };

  test.for([
    ["replaces two", fleet("db", 3, (n) => ({ rollout: rules(), ...(n && NEW_HOST) }))],
    ["replaces all", fleet("db", 3, { rollout: rules(), ...NEW_HOST })],
    ["replaces one and restarts one", fleet("db", 3, (n) => ({ rollout: rules(), ...[BIGGER, NEW_HOST][n] }))],
    ["deletes two", fleet("db", 1, { rollout: rules() })],
    ["replaces one and deletes one", fleet("db", 2, (n) => ({ rollout: rules(), ...(n && NEW_HOST) }))],
  ])("a plan that %s of three is refused once, with the ways out", async ([, config], { site }) => {
    await site.converge(fleet("db", 3));
    const { errors } = await site.write(config).plan(AT_ONCE);
    expect(errors.map(({ summary }) => summary)).toEqual([
      "This plan takes down more members of service=db at once than max_unavailable = 1 allows",
    ]);
    expect(errors[0].detail).toMatch(/-target.*raise max_unavailable.*swap_boot_disk/);
  });

  test.for([
    ["replacing the disks of", { type: "pd-ssd" }, {}],
    ["replacing the attachments of", {}, { mode: "READ_ONLY" }],
  ])("%s two members is refused too", async ([, disk, attachment], { site }) => {
    const storage = (disk, attachment) =>
      namesIn("db", 2).flatMap((name) => [
        [`google_compute_disk.${name}`, { name: `${name}-data`, size: 10, ...disk }],
        [
          `google_compute_attached_disk.${name}`,
          { instance: ref(addressOf(name), "id"), disk: ref(`google_compute_disk.${name}`, "id"), ...attachment },
        ],
      ]);
    const members = fleet("db", 2, { rollout: rules(), lifecycle: { ignore_changes: ["attached_disk"] } });
    await site.converge({ ...members, ...Object.fromEntries(storage({}, {})) });
    const plan = await site.write({ ...members, ...Object.fromEntries(storage(disk, attachment)) }).plan();
    expect(failed(plan)).toContain("more members of service=db at once");
  });

  test("stopped members do not count, a larger budget allows more, and a whole group can go", async ({ site }) => {
    const off = (n) => ({ rollout: rules(), ...(n === 3 && { desired_status: "TERMINATED" }) });
    await prepare(site, fleet("db", 2, off));
    await site.converge(fleet("db", 4, off));
    expect(failed(await site.write(fleet("db", 2, off)).apply(AT_ONCE))).toBe("");
    expect(
      failed(await site.write(fleet("db", 2, { rollout: rules({ max_unavailable: 2 }), ...NEW_HOST })).apply(AT_ONCE)),
    ).toBe("");
    expect((await site.write({}).apply(AT_ONCE)).calls).toHaveLength(2);
  });

  test("a member that cannot be created halts the restarts, as it may be missing since the last apply", async ({
    openDirect,
  }) => {
    const site = await openDirect({ guests: { readyAttribute: READY } });
    await site.converge(fleet("db", 2));
    site.emulator.inject({ method: "instances.insert", effect: { failOperation: "QUOTA_EXCEEDED" } });
    const result = await resize(site, 3, { rollout: rules() });
    expect([stopped(result), failed(result)]).toEqual([
      [],
      expect.stringMatching(/halted[\s\S]*"db-2".* could not be created/),
    ]);
  });

  test("a delete whose plan shows no member that stays says that it takes no turn", async ({ site }) => {
    await site.converge(fleet("db", 1, { rollout: rules() }));
    expect(warned(await site.write({}).plan())).toContain("no member of service=db is seen to stay");
  });

  test("settings that are not known yet stand as stored in a replacement, and else fail its plan", async ({
    site,
    folder,
  }) => {
    const check = script(folder, "check", '[ "$STEADY_VM_NAME" = "$1" ]');
    const rollout = (name, label) => rules({ label, ready_timeout: "300ms", ready_command: [check, name] });
    const replacing = (count, label) =>
      fleet("db", 2, (n) => ({ rollout: rollout(unknown("db-0"), label), ...(n < count && NEW_HOST) }));
    await site.converge(fleet("db", 2));
    expect(failed(await site.write(replacing(1, "service")).plan())).toContain("under a rollout that is not known yet");
    await site.converge(fleet("db", 2, { rollout: rollout("db-0", "service") }));
    expect(failed(await site.write(replacing(2, unknown("service"))).plan())).toContain("more members of service=db");
    const result = await site.write(replacing(1, "service")).apply();
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining('"db-1"')]);
  });

  test("two members that would exchange their IPs fail before any call, unless both may be down", async ({ site }) => {
    const ips = ["a", "b"].map(
      (name) => site.emulator.add(`projects/${PROJECT}/regions/${REGION}/addresses/${name}`).address,
    );
    const holding = (shift, max_unavailable) =>
      fleet("db", 2, (n) => ({
        rollout: rules({ max_unavailable }),
        network_interface: [{ network: "default", access_config: [{ nat_ip: ips[(n + shift) % 2] }] }],
      }));
    await site.converge(holding(0, 1));
    const refused = await site.write(holding(1, 1)).apply(AT_ONCE);
    expect([refused.calls, failed(refused)]).toEqual([[], expect.stringContaining("Raise max_unavailable to 2")]);
    expect(failed(await site.write(holding(1, 2)).apply(AT_ONCE))).toBe("");
  });

  test("a replacement takes its turn among restarts, and waits for a sick member", async ({ site }) => {
    const rollout = rules({ ready_timeout: "300ms" });
    await prepare(site, fleet("db", 3));
    const result = await resize(site, 3, (n) => ({ rollout: rules({ max_unavailable: 2 }), ...(n === 0 && NEW_HOST) }));
    expect([failed(result), mostDown(site.emulator) <= 2]).toEqual(["", true]);

    site.emulator.setGuestAttribute("db-2", READY, "2001-01-01T00:00:00Z");
    const blocked = await resize(site, 3, { rollout });
    expect([blocked.calls, failed(blocked)]).toEqual([[], expect.stringContaining('"db-2"')]);
  });
});

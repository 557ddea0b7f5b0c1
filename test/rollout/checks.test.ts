import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { PROJECT } from "../support/index.ts";
import {
  addressOf,
  BIGGER,
  failed,
  fleet,
  liveVm,
  member,
  mostDown,
  namesIn,
  READY,
  rules,
  script,
  stopped,
  warned,
} from "./parts.ts";
import { prepare, resize, test } from "./site.ts";

describe.concurrent("checks", () => {
  test("commands get the VM in their environment and their arguments as written, and never run in a plan", async ({
    site,
    folder,
  }) => {
    const log = join(folder, "log");
    const note = script(
      folder,
      "note",
      `echo "$1 $STEADY_VM_NAME $STEADY_VM_ZONE $STEADY_VM_PROJECT $STEADY_VM_IP" >> ${log}`,
    );
    const rollout = rules({
      ready_guest_attribute: undefined,
      ready_command: [note, "ready; $HOME"],
      drain_command: [note, "drain"],
    });
    writeFileSync(log, "");
    await prepare(site, member("db-0", { rollout }));
    await site.write(member("db-0", { rollout, ...BIGGER })).plan();
    expect(readFileSync(log, "utf8")).toBe("");
    expect(failed(await site.apply())).toBe("");
    const vm = `db-0 us-central1-a ${PROJECT} ${liveVm(site, "db-0").networkInterfaces[0].networkIP}`;
    expect(readFileSync(log, "utf8").trim().split("\n")).toEqual([
      `ready; $HOME ${vm}`,
      `drain ${vm}`,
      `ready; $HOME ${vm}`,
    ]);
  });

  test.for([
    [
      "printf 'x%.0s' $(seq 5000); printf '\\n\\033[31mlag is 9s\\a\\n' >&2; exit 3",
      /exited with 3. Its last output:\n {2}x{1,2000}\n {2}lag is 9s\n/,
    ],
    ["sleep 600", /did not end within 0.3s, and printed nothing/],
  ])("the error shows how the command ended: %s", async ([text, expected], { site, folder }) => {
    const rollout = rules({
      ready_timeout: "300ms",
      ready_guest_attribute: undefined,
      ready_command: [script(folder, "check", text)],
    });
    await prepare(site, fleet("db", 1));
    expect(failed(await resize(site, 1, { rollout }))).toMatch(expected);
  });

  test("a drain that fails stops nothing, unless the member is sick already", async ({ site, folder }) => {
    const rollout = rules({ drain_command: [script(folder, "drain", "echo busy; exit 1")] });
    await prepare(site, fleet("db", 2));
    const refused = await resize(site, 2, { rollout });
    expect([refused.calls, refused.errors.map(({ detail }) => detail.includes("busy"))]).toEqual([[], [true, true]]);
    site.emulator.setGuestAttribute("db-0", READY, "2001-01-01T00:00:00Z");
    const result = await resize(site, 2, (n) => ({ rollout, ...(n && { machine_type: "e2-small" }) }));
    expect([failed(result), stopped(result), warned(result)]).toEqual([
      "",
      ["db-0"],
      expect.stringContaining("was not drained"),
    ]);
  });

  test("a read-only run drains nothing", async ({ openDirect, site, folder }) => {
    const rollout = rules({ drain_command: [script(folder, "drain", `touch ${folder}/drained`)] });
    await prepare(site, fleet("db", 1));
    const reader = await openDirect({ emulator: site.emulator, env: { STEADY_READ_ONLY: "1" } });
    await reader.write(fleet("db", 1)).import(addressOf("db-0"), "db-0");
    expect(failed(await resize(reader, 1, { rollout }))).toContain("It runs no command either");
    expect(readdirSync(folder)).toEqual(["drain"]);
  });

  test("a backend's HEALTHY from before the restart does not count", async ({ site }) => {
    const rollout = rules({ ready_guest_attribute: undefined, ready_backend_service: "db" });
    await prepare(site, fleet("db", 2));
    site.emulator.addBackendService(`projects/${PROJECT}/global/backendServices/db`, {
      vms: namesIn("db", 2),
      checkIntervalSec: 0.15,
      healthyThreshold: 1,
    });
    site.emulator.setGuests({ bootMs: 600 });
    const result = await resize(site, 2, { rollout });
    expect([failed(result), stopped(result).length, mostDown(site.emulator)]).toEqual(["", 2, 1]);
  });

  test.for([
    ["a command that is not there", { ready_command: ["./no-such-check"] }, "is not an executable file"],
    ["a command with its arguments in one item", { drain_command: ["sh -c true"] }, "No shell splits it"],
    [
      "a backend service that is not there",
      { ready_backend_service: "none" },
      "Cannot read rollout.ready_backend_service",
    ],
    ["a backend service that lacks the VM", { ready_backend_service: "empty" }, 'does not list VM "db-0"'],
    [
      "an attribute that holds no time",
      { ready_guest_attribute: "app/word" },
      'is "yes". The guest must write the time',
    ],
    ["an attribute that we may not read", {}, "Cannot read rollout.ready_guest_attribute", "getGuestAttributes"],
    ["members that we may not list", {}, "Cannot list the members of service=db", "aggregatedList"],
    ["an empty argument", { ready_command: ["test", "", "x"] }, "a list with an empty item"],
    ["a zero budget", { max_unavailable: 0 }, "Expected a whole number of at least 1"],
    ["a bad duration", { settle: "soon" }, "Expected a duration"],
    ["no time to become ready", { ready_timeout: "0s" }, "a duration above zero"],
    ["a label that the VM lacks", { label: "tier" }, "The VM lacks the label of its rollout"],
  ])("%s fails before any call", async ([, changes, expected, forbidden], { site }) => {
    await prepare(site, fleet("db", 1));
    site.emulator.setGuestAttribute("db-0", "app/word", "yes");
    site.emulator.addBackendService(`projects/${PROJECT}/global/backendServices/empty`);
    if (forbidden) site.emulator.inject({ method: forbidden, effect: "permission", times: Infinity });
    const result = await resize(site, 1, { rollout: rules(changes), tags: ["live"] });
    expect([result.calls, failed(result)]).toEqual([[], expect.stringContaining(expected)]);
  });
});

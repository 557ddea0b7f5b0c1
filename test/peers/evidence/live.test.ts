// The runner of `npm run test:live`, sealed, with the emulator in Google's place.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { seal } from "../../../src/cli/seal.ts";
import { startEmulator } from "../../../src/emulator/index.ts";
import { openClient } from "../../../src/provider/client.ts";
import { Account } from "../../live/account.ts";
import { startRelay } from "../../live/relay.ts";
import { scenarios } from "../../scenarios/index.ts";
import { start } from "../../support/process.ts";

const SCRIPT = [fileURLToPath(new URL("../../../scripts/run.mjs", import.meta.url)), "test/live/main.ts"];
const OWN = "projects/my-project";
const BYSTANDER = `${OWN}/zones/us-central1-a/instances/steady-web`;
const LISTS = [
  ..."zones/us-central1-a/instances zones/us-central1-a/disks regions/us-central1/addresses".split(" "),
  ..."regions/us-central1/subnetworks global/images global/networks".split(" "),
  "locations/us-central1-a/clusters/demo/nodePools",
];

async function openProject(onTestFinished) {
  const emulator = await startEmulator();
  const home = mkdtempSync(join(tmpdir(), "steady-"));
  const sealed = await seal({ home, emulatorUrl: emulator.url });
  const env = { ...sealed.env, TMPDIR: home };
  const started = [];
  onTestFinished(async () => {
    for (const running of started) running.signalGroup("SIGKILL");
    await Promise.all([sealed.close(), emulator.close()]);
    rmSync(home, { recursive: true, force: true });
  });
  emulator.add(BYSTANDER);
  const objects = () =>
    [OWN, "projects/host"].flatMap((root) => LISTS.flatMap((list) => emulator.list(`${root}/${list}`)));
  /** `typed` is what the user answers. */
  function live(args: string[], typed?: string) {
    const command = [process.execPath, ...SCRIPT, "--project", "my-project", ...args];
    const [program, ...rest] = typed ? ["/bin/sh", "-c", `echo ${typed} | "$@"`, "sh", ...command] : command;
    started.push(start(program, rest, { env }));
    return started.at(-1);
  }
  return { emulator, env, live, objects, before: objects(), refused: sealed.refused };
}

test.concurrent("it creates what it announced, passes, and leaves the project as it was", async ({
  onTestFinished,
}) => {
  const { emulator, live, objects, before, refused } = await openProject(onTestFinished);
  const { code, output } = await live(["--host-project", "host", "--with-cluster"], "yes").done;
  const count = scenarios.filter(({ needs }) => !needs?.includes("emulator")).length;
  expect(output).toContain(`${count} of ${count} scenarios passed`);
  expect(code).toBe(0);
  const announced = output.slice(0, output.indexOf('Type "yes"')).match(/steady-[0-9a-f]{8}-\S+/g);
  expect(new Set(emulator.mutations().map(({ target }) => target))).toEqual(new Set(announced));
  expect(objects()).toEqual(before);
  expect(refused).toEqual([]);
});

test.concurrent.for([
  ["the answer no", [], "no", "Nothing was done."],
  ["no answer", [], undefined, "Nothing was done."],
  ["a prefix that is not a run's", ["--yes", "--clean", "steady-"], undefined, "Expected steady-XXXXXXXX-"],
  ["no matching scenario", ["--yes", "--only", "nothing like it"], undefined, "no scenario to run"],
])("it sends no request after %s", async ([, args, typed, message], { onTestFinished }) => {
  const { emulator, live } = await openProject(onTestFinished);
  expect(await live(args, typed).done).toMatchObject({ code: 1, output: expect.stringContaining(message) });
  expect(emulator.calls).toEqual([]);
});

test.concurrent("it cleans up after a failure", async ({ onTestFinished }) => {
  const { emulator, live, objects, before } = await openProject(onTestFinished);
  emulator.inject({ method: "instances.insert", effect: "quota" });
  const { code, output } = await live(["--yes", "--only", "reserved address"]).done;
  expect(output).toMatch(/FAILED: network_ip.*quota.*0 of 1 scenarios passed/is);
  expect(code).toBe(1);
  expect(objects()).toEqual(before);
});

test.concurrent("after Ctrl-C, even twice, it awaits the insert under way and cleans up", async ({
  onTestFinished,
}) => {
  const { emulator, live, objects, before } = await openProject(onTestFinished);
  const held = emulator.inject({ method: "instances.insert", effect: "holdBefore" });
  const running = live(["--yes"]);
  await held.arrived;
  running.signalGroup("SIGINT");
  await running.waitFor(/Interrupted/);
  running.signalGroup("SIGINT");
  held.release();
  expect(await running.done).toMatchObject({
    code: 1,
    output: expect.stringContaining("Nothing that they created is left"),
  });
  expect(emulator.mutations().map(({ name }) => name)).toEqual(["insert", "delete"]);
  expect(objects()).toEqual(before);
});

test.concurrent("it names what it could not delete, and the command that it prints does so", async ({
  onTestFinished,
}) => {
  const { emulator, live, objects, before } = await openProject(onTestFinished);
  emulator.inject({ method: "instances.delete", effect: "permission" });
  const { code, stderr } = await live(["--yes", "--only", "announced restart"]).done;
  expect(code).toBe(1);
  expect(stderr).toMatch(/Could not clean up:\s+\S+\/instances\/steady-/);
  expect(objects()).not.toEqual(before);
  emulator.clearFaults();
  const again = /To try again: npm run test:live -- (.*)/.exec(stderr)[1].split(" ");
  expect((await live([...again, "--yes"]).done).code).toBe(0);
  expect(objects()).toEqual(before);
});

test.concurrent("no change gets through to another object, or without the run's token", async ({ onTestFinished }) => {
  const { emulator, env } = await openProject(onTestFinished);
  const client = openClient({}, { env, userAgent: "steady-tests", log() {} });
  const relay = await startRelay(new Account(client, "steady-0123abcd-"));
  onTestFinished(relay.close);
  const send = async (method: string, path: string, token = relay.token) => {
    const reply = await fetch(`${relay.url}/compute/v1/${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
    });
    return (await reply.json()).error?.message;
  };
  expect(await send("DELETE", BYSTANDER)).toContain("does not start with steady-0123abcd-");
  expect(await send("POST", `${BYSTANDER}/stop`)).toContain("does not start with");
  expect(await send("GET", BYSTANDER, "x")).toContain("not the run's token");
  expect(emulator.calls).toEqual([]);
  expect(await send("GET", BYSTANDER)).toBeUndefined();
});

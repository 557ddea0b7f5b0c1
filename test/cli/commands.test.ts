import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { VERSION } from "../../src/provider/version.ts";
import { commandLine } from "../support/steady.ts";

test("--version and --help print to standard output", async () => {
  const { steady } = await commandLine();
  expect(await steady("--version").done).toMatchObject({ code: 0, stdout: `${VERSION}\n`, stderr: "" });
  const help = await steady("--help").done;
  expect(help).toMatchObject({ code: 0, stderr: "" });
  for (const command of ["install", "uninstall", "emulator", "demo"]) expect(help.stdout).toContain(`\n  ${command} `);
});

test.each([
  [[], "Usage: steady"],
  [["instal"], "Did you mean install?"],
  [["install", "--folder", "x"], "unknown option '--folder'"],
  [["install", "--dir", ""], "Expected a folder"],
  [["install", "x"], "too many arguments"],
  [["emulator", "--port", "80a"], "'80a' is invalid. Expected a number from 0 to 65535"],
  [["emulator", "--port", "65536"], "Expected a number from 0 to 65535"],
])("%j exits with 1 and says why", async (args, reason) => {
  const { steady } = await commandLine();
  expect(await steady(...args).done).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(reason) });
});

test("install and uninstall work in the implied mirror and in a given one", async () => {
  const { steady, home } = await commandLine();
  for (const [mirror, ...args] of [[".terraform.d/plugins"], ["elsewhere", "--dir", "elsewhere"]]) {
    const folder = join(home, mirror, "steady.local/gcp/steady", VERSION);
    expect(await steady("install", ...args).done).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(join(home, mirror)),
    });
    expect(existsSync(folder)).toBe(true);
    expect(await steady("uninstall", ...args).done).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Removed Steady ${VERSION}`),
    });
    expect(existsSync(folder)).toBe(false);
  }
  expect(await steady("uninstall").done).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("is not installed"),
  });
});

test("a failed install is one line that names the folder", async () => {
  const { steady, home } = await commandLine();
  writeFileSync(join(home, "file"), "");
  const { code, stderr } = await steady("install", "--dir", "file").done;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: Cannot install into .*\/file: .+\n$/);
});

test("the emulator serves at the endpoint that it prints, keeps its port to itself, and ends on Ctrl-C", async () => {
  const { steady } = await commandLine();
  const emulator = steady("emulator", "--port", "0");
  const [, endpoint, port] = await emulator.waitFor(
    /^export GOOGLE_COMPUTE_CUSTOM_ENDPOINT=(http:\/\/127\.0\.0\.1:(\d+)\/compute\/v1\/)\n/m,
  );
  const response = await fetch(`${endpoint}projects/some-project/global/networks/default`, {
    headers: { authorization: "Bearer x" },
  });
  expect(await response.json()).toMatchObject({ name: "default", autoCreateSubnetworks: true });

  const second = await steady("emulator", "--port", port).done;
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(`^error: Port ${port} is in use.*\n$`) });

  emulator.signal("SIGINT");
  expect(await emulator.done).toMatchObject({ code: 0, stderr: "" });
});

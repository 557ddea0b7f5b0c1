import { createHash } from "node:crypto";
import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startEmulator } from "../../../src/emulator/index.ts";
import { VERSION } from "../../../src/provider/version.ts";
import { type Machine, newMachine } from "../../package/machine.ts";
import { blocks, edit, readme } from "../../package/markdown.ts";
import { program } from "../../support/programs.ts";
import { snapshot, succeeds, withRegistry } from "./clone.ts";

const TARBALL = `steady-gcp-${VERSION}.tgz`;
const LOCK = ".terraform.lock.hcl";
const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];
const { install, config, create, resize, plan } = readme();
const [pack, ...installTarball] = install.split("\n");
const [gitInstall] = blocks("docs/install.md", "From a git URL", ["sh"]);

const cleanUps: (() => Promise<void>)[] = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

async function cloud() {
  const emulator = await startEmulator();
  cleanUps.push(() => emulator.close());
  return emulator;
}

async function machine(emulatorUrl?: string) {
  const made = await newMachine(emulatorUrl);
  cleanUps.push(made.close);
  writeFileSync(join(made.work, "main.tf"), config);
  return made;
}

const packageOn = ({ root }: Machine) => join(root, "lib/node_modules/steady-gcp");
const mirrorOn = ({ home }: Machine) => join(home, ".terraform.d/plugins");
const lockOn = ({ work }: Machine) => readFileSync(join(work, LOCK), "utf8");

function digestsIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const digest = (path: string) => createHash("sha256").update(readFileSync(path)).digest("hex");
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), digest(path)]));
}

let builder: Machine;
let gitUser: Machine;
let origin: string;
let gitCommand: string;

/** By the README's commands, with no network and an empty npm cache. */
async function installedFromTarball(emulatorUrl?: string) {
  const made = await machine(emulatorUrl);
  await made.run(installTarball.join("\n"), builder.root);
  return made;
}

beforeAll(async () => {
  [builder, gitUser] = await Promise.all([machine(), cloud().then(({ url }) => machine(url))]);
  origin = join(builder.root, "origin");
  await snapshot(origin);
  gitCommand = gitInstall.split("\n")[0].replace(/git\+\S+/, `git+${pathToFileURL(origin)}`);
  const clone = join(builder.root, "a clone");

  async function packClone() {
    await succeeds(builder.root, `git clone --quiet origin "${clone}"`);
    // What trying the examples leaves behind.
    writeFileSync(join(clone, "examples/vm/terraform.tfstate"), "{}");
    await succeeds(clone, `umask 077; ${pack}`, { TZ: "Asia/Tokyo", NODE_ENV: "production" });
    renameSync(join(clone, TARBALL), join(builder.root, TARBALL));
    rmSync(clone, { recursive: true });
  }
  await Promise.all([packClone(), succeeds(gitUser.work, gitCommand, { npm_config_prefix: gitUser.root })]);
});

test.concurrent("the tarball holds only what runs, and pulls in nothing", async () => {
  const user = await installedFromTarball();
  const files = Object.keys(digestsIn(packageOn(user)));
  expect(files.filter((path) => !path.startsWith("dist/")).sort()).toEqual([
    "LICENSE",
    "README.md",
    "examples/vm/main.tf",
    "examples/vm/pool.tf",
    "package.json",
  ]);
  expect(files.filter((path) => /\.map$|(?<!\.d)\.ts$|node_modules/.test(path))).toEqual([]);
  expect(readdirSync(join(user.root, "lib/node_modules"))).toEqual(["steady-gcp"]);

  await user.run(`echo {} > package.json; npm install "${join(builder.root, TARBALL)}"`);
  expect(readdirSync(join(user.work, "node_modules")).filter((name) => /^[^.]/.test(name))).toEqual(["steady-gcp"]);
  expect(await user.run("npx --no -- steady --version")).toBe(`${VERSION}\n`);
  expect(await user.run("npx --no -- pulumi-resource-steady install")).toContain(join(user.home, ".pulumi"));
});

test.concurrent("two builds in different folders are byte-identical", async () => {
  const digests = digestsIn(packageOn(await installedFromTarball()));
  expect(digests).toHaveProperty(["dist/provider/main.mjs"]);
  expect(digestsIn(packageOn(gitUser))).toEqual(digests);
});

test.concurrent("from the tarball, the tour runs, and the provider outlives the package", async () => {
  const user = await installedFromTarball((await cloud()).url);
  expect(await user.run("steady demo")).toMatch(/That was the tour\..*announced +stop, setMachineType, start\n/s);

  renameSync(packageOn(user), join(user.root, "moved"));
  expect(await user.run(create)).toContain("Resources: 1 added");
  rmSync(join(user.root, "moved"), { recursive: true });
  expect(await user.run("tofu destroy")).toContain("Resources: 1 destroyed");
  expect(user.refused).toEqual([]);
});

test.concurrent("from a git URL, the tour runs, and a plan saved there applies on a fresh machine", async () => {
  expect(await gitUser.run("steady demo")).toContain("That was the tour.");
  await gitUser.run(gitInstall.replace(/^npm .*\n/, ""));
  expect(await gitUser.run(create)).toContain("Resources: 1 added");
  writeFileSync(join(gitUser.work, "main.tf"), edit(config, resize));
  await gitUser.run(plan);

  const endpoint = gitUser.env.GOOGLE_COMPUTE_CUSTOM_ENDPOINT;
  const runner = await installedFromTarball(new URL(endpoint).origin);
  for (const name of ["main.tf", "terraform.tfstate", "tfplan", LOCK]) {
    cpSync(join(gitUser.work, name), join(runner.work, name));
  }
  await runner.run("tofu init -lockfile=readonly; tofu apply tfplan");
  const vm = await fetch(`${endpoint}projects/my-project/zones/us-central1-a/instances/web`, {
    headers: { authorization: "Bearer x" },
  });
  expect(await vm.json()).toMatchObject({ status: "RUNNING", machineType: expect.stringMatching(/\/e2-medium$/) });
});

test.concurrent.for(["opentofu", "terraform"] as const)("the lock file of %s serves every platform", async (name) => {
  const [engine, user] = await Promise.all([program(name), installedFromTarball()]);
  await user.run(`"${engine}" init`);
  const first = lockOn(user);
  expect(first.match(/"h1:/g)).toHaveLength(1);

  rmSync(join(user.work, LOCK));
  const platforms = PLATFORMS.map((platform) => `-platform=${platform}`).join(" ");
  const output = await user.run(`"${engine}" providers lock -fs-mirror="${mirrorOn(user)}" ${platforms}`);
  for (const platform of PLATFORMS) expect(output).toContain(`for ${platform}`);
  expect(lockOn(user)).toBe(first);
});

test.concurrent("another build of one version fails init, until its entry leaves the lock file", async () => {
  const user = await installedFromTarball();
  await user.run("tofu init");
  appendFileSync(join(packageOn(user), "dist/provider/main.mjs"), "// Another build.\n");
  await user.run("steady install");
  for (const command of ["tofu validate", "tofu init", "tofu init -upgrade"]) {
    expect(await user.spawn(command).done, command).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/checksums/),
    });
  }
  writeFileSync(join(user.work, LOCK), lockOn(user).replace(/^provider "steady\.local.*?^\}/ms, ""));
  expect(await user.run("tofu init; tofu validate")).toContain("The configuration is valid");
});

test.concurrent("a mirror of one's own is found with the CLI config that install prints", async () => {
  const user = await installedFromTarball();
  const printed = await user.run("steady uninstall; steady install --dir ../mirror");
  expect(await user.spawn("tofu init").done).toMatchObject({ code: 1 });
  expect(user.refused).toContain("CONNECT steady.local:443");
  writeFileSync(join(user.home, ".tofurc"), printed.slice(printed.indexOf("provider_installation")));
  expect(await user.run("tofu init; tofu validate")).toContain("The configuration is valid");
});

test.concurrent("from the tarball, a standalone mirror outlives the package, and needs no PATH", async () => {
  const user = await installedFromTarball();
  const [command] = /(?<=the command ).*/.exec(await user.run("steady install --standalone")) ?? [];
  rmSync(packageOn(user), { recursive: true });
  const output = await user.run(
    `tofu=$(command -v tofu); PATH=/none; ${command} --version; $tofu init; $tofu validate`,
  );
  expect(output).toMatch(new RegExp(`^${VERSION}\n.*The configuration is valid`, "s"));
});

test.concurrent("uninstalling leaves neither the provider nor the command", async () => {
  const user = await installedFromTarball();
  await user.run(blocks("docs/install.md", "Uninstall", ["sh"])[0]);
  expect([readdirSync(mirrorOn(user)), readdirSync(user.bin)]).toEqual([[], []]);
});

test.concurrent("a global install from git fails if npm would leave a dangling link", async () => {
  const user = await machine();
  const command = gitCommand.replace(" --install-links", "");
  const { code, output } = await withRegistry(user.work, command, { npm_config_prefix: user.root });
  // A later npm may get it right.
  if (code === 0) expect(await user.run("steady --version")).toBe(`${VERSION}\n`);
  else expect(output).toContain("Run it again with --install-links");
});

test.concurrent("npm ci in a fresh clone installs once, and builds", async () => {
  const { root } = await machine();
  const output = await succeeds(root, `git clone --quiet "${origin}" clone; cd clone; npm ci 2>&1`);
  expect(output.match(/^added \d+ packages/gm), output).toHaveLength(1);
  expect(existsSync(join(root, "clone/dist/cli.js"))).toBe(true);
});

test.concurrent("a project can depend on a git URL", async () => {
  const user = await machine();
  await succeeds(user.work, `echo {} > package.json; npm install --save-dev git+${pathToFileURL(origin)}`);
  expect(readdirSync(join(user.work, "node_modules")).filter((name) => /^[^.]/.test(name))).toEqual(["steady-gcp"]);
  expect(digestsIn(join(user.work, "node_modules/steady-gcp"))).toEqual(digestsIn(packageOn(gitUser)));
});

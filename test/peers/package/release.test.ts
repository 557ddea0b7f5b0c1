import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateKey } from "openpgp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { zip } from "../../../scripts/release/archive.ts";
import { PLATFORM_NAME } from "../../../src/cli/programs/catalogue.ts";
import { VERSION } from "../../../src/provider/version.ts";
import { digestOf } from "../../../src/terraform/dropin/files.ts";
import { scratch } from "../../dropin/mirror.ts";
import type { Machine } from "../../package/machine.ts";
import { blocks, CHECKOUT, edit, readme } from "../../package/markdown.ts";
import { succeeds, withRegistry } from "./clone.ts";
import { type Hosts, serveHosts } from "./hosts.ts";
import { ENGINES, machines, stepsOf } from "./runner.ts";

const STEM = `terraform-provider-steady_${VERSION}`;
const ZIP = `${STEM}_${PLATFORM_NAME}.zip`;
const LOCK = ".terraform.lock.hcl";
const { config, create, resize, plan, explain } = readme();
const recipe = (heading: string, languages: string) =>
  blocks("docs/install.md", heading, languages.split(" ")).map((code) => code.replaceAll("linux_amd64", PLATFORM_NAME));
const [fromRegistry, replaceProvider, cliConfig] = recipe("From a release", "hcl sh hcl");
const registryConfig = config.replace(/^terraform \{.*?^\}\n/ms, fromRegistry);

const root = scratch();
const out = join(root, "release");
const { cloud, laptop, runner } = machines();
const save = ({ work }: Machine, text: string) => writeFileSync(join(work, "main.tf"), text);
const release = (args: string) => `npm --prefix "${CHECKOUT}" run --silent release -- ${args}`;
let hosts: Hosts;
let keyId: string;
let printed: string;

/** Another platform's archive, or another version's. */
function addArchive(folder: string, version: string, platform: string) {
  mkdirSync(folder, { recursive: true });
  const files = [{ name: `terraform-provider-steady_v${version}`, bytes: Buffer.from(platform), executable: true }];
  writeFileSync(join(folder, `terraform-provider-steady_${version}_${platform}.zip`), zip(files));
}

beforeAll(async () => {
  const key = await generateKey({
    type: "rsa",
    rsaBits: 2048,
    userIDs: { name: "Test" },
    passphrase: "open",
    format: "object",
  });
  keyId = key.publicKey.getKeyID().toHex().toUpperCase();
  writeFileSync(join(root, "key.asc"), key.privateKey.armor());
  addArchive(out, VERSION, "freebsd_arm64");
  addArchive(out, "0.0.1", PLATFORM_NAME);
  printed = await succeeds(root, release("--key key.asc --out release"), { STEADY_SIGNING_PASSPHRASE: "open" });

  // One site whose archive was swapped, and one whose sums were too.
  const sites = { "steady.example.com": join(out, "site") };
  for (const name of ["swapped", "forged"]) {
    sites[`${name}.example.com`] = join(root, name);
    cpSync(join(out, "site"), join(root, name), { recursive: true, filter: (path) => !path.endsWith(ZIP) });
    cpSync(join(out, `${STEM}_freebsd_arm64.zip`), join(root, name, "files", ZIP));
  }
  const [genuine, forged] = [out, join(root, "forged/files")].map((folder) =>
    digestOf(readFileSync(join(folder, ZIP))),
  );
  const download = `v1/providers/gcp/steady/${VERSION}/download/${PLATFORM_NAME.replace("_", "/")}`;
  for (const file of [`files/${STEM}_SHA256SUMS`, download].map((path) => join(root, "forged", path))) {
    writeFileSync(file, readFileSync(file, "utf8").replace(genuine, forged));
  }
  hosts = await serveHosts(join(root, "tls"), sites);
});
afterAll(() => hosts.close());

test.concurrent("the release has the files that a registry expects, and they agree", async () => {
  const user = await runner("opentofu", {});
  expect(await user.run(`sha256sum --check ${STEM}_SHA256SUMS`, out)).toBe(
    `${STEM}_freebsd_arm64.zip: OK\n${ZIP}: OK\n${STEM}_manifest.json: OK\n`,
  );
  expect(JSON.parse(readFileSync(join(out, `${STEM}_manifest.json`), "utf8"))).toEqual({
    version: 1,
    metadata: { protocol_versions: ["5.0"] },
  });
  expect(await user.run(`unzip -p ${ZIP} NODE-LICENSE.txt`, out)).toContain("Node.js is licensed for use as follows");
  expect(readFileSync(join(out, "site/signing-key.asc"), "utf8")).toMatch(/^-----BEGIN PGP PUBLIC KEY/);
});

test.concurrent.for(ENGINES)(
  "%s with no Node installs from the site as a mirror, and moves to it as a registry",
  async (engine) => {
    const emulator = await cloud();
    const user = await runner(engine, hosts.env, emulator.url);
    const tfrc = join(user.home, ".terraformrc");
    writeFileSync(tfrc, cliConfig);
    save(user, config);
    expect(await user.run(create)).toMatch(/verified checksum.*Resources: 1 added/s);
    const [, h1] = new RegExp(`${ZIP} +(\\S+)`).exec(printed) ?? [];
    expect(readFileSync(join(user.work, LOCK), "utf8")).toContain(`"${h1}"`);

    rmSync(tfrc);
    save(user, registryConfig);
    expect(await user.run(replaceProvider)).toContain(`key ID ${keyId}`);
    expect(await user.run("tofu plan")).toContain("No changes.");
    save(user, edit(registryConfig, resize));
    expect(await user.run("tofu apply")).toMatch(/Warning: .*restart/i);
    expect(emulator.mutations().map(({ name }) => name)).toEqual(["insert", "stop", "setMachineType", "start"]);
  },
);

test.concurrent.for(ENGINES)("%s finds the other platforms and the earlier versions", async (engine) => {
  const user = await runner(engine, hosts.env);
  save(user, fromRegistry);
  expect(await user.run("tofu providers lock -platform=freebsd_arm64")).toContain(`${VERSION} for freebsd_arm64`);
  rmSync(join(user.work, LOCK));
  save(user, fromRegistry.replace('" }', '", version = "0.0.1" }'));
  expect(await user.run("tofu init")).toContain("Installed steady.example.com/gcp/steady v0.0.1");
  save(user, config);
  const lock = "tofu providers lock -platform=freebsd_arm64 -net-mirror=https://steady.example.com/mirror/";
  expect(await user.run(lock)).toContain(`steady.local/gcp/steady ${VERSION} for freebsd_arm64`);
});

test.concurrent.for(ENGINES)("%s refuses a site that has been tampered with", async (engine) => {
  const user = await runner(engine, hosts.env);
  const refusal = async () => {
    const { code, stderr } = await user.spawn("tofu init").done;
    expect(code).toBe(1);
    return stderr.replace(/\s+/g, " ");
  };
  save(user, fromRegistry.replace("steady.example", "swapped.example"));
  expect(await refusal()).toContain("checksum");
  save(user, fromRegistry.replace("steady.example", "forged.example"));
  expect(await refusal()).toMatch(/signature|unknown issuer/);
  save(user, config);
  writeFileSync(join(user.home, ".terraformrc"), cliConfig.replace("steady.example", "swapped.example"));
  expect(await refusal()).toContain("checksum");
});

test.concurrent("the steps for GitHub Actions take a laptop's lock file, and the tour runs from the archive", async () => {
  const [author, ci] = [await laptop("opentofu", {}), await runner("opentofu", hosts.env, (await cloud()).url)];
  save(author, config);
  await author.run("steady install; tofu init");
  for (const name of ["main.tf", LOCK]) cpSync(join(author.work, name), join(ci.work, name));

  const [get, ...rest] = stepsOf(recipe("GitHub Actions", "yaml")[0]);
  const [SHA256] = new RegExp(`\\w+(?=  ${ZIP})`).exec(readFileSync(join(out, `${STEM}_SHA256SUMS`), "utf8")) ?? [];
  Object.assign(ci.env, { SHA256, GITHUB_PATH: join(ci.root, "path") });
  await ci.run(get, ci.root);
  ci.env.PATH += `:${readFileSync(ci.env.GITHUB_PATH, "utf8").trim()}`;
  expect(await ci.run([...rest, "tofu apply"].join("\n"))).toContain("Resources: 1 added");
  expect(await ci.run("steady demo")).toContain("That was the tour.");
});

test.concurrent("a standalone mirror moves to a machine with no Node, with the command", async () => {
  const [pack, unpack] = recipe("Without Node", "sh sh");
  const [author, ci] = [await laptop("opentofu", {}), await runner("opentofu", {}, (await cloud()).url)];
  save(author, config);
  await author.run(`steady install; tofu init; ${pack.replace("-czf", "-cf")}`);
  for (const name of ["main.tf", LOCK, "plugins.tar.gz"]) cpSync(join(author.work, name), join(ci.work, name));
  expect(await author.run("steady uninstall --dir plugins")).toContain("Removed Node");
  expect(readdirSync(join(author.work, "plugins"))).toEqual([]);

  // The engine then reaches the package through two links.
  ci.env.TF_PLUGIN_CACHE_DIR = join(ci.root, "cache");
  mkdirSync(ci.env.TF_PLUGIN_CACHE_DIR);
  expect(await ci.run(`${unpack.replace("-xzf", "-xf")}tofu apply`)).toMatch(
    new RegExp(`^${VERSION}\n.*Resources: 1 added`, "s"),
  );
  const carried = join(ci.home, ".terraform.d/plugins/steady-standalone", PLATFORM_NAME);
  await ci.run(`ln -s "${carried}/steady" "${ci.bin}/steady"; steady install`);
  save(ci, edit(config, resize));
  expect(await ci.spawn(plan + explain).done).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^restart +google/m),
  });

  chmodSync(join(carried, "node"), 0o644);
  expect((await ci.spawn("tofu plan").done).stderr.replace(/\s+/g, " ")).toContain("own Node.js does not run here");
  expect(ci.refused).toEqual([]);
});

const [unpacked, packed] = recipe("A runner that takes only the config's folder", "sh sh");
test.concurrent.for(
  ENGINES.flatMap((engine) => [
    [engine, "a mirror", `${unpacked}tofu init`] as const,
    [engine, "a zip", packed] as const,
  ]),
)("%s with no Node takes %s from terraform.d/plugins", async ([engine, , prepare]) => {
  const [author, ci] = [await laptop(engine, {}), await runner(engine, {}, (await cloud()).url)];
  save(author, config);
  cpSync(join(out, ZIP), join(author.root, ZIP));
  await author.run(prepare);
  for (const name of ["main.tf", LOCK, "terraform.d"])
    cpSync(join(author.work, name), join(ci.work, name), { recursive: true });
  rmSync(author.work, { recursive: true });
  expect(await ci.run("tofu init -lockfile=readonly; tofu apply")).toContain("Resources: 1 added");
  expect(ci.refused).toEqual([]);
});

test.concurrent("a second build, in another time zone, is the same archive, and without a key gives only a mirror", async () => {
  const again = join(root, "again");
  expect(await succeeds(root, `umask 077; ${release("--out again")}`, { TZ: "Asia/Tokyo" })).toContain("needs --key");
  expect(readFileSync(join(again, ZIP)).equals(readFileSync(join(out, ZIP)))).toBe(true);
  expect(readdirSync(join(again, "site"))).toEqual(["files", "mirror"]);
});

test.concurrent("an archive is never replaced by another build", async () => {
  const taken = join(root, "taken");
  addArchive(taken, VERSION, PLATFORM_NAME);
  const before = readFileSync(join(taken, ZIP));
  expect(await withRegistry(root, release("--out taken"))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is another build of this version"),
  });
  expect([readdirSync(taken), readFileSync(join(taken, ZIP))]).toEqual([[ZIP], before]);
});

test.concurrent.for([
  ["--no-build --out release", "holds a signed release"],
  ["--no-build --out nothing", "holds no archive"],
  ["--key key.asc --out nothing", "Put it in STEADY_SIGNING_PASSPHRASE"],
])("`%s` is one line that says why", async ([args, reason]) => {
  const { code, stderr } = await withRegistry(root, release(args));
  expect([code, stderr, existsSync(join(root, "nothing"))]).toEqual([
    1,
    expect.stringMatching(`^error: .*${reason}.*\n$`),
    false,
  ]);
});

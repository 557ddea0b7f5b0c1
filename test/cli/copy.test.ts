// The copy of a folder, and the folders that `compare` and `seed` turn down.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inCopy } from "../../src/cli/copy/copy.ts";
import { flagsIn } from "../../src/cli/copy/flags.ts";
import { mentionedPaths } from "../../src/cli/copy/mentions.ts";
import { shadow } from "../../src/cli/copy/shadow.ts";
import { troubleIn } from "../../src/cli/copy/trouble.ts";
import { settle } from "../../src/cli/copy/variables.ts";
import { PLATFORM } from "../../src/cli/programs/index.ts";
import { scratch } from "../dropin/mirror.ts";
import { commandLine } from "../support/steady.ts";

const base = scratch();
const { signal } = new AbortController();

function tree(files: Record<string, string>, top = mkdtempSync(join(base, "tree-"))): string {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), text);
  }
  return top;
}

test("relative paths lead where they did, and what a plan writes stays in the copy", async () => {
  const top = tree({
    "envs/prod/main.tf": `output_path = "\${path.module}/../../build/app.zip"\nother = "../../dist/new.zip"`,
    "envs/prod/node_modules/big.js": "big",
    "modules/vm/main.tf": "module",
    "shared/providers.tf": "shared",
    "shared/scripts/boot.sh": "boot",
    "build/app.zip": "old",
    "dist/kept": "kept",
    "elsewhere/notes": "notes",
  });
  const dir = join(top, "envs/prod");
  symlinkSync("../../shared/providers.tf", join(dir, "providers.tf"));
  symlinkSync(join(top, "shared/scripts"), join(dir, "scripts"));
  symlinkSync("../..", join(dir, "repository"));
  symlinkSync("nowhere", join(dir, "broken"));
  symlinkSync("modules", join(top, "linked-modules"));
  const folders = [dir, join(top, "linked-modules/vm")];
  const root = join(mkdtempSync(join(base, "copy-")), "root");
  await shadow(root, { paths: [...folders, ...mentionedPaths(dir, folders)], linked: [], signal });

  const copied = (path: string) => `${root}${dir}/${path}`;
  const readable = ["providers.tf", "scripts/boot.sh", "../../elsewhere/notes", "repository/dist/kept"];
  expect([...readable, "node_modules/big.js"].map((path) => readFileSync(copied(path), "utf8"))).toEqual([
    "shared",
    "boot",
    "notes",
    "kept",
    "big",
  ]);
  const written = ["providers.tf", "scripts/boot.sh", "../../build/app.zip", "../../linked-modules/vm/main.tf"];
  for (const path of [...written, "../../dist/new.zip", "../../new", "new"]) writeFileSync(copied(path), "written");
  expect(written.map((path) => readFileSync(join(dir, path), "utf8"))).toEqual(["shared", "boot", "old", "module"]);
  expect(["dist/new.zip", "new", "envs/prod/new"].filter((path) => existsSync(join(top, path)))).toEqual([]);
});

test.each([
  [`output_path = "\${path.module}/../\${var.name}.zip"`, "../fn.zip"],
  [`output_path = "../dist-\${var.name}/b.zip"`, "../dist-fn/b.zip"],
  [`top = "\${path.module}/.."\noutput_path = "\${local.top}/out/d.zip"`, "../out/d.zip"],
  [`top = "\${path.module}/.."\noutput_path = "\${local.top}/../out/d.zip"`, "../../out/d.zip"],
  [`a = ".."\nb = "\${local.a}/.."\noutput_path = "\${local.b}/../d.zip"`, "../../../d.zip"],
  [`stem = "../build"\noutput_path = "\${local.stem}.zip"`, "../build.zip"],
  ['output_path = format("%s/../%s.zip", path.module, var.name)', "../fn.zip"],
  ['output_path = join("/", [path.module, "..", "fn.zip"])', "../fn.zip"],
  [`output_path = "\${dirname(abspath(path.root))}/fn.zip"`, "../fn.zip"],
  ["output_path = var.out", "../given/fn.zip", "-var=out=../given/fn.zip"],
])("what %j writes lands in the copy", async (config, path, ...given) => {
  const top = tree({ "a/b/infra/main.tf": config, [join("a/b/infra", path)]: "old" });
  const [dir, root] = [join(top, "a/b/infra"), join(mkdtempSync(join(base, "copy-")), "root")];
  await shadow(root, { paths: [dir, ...mentionedPaths(dir, [dir], given)], linked: [], signal });
  writeFileSync(`${root}${dir}/${path}`, "new");
  expect(readFileSync(join(dir, path), "utf8")).toBe("old");
});

test("a path that is only read, or is written out whole, does not bring its neighbours along", () => {
  const config = `# See ../\nsource = "../m"\na = file("\${path.module}/../boot.sh")\noutput_path = "../a.zip"`;
  const top = tree({ "infra/main.tf": config });
  const dir = join(top, "infra");
  expect(mentionedPaths(dir, [dir])).toEqual(["m", "boot.sh", "a.zip"].map((name) => join(top, name)));
});

test("a pipe in the environment's flags is read once, and the other flags keep their spelling", async () => {
  const dir = tree({ "plain.tfvars": "" });
  execFileSync("mkfifo", [join(dir, "a pipe.json")]);
  const env = { TF_CLI_ARGS: "--var-file 'a pipe.json'", TF_CLI_ARGS_plan: `-target='a.b["c d"]'` };
  const [{ flags, variables }] = await Promise.all([
    settle(["-var-file=plain.tfvars", "-var-file=a pipe.json"], env, dir, mkdtempSync(join(base, "scratch-"))),
    writeFile(join(dir, "a pipe.json"), "{}"),
  ]);
  expect(flags[0].spelling).toBe(env.TF_CLI_ARGS_plan);
  expect([flags[1].value.endsWith(".json"), readFileSync(flags[1].value, "utf8")]).toEqual([true, "{}"]);
  expect(variables).toEqual(["-var-file=plain.tfvars", `-var-file=${flags[1].value}`]);
  expect(() => flagsIn({ TF_CLI_ARGS: "-var 'a=b" })).toThrow("quote that is not closed");
});

test("a file in .terraform is copied, and the copy is removed even if the work fails", async () => {
  const dir = tree({ "main.tf": "", ".terraform/build/app.zip": "old" });
  const project = {
    dir,
    dataDir: join(dir, ".terraform"),
    workspace: "default",
    engine: "",
    providers: [],
    modules: [],
  };
  let scratchFolder = "";
  const work = inCopy(project, [], { signal, progress: { begin() {} } }, async (copy) => {
    scratchFolder = copy.scratch;
    writeFileSync(join(copy.root, dir, ".terraform/build/app.zip"), "new");
    throw new Error("The plan failed.");
  });
  await expect(work).rejects.toThrow("The plan failed.");
  expect(readFileSync(join(dir, ".terraform/build/app.zip"), "utf8")).toBe("old");
  expect(existsSync(scratchFolder)).toBe(false);
});

test.each([
  { bytes: 5, files: 100 },
  { bytes: 100, files: 2 },
])("more than %j is refused before anything is copied", async (limits) => {
  const top = tree({ a: "123", b: "456", c: "789" });
  const root = join(mkdtempSync(join(base, "copy-")), "root");
  await expect(shadow(root, { paths: [top], linked: [], signal, limits })).rejects.toMatchObject({
    summary: `There is too much to copy in "${top}"`,
  });
  expect(existsSync(root)).toBe(false);
});

test.each([
  ["╷\n│ \x1b[31mError: \x1b[0mBackend initialization\n│ required\n╵", "This folder is not initialised"],
  ["Error: storage.NewClient() failed: credentials: could not find default credentials.", "No Google credentials"],
  ['Get "x": oauth2: "invalid_grant" "reauth related error"', "Google refused the credentials"],
  ['The root module input variable "size" is not set, and has no default value.', "No value for size"],
  ["Error: Failed to request input from user for variable var.pp: input is disabled", "No value for pp"],
  ["Warning: old\nError: No such bucket", "Cannot read the state"],
])("an engine that says %j gets one line", (said, summary) => {
  const trouble = troubleIn(said, "read the state", "/bin/tofu");
  expect(trouble.summary).toBe(summary);
  expect(trouble.message).toMatch(/^[^\n│]+$/);
});

const SOURCE = "registry.opentofu.org/hashicorp/google";
const CONFIG = { "main.tf": "" };
const locked = (version: string, engine = "tofu", source = SOURCE) => ({
  ...CONFIG,
  ".terraform.lock.hcl": `# Maintained by "${engine} init".\r\nprovider "${source}" {\r\n  version = "${version}"\r\n}\r\n`,
});
const installed = (version: string, file = "terraform-provider-google") => ({
  ...locked(version),
  [`.terraform/providers/${SOURCE}/${version}/${PLATFORM.os}_${PLATFORM.arch}/${file}`]: "",
});

test.each([
  [{}, ["compare"], "This folder has no .tf files"],
  [CONFIG, ["seed"], "not initialised: It has no .terraform.lock.hcl. Run `tofu init` first."],
  [locked("7.1.0"), ["compare"], "not initialised: Its providers are not installed. Run `tofu init` first."],
  [{ ...installed("7.1.0"), ...locked("7.2.0") }, ["compare"], "hashicorp/google 7.2.0 is not installed"],
  [CONFIG, ["compare", "--engine", "no-such-engine"], "There is no no-such-engine on the PATH: Install"],
  [CONFIG, ["compare", "--engine", "./main.tf"], '"./main.tf" is not a program'],
  [{ ...installed("7.1.0"), ...locked("3.0.0", "tofu", "a/hashicorp/aws") }, ["compare"], "does not use hashicorp"],
  [installed("6.50.0"), ["compare"], "uses hashicorp/google 6.50.0: Steady stands in for 7.0 or later"],
  [installed("7.1.0", "drop-in.json"), ["compare"], "uses Steady already"],
  [installed("7.1.0"), ["compare", "--report", "main.tf"], 'Cannot write "main.tf": It exists'],
  [installed("7.1.0"), ["seed", "--out", "no/seed.json"], "Its folder does not exist"],
])("folder %# is turned down in one line", async (files, args, reason) => {
  const { steady, home, tmp } = await commandLine();
  tree(files, home);
  const { code, stdout, stderr } = await steady(...args).done;
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(reason);
  expect(readdirSync(tmp)).toEqual([]);
});

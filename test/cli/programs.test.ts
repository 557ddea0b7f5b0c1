import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer, type Server } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { zipSync } from "fflate";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { type FindOptions, findIncumbentMirror, findProgram, PLATFORM } from "../../src/cli/programs/index.ts";

const { os, arch } = PLATFORM;
const TOFU_RELEASE = "/opentofu/opentofu/releases/download/v1.11.5";
const TOFU_ARCHIVE = `tofu_1.11.5_${os}_${arch}.zip`;

let root: string;
let server: Server;
let options: FindOptions & { toolsDir: string };
let files: Map<string, Uint8Array | string>;
let requests: string[];

// The makers' host is always this server, and PATH holds only what a test puts there.
beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), "steady-programs-"));
  files = new Map();
  requests = [];
  server = createServer(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(files.has(url) ? 200 : 404).end(files.get(url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const download = `http://127.0.0.1:${server.address().port}`;
  options = { toolsDir: join(root, "tools"), env: { PATH: join(root, "bin") }, download };
});

afterEach(() => {
  server.close();
  rmSync(root, { recursive: true });
});

const printing = (text: string) => `#!/bin/sh\necho "${text}"\n`;
const outputOf = (executable: string) => execFileSync(executable, { encoding: "utf8" }).trim();
const zipOf = (name: string, text: string) =>
  zipSync({ [name]: Buffer.from(printing(text)), LICENSE: Buffer.from("terms") });

function script(path: string, text: string): string {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return file;
}

function publish(folder: string, archive: string, checksums: string, bytes: Uint8Array) {
  files.set(`${folder}/${archive}`, bytes);
  const sum = createHash("sha256").update(bytes).digest("hex");
  files.set(`${folder}/${checksums}`, `${"0".repeat(64)}  ${archive}.sig\n${sum}  ${archive}\n`);
}

const publishTofu = () => publish(TOFU_RELEASE, TOFU_ARCHIVE, "tofu_1.11.5_SHA256SUMS", zipOf("tofu", "released"));

const fakeConda = (name: string) =>
  script(
    `bin/${name}`,
    `#!/bin/sh
PATH=/usr/bin:/bin
echo "$@" >> "${root}/conda.log"
for prefix; do :; done
mkdir -p "$prefix/bin" && printf '#!/bin/sh\\necho from conda\\n' > "$prefix/bin/tofu" && chmod +x "$prefix/bin/tofu"
`,
  );

describe("PATH", () => {
  test("serves at the pinned version, and at another only if any will do", async () => {
    publishTofu();
    const older = script("bin/tofu", printing("OpenTofu v1.9.0"));
    expect(await findProgram("opentofu", { ...options, anyOnPath: true })).toBe(older);
    expect(await findProgram("opentofu", { ...options, version: "1.9.0" })).toBe(older);
    expect(requests).toEqual([]);
    expect(outputOf(await findProgram("opentofu", options))).toBe("released");
  });

  test("is passed over if the program does not run", async () => {
    publishTofu();
    script("bin/tofu", "#!/bin/sh\nexit 1\n");
    expect(outputOf(await findProgram("opentofu", { ...options, anyOnPath: true }))).toBe("released");
  });
});

describe("conda-forge", () => {
  test.each(["micromamba", "mamba", "conda"])("is reached through %s, once, at the pinned version", async (name) => {
    fakeConda(name);
    const tofu = await findProgram("opentofu", options);
    expect(outputOf(tofu)).toBe("from conda");
    expect(await findProgram("opentofu", options)).toBe(tofu);
    expect(readFileSync(join(root, "conda.log"), "utf8")).toMatch(
      /^create .*--override-channels -c conda-forge opentofu==1\.11\.5 -p \S+\n$/,
    );
    expect(requests).toEqual([]);
  });

  test("gives way to the release when it fails", async () => {
    publishTofu();
    script("bin/micromamba", "#!/bin/sh\nexit 1\n");
    expect(outputOf(await findProgram("opentofu", options))).toBe("released");
  });
});

describe("the makers' release", () => {
  test("is refused if its checksum differs, and nothing is kept", async () => {
    publishTofu();
    files.set(`${TOFU_RELEASE}/${TOFU_ARCHIVE}`, zipOf("tofu", "tampered"));
    await expect(findProgram("opentofu", options)).rejects.toThrow(/has the checksum \w{64}, but its makers published/);
    expect(readdirSync(options.toolsDir)).toEqual([]);
  });

  test("is refused if no checksum is published for it", async () => {
    publishTofu();
    files.set(`${TOFU_RELEASE}/tofu_1.11.5_SHA256SUMS`, "");
    await expect(findProgram("opentofu", options)).rejects.toThrow(`has no entry for ${TOFU_ARCHIVE}`);
  });

  test("of the incumbent, at any version, becomes a mirror", async () => {
    const name = "terraform-provider-google";
    const zip = zipOf(`${name}_v6.1.0_x5`, "incumbent");
    publish(`/${name}/6.1.0`, `${name}_6.1.0_${os}_${arch}.zip`, `${name}_6.1.0_SHA256SUMS`, zip);
    const mirror = await findIncumbentMirror({ ...options, version: "6.1.0" });
    const folder = join(mirror, "registry.terraform.io/hashicorp/google/6.1.0", `${os}_${arch}`);
    expect(outputOf(join(folder, `${name}_v6.1.0`))).toBe("incumbent");
  });

  test("of Pulumi keeps the programs that come with it", async () => {
    script("source/pulumi/pulumi", printing("engine"));
    script("source/pulumi/pulumi-language-python", printing("host"));
    const archive = `pulumi-v3.125.0-${os}-${arch.replace("amd64", "x64")}.tar.gz`;
    const tar = execFileSync("tar", ["-czf", "-", "-C", join(root, "source"), "pulumi"]);
    publish("/pulumi/pulumi/releases/download/v3.125.0", archive, "pulumi-3.125.0-checksums.txt", tar);
    const pulumi = await findProgram("pulumi-core", options);
    expect([outputOf(pulumi), outputOf(`${pulumi}-language-python`)]).toEqual(["engine", "host"]);
  });
});

test("installs that race leave one copy, which all of them get", async () => {
  fakeConda("micromamba");
  const found = await Promise.all([1, 2, 3, 4].map(() => findProgram("opentofu", options)));
  expect(found.map(outputOf)).toEqual(Array(4).fill("from conda"));
  expect(readdirSync(options.toolsDir).sort()).toEqual([
    "opentofu-1.11.5",
    expect.stringMatching(/^opentofu-1\.11\.5\.\w+$/),
  ]);
});

test("an installation that lost its files is made again", async () => {
  publishTofu();
  const tofu = await findProgram("opentofu", options);
  rmSync(dirname(dirname(realpathSync(tofu))), { recursive: true });
  expect(existsSync(tofu)).toBe(false);
  expect(outputOf(await findProgram("opentofu", options))).toBe("released");
});

test("when every route fails, the error gives each reason and says what to install", async () => {
  script("bin/tofu", printing("OpenTofu v1.9.0"));
  script("bin/conda", "#!/bin/sh\necho 'nothing provides opentofu' >&2\nexit 1\n");
  const { message } = await findProgram("opentofu", options).catch((cause) => cause);
  expect(message.split("\n")).toEqual([
    "Could not find or install opentofu 1.11.5.",
    expect.stringMatching(/PATH: .* is version 1\.9\.0/),
    expect.stringMatching(/conda-forge: .*nothing provides opentofu/),
    expect.stringMatching(/release: could not get .*SHA256SUMS: HTTP 404/),
    expect.stringMatching(/Install it \(https:.*\) and put tofu on PATH, or install micromamba/),
  ]);
});

test("a version that is not one is refused", async () => {
  await expect(findProgram("opentofu", { ...options, version: "../1" })).rejects.toThrow(
    "is not a version of opentofu",
  );
});

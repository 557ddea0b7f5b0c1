import { createHash } from "node:crypto";
import { chmod, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { unzipSync } from "fflate";
import { EnvHttpProxyAgent, fetch } from "undici";
import { messageOf } from "../../core/diagnostic.ts";
import type { Release } from "./catalogue.ts";
import { run } from "./path.ts";

/** Downloads a release into `prefix`. Nothing is unpacked unless it matches the makers' checksum. */
export async function installRelease(release: Release, prefix: string, executable: string, env: NodeJS.ProcessEnv) {
  const get = (file: string) => download(`${release.origin}/${release.folder}/${file}`, env);
  const expected = checksumIn((await get(release.checksums)).toString(), release.archive);
  if (!expected) throw new Error(`${release.checksums} has no entry for ${release.archive}`);
  const archive = await get(release.archive);
  const actual = createHash("sha256").update(archive).digest("hex");
  if (actual !== expected) {
    throw new Error(`${release.archive} has the checksum ${actual}, but its makers published ${expected}`);
  }

  const folder = join(prefix, release.into);
  await mkdir(folder, { recursive: true });
  if (release.archive.endsWith(".zip")) await unzip(archive, folder);
  else await untar(archive, folder, release.wrapped ? 1 : 0);
  if (release.executable) await rename(join(folder, release.executable), join(prefix, executable));
  await chmod(join(prefix, executable), 0o755);
}

function checksumIn(sums: string, file: string): string | undefined {
  const entries = sums.split("\n").map((line) => line.trim().split(/\s+\*?/));
  return entries.find(([, name]) => name === file)?.[0]?.toLowerCase();
}

async function download(url: string, env: NodeJS.ProcessEnv): Promise<Buffer> {
  const setting = (name: string) => env[name.toLowerCase()] ?? env[name] ?? "";
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: setting("HTTP_PROXY"),
    httpsProxy: setting("HTTPS_PROXY"),
    noProxy: setting("NO_PROXY"),
  });
  try {
    const response = await fetch(url, { dispatcher });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (cause) {
    throw new Error(`could not get ${url}: ${messageOf((cause instanceof Error && cause.cause) || cause)}`);
  } finally {
    await dispatcher.destroy();
  }
}

// The makers' zip files are flat, so an entry's folders can be dropped, and none can point outside.
async function unzip(archive: Buffer, folder: string) {
  for (const [name, bytes] of Object.entries(unzipSync(archive))) {
    if (!name.endsWith("/")) await writeFile(join(folder, basename(name)), bytes);
  }
}

async function untar(archive: Buffer, folder: string, strip: number) {
  const file = join(folder, "download.tar.gz");
  await writeFile(file, archive);
  await run("tar", ["-xzf", file, "-C", folder, `--strip-components=${strip}`]);
  await rm(file);
}

// The providers that are compared, each behind GNU time, which records the CPU and memory of every launch.
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installDropIn } from "../src/cli/install-drop-in.ts";
import { findProgram, PLATFORM, PROGRAMS } from "../src/cli/programs/index.ts";
import { onPath } from "../src/cli/programs/path.ts";
import { VERSION } from "../src/provider/version.ts";

export const CONTENDERS = ["incumbent", "steady", "floor", "drop-in"] as const;
export type ContenderName = (typeof CONTENDERS)[number];

export interface Contender {
  source: string;
  version: string;
  executable: string;
  /** The body of its provider block. */
  settings: string;
}

export interface Builds {
  /** The output of `npm run build`. */
  dist: string;
  floor: string;
  scratch: string;
}

const STEADY = { source: "steady.local/gcp/steady", version: VERSION, settings: "" };
const placeOf = ({ source, version }: Contender) => join(source, version, `${PLATFORM.os}_${PLATFORM.arch}`);
const launcherIn = (folder: string) =>
  join(folder, readdirSync(folder).find((name) => name.startsWith("terraform-provider-")) ?? "");

export async function findContenders({ dist, floor, scratch }: Builds): Promise<Record<ContenderName, Contender>> {
  const incumbent = {
    source: "registry.terraform.io/hashicorp/google",
    version: PROGRAMS["terraform-provider-google"].version,
    executable: await findProgram("terraform-provider-google", { log: console.error }),
    settings: 'poll_interval = "250ms"',
  };
  const { dir } = await installDropIn({
    upstream: incumbent.executable,
    dir: join(scratch, "drop-in"),
    from: join(dist, "provider"),
  });
  return {
    incumbent,
    steady: { ...STEADY, executable: launcherIn(join(dist, "provider")) },
    floor: { ...STEADY, executable: launcherIn(floor) },
    "drop-in": { ...incumbent, executable: launcherIn(join(dir, placeOf(incumbent))) },
  };
}

export function gnuTime(): string {
  const [time] = [...onPath("gtime", process.env), ...onPath("time", process.env)];
  if (!time) throw new Error("The benchmark needs GNU time. Install the package time, or gnu-time on macOS.");
  return time;
}

/** Does what `init` would. The lock file has no hashes, which spares the incumbent the hashing of its large binary. */
export function installTimed(contender: Contender, folder: string, usageFile: string): void {
  const { source, version, executable } = contender;
  const place = join(folder, ".terraform/providers", placeOf(contender));
  const wrapper = join(place, `terraform-provider-${source.split("/").at(-1)}`);
  mkdirSync(place, { recursive: true });
  writeFileSync(
    wrapper,
    `#!/bin/sh\nexec '${gnuTime()}' --quiet --append --output '${usageFile}' --format '%U %S %M' '${executable}'\n`,
  );
  chmodSync(wrapper, 0o755);
  writeFileSync(join(folder, ".terraform.lock.hcl"), `provider "${source}" {\n  version = "${version}"\n}\n`);
}

import { existsSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { InputError } from "../../core/diagnostic.ts";
import { majorOf, NEWEST_MAJOR } from "../../provider/incumbent/releases.ts";
import { HOSTS, labelOf } from "../../terraform/dropin/files.ts";
import { defaultMirror, install } from "../install.ts";
import { type InstalledDropIn, installDropIn } from "../install-drop-in.ts";
import { LOCK_FILE } from "../install-lock.ts";
import { hasPins, PIN_FILE } from "../install-pin.ts";
import { installPinned } from "../install-pinned.ts";
import { commandIn, prepareStandalone, runsStandalone } from "../install-standalone.ts";
import { isUrl } from "../install-verify.ts";
import { type Interruption, interruption } from "../interruption.ts";

interface Options {
  dir?: string;
  standalone?: boolean;
  dropIn?: boolean;
  pin?: string | true;
  upstream?: string[];
}

/** What an install has to say, and the sources that the mirror now serves. */
interface Outcome {
  text: string;
  sources: string[];
}

export async function run(options: Options): Promise<void> {
  const dir = resolve(options.dir ?? defaultMirror());
  const work = chosen(options);
  const addRuntime = options.standalone || runsStandalone() ? prepareStandalone(dir) : undefined;
  const outcome = await work(dir);
  if (!outcome) return;
  addRuntime?.();
  console.log(outcome.text);
  if (addRuntime) {
    console.log(`The mirror has its own Node ${process.versions.node}, and the command ${commandIn(dir)}`);
  } else if (existsSync(commandIn(dir))) {
    console.log("The mirror keeps the Node and the `steady` command of an earlier install. --standalone renews them.");
  }
  if (dir === resolve("terraform.d/plugins")) {
    console.log("From this folder the CLIs search this mirror by themselves, unless a CLI config names the mirrors.");
  } else if (dir !== resolve(defaultMirror())) explainMirror(dir, outcome.sources);
  else if (options.dropIn) {
    const names = new Set(outcome.sources.map((source) => source.replace(/^[^/]+\//, "")));
    console.log(
      `While this mirror has ${[...names].join(" or ")}, \`init\` downloads no other version of it for any of your projects.`,
    );
  }
}

function chosen({ dropIn, pin, upstream }: Options): (dir: string) => Outcome | Promise<Outcome | undefined> {
  if (!dropIn && upstream) {
    throw new InputError(
      "--drop-in and --upstream go together",
      "Give both. After `init` with the real provider, `--drop-in --upstream .terraform/providers` finds it.",
    );
  }
  if (!dropIn && pin) throw new InputError("--pin needs --drop-in", "Give both.");
  if (!dropIn) return plain;
  if (pin || hasPins(".")) return (dir) => pinned(dir, { pin, upstream });
  if (upstream && !upstream.some(isUrl)) return (dir) => unpinned(dir, upstream);
  throw new InputError(
    `This folder has no ${PIN_FILE}`,
    "In the root module, run `tofu init` or `terraform init`, and then `steady install --drop-in --pin`. Or give the " +
      "real provider's path with --upstream.",
  );
}

function plain(dir: string): Outcome {
  const { source, version } = install({ dir });
  const text = `Installed ${source} ${version} in ${dir}

Name it in your config:

  terraform {
    required_providers {
      steady = { source = "${source}" }
    }
  }

Then add \`provider = steady\` to the resources that it should manage, and run \`tofu init\` or \`terraform init\`.`;
  return { text, sources: [source] };
}

async function unpinned(dir: string, upstream: string[]): Promise<Outcome> {
  const installed = await installDropIn({ dir, upstream });
  return dropInOutcome(
    installed,
    `The lock file holds the checksums of the real provider, which these files do not match. In each project:

  1. Delete the block for ${namesOf(installed).join(" and for ")} from .terraform.lock.hcl.
  2. Run \`tofu init\` or \`terraform init\`, without a plugin cache that holds the real provider.
  3. Commit the lock file. It serves everyone who installs this release of Steady for the same version.

The config and the state need no edit.`,
  );
}

/** Undefined if the user has interrupted it. */
async function pinned(dir: string, options: Pick<Options, "pin" | "upstream">): Promise<Outcome | undefined> {
  const signal = interruption();
  try {
    const installed = await installPinned({ ...options, project: process.cwd(), dir, env: process.env, signal });
    const next = options.pin
      ? `The real provider is pinned in ${PIN_FILE}, and ${LOCK_FILE} now has Steady's checksum.
Run \`tofu init\` or \`terraform init\`, and commit both files. A clone then needs only \`steady install --drop-in\`.`
      : `The real provider matches ${PIN_FILE}. Now run \`tofu init\` or \`terraform init\` with -lockfile=readonly.`;
    const notices = installed.unpinned.map((label) => `${label} is not pinned, so it was left out. --pin adds it.`);
    const warnings = installed.unchecked.map(
      (label) =>
        `${label} was pinned unchecked, as --upstream has it: no checksum or signature vouches for it. Without --upstream, the registry's signature is checked.`,
    );
    return dropInOutcome(installed, [next, ...notices, ...warnings].join("\n"));
  } catch (cause) {
    if (!signal.aborted) throw cause;
    process.exitCode = 128 + constants.signals[signal.reason as Interruption];
    return undefined;
  }
}

const namesOf = ({ providers }: InstalledDropIn) => [...new Set(providers.map(({ name }) => `hashicorp/${name}`))];

function dropInOutcome(installed: InstalledDropIn, next: string): Outcome {
  const lines = installed.providers.flatMap(({ onlyGuarded, ...target }) => [
    `Installed Steady as ${labelOf(target)} in ${installed.dir}`,
    ...(majorOf(target.version) > NEWEST_MAJOR
      ? [`  Steady does not know this major version, and treats its own types as ${NEWEST_MAJOR}.x does.`]
      : []),
    ...onlyGuarded.map((type) => `  ${type} has a schema version that Steady lacks, so it is only guarded.`),
  ]);
  const sources = HOSTS.flatMap((host) => namesOf(installed).map((name) => `${host}/${name}`));
  return { text: [...lines, "", next].join("\n"), sources };
}

function explainMirror(dir: string, sources: string[]): void {
  const list = `[${sources.map((source) => `"${source}"`).join(", ")}]`;
  console.log(`The CLIs find this mirror once your CLI config (~/.tofurc or ~/.terraformrc) has:

  provider_installation {
    filesystem_mirror {
      path    = ${JSON.stringify(dir)}
      include = ${list}
    }
    direct {
      exclude = ${list}
    }
  }`);
}

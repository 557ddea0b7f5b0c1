import { InputError } from "../../core/diagnostic.ts";
import { majorOf, NEWEST_MAJOR } from "../../provider/incumbent/releases.ts";
import { HOSTS, labelOf } from "../../terraform/dropin/files.ts";
import { install } from "../install.ts";
import { installDropIn } from "../install-drop-in.ts";

interface Options {
  dir?: string;
  dropIn?: boolean;
  upstream?: string[];
}

export async function run({ dropIn, upstream, ...options }: Options): Promise<void> {
  if (dropIn && upstream) return runDropIn({ ...options, upstream });
  if (dropIn || upstream) {
    throw new InputError(
      "--drop-in and --upstream go together",
      "Give both. After `init` with the real provider, `--drop-in --upstream .terraform/providers` finds it.",
    );
  }
  const { dir, source, version } = install(options);
  console.log(`Installed ${source} ${version} in ${dir}

Name it in your config:

  terraform {
    required_providers {
      steady = { source = "${source}" }
    }
  }

Then add \`provider = steady\` to the resources that it should manage, and run \`tofu init\` or \`terraform init\`.`);
  if (options.dir !== undefined) explainMirror(dir, [source]);
}

async function runDropIn(options: { dir?: string; upstream: string[] }): Promise<void> {
  const { dir, providers } = await installDropIn(options);
  for (const { onlyGuarded, ...target } of providers) {
    console.log(`Installed Steady as ${labelOf(target)} in ${dir}`);
    if (majorOf(target.version) > NEWEST_MAJOR)
      console.log(`  Steady does not know this major version, and treats its own types as ${NEWEST_MAJOR}.x does.`);
    for (const type of onlyGuarded)
      console.log(`  ${type} has a schema version that Steady lacks, so it is only guarded.`);
  }
  const names = [...new Set(providers.map(({ name }) => `hashicorp/${name}`))];
  console.log(`
The lock file holds the checksums of the real provider, which these files do not match. In each project:

  1. Delete the block for ${names.join(" and for ")} from .terraform.lock.hcl.
  2. Run \`tofu init\` or \`terraform init\`, without a plugin cache that holds the real provider.
  3. Commit the lock file. It serves everyone who installs this release of Steady for the same version.

The config and the state need no edit.`);
  if (options.dir !== undefined)
    return explainMirror(
      dir,
      HOSTS.flatMap((host) => names.map((name) => `${host}/${name}`)),
    );
  console.log(
    `While this mirror has ${names.join(" or ")}, \`init\` downloads no other version of it for any of your projects.`,
  );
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

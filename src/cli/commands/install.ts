import { install } from "../install.ts";

export function run(options: { dir?: string }): void {
  const { dir, source, version } = install(options);
  console.log(`Installed ${source} ${version} in ${dir}

Name it in your config:

  terraform {
    required_providers {
      steady = { source = "${source}" }
    }
  }

Then add \`provider = steady\` to the resources that it should manage, and run \`tofu init\` or \`terraform init\`.`);
  if (options.dir === undefined) return;
  console.log(`They find this mirror once your CLI config (~/.tofurc or ~/.terraformrc) has:

  provider_installation {
    filesystem_mirror {
      path    = ${JSON.stringify(dir)}
      include = ["${source}"]
    }
    direct {
      exclude = ["${source}"]
    }
  }`);
}

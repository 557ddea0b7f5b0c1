import { uninstall } from "../install.ts";
import { hasPins, PIN_FILE } from "../install-pin.ts";

export function run(options: { dir?: string }): void {
  const { dir, versions, dropIns, standalone, kept } = uninstall(options);
  if (versions.length > 0) console.log(`Removed Steady ${versions.join(", ")} from ${dir}`);
  if (dropIns.length > 0) {
    console.log(`Removed the drop-in for ${dropIns.join(", ")} from ${dir}

In each project that used it, remove every max_disruption from the config, delete the provider's block from
.terraform.lock.hcl, and run \`tofu init\` or \`terraform init\`. The state needs no edit.`);
  }
  if (dropIns.length > 0 && hasPins(".")) console.log(`Delete ${PIN_FILE} too.`);
  if (standalone) console.log(`Removed Node and the \`steady\` command for ${standalone.join(", ")} from ${dir}`);
  if (versions.length + dropIns.length === 0 && !standalone) console.log(`Steady is not installed in ${dir}`);
  for (const folder of kept) console.log(`Kept ${folder}, which holds files that Steady did not install.`);
}

import { uninstall } from "../install.ts";

export function run(options: { dir?: string }): void {
  const { dir, versions, kept } = uninstall(options);
  console.log(
    versions.length > 0 ? `Removed Steady ${versions.join(", ")} from ${dir}` : `Steady is not installed in ${dir}`,
  );
  for (const folder of kept) console.log(`Kept ${folder}, which holds files that Steady did not install.`);
}

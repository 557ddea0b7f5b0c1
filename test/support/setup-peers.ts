import { findProgram } from "../../src/cli/programs/index.ts";

/** A release of the incumbent whose state lacks many of today's attributes, the computed label maps among them. */
export const OLDER_INCUMBENT = "4.84.0";

/** Tests never download from a program's makers, so a machine without conda gets the peers here. */
export default async function setup() {
  const peers = [
    ["terraform"],
    ["terraform-provider-google"],
    ["terraform-provider-google", OLDER_INCUMBENT],
    ["terraform-provider-google", "7.8.0"],
    ["pulumi-core"],
    ["pulumi-sdk-python"],
    ["google-cloud-sdk"],
  ] as const;
  for (const [name, version] of peers) {
    // The tests that need a missing program fail, and say what to install.
    await findProgram(name, { version, log: console.error }).catch((cause) => console.error(cause.message));
  }
}

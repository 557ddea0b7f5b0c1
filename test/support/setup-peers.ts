import { findProgram } from "../../src/cli/programs/index.ts";

/** Tests never download from a program's makers, so a machine without conda gets the peers here. */
export default async function setup() {
  for (const name of ["terraform", "terraform-provider-google", "pulumi-core"] as const) {
    // The tests that need a missing program fail, and say what to install.
    await findProgram(name, { log: console.error }).catch((cause) => console.error(cause.message));
  }
}

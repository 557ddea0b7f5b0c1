// `npm run test:live`: the shared scenarios against a real project.
import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import { inspect } from "node:util";
import { Command, InvalidArgumentError } from "commander";
import { openClient } from "../../src/provider/client.ts";
import { VERSION } from "../../src/provider/version.ts";
import { scenarios } from "../scenarios/index.ts";
import { Account } from "./account.ts";
import { objectsOf, play } from "./play.ts";
import { checkVacant, type Grounds, sweep } from "./sweep.ts";

const UNMET = { emulator: "the emulator", "host-project": "--host-project", cluster: "--with-cluster" };

const like = (pattern: RegExp, what: string) => (value: string) => {
  if (!pattern.test(value)) throw new InvalidArgumentError(`Expected ${what}.`);
  return value;
};
const projectId = like(/^[a-z][-a-z0-9.:]*[a-z0-9]$/, "a project's id");

const readOptions = (args: string[]) =>
  new Command("npm run test:live --")
    .description("Runs Steady's scenarios against Google Cloud, with the provider's credentials. It costs money.")
    .requiredOption("--project <id>", "the project to create things in; it needs a network named default", projectId)
    .option("--zone <zone>", "where to create them", like(/^[a-z]+-[a-z]+\d+-[a-z]$/, "a zone"), "us-central1-a")
    .option("--host-project <id>", "the project's Shared VPC host, to create a network in", projectId)
    .option("--with-cluster", "add a node pool to your GKE cluster named demo, in that zone")
    .option("--only <text>", "run the scenarios whose name holds this text")
    .option(
      "--clean <prefix>",
      "only delete what an earlier run left",
      like(/^steady-[0-9a-f]{8}-$/, "steady-XXXXXXXX-"),
    )
    .option("--yes", "do not ask first")
    .parse(args, { from: "user" })
    .opts();

async function agrees(): Promise<boolean> {
  process.stdout.write('Type "yes" to go on: ');
  const lines = createInterface({ input: process.stdin });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (value.trim() !== "yes") console.log("\nNothing was done.");
  return value.trim() === "yes";
}

/** A repeated signal must not end the clean-up: under npm, one Ctrl-C arrives twice. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(name, () => controller.abort(new Error("Interrupted")));
  controller.signal.addEventListener("abort", () =>
    console.log("Interrupted. Waiting for operations, then cleaning up."),
  );
  // The terminal may be gone.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return controller.signal;
}

function cleanCommand({ project, zone, hostProject, withCluster, prefix }: Grounds): string {
  const more = `${hostProject ? ` --host-project ${hostProject}` : ""}${withCluster ? " --with-cluster" : ""}`;
  return `npm run test:live -- --project ${project} --zone ${zone}${more} --clean ${prefix}`;
}

async function cleanUp(grounds: Grounds, account: Account): Promise<boolean> {
  const troubles = await sweep(grounds, account);
  if (troubles.length === 0) return true;
  console.error(`Could not clean up:\n  ${troubles.join("\n  ")}\nTo try again: ${cleanCommand(grounds)}`);
  return false;
}

/** Prints what will be created, and returns the scenarios that can run, each with a prefix of its own. */
function announce(grounds: Grounds, only = "") {
  const offered = { "host-project": grounds.hostProject, cluster: grounds.withCluster };
  console.log(`This creates the following in ${grounds.project}, in ${grounds.zone}, and deletes it again.`);
  return scenarios.flatMap((scenario, index) => {
    if (!scenario.name.includes(only)) return [];
    const unmet = scenario.needs?.find((need) => !offered[need]);
    const site = { ...grounds, prefix: `${grounds.prefix}${index}-` };
    console.log(unmet ? `Skipped, as it needs ${UNMET[unmet]}: ${scenario.name}` : scenario.name);
    if (unmet) return [];
    for (const object of objectsOf(scenario, site)) console.log(`    ${object}`);
    return { scenario, site };
  });
}

async function runAll(runs: ReturnType<typeof announce>, grounds: Grounds, account: Account): Promise<boolean> {
  await checkVacant(grounds, account);
  const signal = interruption();
  console.log(`If this process is killed, clean up with: ${cleanCommand(grounds)}`);
  let passed = 0;
  for (const { scenario, site } of runs) {
    if (signal.aborted) break;
    try {
      await play(scenario, site, account, signal);
      passed++;
      console.log(`passed: ${scenario.name}`);
    } catch (cause) {
      const compared =
        "actual" in cause ? inspect({ actual: cause.actual, expected: cause.expected }, { depth: 8 }) : "";
      if (!signal.aborted) console.log(`FAILED: ${scenario.name}\n${cause.message}\n${compared}`);
    }
    // After each one, since a new project may have only five networks.
    if (!(await cleanUp(grounds, account))) return false;
  }
  console.log(`${passed} of ${runs.length} scenarios passed. Nothing that they created is left.`);
  return passed === runs.length;
}

/** Returns the exit code. No request is sent before the user has agreed. */
export async function main(args: string[]): Promise<number> {
  const { project, zone, hostProject = "", withCluster = false, only, clean, yes } = readOptions(args);
  const prefix = clean ?? `steady-${randomBytes(4).toString("hex")}-`;
  const grounds = { project, hostProject, zone, region: zone.slice(0, -2), withCluster, prefix };
  try {
    const runs = clean ? [] : announce(grounds, only);
    if (clean) console.log(`This deletes every object of a test run whose name starts with ${prefix}`);
    else if (runs.length === 0) throw new Error("There is no scenario to run.");
    console.log(
      `Requests go to ${process.env.GOOGLE_COMPUTE_CUSTOM_ENDPOINT || "Google Cloud, which bills for them"}.`,
    );
    if (!yes && !(await agrees())) return 1;
    const client = openClient({}, { env: process.env, userAgent: `steady-gcp/${VERSION} test:live`, log() {} });
    const account = new Account(client, prefix);
    return (await (clean ? cleanUp(grounds, account) : runAll(runs, grounds, account))) ? 0 : 1;
  } catch (cause) {
    console.error([cause.summary, cause.message].filter(Boolean).join(". "));
    return 1;
  }
}

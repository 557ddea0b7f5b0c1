// What `steady explain` needs for a plan near its size limit. The engine plans a few VMs, and the rest are copies.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LEVELS } from "../src/core/level.ts";
import type { Report } from "../src/explain/report.ts";
import { type Builds, type Contender, gnuTime } from "./contenders.ts";
import { addNetwork } from "./fleet.ts";
import type { Site } from "./site.ts";

const PLAN_BYTES = 250 * 2 ** 20;
/** In each name of the engine's plan. A copy has its own number there. */
const MODEL = "-00000";
const SECRET = "hunter2hunter2";

/** One character beyond Latin-1 makes V8 hold the whole text in two bytes a character. */
const INPUTS = [
  { title: "Explain a file", isPiped: false, team: "db" },
  { title: "Explain standard input", isPiped: true, team: "db" },
  { title: "Explain a file with one character beyond Latin-1", isPiped: false, team: "\u8a08" },
];

const USUAL = { machineType: "e2-small", image: "debian-12", token: "old" };
/** By the level that each must get. */
const EDITS = {
  live: { token: "new" },
  restart: { machineType: "e2-medium" },
  replace: { image: "debian-11" },
};

const vmOf = (name: string, { machineType, image, token }: typeof USUAL) => `
  resource "google_compute_instance" "${name}" {
    name                      = "${name}"
    machine_type              = "${machineType}"
    allow_stopping_for_update = true
    tags                      = ["web"]
    labels                    = { team = "web" }
    metadata                  = { enable-oslogin = "TRUE", token = sensitive("${SECRET}-${token}-${name}") }
    boot_disk {
      initialize_params {
        image = "debian-cloud/${image}"
      }
    }
    network_interface {
      subnetwork = "fleet"
    }
  }
  output "${name}" {
    value = google_compute_instance.${name}.instance_id
  }`;

const configOf = (isEdited: boolean) =>
  Object.entries(EDITS)
    .map(([level, edit]) => vmOf(level + MODEL, { ...USUAL, ...(isEdited && edit) }))
    .join("\n");

async function smallPlan(site: Site, steady: Contender): Promise<string> {
  addNetwork(site.emulator);
  const state = await site.prepare(steady, configOf(false));
  // One VM's label is not what the state says, so that the plan has drift too.
  const drifted = JSON.stringify(state, (_, value) =>
    value?.attributes?.name === `live${MODEL}`
      ? { ...value, attributes: { ...value.attributes, labels: { team: "db" } } }
      : value,
  );
  return site.planJson(steady, configOf(true), JSON.parse(drifted));
}

/** Repeats the entries of each section, which are those of the outermost list or map that names a model in each. */
function multiplied(value: unknown, times: number): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const isSection = isList ? JSON.stringify(value).includes(MODEL) : Object.keys(value).join().includes(MODEL);
  const entries = Object.entries(value)
    .map(([key, item]) => (isList ? "" : `${JSON.stringify(key)}:`) + multiplied(item, isSection ? 1 : times))
    .join();
  const copies = Array.from({ length: isSection ? times : 1 }, (_, index) =>
    entries.replaceAll(MODEL, `-${String(index).padStart(5, "0")}`),
  );
  return isList ? `[${copies.join()}]` : `{${copies.join()}}`;
}

function assertJudged(output: string, times: number): void {
  if (output.includes(SECRET)) throw new Error("The report shows a secret.");
  const { changes }: Report = JSON.parse(output);
  for (const level of LEVELS) {
    const judged = changes.filter((one) => one.level === level && one.judged_as && one.address.includes(`.${level}-`));
    const [found, planned] = [new Set(judged.map(({ address }) => address)).size, level in EDITS ? times : 0];
    if (found !== planned) throw new Error(`The report has ${found} of the ${planned} changes at level ${level}.`);
  }
}

export async function benchExplain(site: Site, steady: Contender, { dist, scratch }: Builds): Promise<void> {
  const model: unknown = JSON.parse(await smallPlan(site, steady));
  const [plan, usage] = [join(scratch, "plan.json"), join(scratch, "explain-usage")];
  const times = Math.floor(PLAN_BYTES / (multiplied(model, 2).length - multiplied(model, 1).length));
  const text = multiplied(model, times);

  const command = [process.execPath, join(dist, "cli.js"), "explain", "--format", "json"];
  console.log("| Job | Plan | Changes | Wall time | CPU | Peak memory |");
  console.log("| --- | ---: | ---: | ---: | ---: | ---: |");
  for (const { title, isPiped, team } of INPUTS) {
    writeFileSync(plan, text.replace('"db"', JSON.stringify(team)));
    const { status, stdout, stderr } = spawnSync(
      gnuTime(),
      ["--output", usage, "--format", "%e %U %S %M", ...command, isPiped ? "-" : plan],
      { env: {}, input: isPiped ? readFileSync(plan) : "", encoding: "utf8", maxBuffer: PLAN_BYTES },
    );
    if (status !== 0) throw new Error(`steady explain ended with ${status}:\n${stderr}`);
    assertJudged(stdout, times);
    const [wall = 0, user = 0, system = 0, kilobytes = 0] = readFileSync(usage, "utf8").split(" ").map(Number);
    const cells = [
      title,
      `${Math.round(statSync(plan).size / 2 ** 20)} MB`,
      times * Object.keys(EDITS).length,
      `${wall.toFixed(1)} s`,
      `${(user + system).toFixed(1)} s`,
      `${Math.round(kilobytes / 1024)} MB`,
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}

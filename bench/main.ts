import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { findProgram } from "../src/cli/programs/index.ts";
import { type Builds, CONTENDERS, findContenders } from "./contenders.ts";
import { benchExplain } from "./explain.ts";
import { JOBS } from "./jobs.ts";
import { benchRollout } from "./rollout.ts";
import { type Sample, Site } from "./site.ts";

const NAMES = [...Object.keys(JOBS), "rollout", "explain"];
const USAGE = `Usage: npm run bench -- [--runs N] [--only PROVIDER,…] [--profile DIR] [JOB…]\nJobs: ${NAMES.join(", ")}\nProviders: ${CONTENDERS.join(", ")}`;

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

export async function bench(builds: Builds, args: string[]): Promise<void> {
  const options = {
    runs: { type: "string", default: "3" },
    only: { type: "string" },
    profile: { type: "string" },
  } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (!/^[1-9]\d*$/.test(values.runs) || positionals.some((name) => !NAMES.includes(name))) throw new Error(USAGE);
  const only: readonly string[] = values.only?.split(",") ?? CONTENDERS;
  const unknown = only.find((name) => !CONTENDERS.some((known) => known === name));
  if (unknown !== undefined) throw new Error(`--only: no provider is called "${unknown}".\n${USAGE}`);
  const tofu = await findProgram("opentofu", { log: console.error });
  const contenders = await findContenders(builds);

  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.versions.node}\n`,
  );
  const isAsked = (name: string) => positionals.length === 0 || positionals.includes(name);
  const compared = Object.entries(JOBS).filter(([name]) => isAsked(name));
  if (compared.length > 0) {
    console.log("| Job | Provider | Wall time | Of the incumbent's | Provider CPU | Peak memory | Requests |");
    console.log("| --- | --- | ---: | ---: | ---: | ---: | ---: |");
  }
  for (const [, job] of compared) {
    const taking = job.contenders.filter((contender) => only.includes(contender));
    const samples = new Map<string, Sample[]>();
    const record = (row: string, sample: Sample) => samples.set(row, [...(samples.get(row) ?? []), sample]);
    const site = await Site.open(tofu, builds.scratch, values.profile);
    try {
      const ready = await job.prepare(site, contenders.incumbent);
      // In turns, so that a slow spell of the machine hits all alike.
      for (let run = 0; run < (job.runs ?? Number(values.runs)); run++) {
        for (const name of taking) {
          const { baseline, ...command } = ready();
          record(name, await site.measure(contenders[name], command));
          if (baseline) record(`${name}, empty plan`, await site.measure(contenders[name], baseline));
        }
      }
    } finally {
      await site.close();
    }
    report(job.title, samples);
  }

  if (!only.includes("steady")) return;
  const alone = {
    rollout: (site: Site) => benchRollout(site, contenders.steady),
    explain: (site: Site) => benchExplain(site, contenders.steady, builds),
  };
  for (const [index, [, job]] of Object.entries(alone)
    .filter(([name]) => isAsked(name))
    .entries()) {
    if (compared.length + index > 0) console.log();
    const site = await Site.open(tofu, builds.scratch, values.profile);
    await job(site).finally(() => site.close());
  }
}

function report(title: string, samples: Map<string, Sample[]>): void {
  const of = (row: string, key: keyof Sample) => median((samples.get(row) ?? []).map((sample) => sample[key]));
  for (const [index, name] of [...samples.keys()].entries()) {
    const ratio = of(name, "wallSeconds") / of("incumbent", "wallSeconds");
    const cells = [
      index === 0 ? title : "",
      name,
      `${of(name, "wallSeconds").toFixed(2)} s`,
      Number.isFinite(ratio) ? ratio.toFixed(2) : "",
      `${of(name, "cpuSeconds").toFixed(2)} s`,
      `${Math.round(of(name, "peakMegabytes"))} MB`,
      of(name, "requests"),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}

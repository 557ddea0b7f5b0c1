import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import type { Call, Emulator } from "../../emulator/index.ts";
import { packageRoot } from "../package.ts";
import { diagnosticsIn, PlanExcerpt, resultIn } from "./excerpt.ts";
import { mostDownAtOnce, timeline } from "./outages.ts";

export interface Stop {
  title: string;
  /** What the stop proves. */
  story: string;
  /** A file of examples/ that joins the config here. */
  adds?: string;
  edit?: { file: string; from: string; to: string };
  /** Sets the emulator up, or makes it do something wrong. */
  prepare?(emulator: Emulator): void;
  /** Each is the arguments of one `tofu` command. */
  commands: string[];
  /** The last command is meant to fail, with this in its output. */
  refusal?: string;
  /** The mutating calls that the story promises. The tour ends in an error if it gets others. */
  calls: string[];
  /** How many VMs the story says are down at once. The tour is held to that too. */
  mostDown?: number;
}

export interface Stage {
  tofu: string;
  emulator: Emulator;
  dir: string;
  env: Record<string, string>;
  signal: AbortSignal;
}

const coloured = process.stdout.isTTY && process.stdout.hasColors();
const bold = (text: string) => (coloured ? `\x1b[1;36m${text}\x1b[0m` : text);
const say = (text: string) => process.stdout.write(`${text}\n`);
const indent = (text: string, mark = "  ") => text.trimEnd().replace(/^/gm, `  ${mark}`).replace(/ +$/gm, "");

export async function guide(stops: readonly Stop[], stage: Stage): Promise<void> {
  mkdirSync(stage.dir);
  say(bold("A tour of Steady"));
  say(`The real OpenTofu runs the provider against an emulator of Google Cloud, at ${stage.emulator.url}.`);
  say("It works in a scratch folder and uses none of your credentials. Only a few lines of each plan are shown.");
  for (const [index, stop] of stops.entries()) {
    say(`\n${bold(`== ${index + 1} of ${stops.length}: ${stop.title}`)}\n\n${stop.story}`);
    changeConfig(stop, stage.dir);
    await visit(stop, stage);
  }
  sumUp(stops);
}

/** The stops have scrolled away by now. Each has been held to its `calls`. */
function sumUp(stops: readonly Stop[]): void {
  say(`\n${bold("That was the tour.")} Scroll up for any stop. These calls changed something:\n`);
  const width = Math.max(...stops.map(({ title }) => title.length));
  for (const [index, { title, calls }] of stops.entries()) {
    say(`${String(index + 1).padStart(4)}  ${title.padEnd(width)}  ${tally(calls) || "none"}`);
  }
  say(`\nTo use Steady on your own config, see ${join(packageRoot(), "README.md")}`);
}

function tally(calls: readonly string[]): string {
  const counted = [...new Set(calls)].map((name) => {
    const count = calls.filter((other) => other === name).length;
    return count > 1 ? `${name} (${count})` : name;
  });
  return counted.join(", ");
}

function changeConfig({ adds, edit }: Stop, dir: string): void {
  if (edit) {
    const file = join(dir, basename(edit.file));
    const text = readFileSync(file, "utf8");
    if (!text.includes(edit.from)) throw new Error(`examples/${edit.file} no longer has the text: ${edit.from}`);
    const edited = text.replace(edit.from, edit.to);
    writeFileSync(file, edited);
    say(`\n  An edit to ${basename(file)}:\n`);
    say([...linesOnlyIn(text, edited, "- "), ...linesOnlyIn(edited, text, "+ ")].join("\n"));
  }
  if (adds) {
    const text = readFileSync(join(packageRoot(), "examples", adds), "utf8");
    writeFileSync(join(dir, basename(adds)), text);
    say(`\n  A new file, ${basename(adds)}:\n\n${indent(text)}`);
  }
}

function linesOnlyIn(text: string, other: string, mark: string): string[] {
  const others = new Set(other.split("\n"));
  return text.split("\n").flatMap((line) => (others.has(line) ? [] : indent(line, mark)));
}

async function visit(stop: Stop, stage: Stage): Promise<void> {
  const { title, commands, refusal, calls, mostDown } = stop;
  const { emulator } = stage;
  const astray = (how: string, output = "") =>
    new Error(`The tour went wrong at "${title}": ${how}.\n${output}`.trim());
  emulator.clearCalls();
  stop.prepare?.(emulator);
  for (const [index, command] of commands.entries()) {
    const { code, output } = await tofu(command, stage);
    if (refusal && index === commands.length - 1) {
      const isRefused = code !== 0 && output.replace(/\s+/g, " ").includes(refusal);
      if (!isRefused) throw astray(`tofu ${command} was not refused for ${refusal}`, output);
    } else if (code !== 0) throw astray(`tofu ${command} exited with ${code}`, output);
    // `init` warns of the lock file for any local mirror, and the apply of a saved plan repeats that plan's warnings.
    if (command !== "init" && !/^apply \S+\.tfplan$/.test(command))
      for (const text of diagnosticsIn(output)) say(indent(text));
    const result = resultIn(output);
    if (result) say(indent(result));
  }

  const made = emulator.mutations();
  say(`\n${bold("Calls that changed something:")}${made.length === 0 ? " none" : ""}`);
  for (const line of byTarget(made)) say(indent(line));
  const names = made.map(({ name }) => name).join(", ");
  if (names !== calls.join(", ")) throw astray(`the calls were [${names}] instead of [${calls.join(", ")}]`);

  if (mostDown === undefined) return;
  const outages = emulator.outages();
  const seen = mostDownAtOnce(outages);
  say(`\n${bold("Most VMs down at once, as the emulator saw it:")} ${seen}`);
  for (const line of timeline(outages, Date.now())) say(indent(line));
  if (seen !== mostDown) throw astray(`${seen} VMs were down at once instead of ${mostDown}`);
}

/** In order, with a line for each run of calls to one object. */
function byTarget(calls: readonly Call[]): string[] {
  const words = calls.map(({ name, target }, index) =>
    target === calls[index - 1]?.target ? `, ${name}` : `\n${target}: ${name}`,
  );
  return words.join("").split("\n").slice(1);
}

async function tofu(command: string, { tofu, dir, env, signal }: Stage) {
  signal.throwIfAborted();
  say(`\n${bold(`$ tofu ${command}`)}`);
  // In a group of its own, so that it hears of an interruption once, from us. Twice would make it abandon the provider.
  const child = spawn(tofu, command.split(" "), {
    cwd: dir,
    env: { ...env, TF_CLI_ARGS: "-no-color" },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let [stdout, stderr] = ["", ""];
  const plan = new PlanExcerpt();
  createInterface(child.stdout).on("line", (line) => {
    stdout += `${line}\n`;
    const shown = plan.take(line);
    if (shown) say(indent(shown));
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
  });
  const interrupt = () => child.kill("SIGINT");
  signal.addEventListener("abort", interrupt);
  await once(child, "close").finally(() => signal.removeEventListener("abort", interrupt));
  signal.throwIfAborted();
  return { code: child.exitCode, output: stdout + stderr };
}

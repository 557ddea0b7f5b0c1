import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Emulator, Fault } from "../../emulator/index.ts";
import { packageRoot } from "../package.ts";

export interface Stop {
  title: string;
  story: string;
  /** A file of examples/ that joins the config here. */
  adds?: string;
  edit?: { file: string; from: string; to: string };
  /** What the emulator does wrong here. */
  fault?: Fault;
  /** Each is the arguments of one `tofu` command. */
  commands: string[];
  /** The last command is meant to fail, with this in its output. */
  refusal?: string;
  /** The mutating calls that the story promises. The tour ends in an error if it gets others. */
  calls: string[];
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
  say("It works in a scratch folder and uses none of your credentials.");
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
    say(`${String(index + 1).padStart(4)}  ${title.padEnd(width)}  ${calls.join(", ") || "none"}`);
  }
  say(`\nTo use Steady on your own config, see ${join(packageRoot(), "README.md")}`);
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

async function visit({ title, commands, refusal, calls, fault }: Stop, stage: Stage): Promise<void> {
  const astray = (how: string) => new Error(`The tour went wrong at "${title}": ${how}.`);
  stage.emulator.clearCalls();
  if (fault) stage.emulator.inject(fault);
  for (const [index, command] of commands.entries()) {
    const { code, output } = await tofu(command, stage);
    if (refusal && index === commands.length - 1) {
      if (code === 0 || !output.includes(refusal)) throw astray(`tofu ${command} was not refused for ${refusal}`);
    } else if (code !== 0) throw astray(`tofu ${command} exited with ${code}`);
  }

  const made = stage.emulator.mutations();
  say(`\n${bold("API calls that changed something:")}${made.length === 0 ? " none" : ""}`);
  for (const { verb, path } of made) say(`  ${verb} ${path}`);
  const names = made.map(({ name }) => name).join(", ");
  if (names !== calls.join(", ")) throw astray(`the calls were [${names}] instead of [${calls.join(", ")}]`);
}

async function tofu(command: string, { tofu, dir, env, signal }: Stage) {
  signal.throwIfAborted();
  say(`\n${bold(`$ tofu ${command}`)}`);
  // In a group of its own, so that it hears of an interruption once, from us. Twice would make it abandon the provider.
  const child = spawn(tofu, command.split(" "), {
    cwd: dir,
    env: coloured ? env : { ...env, TF_CLI_ARGS: "-no-color" },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      process.stdout.write(text);
    });
  }
  const interrupt = () => child.kill("SIGINT");
  signal.addEventListener("abort", interrupt);
  await once(child, "close").finally(() => signal.removeEventListener("abort", interrupt));
  signal.throwIfAborted();
  return { code: child.exitCode, output };
}

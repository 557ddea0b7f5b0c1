// One plan in the copy.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { asObject, asText, at, type Json, type JsonObject, textAt } from "../../core/value.ts";
import type { Copy } from "../copy/copy.ts";
import { flagOf, spelled } from "../copy/flags.ts";
import type { Progress } from "../progress.ts";

export interface Message {
  severity: "error" | "warning";
  /** Of the object that it is about. Empty if it is about none. */
  address: string;
  summary: string;
  detail: string;
}

export interface Planned {
  /** What `show -json` prints. A plan that failed has only the objects that it got to. */
  json: JsonObject;
  messages: Message[];
  seconds: number;
}

export const errorsOf = ({ messages }: Planned): Message[] => messages.filter(({ severity }) => severity === "error");

interface Options {
  /** Of the plan's file. */
  name: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  progress: Progress;
  /** How many objects the state holds. */
  total: number;
}

function eventIn(line: string): Json {
  try {
    return JSON.parse(line);
  } catch {
    // A wrapper around the engine may print lines of its own.
    return null;
  }
}

export async function plan(copy: Copy, { name, args, env, progress, total }: Options): Promise<Planned> {
  const file = join(copy.scratch, name);
  const messages: Message[] = [];
  let read = 0;
  const onLine = (line: string) => {
    const event = eventIn(line);
    if (at(event, "type") === "refresh_complete") progress.detail = `${++read} of ${total} objects read`;
    if (at(event, "type") !== "diagnostic") return;
    const text = (key: string) => textAt(event, "diagnostic", key);
    const severity = text("severity") === "error" ? "error" : "warning";
    messages.push({ severity, address: text("address"), summary: text("summary"), detail: text("detail") });
  };
  // These come last, and so override TF_CLI_ARGS.
  const fixed = ["-json", "-input=false", "-lock=false", "-detailed-exitcode=false", `-out=${file}`];
  // The engine refuses a file that exists, and the one that was named may be outside the copy.
  const flags = copy.given.flags.map((flag) =>
    flag.name === "generate-config-out" ? flagOf(flag.name, `${file}.tf`) : flag,
  );
  const launch = { env: { ...env, TF_CLI_ARGS_plan: spelled(flags) }, onLine };
  const started = performance.now();
  const { code, stderr } = await copy.run(["plan", ...copy.given.variables, ...args, ...fixed], launch);
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  if (code !== 0 && !messages.some(({ severity }) => severity === "error")) {
    messages.push({ severity: "error", address: "", summary: "The engine failed", detail: asText(stderr).trim() });
  }
  const shown = code === 0 || existsSync(file) ? await copy.need("read the plan", ["show"], ["-json", file]) : "{}";
  return { json: asObject(JSON.parse(shown) as Json), messages, seconds };
}

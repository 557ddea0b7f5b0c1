import { errorPresets } from "./faults.ts";
import type { Method } from "./router.ts";
import type { Effect, Fault } from "./types.ts";

const FAIL_OPERATION = "fail-operation";
const dashed = (name: string) => name.replace(/[A-Z]/g, "-$&").toLowerCase();
// The effects that hold something are left out: nothing on a command line could release them.
const effects = new Map<string, Effect>(
  [...errorPresets, ...(["lostReply", "reset", "cutBody"] as const)].map((effect) => [dashed(effect), effect]),
);
const CONDITIONS = ["method", "target", "nth", "times"];
const FAILURE_SETTINGS = ["code", "message", "keep"];

function count(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (name === "times" && text === "all") return Number.POSITIVE_INFINITY;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`${name} must be a number from 1${name === "times" ? ", or all" : ""}.`);
}

function readSettings(parts: string[], accepted: string[]): Map<string, string> {
  const settings = new Map<string, string>();
  for (const part of parts) {
    const [name = "", value] = part.split(/=(.*)/s);
    if (!accepted.includes(name)) throw new Error(`"${name}" is not one of ${accepted.join(", ")}.`);
    if (settings.has(name)) throw new Error(`${name} is given twice.`);
    if (name === "keep" && value !== undefined) throw new Error("keep takes no value.");
    if (name !== "keep" && !value) throw new Error(`${name} needs a value, as in ${name}=VALUE.`);
    settings.set(name, value ?? "");
  }
  return settings;
}

function parse(text: string, methods: Method[]): Fault {
  const [name = "", ...parts] = text.split(",").map((part) => part.trim());
  const preset = effects.get(name);
  if (!preset && name !== FAIL_OPERATION) {
    throw new Error(`It must begin with one of ${[...effects.keys(), FAIL_OPERATION].join(", ")}.`);
  }
  const settings = readSettings(parts, preset ? CONDITIONS : [...CONDITIONS, ...FAILURE_SETTINGS]);
  const method = settings.get("method");
  const keep = settings.has("keep");
  const hit = methods.filter(({ id }) => method === undefined || `.${id}`.endsWith(`.${method}`));
  if (hit.length === 0) throw new Error(`The emulator has no method "${method}". One looks like instances.setTags.`);
  if (!preset && !hit.some(({ mutating }) => mutating)) throw new Error(`${method} starts no operation.`);
  if (keep && !hit.every(({ id }) => id.startsWith("container."))) {
    throw new Error("keep needs a method of GKE, as in method=nodePools.update.");
  }
  return {
    effect: preset ?? {
      failOperation: settings.get("code") ?? "INTERNAL_ERROR",
      message: settings.get("message"),
      keep,
    },
    method,
    // Without this, reads would count towards `nth`.
    mutating: preset ? undefined : true,
    target: settings.get("target"),
    nth: count("nth", settings.get("nth")),
    times: count("times", settings.get("times")),
  };
}

/** Reads "EFFECT,name=value,…", and refuses a fault that no request could meet. */
export function parseFault(text: string, methods: Method[]): Fault {
  try {
    return parse(text, methods);
  } catch (error) {
    throw new Error(`The fault "${text}" is invalid. ${(error as Error).message}`);
  }
}

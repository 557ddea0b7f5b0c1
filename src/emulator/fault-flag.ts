import { errorPresets, namesRead } from "./faults.ts";
import { stepsOf } from "./field-edits.ts";
import { canBePartial } from "./partial-list.ts";
import type { Method } from "./router.ts";
import type { Effect, Fault, Json } from "./types.ts";

const FAIL_OPERATION = "fail-operation";
const FIELD_EDITS = ["drop-field", "rewrite-field"];
const dashed = (name: string) => name.replace(/[A-Z]/g, "-$&").toLowerCase();
// The effects that hold something are left out: nothing on a command line could release them.
const effects = new Map<string, Effect>(
  [...errorPresets, ...(["lostReply", "reset", "cutBody", "lag", "partialList"] as const)].map((effect) => [
    dashed(effect),
    effect,
  ]),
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

function jsonOrText(text: string | undefined): Json | undefined {
  try {
    return text && JSON.parse(text);
  } catch {
    return text;
  }
}

function parseFieldEdit(text: string, methods: Method[]): Fault {
  // `to` takes the rest of the text, since JSON has commas of its own.
  const [head = "", to] = text.split(/,\s*(to=.*)/s);
  const [name, ...parts] = [...head.split(","), ...(to ? [to] : [])].map((part) => part.trim());
  const drops = name === "drop-field";
  const settings = readSettings(parts, ["field", "method", "target", ...(drops ? [] : ["to"])]);
  const [field, method] = [settings.get("field"), settings.get("method")];
  if (!field) throw new Error("It needs a field, as in field=scheduling.preemptible.");
  stepsOf(field);
  const reads = methods.filter(({ id }) => /\.(get|list|aggregatedList)$/.test(id));
  if (method !== undefined && !reads.some(({ id }) => namesRead(method, id))) {
    throw new Error(`"${method}" is neither a read nor a collection, such as instances.get or instances.`);
  }
  const effect = drops ? { dropField: field } : { rewriteField: field, to: jsonOrText(settings.get("to")) };
  return { effect, method, target: settings.get("target") };
}

function parse(text: string, methods: Method[]): Fault {
  const [name = "", ...parts] = text.split(",").map((part) => part.trim());
  if (FIELD_EDITS.includes(name)) return parseFieldEdit(text, methods);
  const preset = effects.get(name);
  if (!preset && name !== FAIL_OPERATION) {
    throw new Error(`It must begin with one of ${[...effects.keys(), FAIL_OPERATION, ...FIELD_EDITS].join(", ")}.`);
  }
  const lags = preset === "lag";
  const needsOperation = lags || !preset;
  const settings = readSettings(parts, [
    ...CONDITIONS,
    ...(preset ? [] : FAILURE_SETTINGS),
    ...(lags ? ["reads"] : []),
  ]);
  const reads = count("reads", settings.get("reads"));
  const method = settings.get("method");
  const keep = settings.has("keep");
  const hit = methods.filter(({ id }) => method === undefined || `.${id}`.endsWith(`.${method}`));
  if (hit.length === 0) throw new Error(`The emulator has no method "${method}". One looks like instances.setTags.`);
  if (needsOperation && !hit.some(({ mutating }) => mutating)) throw new Error(`${method} starts no operation.`);
  if (preset === "partialList" && !hit.some(({ id }) => canBePartial(id))) {
    throw new Error(`${method} is not a list that can be partial.`);
  }
  if (keep && !hit.every(({ id }) => id.startsWith("container."))) {
    throw new Error("keep needs a method of GKE, as in method=nodePools.update.");
  }
  return {
    effect: (reads ? { lag: reads } : preset) ?? {
      failOperation: settings.get("code") ?? "INTERNAL_ERROR",
      message: settings.get("message"),
      keep,
    },
    method,
    // Without this, reads would count towards `nth`.
    mutating: needsOperation ? true : undefined,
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

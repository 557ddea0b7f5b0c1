// From bytes to the JSON of a plan or a preview. No message quotes the input, which holds secrets.
import { InputError } from "../core/diagnostic.ts";
import { asText, isObject, type Json, type JsonObject } from "../core/value.ts";
import { type Bytes, release } from "./bytes.ts";
import { isPreview } from "./preview/read.ts";

export const SIZE_LIMIT = 256 * 2 ** 20;
/** Lists and objects within each other. A module takes three levels. */
export const DEPTH_LIMIT = 200;

const HOW =
  "Run `tofu plan -out=tfplan`, then `tofu show -json tfplan | steady explain` (or the same with `terraform`), " +
  "or `pulumi preview --json | steady explain`.";

const PULUMI_HOW = "Run `pulumi preview --json | steady explain`.";

export const tooLarge = (name: string) =>
  new InputError(
    `${name} is larger than ${SIZE_LIMIT / 2 ** 20} MiB`,
    "That is the most that `steady explain` reads. Plan a part of the config, with -target.",
  );

/** `name` is what messages call the input. It releases the bytes. */
export function parsePlan(bytes: Bytes, name: string, mayBeEmpty = false): JsonObject {
  const refuse = (what: string, advice = HOW) => new InputError(`${name} ${what}`, advice);
  if (bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3) {
    throw refuse("is a binary plan file", "Give its JSON: `tofu show -json FILE | steady explain` (or `terraform`).");
  }
  const text = decode(bytes);
  release(bytes);
  if (text === "" && mayBeEmpty) return {};
  if (text === "") throw refuse("is empty", `If a command before this one failed, see its error. ${HOW}`);

  const document = parseJson(text, name);
  const lineEnd = document === undefined ? text.search(/[\r\n]/) : -1;
  const first = lineEnd < 0 ? document : parseJson(text.slice(0, lineEnd), name);
  if (isObject(first) && "@level" in first) throw refuse("is the log that `plan -json` prints, not a plan");
  if (isObject(first) && "sequence" in first) throw refuse("is a stream of Pulumi's events, not a preview", PULUMI_HOW);
  if (document === undefined) throw refuse(...whyUnreadable(text, first !== undefined));
  if (!isObject(document)) throw refuse("is JSON, but not a plan");
  if (isPreview(document)) return document;
  if ("deployment" in document || "checkpoint" in document) throw refuse("is a Pulumi stack's state", PULUMI_HOW);
  if ("encrypted_data" in document) throw refuse("is an encrypted plan or state file");
  if ("lineage" in document || "serial" in document) throw refuse("is a state file, not a plan");

  const version = asText(document.format_version);
  if (!["planned_values", "resource_changes", "errored"].some((key) => key in document)) {
    const isState = version !== "" && ("values" in document || Object.keys(document).length === 1);
    throw refuse(isState ? "is a state, as `show -json` prints it when given no plan file" : "is JSON, but not a plan");
  }
  if (!/^\d+\.\d+$/.test(version)) throw refuse("has no format_version, which every plan has");
  if (Number.parseInt(version, 10) > 1) {
    throw refuse(`is a plan of format ${version}`, "This release reads format 1. Upgrade Steady.");
  }
  return document;
}

export const decode = (bytes: Uint8Array): string => new TextDecoder(encodingOf(bytes)).decode(bytes).trim();

/** JSON starts with an ASCII character, so UTF-16 shows even without a byte-order mark. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? "utf-16be" : "utf-8";
}

/** Undefined unless it is JSON. */
export function parseJson(text: string, name: string): Json | undefined {
  if (/^\s*[[{]/.test(text) && isTooDeep(text)) {
    throw new InputError(
      `${name} is nested more than ${DEPTH_LIMIT} levels deep`,
      "That is the most that `steady explain` reads. Keep such a value as text, as jsonencode gives it.",
    );
  }
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Counted in the text, since parsing a great depth would use up the memory first. */
function isTooDeep(text: string): boolean {
  let [depth, isQuoted] = [0, false];
  for (let index = 0; index < text.length && depth <= DEPTH_LIMIT; index++) {
    const character = text[index];
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth > DEPTH_LIMIT;
}

function whyUnreadable(text: string, firstLineIsJson: boolean): [what: string, advice?: string] {
  if (text.startsWith("[command]")) {
    return [
      "has the output of a CI action's wrapper around the plan",
      "Set `terraform_wrapper: false` or `tofu_wrapper: false` in the set-up step.",
    ];
  }
  if (firstLineIsJson) return ["has more after its first JSON value", `Give one plan and nothing else. ${HOW}`];
  if (text.startsWith("{")) return ["is cut off, or is not valid JSON", `Write it again. ${HOW}`];
  if (/will perform the following actions|No changes\./.test(text)) return ["is a plan as text, not as JSON"];
  if (/^Previewing (update|destroy)/m.test(text)) return ["is a preview as text, not as JSON", PULUMI_HOW];
  if (/\{\s*"(format_version|config|steps)"/.test(text)) {
    return ["has other text before the plan", "Keep standard error and other commands' output out of it."];
  }
  return ["is not JSON"];
}

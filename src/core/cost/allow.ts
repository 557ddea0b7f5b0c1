// `allow` and STEADY_ALLOW: approvals that lift the cap for the objects of one name or id.
import { InputError } from "../diagnostic.ts";
import { isLevel, LEVELS, type Level, worstOf } from "../level.ts";
import { type Attributes, asObject, asText, type Value } from "../value.ts";

export const ALLOW_VARIABLE = "STEADY_ALLOW";

/** No name or id holds any other character, so a key with one, such as a resource's address, could never match. */
export const expectsPattern = (pattern: string): string | undefined =>
  /^[A-Za-z0-9*][A-Za-z0-9*/.:-]*$/.test(pattern) && !pattern.includes("//")
    ? undefined
    : "the name or id of an object in Google Cloud, such as web, web-* or projects/p/zones/z/disks/data";

/** Reads `NAME=LEVEL,…`. Where a name is repeated, the higher level counts. */
export function parseAllowances(text: string): Record<string, Level> {
  const levels = new Map<string, Level>();
  for (const entry of text.split(",").filter((part) => part.trim() !== "")) {
    const [name = "", level, extra] = entry.split("=").map((part) => part.trim());
    const expected =
      level === undefined || extra !== undefined
        ? "one = between the name and the level"
        : (expectsPattern(name) ?? (isLevel(level) ? undefined : `a level: ${LEVELS.join(", ")}`));
    if (expected || !isLevel(level)) {
      throw new InputError(
        `Invalid value for ${ALLOW_VARIABLE}`,
        `It has the entry ${JSON.stringify(entry.trim().slice(0, 120))}. Expected ${expected}. ` +
          `The form is ${ALLOW_VARIABLE}=NAME=LEVEL,… as in ${ALLOW_VARIABLE}=web=restart,data=replace`,
      );
    }
    levels.set(name, worstOf([level, levels.get(name) ?? "live"]));
  }
  return Object.fromEntries(levels);
}

/** `*` stands for any text. Matching each piece at its first place takes linear time, which a RegExp would not. */
function matches(pattern: string, name: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return pattern === name;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const piece of pieces) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return name.length - last.length >= position && name.endsWith(last);
}

const entriesOf = (allowances: Value | undefined) => Object.entries(asObject(allowances));

/** The highest level allowed for an object. What is not a known level, or not known yet, allows nothing. */
export function allowedFor(names: readonly string[], defaults: Attributes, { exactly = false } = {}): Level {
  const entries = [...entriesOf(defaults.allow), ...entriesOf(defaults.allowed_by_variable)];
  const fits = (pattern: string) => names.some((name) => (exactly ? pattern === name : matches(pattern, name)));
  return worstOf(entries.flatMap(([pattern, level]) => (isLevel(level) && fits(pattern) ? [level] : [])));
}

/** The assignment that approves one more change, and keeps what the variable approves now. */
export function approval(name: string, level: Level, defaults: Attributes): string {
  const others = entriesOf(defaults.allowed_by_variable).filter(([pattern]) => pattern !== name);
  const entries = [...others.map(([pattern, allowed]) => `${pattern}=${asText(allowed)}`), `${name}=${level}`].join();
  return `${ALLOW_VARIABLE}=${entries.includes("*") ? `'${entries}'` : entries}`;
}

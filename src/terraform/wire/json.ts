import type { Value } from "../../core/value.ts";
import { Budget, Malformed } from "./limits.ts";

const MAY_HAVE_LONG = /[:,[]\s*-?\d{16}/;
const TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|[-\d][-+.\deE]*/g;

const quotingLongs = (json: string) =>
  MAY_HAVE_LONG.test(json)
    ? json.replace(TEXT_OR_NUMBER, (token) =>
        /^-?[1-9]\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
      )
    : json;

/** As with `unpack`, an integer beyond 2^53 stays beyond it, or is text with `exact`. Only `Malformed` is thrown. */
export function parseJson(bytes: Uint8Array, exact = false): Value {
  const budget = new Budget(bytes);
  let parsed: Value;
  try {
    const json = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
    parsed = JSON.parse(exact ? quotingLongs(json) : json);
  } catch {
    // The parser's own message quotes the text.
    throw new Malformed("it is not valid JSON");
  }
  const count = (value: Value, depth: number): void => {
    budget.spend(depth);
    if (typeof value === "object" && value !== null) for (const item of Object.values(value)) count(item, depth + 1);
  };
  count(parsed, 0);
  return parsed;
}

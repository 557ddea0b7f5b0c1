import type { Value } from "../../core/value.ts";
import { Budget, Malformed } from "./limits.ts";

/** As with `unpack`, a number beyond 2^53 stays beyond it, and only `Malformed` is thrown. */
export function parseJson(bytes: Uint8Array): Value {
  const budget = new Budget(bytes);
  let parsed: Value;
  try {
    parsed = JSON.parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString());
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

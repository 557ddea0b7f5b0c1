import type { Level } from "../../src/core/level.ts";
import type { Attributes } from "../../src/core/value.ts";
import type { Call, Emulator } from "../../src/emulator/index.ts";
import { type Body, type Expression, isBody, parsePath } from "../support/config.ts";

export interface Row {
  /** Where the values go, such as `network_interface[0].nic_type`. */
  field: string;
  /** Values that really differ. Give one as `spelt(…)` to list its equal spellings. */
  values: (Expression | Spellings)[];
  /** The cost of going from each value to the next. "none": nothing is planned. "state": no call is made. */
  level: Cost | Cost[];
  /** What the field needs beside it. Top-level arguments replace the base's. */
  with?: Body;
  /** What leaving it out does. "n/a" is for a field that its context cannot do without. Default: "resets".
   * `to` is for a reset that the API spells otherwise than a value never set. */
  removal?: "resets" | "keeps" | "n/a" | { to: Expression };
  /** The API does not return it, so an import cannot show that it arrived. This text must be in a request instead. */
  sent?: string;

  /** Keep it out of the random edits, since it does not go with every other row. */
  alone?: boolean;
}

export type Cost = Level | "none" | "state";

export interface Table {
  type: string;
  /** It covers only these top-level arguments. Other tables of the type cover the rest. */
  only?: { name: string; arguments: string[] };
  base: Body;
  seed?(emulator: Emulator): void;
  rows: Row[];
  /** The level that these mutating calls really had. */
  harshness(calls: Call[], before: Attributes | undefined): Level;
}

export class Spellings {
  constructor(readonly all: Expression[]) {}
}
export const spelt = (...all: Expression[]) => new Spellings(all);
export const spellingsOf = (value: Row["values"][number]) => (value instanceof Spellings ? value.all : [value]);

/** A copy of `body` with `value` at `path`. Undefined removes it. */
export function setting(body: Body, path: string, value: Expression | undefined): Body {
  const put = (parent: unknown, [step, ...rest]: (string | number)[]): unknown => {
    if (step === undefined) return value;
    if (typeof step === "number")
      return Object.assign([...((parent as unknown[]) ?? [])], { [step]: put((parent as unknown[])?.[step], rest) });
    if (value === undefined && !isBody(parent)) return parent;
    const entries = Object.entries({ ...(parent as Body), [step]: put((parent as Body)?.[step], rest) });
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  };
  return put(body, parsePath(path)) as Body;
}

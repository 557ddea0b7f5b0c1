import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { InputError, messageOf } from "../../core/diagnostic.ts";
import { OUTPUT_LIMIT } from "../copy/engine.ts";
import { readState, type State } from "./state.ts";

/** The state in a file, or for "-" on standard input. */
export async function stateIn(file: string): Promise<State> {
  const isPiped = file === "-";
  const name = isPiped ? "Standard input" : JSON.stringify(file);
  const checkSize = (size: number) => {
    if (size > OUTPUT_LIMIT) throw new Error(`It is larger than the limit of ${OUTPUT_LIMIT / 2 ** 20} MiB.`);
    return size;
  };
  const parts: Buffer[] = [];
  try {
    if (isPiped && process.stdin.isTTY) throw new Error("Pipe a state into the command, or name a file.");
    if (!isPiped) checkSize((await stat(file)).size);
    let total = 0;
    for await (const part of isPiped ? process.stdin : createReadStream(file)) {
      total = checkSize(total + part.length);
      parts.push(part);
    }
  } catch (cause) {
    // Node's message is "CODE: what went wrong, the call".
    throw new InputError(`Cannot read ${name}`, messageOf(cause).replace(/^E[A-Z]+: ([^,]+).*/s, "$1."));
  }
  return readState(Buffer.concat(parts), name);
}

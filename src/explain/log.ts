// Why a plan failed. A saved plan does not say, and some failures leave none.
import { InputError } from "../core/diagnostic.ts";
import { asText, at, isObject, type JsonObject, textAt } from "../core/value.ts";
import type { PlanError } from "./change.ts";
import { decode, parseJson } from "./input.ts";

/** The errors in what `plan -json` printed. Their details are left out, since those quote values. */
export function errorsInLog(bytes: Uint8Array, name: string): PlanError[] {
  // Standard error, or a wrapper's lines, may be mixed in.
  const messages = decode(bytes)
    .split(/[\r\n]+/)
    .filter((line) => line.includes('"@level"'))
    .map((line) => parseJson(line, name))
    .filter((message): message is JsonObject => isObject(message) && "@level" in message);
  if (messages.length === 0) {
    const advice = "Give what `tofu plan -json -out=tfplan` printed (or the same with `terraform`).";
    throw new InputError(`${name} is not the log of \`plan -json\``, advice);
  }
  return messages
    .filter((message) => message["@level"] === "error")
    .map(({ diagnostic, "@message": line }) => {
      const [file, row] = [textAt(diagnostic, "range", "filename"), at(diagnostic, "range", "start", "line")];
      const place = file && typeof row === "number" ? ` (${file}, line ${row})` : "";
      const summary = textAt(diagnostic, "summary") || asText(line);
      return { address: textAt(diagnostic, "address") || null, message: summary + place };
    });
}

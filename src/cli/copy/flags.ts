// The flags of `plan` that a user keeps in TF_CLI_ARGS and TF_CLI_ARGS_plan.
import { InputError } from "../../core/diagnostic.ts";

export interface Flag {
  /** Without dashes. Empty for a word that is no flag. */
  name: string;
  value: string;
  /** As the variable spells it, so that the engine reads it as it would have. */
  spelling: string;
}

const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
/** Of the flags that we look into, those whose value may be the next word. */
const WITH_VALUE = ["var", "var-file", "generate-config-out"];

const unquoted = (word: string) =>
  word.replace(
    QUOTED,
    (_, escaped?: string, single?: string, double = "") => escaped ?? single ?? double.replace(/\\(.)/gs, "$1"),
  );

export const flagOf = (name: string, value: string): Flag => ({
  name,
  value,
  spelling: `'-${name}=${value.replaceAll("'", "'\\''")}'`,
});

export const spelled = (flags: Flag[]): string => flags.map(({ spelling }) => spelling).join(" ");

export const setsVariable = ({ name }: Flag): boolean => name === "var" || name === "var-file";

/** In the order in which the engines apply them. */
export const flagsIn = (env: NodeJS.ProcessEnv): Flag[] =>
  ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"].flatMap((variable) => parse(env[variable] ?? "", variable));

function parse(text: string, variable: string): Flag[] {
  if (text.replace(WORD, "").trim())
    throw new InputError(`Cannot read ${variable}`, "It has a quote that is not closed.");
  const words: string[] = text.match(WORD) ?? [];
  const flags: Flag[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name = "", value] = /^--?([^=]+)(?:=(.*))?$/s.exec(unquoted(word)) ?? [];
    const next = value === undefined && WITH_VALUE.includes(name) ? (words.shift() ?? "") : "";
    flags.push({ name, value: value ?? unquoted(next), spelling: next ? `${word} ${next}` : word });
  }
  return flags;
}

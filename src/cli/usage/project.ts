import { type Command, InvalidArgumentError } from "commander";

/** The options of a command that runs an engine on a copy of the current folder. */
export interface ProjectFlags {
  engine?: string;
  /** `-var` and `-var-file` in the order given, since the last value wins. */
  variables: string[];
}

export function fileName(text: string): string {
  if (text === "") throw new InvalidArgumentError("Expected a file's name.");
  return text;
}

function assignment(text: string): string {
  if (!/^[^=]+=/.test(text)) throw new InvalidArgumentError("Expected NAME=VALUE.");
  return text;
}

export function withProjectFlags(command: Command): Command {
  const variables: string[] = [];
  const gather = (flag: string, check: (text: string) => string) => (text: string) =>
    variables.push(`${flag}=${check(text)}`);
  return command
    .option("--engine <program>", "tofu, terraform or a path (default: the one that wrote the lock file)", fileName)
    .option("--var <name=value>", "as the engine's -var; may be repeated", gather("-var", assignment))
    .option("--var-file <file>", "as the engine's -var-file; may be repeated", gather("-var-file", fileName))
    .setOptionValue("variables", variables);
}

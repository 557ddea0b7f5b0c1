import { asText, Failure, type Member, type Prober } from "../../../core/declare/index.ts";
import { parseReference } from "../../../google/kinds/link.ts";
import type { Instance } from "../../../google/types.ts";
import type { Check, Probe } from "./readiness.ts";

/** `ready_command` or `drain_command`. Messages name only the program, as an argument may be a secret. */
export class Command implements Check {
  private readonly title: string;

  constructor(
    setting: string,
    private readonly words: readonly string[],
    private readonly limitMs: number,
  ) {
    this.title = `rollout.${setting} ${JSON.stringify(words[0])}`;
  }

  async verify(_: unknown, prober: Prober): Promise<void> {
    const program = asText(this.words[0]);
    if (prober.hasProgram(program)) return;
    const where = program.includes("/")
      ? "A relative path starts at the folder in which the engine runs."
      : "It is not on the PATH.";
    const shell = /\s/.test(program) ? " No shell splits it, so give each argument as an item of its own." : "";
    throw new Failure("refused", `${this.title} is not an executable file. ${where}${shell}`);
  }

  open(prober: Prober): Probe {
    return async ({ member }) => {
      const reason = await this.run(member, prober);
      return reason ? { reason } : undefined;
    };
  }

  /** Says why it failed, if it did. */
  async run({ id, live }: Member<Instance>, prober: Prober): Promise<string | undefined> {
    const { project, location } = parseReference(id) ?? {};
    const [nic] = live.networkInterfaces ?? [];
    const variables = {
      STEADY_VM_NAME: asText(live.name),
      STEADY_VM_ZONE: asText(location),
      STEADY_VM_PROJECT: asText(project),
      STEADY_VM_IP: asText(nic?.networkIP ?? nic?.ipv6Address),
    };
    const { failure, output } = await prober.runCommand(this.words, variables, this.limitMs);
    // The indent keeps the engine from wrapping the lines.
    const printed = output ? `. Its last output:\n${output.replace(/^/gm, "  ")}` : ", and printed nothing.";
    return failure && `${this.title} ${failure}${printed}`;
  }
}

// A new member may be one that an earlier apply deleted and could not make again. So its create holds a place in the
// budget without waiting for one, and its failure halts the group.
import { describe, type Resource } from "../declare/resource.ts";
import { messageOf } from "../diagnostic.ts";
import { idIfKnown } from "../plan/preflight.ts";
import type { Outcome, Runtime } from "../run/ports.ts";
import type { Attributes } from "../value.ts";

/** Holds the place for one attempt. Between two, the create may wait for an update that needs it. */
export type Holding = <T extends { refusal?: unknown }>(attempt: () => Promise<T>) => Promise<T>;

export async function asNewMember(
  resource: Resource,
  planned: Attributes,
  { ledger, defaults }: Runtime,
  create: (holding: Holding) => Promise<Outcome>,
): Promise<Outcome> {
  const { rollout } = resource;
  const group = rollout?.groupOf(planned, planned, defaults)?.key;
  if (!rollout || !group) return create((attempt) => attempt());
  const title = describe(resource, planned);
  const member = { id: idIfKnown(resource, planned) ?? title, title };
  const halt = (why: string) => {
    const culprits = [member.id, ...ledger.of(group).absent.keys()];
    ledger.post({ group, halt: { reason: `${title} could not be created: ${why}`, culprits } });
  };
  const leave = () => ledger.post({ group, ending: "untouched", member });
  const holding: Holding = async (attempt) => {
    ledger.post({ group, stage: "begun", member });
    const outcome = await attempt();
    // Any other outcome is posted before the place is given up.
    if (outcome.refusal) leave();
    return outcome;
  };
  try {
    const outcome = await create(holding);
    const problem = outcome.diagnostics.find(({ severity }) => severity === "error");
    if (problem) halt(problem.detail);
    else if (outcome.state) ledger.post({ group, created: { id: rollout.idOf(outcome.state) || member.id, title } });
    return outcome;
  } catch (cause) {
    halt(messageOf(cause));
    throw cause;
  } finally {
    leave();
  }
}

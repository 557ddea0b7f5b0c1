import {
  type Actor,
  asText,
  type Call,
  Failure,
  failedAs,
  messageOf,
  type RemovalWork,
} from "../../core/declare/index.ts";
import { deleteCall } from "../../google/calls.ts";
import { addressOfLink } from "../../google/kinds/link.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import { neighbourAt } from "../../google/uses.ts";
import type { Template } from "./fields.ts";
import { isUserOf, remedyFor } from "./groups.ts";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
const USER = /being used by '?[^' ]*?(projects\/[^' ]+\/instanceGroupManagers\/[-a-z0-9]+)/;

/** A group may hold a template for a while after it has been given another, or while it is being deleted. */
async function isLettingGo(link: string, template: string, actor: Actor): Promise<boolean> {
  const answer = await actor.get(addressOfLink(link));
  if (answer.status !== "found") return answer.status === "missing";
  const group: InstanceGroupManager = answer.body;
  return !isUserOf(template, group) || Boolean(group.currentActions?.deleting);
}

async function deleteOnceFree(call: Call<unknown>, have: Template, actor: Actor): Promise<void> {
  let awaited: string | undefined;
  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const refusal = await actor.send(call).catch((cause: unknown) => ({ cause }));
      if (!refusal) return;
      const group = USER.exec(messageOf(refusal.cause))?.[1];
      if (!group) throw refusal.cause;
      if (!(await isLettingGo(group, asText(have.self_link), actor))) {
        throw new Failure("refused", `The ${neighbourAt(group).title} still uses it. ${remedyFor(have)}`);
      }
      awaited = group;
      await actor.sleep(pause);
    }
  } catch (cause) {
    if (!awaited || !failedAs(cause, "timeout")) throw cause;
    const advice = "Apply again when the group is stable, or raise timeouts.delete.";
    throw new Failure(
      "timeout",
      `${messageOf(cause)} The ${neighbourAt(awaited).title} had not let go of it. ${advice}`,
    );
  }
}

/** No VM depends on the template that it was made from. */
export function removeTemplate({ address, have }: RemovalWork<Template>): Call<unknown>[] {
  const call = deleteCall(address, []);
  return [{ ...call, level: "live", perform: (actor) => deleteOnceFree(call, have, actor) }];
}

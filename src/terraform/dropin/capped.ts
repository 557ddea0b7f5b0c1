// The handlers of the types that have `max_disruption`: those that Steady serves, and those that it only guards.
import { resolve } from "node:path";
import { once, oncePer } from "../../core/once.ts";
import { GroupNotes } from "../../provider/incumbent/group-notes.ts";
import { GROUPS, TEMPLATES } from "../../provider/incumbent/neighbours.ts";
import { dataFolderOf } from "../folder.ts";
import type { Handlers } from "../handlers.ts";
import type { Served } from "../served.ts";
import type { Session } from "../session.ts";
import type { Survey } from "./files.ts";
import type { ProviderBlock } from "./provider-block.ts";
import { delegating, type ResourceHandlers } from "./resource-handlers.ts";
import { Router } from "./route.ts";
import { Own } from "./serve-own.ts";
import type { Upstream } from "./upstream.ts";

interface DropIn {
  served: Served;
  survey: Survey;
  own: Handlers;
  upstream: Upstream;
  block: ProviderBlock;
  session: Session;
  env: NodeJS.ProcessEnv;
}

const forwardCode = once(() => import("./forward.ts"));
const notingCode = once(() => import("./template-notes.ts"));

/** What `cappedTypes` would load when a call needs it. */
export const loadAhead = () => Promise.all([forwardCode(), notingCode()]);

export function cappedTypes({ served, survey, own, upstream, block, session, env }: DropIn) {
  const notes = new GroupNotes(resolve(dataFolderOf(env), "steady-runs"));
  // The guard needs every type's declaration, and most runs forward none of these types.
  const forward = delegating(async () => {
    const { forwarding } = await forwardCode();
    return forwarding(upstream, session, survey.capped, notes, () => !block.needsUpstream());
  });

  async function routerFor(type: string): Promise<ResourceHandlers> {
    const [resource, theirs] = [await served.resources.find(type), survey.resources[type]];
    if (!resource || !theirs) return forward;
    return new Router(new Own(resource, theirs, own), forward, {
      upstream: upstream.label,
      // Another schema version may give the same attributes other meanings.
      forwardsAll: () => theirs.version !== resource.version || block.needsUpstream(),
    });
  }

  return oncePer(async (type: string): Promise<ResourceHandlers> => {
    const handlers = await routerFor(type);
    if (!GROUPS.includes(type) && !TEMPLATES.includes(type)) return handlers;
    const { notingGroups, notingTemplates } = await notingCode();
    return GROUPS.includes(type) ? notingGroups(handlers, notes) : notingTemplates(handlers, notes);
  });
}

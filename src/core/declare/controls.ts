import { LEVELS } from "../level.ts";
import { type Attributes, textAt } from "../value.ts";
import { type Fields, fieldOf } from "./field.ts";
import { block } from "./kind.ts";
import { record } from "./method.ts";
import { output } from "./part.ts";
import type { Resource } from "./resource.ts";
import { duration, exactly, parseDuration } from "./scalars.ts";
import { defaultTo } from "./unset.ts";

export const levelKind = exactly(...LEVELS);
export const deletionPolicyKind = exactly("DELETE", "PREVENT", "ABANDON");
const POLICY_DOC = "PREVENT fails a plan that deletes it; ABANDON only forgets it.";
/** For a data source that mirrors a resource's schema. */
export const deletionPolicyField = output(deletionPolicyKind, POLICY_DOC, { api: {} });

export type Action = "create" | "read" | "update" | "delete";
const stateOnly = { api: {}, via: [record] };

/** The arguments that steer Steady itself. Every resource has them, and none is sent. */
export function controls(timeouts: Partial<Record<Action, string>>, ignoresProviderPolicy = false): Fields {
  const limits = Object.entries(timeouts).map(([action, limit]) => [
    action,
    { ...fieldOf("optional", duration, `How long a ${action} may take. Default: ${limit}.`, stateOnly), limit },
  ]);
  const cap = "The most that a change may cost. A plan that needs more fails.";
  return {
    max_disruption: fieldOf("optional", levelKind, cap, stateOnly),
    deletion_policy: fieldOf("optional", deletionPolicyKind, POLICY_DOC, {
      ...stateOnly,
      unset: defaultTo(({ world }) => (!ignoresProviderPolicy && world.defaults.deletion_policy) || "DELETE", {
        computed: true,
      }),
    }),
    timeouts: fieldOf(
      "optional",
      { ...block<Fields>(Object.fromEntries(limits)), bare: true },
      "Time limits.",
      stateOnly,
    ),
  };
}

const FALLBACK_TIMEOUT = "20m";

export function timeoutOf(resource: Resource, value: Attributes, action: Action): { text: string; ms: number } {
  const kind = resource.fields.timeouts?.kind;
  const field = kind?.shape === "block" ? kind.fields[action] : undefined;
  const declared = field && "limit" in field ? String(field.limit) : FALLBACK_TIMEOUT;
  const text = textAt(value, "timeouts", action) || declared;
  return { text, ms: parseDuration(text) ?? 0 };
}

export const isAbandoned = (state: object): boolean => (state as Attributes).deletion_policy === "ABANDON";

/** Why the object may not be deleted. The stored values decide, as a delete never sees the config. */
export function undeletable(resource: Resource, state: Attributes): string | undefined {
  if (isAbandoned(state)) return undefined;
  if (state.deletion_policy === "PREVENT") {
    return 'Its deletion_policy is "PREVENT". To delete it, first apply deletion_policy = "DELETE" on its own.';
  }
  return resource.deletion?.protection?.(state);
}

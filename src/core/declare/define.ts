// Turns typed declarations into the untyped ones that the planner and the front ends fold over.
import { type Action, controls } from "./controls.ts";
import type { Fields } from "./field.ts";
import { type Table, withTable } from "./mount.ts";
import type { Part } from "./part.ts";
import type { DataSource, Resource } from "./resource.ts";
import type { State } from "./state.ts";
import type { Work } from "./work.ts";

interface Definition<F, Api> extends Omit<Resource<State<F>, Api>, "fields"> {
  via: Table<F, Work<State<F>, Api>>;
  /** The default time limits. `max_disruption`, `deletion_policy` and `timeouts` are added to the fields. */
  timeouts: Partial<Record<Action, string>>;
  /** The provider's `deletion_policy` does not stand in for its own. */
  ignoresProviderPolicy?: true;
}

export function defineResource<F, Api>(
  { fields }: Part<F, Api>,
  { via, timeouts, ignoresProviderPolicy, ...rest }: NoInfer<Definition<F, Api>>,
): Resource {
  return {
    ...rest,
    fields: { ...withTable(fields, via), ...controls(timeouts, ignoresProviderPolicy) },
  } as unknown as Resource;
}

export function defineDataSource<F, Api>(
  { fields }: Part<F, Api>,
  definition: NoInfer<Omit<DataSource<State<F>, Api>, "fields">>,
): DataSource {
  return { ...definition, fields: fields as Fields } as unknown as DataSource;
}

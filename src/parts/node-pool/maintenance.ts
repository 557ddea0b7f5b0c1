import {
  blocks,
  bool,
  defaultTo,
  itemsOf,
  type Maybe,
  optional,
  output,
  resetTo,
  type Site,
  text,
} from "../../core/declare/index.ts";
import type { container, NodePool } from "../../google/types.ts";

type Policy = container.Schema$NodePoolMaintenancePolicy;
type Exclusion = container.Schema$ExclusionUntilEndOfSupport;

/** GKE has one value where the schema has a list. For one that is off, state keeps the blocks that it had. */
const asList = <T>(value: T | undefined, isOn: Maybe<boolean>, had: Maybe<readonly unknown[]>): Partial<T>[] =>
  value && isOn ? [value] : itemsOf(had).map(() => ({}));

const exclusions = optional(
  blocks({
    enabled: optional(bool, "Whether it is on.", { unset: defaultTo(false) }),
    start_time: output(text, "When it was switched on."),
    end_time: output(text, "When support ends for the control plane's version."),
  }),
  "Holds back automatic upgrades until the version's support ends. At most one block.",
  {
    api: {
      read: (
        { exclusionUntilEndOfSupport: exclusion }: Policy,
        { owner }: Site<{ exclusion_until_end_of_support: Maybe<readonly unknown[]> }>,
      ): Exclusion[] => asList(exclusion, exclusion?.enabled, owner.exclusion_until_end_of_support),
      write(body: Policy, list: Exclusion[]) {
        body.exclusionUntilEndOfSupport = list[0];
      },
    },
  },
);

export const maintenancePolicy = optional(
  blocks({ exclusion_until_end_of_support: exclusions }),
  "When GKE may not upgrade the pool. At most one block.",
  {
    api: {
      read: (
        { maintenancePolicy: policy }: NodePool,
        { owner }: Site<{ maintenance_policy: Maybe<readonly unknown[]> }>,
      ): Policy[] => asList(policy, policy?.exclusionUntilEndOfSupport?.enabled, owner.maintenance_policy),
      write(body: NodePool, list: Policy[]) {
        body.maintenancePolicy = list[0];
      },
    },
    unset: resetTo([], { computed: false }),
  },
);

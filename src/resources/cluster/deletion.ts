import {
  asText,
  blocksOf,
  bool,
  countingZero,
  defaultTo,
  loss,
  type Maybe,
  optional,
  type RemovalWork,
  type Site,
  UNSEEN,
} from "../../core/declare/index.ts";
import { askAt } from "../../google/address.ts";
import { deleteCall } from "../../google/calls.ts";
import type { Cluster } from "../../google/types.ts";
import { sizeOf, type WithPools } from "./pools/listed.ts";

/** A cluster that no read has seen working holds nothing, and its protection would only block the next attempt. */
const readProtection = ({ status }: Cluster, { owner }: Site<Record<"master_version", Maybe<string>> & Protected>) =>
  status === "ERROR" && owner.deletion_protection === true && !asText(owner.master_version) ? false : UNSEEN;

type Protected = { readonly deletion_protection: Maybe<boolean> };

export const protectionField = optional(countingZero(bool), "Fail any plan that deletes or replaces the cluster.", {
  api: { read: readProtection },
  unset: defaultTo(true),
});

export const protectionOf = ({ deletion_protection }: Protected) =>
  deletion_protection === true
    ? "Its deletion_protection is on. To delete it, first apply deletion_protection = false on its own."
    : undefined;

export function removeCluster({ address, have, site }: RemovalWork<WithPools>) {
  const listed = blocksOf(have.node_pool);
  const answer = askAt<Cluster>(address, site);
  const live = answer.status === "found" ? answer.body : undefined;
  const pools = live ? (live.nodePools?.length ?? 0) : listed.length || undefined;
  const sizes = have.enable_autopilot === true ? [] : listed.flatMap((pool) => sizeOf(pool, site) ?? []);
  const nodes = sizes.length === pools ? sizes.reduce((sum, size) => sum + size, 0) : live?.currentNodeCount;
  const ofPools = [loss("allPools", "", { count: pools }), loss("allNodes", "", { count: nodes ?? undefined })];
  return [deleteCall(address, [...ofPools, loss("kubernetesObjects")])];
}

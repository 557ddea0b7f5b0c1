import {
  asText,
  block,
  blocks,
  blocksOf,
  exactly,
  hasUnknown,
  implying,
  isOwnershipUnknown,
  type Maybe,
  optional,
  output,
  required,
  SERVER_PICKS,
  type Site,
  type State,
  shared,
  text,
  UNKNOWN,
  warnOfKept,
  wasDeclared,
} from "../../core/declare/index.ts";
import type { NodeConfig } from "../../google/types.ts";
import { choice, MAY_BE_SET_ELSEWHERE } from "./kinds.ts";
import { writeTaints } from "./sandbox.ts";

const taints = blocks(
  {
    key: required(text, "The key."),
    value: required(text, "The value, which may be empty."),
    effect: required(exactly("NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"), "What it does to other pods."),
  },
  { key: ["key", "effect"] },
);

type Taint = State<typeof taints.fields>;
type Taints = Maybe<readonly Maybe<Taint>[]>;
type Tainted = Record<"taint" | "effective_taints", Taints>;
type Named = { key?: Maybe<string>; effect?: Maybe<string> };

const identity = ({ key, effect }: Named) => `${asText(key)} ${asText(effect)}`;
const among = (list: Taints, taint: Named) => blocksOf(list).find((other) => identity(other) === identity(taint));

/** Memory knows of a taint that a failed update was to add or remove, which state may not. */
const readOwn = (config: NodeConfig, site: Site<Tainted>) =>
  (config.taints ?? []).filter(
    (taint) => among(site.owner.taint, taint) || wasDeclared(site, site.path, identity(taint)),
  );

const GKE_TAINT = /^(nvidia\.com|google\.com|kubernetes\.io|sandbox\.gke\.io)\//;

function allTaints(site: Site<Tainted>, prior: Tainted | null) {
  const { taint: wanted } = site.owner;
  if (!prior) return SERVER_PICKS;
  if (hasUnknown(wanted)) return UNKNOWN;
  const held = blocksOf(prior.effective_taints);
  if (isOwnershipUnknown(site.world)) {
    const doubtful = held.filter((taint) => !among(wanted, taint) && !GKE_TAINT.test(asText(taint.key)));
    warnOfKept(
      doubtful.map((taint) => `taint ${identity(taint)}`),
      site,
    );
  }
  return [
    ...held.flatMap((taint) => among(wanted, taint) ?? (among(prior.taint, taint) ? [] : [taint])),
    ...blocksOf(wanted).filter((taint) => !among(held, taint)),
  ];
}

/** As with labels, one list says which taints are ours, and the other is what is sent. */
export const taintFields = {
  taint: optional(taints, "Kubernetes taints. Those that others add are kept.", {
    api: { read: readOwn, write: writeTaints },
    unset: shared(),
  }),
  effective_taints: output(taints, "Every taint, whoever added it.", {
    api: { read: "taints", write: writeTaints },
    derive: allTaints,
  }),
  taint_config: optional(
    block({
      architecture_taint_behavior: required(
        implying(choice("ARCHITECTURE_TAINT_BEHAVIOR_UNSPECIFIED", "NONE", "ARM"), "ARM"),
        "NONE leaves Arm nodes without the taint `kubernetes.io/arch`.",
      ),
    }),
    "The taints that GKE adds.",
    MAY_BE_SET_ELSEWHERE,
  ),
};

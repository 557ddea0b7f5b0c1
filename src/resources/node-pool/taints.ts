import { type Fields, optional, output, type Rule, required } from "../../core/declare/field.ts";
import { blocks } from "../../core/declare/kind.ts";
import { type Difference, defer, record, when } from "../../core/declare/method.ts";
import { exactly, text } from "../../core/declare/scalars.ts";
import { claim, isOwnershipUnknown, warnOfKept } from "../../core/ownership.ts";
import type { Scope } from "../../core/scope.ts";
import {
  asList,
  at,
  equal,
  hasUnknown,
  type Json,
  type JsonObject,
  SERVER_PICKS,
  textAt,
  UNKNOWN,
  type Value,
} from "../../core/value.ts";
import { rewriting } from "./methods.ts";

const taints = blocks(
  {
    key: required(text, "The key."),
    value: required(text, "The value, which may be empty."),
    effect: required(exactly("NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"), "What it does to other pods."),
  },
  { key: ["key", "effect"] },
);

const identity = (taint: Value | Json) => `${textAt(taint, "key")} ${textAt(taint, "effect")}`;
const among = (list: Value | undefined, taint: Value | Json) =>
  asList(list).find((other) => identity(other) === identity(taint));

/** Memory knows of a taint that a failed update was to add or remove, which state may not. */
const readOwn = (config: JsonObject, scope: Scope) =>
  asList(config.taints).filter(
    (taint) => among(scope.owner.taint, taint) || scope.world.memory.declared?.includes(claim(scope, identity(taint))),
  );

const GKE_TAINT = /^(nvidia\.com|google\.com|kubernetes\.io|sandbox\.gke\.io)\//;

const allTaints: Rule = (scope, prior) => {
  const { owner } = scope;
  if (!prior) return SERVER_PICKS;
  if (hasUnknown(owner.taint)) return UNKNOWN;
  const [ours, held] = [at(prior, "node_config", "taint"), asList(at(prior, "node_config", "effective_taints"))];
  if (isOwnershipUnknown(scope.world)) {
    const doubtful = held.filter((taint) => !among(owner.taint, taint) && !GKE_TAINT.test(textAt(taint, "key")));
    warnOfKept(
      doubtful.map((taint) => `taint ${identity(taint)}`),
      scope,
    );
  }
  return [
    ...held.flatMap((taint) => among(owner.taint, taint) ?? (among(ours, taint) ? [] : [taint])),
    ...asList(owner.taint).filter((taint) => !among(held, taint)),
  ];
};

const sameTaints = ({ before, after }: Difference) =>
  equal(before.owner.effective_taints, after.owner.effective_taints);
const justImported = (difference: Difference) =>
  sameTaints(difference) && difference.after.world.memory.imported === true;
const setTaints = rewriting("taints", (wanted = []) => ({ taints: wanted }));

/** As with labels, one list says which taints are ours, and the other is what is sent. */
export const taintFields: Fields = {
  taint: optional(taints, "Kubernetes taints. Those that others add are kept.", {
    api: { read: readOwn, write: "taints" },
    shared: {},
    via: [
      when("an imported pool has them already", justImported, defer),
      when("the pool has them already", sameTaints, record),
      setTaints,
    ],
  }),
  effective_taints: output(taints, "Every taint, whoever added it.", {
    api: "taints",
    derive: allTaints,
    via: [setTaints],
  }),
};

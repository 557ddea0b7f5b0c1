// Announces what a forwarded change costs, and holds it to the cap.
import { describe } from "../../core/declare/resource.ts";
import { error, warning } from "../../core/diagnostic.ts";
import { exceeds, isLevel } from "../../core/level.ts";
import { type Attributes, asText, equal, hasUnknown, type Path, showPath, type Value } from "../../core/value.ts";
import { declarationOf, judgeIncumbent } from "../../explain/incumbent/judge.ts";
import { toCore } from "../../explain/values.ts";
import { encodeDiagnostics } from "../paths.ts";
import type { Message } from "../wire/protobuf.ts";

export interface ForwardedChange {
  type: string;
  /** Who carries it out: "hashicorp/google 7.33.0". */
  upstream: string;
  prior: Attributes;
  planned: Attributes;
  replace: Message<"Path">[];
  /** The resource's cap and the provider's. */
  cap: Value;
  defaultCap: Value | undefined;
}

const OUTCOMES = {
  live: "may fail to change",
  interrupt: "will lose something that may be in use",
  restart: "will be restarted or stopped",
  replace: "will be replaced",
};

export function nameOf(type: string, value: Attributes): string {
  const resource = declarationOf(type);
  if (resource) return describe(resource, toCore(resource.fields, value));
  return `${type} ${JSON.stringify(asText(value.name))}`;
}

const decodePath = ({ steps = [] }: Message<"Path">): Path =>
  steps.map(({ attribute, key, index }) => attribute ?? key ?? index ?? 0);

export function guard(change: ForwardedChange): Message<"Diagnostic">[] {
  const { type, prior, planned, replace } = change;
  const judgement = equal(prior, planned) ? undefined : judgeIncumbent(type, prior, planned, replace.map(decodePath));
  if (!judgement || (judgement.level === "live" && judgement.fails.length === 0)) return [];
  const { level, causes, loses, fails, notes } = judgement;
  const name = nameOf(type, prior);
  const detail = [
    `Caused by: ${causes.map(showPath).join(", ")}`,
    `Carried out by: ${change.upstream}`,
    ...(loses.length > 0 ? [`Lost: ${loses.join("; ")}`] : []),
    ...notes,
    ...fails.map((reason) => `The apply is expected to fail. ${reason}`),
  ].join("\n");

  // For an update, an unknown cap is checked when the CLI plans again at apply time. A replacement gets no such call.
  const cap = change.cap || change.defaultCap;
  if (level === "replace" && hasUnknown(cap)) {
    const reason = "The engine would delete it before max_disruption is known.";
    const refusal = error(`${name} cannot be replaced under a cap that is not known yet`, `${reason}\n\n${detail}`);
    return encodeDiagnostics({}, [refusal]);
  }
  if (!isLevel(cap) || !exceeds(level, cap)) {
    return encodeDiagnostics({}, [warning(`${name} ${OUTCOMES[level]} (disruption: ${level})`, detail)]);
  }
  const source = change.cap ? "this resource" : "the provider or in STEADY_MAX_DISRUPTION";
  const advice = `The cap is set on ${source}. To allow the change, set max_disruption = "${level}" on this resource.`;
  const summary = `${name} needs a change at level ${level}, above max_disruption = "${cap}"`;
  return encodeDiagnostics({}, [error(summary, `${advice}\n\n${detail}`)]);
}

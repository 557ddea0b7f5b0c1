import type { Answer, World } from "../core/scope.ts";
import { type Attributes, asText, type JsonObject } from "../core/value.ts";
import { relativePath } from "../google/kinds/link.ts";
import { priorObjects } from "./plan.ts";

/** What the API would say of an object, by its API address, where the plan itself shows it. */
export type Facts = ReadonlyMap<string, JsonObject>;

export function factsOf(plan: JsonObject): Facts {
  const facts = new Map<string, JsonObject>();
  for (const { type, values } of priorObjects(plan)) {
    const address = `compute/${relativePath(asText(values.self_link))}`;
    if (type === "google_compute_address") facts.set(address, { address: values.address });
    if (type === "google_compute_image") facts.set(address, { family: values.family });
  }
  return facts;
}

export interface OfflineWorld extends World {
  /** The look-ups that the plan could not answer. */
  unanswered: string[];
}

/** The planner already copes with being forbidden to look, so that is what it is told. */
export function offlineWorld(facts: Facts, defaults: Attributes = {}): OfflineWorld {
  const unanswered: string[] = [];
  const ask = (question: string): Answer => {
    const body = facts.get(question);
    if (body) return { status: "found", body };
    unanswered.push(question);
    return { status: "forbidden", message: "Only a look-up could tell." };
  };
  return { defaults, memory: {}, ask, report() {}, unanswered };
}

import type { Fields } from "../core/declare/field.ts";
import type { Difference, Method } from "../core/declare/method.ts";
import type { Resource } from "../core/declare/resource.ts";
import { failedAs } from "../core/diagnostic.ts";
import type { Answer, World } from "../core/scope.ts";
import { type Attributes, asText, type JsonObject, mapValues } from "../core/value.ts";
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

const offlineResources = new WeakMap<Resource, Resource>();

/** A few conditions fail a plan if they may not look. Here they hold, and `unanswered` shows that this was a guess. */
export function offlineResource(resource: Resource): Resource {
  const offline = offlineResources.get(resource) ?? { ...resource, fields: hopefulFields(resource.fields) };
  offlineResources.set(resource, offline);
  return offline;
}

const hopefulFields = (fields: Fields): Fields =>
  mapValues(fields, (field) => ({
    ...field,
    kind: "fields" in field.kind ? { ...field.kind, fields: hopefulFields(field.kind.fields) } : field.kind,
    via: field.via?.map(hopeful),
  }));

function hopeful(method: Method): Method {
  const { when } = method;
  if (!when) return method;
  const holds = (difference: Difference) => {
    try {
      return when.holds(difference);
    } catch (cause) {
      if (failedAs(cause, "refused")) return true;
      throw cause;
    }
  };
  return { ...method, when: { ...when, holds } };
}

import type { Fields } from "../core/declare/field.ts";
import type { FieldDifference, Method } from "../core/declare/method.ts";
import type { Claims, Resource } from "../core/declare/resource.ts";
import { failedAs } from "../core/diagnostic.ts";
import { oncePerObject } from "../core/once.ts";
import { NO_CLAIMS } from "../core/plan/removal.ts";
import { asText, type JsonObject, mapValues } from "../core/value.ts";
import { filtered } from "../google/address.ts";
import { relativePath } from "../google/kinds/link.ts";
import type { Facts } from "../provider/offline.ts";
import type { PriorObject } from "./change.ts";

/** What a plan shows of its other objects. */
export interface Surroundings {
  facts: Facts;
  claims: Claims;
}

export function surroundingsOf(objects: readonly PriorObject[]): Surroundings {
  const facts = new Map<string, JsonObject>();
  const managed = new Set<string>();
  for (const { type, values, isData } of objects) {
    const id = relativePath(asText(values.self_link));
    if (!isData) managed.add(id);
    if (type === "google_compute_image") facts.set(`compute/${id}`, { family: values.family });
    if (type !== "google_compute_address") continue;
    const address = { address: values.address };
    facts.set(`compute/${id}`, address);
    facts.set(filtered(`compute/${id.replace(/\/[^/]*$/, "")}`, "address", asText(values.address)), {
      items: [address],
    });
  }
  return { facts, claims: { ...NO_CLAIMS, isManaged: (id) => managed.has(id) } };
}

/** A few conditions fail a plan if they may not look. Here they hold, and `unanswered` shows that this was a guess. */
export const offlineResource = oncePerObject(
  (resource: Resource): Resource => ({ ...resource, fields: withOfflineConditions(resource.fields) }),
);

const withOfflineConditions = (fields: Fields): Fields =>
  mapValues(fields, (field) => ({
    ...field,
    kind: "fields" in field.kind ? { ...field.kind, fields: withOfflineConditions(field.kind.fields) } : field.kind,
    via: field.via?.map(holdingIfRefused),
  }));

function holdingIfRefused(method: Method): Method {
  const { when } = method;
  if (!when) return method;
  const holds = (difference: FieldDifference) => {
    try {
      return when.holds(difference);
    } catch (cause) {
      if (failedAs(cause, "refused")) return true;
      throw cause;
    }
  };
  return { ...method, when: { ...when, holds } };
}

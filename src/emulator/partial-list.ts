/** A list's reply when the zones that hold its items cannot be reached. The shapes are Discovery's. */
import { isRecord } from "./shape.ts";
import type { Call, JsonObject } from "./types.ts";

/** Reported by a list over all locations that would have been empty anyway. */
const SOME_ZONE = "us-central1-a";

/** GKE's list of node pools has no field in which to say that it is partial. */
export const canBePartial = (id: string) => /\.(list|aggregatedList)$/.test(id) && !id.endsWith(".nodePools.list");

const unreachable = (scope: string) => ({
  code: "UNREACHABLE",
  message: `The scope '${scope}' cannot be reached.`,
  data: [{ key: "scope", value: scope }],
});

function partialGkeList({ path }: Call, reply: JsonObject): JsonObject {
  const location = path.split("/").at(-2) ?? "";
  const held = ((reply.clusters ?? reply.operations ?? []) as JsonObject[]).map(({ zone }) => String(zone));
  if (location !== "-") return { missingZones: [location] };
  return { missingZones: held.length > 0 ? [...new Set(held)] : [SOME_ZONE] };
}

export function partialList(call: Call, reply: JsonObject): JsonObject {
  if (call.id.startsWith("container.")) return partialGkeList(call, reply);
  const { items, nextPageToken: _, ...rest } = reply;
  if (call.name === "list") {
    return { ...rest, warning: unreachable(String(reply.id).split("/").slice(2, -1).join("/") || "global") };
  }
  const groups = items as JsonObject;
  const scopes = Object.keys(groups);
  const held = scopes.filter((scope) => isRecord(groups[scope]) && !("warning" in groups[scope]));
  const lost = held.length > 0 ? held : scopes.slice(0, 1);
  const warnings = Object.fromEntries(lost.map((scope) => [scope, { warning: unreachable(scope) }]));
  return { ...rest, items: { ...groups, ...warnings }, unreachables: lost };
}

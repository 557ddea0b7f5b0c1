import { amend } from "../../core/codec.ts";
import { camelCase } from "../../core/declare/field.ts";
import {
  advising,
  type Call,
  type Difference,
  type Method,
  method,
  record,
  unlessUnrecorded,
  type Work,
  when,
} from "../../core/declare/method.ts";
import type { Level } from "../../core/level.ts";
import { asObject, at, filterKeys, isEmpty, isObject, type JsonObject } from "../../core/value.ts";
import { RANKS } from "./ranks.ts";

/** `instances.update` replaces the whole VM, so it is sent as just read, with `edits`, and under a ceiling. */
export function updateCall({ address, live }: Work, level: Level, edits: JsonObject): Call {
  return {
    name: "update",
    verb: "PUT",
    address,
    query: { mostDisruptiveAllowedAction: level === "restart" ? "RESTART" : "REFRESH" },
    body: { ...filterKeys(live, (key) => !key.startsWith("$")), ...edits },
    ...(level === "restart" && { rank: RANKS.reshape }),
  };
}

function updating(level: Level): Method {
  return method("update", level, (work, changes) => {
    const { live, current, request } = work;
    const edits = changes.map(({ path: [field = ""] }) => {
      const key = camelCase(String(field));
      // Tags that the API never returns are sent whole.
      if (key === "params") return [key, request.params];
      return [key, isObject(request[key]) ? amend(live[key], current[key], request[key]) : request[key]];
    });
    return [updateCall(work, level, Object.fromEntries(edits))];
  });
}

/** Only for fields that have no narrower method. */
export const updateLive = updating("live");
export const updateStopped = updating("restart");

const tagsIn = (params: Difference["to"]) => at(params, "resource_manager_tags");

function adviseOnDroppedTags({ from, to }: Difference): string | undefined {
  const dropped = Object.keys(asObject(tagsIn(from))).filter((key) => at(tagsIn(to), key) == null);
  if (dropped.length === 0) return undefined;
  return (
    `The Compute API documents no way to unbind a Resource Manager tag, so ${dropped.join(", ")} may stay bound. ` +
    'Unbind them with "gcloud resource-manager tags bindings delete".'
  );
}

/** The API ignores an empty map, and never says which tags are bound. */
export const bindTags: Method[] = [
  advising(
    unlessUnrecorded,
    "The VM was imported, so its Resource Manager tags are taken to be bound as configured, and are not sent.",
  ),
  when("no tag is left", ({ to }) => isEmpty(tagsIn(to)), advising(record, adviseOnDroppedTags)),
  advising(updateLive, adviseOnDroppedTags),
];

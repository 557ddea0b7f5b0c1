import { amend } from "../../core/codec.ts";
import { camelCase } from "../../core/declare/field.ts";
import { type Call, type Method, method, type Work } from "../../core/declare/method.ts";
import type { Level } from "../../core/level.ts";
import { filterKeys, isObject, type JsonObject } from "../../core/value.ts";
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
      // Tags that the API never returns are sent whole, and an empty map removes them.
      if (key === "params") return [key, request.params ?? { resourceManagerTags: {} }];
      return [key, isObject(request[key]) ? amend(live[key], current[key], request[key]) : request[key]];
    });
    return [updateCall(work, level, Object.fromEntries(edits))];
  });
}

/** Only for fields that have no narrower method. */
export const updateLive = updating("live");
export const updateStopped = updating("restart");

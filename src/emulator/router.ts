import { ApiError, invalid } from "./errors.ts";
import type { Interference } from "./faults.ts";
import type { Reader } from "./reader.ts";
import type { Call, JsonObject } from "./types.ts";

export interface Request {
  /** The path's placeholders. The one called `name` is the call's target. */
  params: Record<string, string>;
  query: Record<string, string>;
  body: JsonObject | undefined;
  /** What an injected fault asks of the operation that this request starts. */
  operation: Interference["operation"];
  /** Where a get or a list takes its objects from. */
  reader: Reader;
  /** Adds to the call's entry in the log. */
  report(facts: Pick<Call, "operation" | "nodes" | "disruption">): void;
}

export interface Method {
  /** As in the Discovery document. */
  id: string;
  verb: string;
  /** Such as "/compute/v1/projects/{project}/global/images/{name}". */
  path: string;
  /** The query parameters that it takes, with the values that each may have. */
  query?: Record<string, RegExp>;
  mutating?: boolean;
  /** Finds the call's target in a body not yet checked, where neither the path nor `name` gives it. */
  target?(body: JsonObject | undefined, params: Request["params"]): string;
  serve(request: Request): JsonObject | Promise<JsonObject>;
}

export const anyValue = /^/;
export const trueOrFalse = /^(true|false)$/i;
const standardQuery: Record<string, RegExp> = {
  alt: /^json$/,
  prettyPrint: trueOrFalse,
  fields: anyValue,
  quotaUser: anyValue,
  "$.xgafv": /^[12]$/,
};

export function checkQuery(own: Method["query"], query: Record<string, string>): void {
  const accepted = { ...standardQuery, ...own };
  for (const [name, value] of Object.entries(query)) {
    if (!Object.hasOwn(accepted, name)) {
      const why = `Invalid JSON payload received. Unknown name "${name}": Cannot bind query parameter.`;
      throw new ApiError(400, "invalid", why, { status: "INVALID_ARGUMENT" });
    }
    if (!accepted[name]?.test(value)) throw invalid(name, value, `Must match ${accepted[name]?.source}`);
  }
}

export type Router = (verb: string, path: string) => { method: Method; params: Record<string, string> } | undefined;

export function createRouter(methods: Method[]): Router {
  const routes = methods.map((method) => ({
    method,
    pattern: new RegExp(`^${method.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
  }));
  return (verb, path) => {
    for (const { method, pattern } of routes) {
      const match = method.verb === verb && pattern.exec(path);
      if (!match) continue;
      const params = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeSegment(value)]);
      return { method, params: Object.fromEntries(params) };
    }
    return undefined;
  };
}

/** An escaped slash stays escaped, so that a name cannot reach into another collection. */
function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment).replaceAll("/", "%2F");
  } catch {
    return segment;
  }
}

import type { Call } from "./types.ts";

const nodes = (count: number) => `${count} ${count === 1 ? "node" : "nodes"}`;

function subjectOf({ path, target }: Call): string {
  const [, project, location = "global"] =
    /\/projects\/([^/]+)(?:\/(?:zones|regions|locations)\/([^/]+))?/.exec(path) ?? [];
  const cluster = /\/clusters\/([^/:]+)/.exec(path)?.[1];
  return [project, location, cluster, target].filter(Boolean).join("/");
}

function markOf(call: Call): string | undefined {
  if (!call.operation) return undefined;
  if (call.operation.failure) return `(its operation fails: ${call.operation.failure})`;
  if (call.name === "delete") return "[DELETE]";
  if (call.operation.power) return `[${call.operation.power.toUpperCase()}]`;
  if (call.nodes?.recreated) return `[RECREATE ${nodes(call.nodes.recreated)}]`;
  return call.nodes?.removed ? `[DELETE ${nodes(call.nodes.removed)}]` : undefined;
}

/** A mutating call in a line: its status, method and object, and what it disrupts. Of the body, only a name shows. */
export function callLine(call: Call): string {
  const method = call.id.split(".").slice(-2).join(".");
  const reason = (call.reply?.error as { errors?: { reason?: string }[] } | undefined)?.errors?.[0]?.reason;
  const parts = [call.status || "---", method, subjectOf(call).slice(0, 200), markOf(call), reason && `(${reason})`];
  return parts.filter(Boolean).join(" ");
}

import type { Call } from "./types.ts";

const nodes = (count: number) => `${count} ${count === 1 ? "node" : "nodes"}`;

function subjectOf({ path, target }: Call): string {
  const [, project, location = "global"] =
    /\/projects\/([^/]+)(?:\/(?:zones|regions|locations)\/([^/]+))?/.exec(path) ?? [];
  const cluster = /\/clusters\/([^/:]+)/.exec(path)?.[1];
  const isCluster = target === cluster && !path.includes("/nodePools");
  return [project, location, !isCluster && cluster, target].filter(Boolean).join("/");
}

function markOf(call: Call): string | undefined {
  if (!call.operation) return undefined;
  if (call.operation.failure) return `(its operation fails: ${call.operation.failure})`;
  if (call.name === "delete") return "[DELETE]";
  if (call.operation.power) return `[${call.operation.power.toUpperCase()}]`;
  const { recreated, removed } = call.nodes ?? {};
  const { controlPlaneDown, nodesLater, clientsCutOff } = call.disruption ?? {};
  const marks = [
    recreated ? `[RECREATE ${nodes(recreated)}]` : removed && `[DELETE ${nodes(removed)}]`,
    nodesLater && `[RECREATE ${nodes(nodesLater)} later]`,
    controlPlaneDown && "[API DOWN]",
    clientsCutOff && "[CUT OFF clients]",
  ];
  return marks.filter(Boolean).join(" ");
}

/** A mutating call in a line: its status, method and object, and what it disrupts. Of the body, only a name shows. */
export function callLine(call: Call): string {
  const method = call.id.split(".").slice(-2).join(".");
  const reason = (call.reply?.error as { errors?: { reason?: string }[] } | undefined)?.errors?.[0]?.reason;
  const parts = [call.status || "---", method, subjectOf(call).slice(0, 200), markOf(call), reason && `(${reason})`];
  return parts.filter(Boolean).join(" ");
}

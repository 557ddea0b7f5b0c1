// What GKE's pools and operations say about themselves.
import { Failure } from "../../core/diagnostic.ts";
import { asList, at, type Json, type JsonObject, textAt } from "../../core/value.ts";
import type { NodePool } from "../types.ts";

/** The counts appear one by one as the work goes on. */
function nodesOf(operation: JsonObject) {
  const metrics = asList(at(operation, "progress", "metrics"));
  const count = (name: string) => {
    const metric = metrics.find((entry) => textAt(entry, "name") === name);
    return metric && Number(at(metric, "intValue") ?? 0);
  };
  const [total, failed] = [Number(count("NODES_TOTAL") ?? 0), Number(count("NODES_FAILED") ?? 0)];
  // NODES_DONE includes the nodes that failed.
  const finished = Number(count("NODES_COMPLETE") ?? Math.max(Number(count("NODES_DONE") ?? 0) - failed, 0));
  return total > 0 ? { total, failed, finished } : undefined;
}

/** "3 of 12 nodes" */
export function progressOf(operation: JsonObject): string | undefined {
  const nodes = nodesOf(operation);
  return nodes && `${nodes.finished} of ${nodes.total} nodes${nodes.failed ? `, ${nodes.failed} failed` : ""}`;
}

function messagesOf(first: string[], conditions: Json[]): string {
  const all = [...first, ...conditions.map((condition) => textAt(condition, "message"))].filter(Boolean);
  return all.filter((message, index) => !all.slice(0, index).some((earlier) => earlier.includes(message))).join("\n");
}

/** The failure of a finished operation, if it has one. `DONE` alone does not mean success. */
export function containerFailure(operation: JsonObject): Failure | undefined {
  const nodes = nodesOf(operation);
  const { error, statusMessage, clusterConditions, nodepoolConditions } = operation;
  if (!at(error, "code") && !at(error, "message") && !statusMessage && !nodes?.failed) return undefined;
  const message = messagesOf(
    [textAt(error, "message"), textAt(statusMessage)],
    [...asList(nodepoolConditions), ...asList(clusterConditions)],
  );
  const counts = nodes ? `; nodes: ${nodes.failed} failed and ${nodes.finished} finished, of ${nodes.total}` : "";
  return new Failure("failed", `${message || "GKE gave no reason."} [operation ${textAt(operation, "name")}${counts}]`);
}

/** What is wrong with a pool or a cluster, if GKE reports it as broken. */
export function troubleOf(
  { status, statusMessage, conditions }: Pick<NodePool, "status" | "statusMessage" | "conditions">,
  broken = ["ERROR", "RUNNING_WITH_ERROR"],
): string | undefined {
  if (!broken.includes(status ?? "")) return undefined;
  return `Its status is ${status}. ${messagesOf([statusMessage ?? ""], (conditions ?? []) as Json[])}`.trim();
}

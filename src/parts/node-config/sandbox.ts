// GKE gives a gVisor pool a label and a taint, and refuses a request that names them.
import { filterKeys } from "../../core/declare/index.ts";
import type { NodeConfig } from "../../google/types.ts";

export const isSandboxKey = (key: string): boolean => key.startsWith("sandbox.gke.io/");

export function writeLabels(body: NodeConfig, labels: Record<string, string>): void {
  body.labels = filterKeys(labels, (key) => !isSandboxKey(key));
}

export function writeTaints(body: NodeConfig, taints: NonNullable<NodeConfig["taints"]>): void {
  body.taints = taints.filter(({ key }) => !isSandboxKey(key ?? ""));
}

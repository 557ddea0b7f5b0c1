import { block, filterKeys, keepLive, oneOf, optional } from "../../core/declare/index.ts";
import type { container, NodeConfig } from "../../google/types.ts";

type Sandbox = container.Schema$SandboxConfig;

/** The two arguments are one setting, so the one that a config leaves out follows the other. */
const follows = keepLive({ computed: false });

export const sandboxConfig = optional(
  block({
    type: optional(oneOf("GVISOR"), "The sandbox.", { unset: follows }),
    // The beta API's deprecated name for `type`. Sending it as `type` spares the pool the beta API.
    sandbox_type: optional(oneOf("GVISOR"), "An older name for `type`.", {
      api: { read: ({ type }: Sandbox) => type?.toLowerCase(), write: "type" },
      unset: follows,
    }),
  }),
  "GKE Sandbox.",
);

/** GKE gives a gVisor pool a label and a taint, and refuses a request that names them. */
export const isSandboxKey = (key: string): boolean => key.startsWith("sandbox.gke.io/");

export function writeLabels(body: NodeConfig, labels: Record<string, string>): void {
  body.labels = filterKeys(labels, (key) => !isSandboxKey(key));
}

export function writeTaints(body: NodeConfig, taints: NonNullable<NodeConfig["taints"]>): void {
  body.taints = taints.filter(({ key }) => !isSandboxKey(key ?? ""));
}

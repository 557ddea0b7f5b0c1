// Which IAM permission a request needs on the object that it addresses. This follows Google's API reference:
// the emulator has no IAM, so no test can confirm it.
import type { Call } from "../../src/emulator/index.ts";

/** These share the permissions of their zonal counterparts. */
const COLLECTIONS = {
  regionAutoscalers: "autoscalers",
  regionDisks: "disks",
  regionDiskTypes: "diskTypes",
  regionInstanceGroupManagers: "instanceGroupManagers",
  regionInstanceGroups: "instanceGroups",
  regionInstanceTemplates: "instanceTemplates",
  regionInstantSnapshots: "instantSnapshots",
};
const VERBS = {
  insert: "create",
  wait: "get",
  aggregatedList: "list",
  getHealth: "get",
  testIamPermissions: "list",
  patchPartnerMetadata: "update",
  setNamedPorts: "update",
  listErrors: "get",
  listManagedInstances: "get",
  listPerInstanceConfigs: "get",
};

/** A pool has no permissions of its own: its cluster's govern it. */
function inGke({ id, name, mutating }: Call): string {
  if (id.includes(".operations.")) return `container.operations.${name}`;
  if (name === "getServerConfig" || id.endsWith(".clusters.list")) return "container.clusters.list";
  if (/\.clusters\.(create|delete)$/.test(id)) return `container.clusters.${name}`;
  return `container.clusters.${mutating ? "update" : "get"}`;
}

export function permissionFor(call: Call): string {
  if (call.id.startsWith("container.")) return inGke(call);
  if (!call.id && call.verb !== "GET") throw new Error(`No permission is known for ${call.verb} ${call.path}`);
  // A read that the emulator does not serve has no id.
  const [collection, verb] = call.id ? call.id.split(".").slice(1) : [call.path.split("/").at(-2), "get"];
  if (verb === "patch" && /GroupManagers$/.test(collection)) return "compute.instanceGroupManagers.update";
  return `compute.${COLLECTIONS[collection] ?? collection}.${VERBS[verb] ?? verb}`;
}

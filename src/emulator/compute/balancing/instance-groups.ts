/** Instance groups: the unmanaged ones, and those that a manager fills. */
import { ApiError, inUse, invalid, required, staleFingerprint } from "../../errors.ts";
import { type Infer, int32, listOf, message, oneOf, output, text } from "../../shape.ts";
import { checkName } from "../checks.ts";
import { action, type Collection, read } from "../collection.ts";
import { listQuery, page } from "../lists.ts";
import { linkTo, pathOf, scopeOf } from "../paths.ts";
import { lookUp, resolve, type Subject } from "../references.ts";
import { type Instance, identityFields } from "../shapes.ts";
import { fingerprint, update } from "../store.ts";
import { membersOf, setMembers } from "./members.ts";

const FIELD = "resource.instances";
export const namedPorts = listOf(message({ name: text, port: int32 }));
const References = message({ instances: listOf(message({ instance: text })) });

const InstanceGroup = message({
  ...identityFields,
  zone: output(),
  region: output(),
  fingerprint: output(),
  namedPorts,
  network: text,
  size: output<number>(),
  subnetwork: output(),
});
export type InstanceGroup = Infer<typeof InstanceGroup>;

export function withPorts(ports: InstanceGroup["namedPorts"] = []): InstanceGroup {
  for (const { name, port = 0 } of ports) {
    checkName("resource.namedPorts.name", name);
    if (port < 1 || port > 65_535) throw invalid("resource.namedPorts.port", port, "Must be from 1 to 65535.");
  }
  return { namedPorts: ports, fingerprint: fingerprint(ports) };
}

const managerOf = (group: string) => group.replace("/instanceGroups/", "/instanceGroupManagers/");

function checkUnmanaged({ world, path }: Subject): void {
  if (world.get(managerOf(path))) throw inUse(path, managerOf(path));
}

/** The first member gives the group its network and subnetwork. */
export function addMembers(group: InstanceGroup, links: (string | undefined)[], subject: Subject): void {
  const { world, path } = subject;
  checkUnmanaged(subject);
  const members = [...membersOf(world, path)];
  for (const link of links) {
    const vm = resolve(subject, FIELD, link, "instances");
    if (scopeOf(vm) !== scopeOf(path)) throw invalid(FIELD, link, "The instance must be in the group's zone.");
    const { network, subnetwork } = world.need<Instance>(vm).networkInterfaces?.[0] ?? {};
    if (members.includes(vm))
      throw new ApiError(400, "memberAlreadyExists", `The resource '${vm}' is already a member of '${path}'.`);
    group.network ??= network;
    if (members.length === 0) group.subnetwork = subnetwork;
    if (pathOf(group.network) !== pathOf(network) || pathOf(group.subnetwork) !== pathOf(subnetwork))
      throw invalid(FIELD, link, "The instance must be in the group's network and subnetwork.");
    members.push(vm);
  }
  setMembers(world, path, members);
  group.size = members.length;
}

function removeMembers(group: InstanceGroup, links: (string | undefined)[], subject: Subject): void {
  const { world, path } = subject;
  checkUnmanaged(subject);
  const members = new Set(membersOf(world, path));
  for (const vm of links.map((link) => resolve(subject, FIELD, link, "instances"))) {
    if (!members.delete(vm))
      throw new ApiError(400, "memberNotFound", `The resource '${vm}' is not a member of '${path}'.`);
  }
  setMembers(world, path, [...members]);
  group.size = members.size;
}

const linksIn = ({ instances }: Infer<typeof References>) => required(FIELD, instances).map(({ instance }) => instance);

export const instanceGroups: Collection<InstanceGroup> = {
  name: "instanceGroups",
  kind: "instanceGroup",
  apis: { zones: "instanceGroups", regions: "regionInstanceGroups" },
  onlyAt: { regions: ["setNamedPorts", "listInstances"] },
  shape: InstanceGroup,
  operationPrefix: "compute.instanceGroups.",
  create: (request, subject) => ({
    description: "",
    ...request,
    ...withPorts(request.namedPorts),
    network: request.network && linkTo(lookUp(subject, "resource.network", request.network, "networks")[0]),
    size: 0,
  }),
  checkDelete: (_group, subject) => checkUnmanaged(subject),
  deleted: (_group, { world, path }) => setMembers(world, path, []),
  actions: {
    addInstances: action(References, {
      instant: true,
      apply: (group, body, subject) => addMembers(group, linksIn(body), subject),
    }),
    removeInstances: action(References, {
      apply: (group, body, subject) => removeMembers(group, linksIn(body), subject),
    }),
    setNamedPorts: action(message({ fingerprint: text, namedPorts }), {
      apply(group, body, { world, path }) {
        if (body.fingerprint && body.fingerprint !== group.fingerprint) throw staleFingerprint("named ports");
        Object.assign(group, withPorts(body.namedPorts));
        if (world.get(managerOf(path)))
          update(world, managerOf(path), (manager) => Object.assign(manager, { namedPorts: group.namedPorts }));
      },
    }),
  },
  reads: {
    listInstances: read(message({ instanceState: oneOf("ALL", "RUNNING"), portName: text }), {
      verb: "POST",
      query: listQuery,
      serve(group, { instanceState, portName }, { world, path, query }) {
        const namedPorts = group.namedPorts?.filter(({ name }) => !portName || name === portName);
        const members = membersOf(world, path)
          .map((vm) => ({ name: vm, instance: linkTo(vm), status: world.need<Instance>(vm).status }))
          .filter(({ status }) => instanceState !== "RUNNING" || status === "RUNNING");
        const { items, more } = page(members, query, ["instance", "status"]);
        return {
          kind: "compute#instanceGroupsListInstances",
          ...(items.length > 0 && { items: items.map(({ instance, status }) => ({ instance, namedPorts, status })) }),
          ...more,
        };
      },
    }),
  },
};

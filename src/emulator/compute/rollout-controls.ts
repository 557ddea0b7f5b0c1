/** The controls over what a rolling change waits for: guests, load balancers and snapshots. */
import type { Emulator } from "../types.ts";
import { nameOf } from "../world.ts";
import { addMembers, type InstanceGroup } from "./balancing/instance-groups.ts";
import { computeControls } from "./controls.ts";
import { checkAttributePath, writeAttribute } from "./guests/attributes.ts";
import { zonesOf } from "./locations.ts";
import { scaleGroup } from "./managed/autoscalers.ts";
import type { Engine } from "./managed/engine.ts";
import type { Cloud } from "./operations.ts";
import { collectionOf, pathOf, projectOf, regionOf, scopeOf } from "./paths.ts";

type Controls = Pick<
  Emulator,
  "setGuests" | "setGuestAttribute" | "outages" | "join" | "addBackendService" | "setSnapshots" | "scaleGroup"
>;

export function rolloutControls({ world, guests, uploads }: Cloud, engine: Engine): Controls {
  const { add, edit } = computeControls(world);

  const vmAt = (vm: string): string => {
    const [found, second] = [...world.entries()]
      .map(([path]) => path)
      .filter((path) => collectionOf(path) === "instances" && (path === pathOf(vm) || nameOf(path) === vm));
    if (!found || second) throw new Error(`The emulator has ${found ? "more than one" : "no"} VM "${vm}".`);
    return found;
  };

  const join: Controls["join"] = (group, ...vms) => {
    const subject = { world, path: pathOf(group), query: {}, warnings: [] };
    if (collectionOf(subject.path) !== "instanceGroups") throw new Error(`"${group}" is not an instance group's path.`);
    edit(group, (object) => addMembers(object as InstanceGroup, vms.map(vmAt), subject));
  };

  return {
    setGuests(settings) {
      guests.configure(settings);
      engine.wake();
    },
    setGuestAttribute(vm, path, value) {
      checkAttributePath(path);
      // A boot that has ended must not write over this value later.
      guests.look(vmAt(vm));
      writeAttribute(world, vmAt(vm), path, value);
    },
    outages: () => guests.outages(),
    setSnapshots: (settings) => uploads.configure(settings),
    scaleGroup: (group, size) => scaleGroup(world, group, size),
    join,
    addBackendService: (link, { vms = [], zones, ...check } = {}) =>
      world.atomically(() => {
        const service = pathOf(link);
        const members = vms.map(vmAt);
        const places = new Set([...(zones ?? []), ...members.map((vm) => nameOf(scopeOf(vm)))]);
        if (places.size === 0)
          places.add(zonesOf(service.includes("/regions/") ? regionOf(service) : "us-central1")[0] ?? "");
        const healthCheck = `${scopeOf(service)}/healthChecks/${nameOf(service)}`;
        const groupIn = (zone: string) =>
          `projects/${projectOf(service)}/zones/${zone}/instanceGroups/${nameOf(service)}`;
        const groups = [...places].map(groupIn);
        add(healthCheck, check);
        for (const group of groups) add(group);
        for (const vm of members) join(groupIn(nameOf(scopeOf(vm))), vm);
        add(service, { healthChecks: [healthCheck], backends: groups.map((group) => ({ group })) });
        return { service, healthCheck, groups };
      }),
  };
}

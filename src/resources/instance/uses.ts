import type { Use } from "../../core/relations/relation.ts";
import { enter, knownText, type Scope } from "../../core/scope.ts";
import { asList, asObject, at, isUnknown, type Path } from "../../core/value.ts";
import { diskUse, ipUse } from "../../google/uses.ts";
import { subnetworkOfInterface } from "./network.ts";

/** The id of an interface's subnetwork, unless the server is to pick it. */
export function subnetworkOf(scope: Scope, index: number): string | undefined {
  const nic = asObject(at(scope.root, "network_interface", index));
  const name = isUnknown(nic.subnetwork) ? "" : knownText(nic.subnetwork);
  const inside = enter(enter(enter(scope, "network_interface"), index), "subnetwork", nic);
  return name ? String(subnetworkOfInterface.canonical?.(name, inside)) : undefined;
}

/** A VM's disks and IPs. */
export function usesOfVm(scope: Scope): Use[] {
  const vm = scope.root;
  const disk = (...where: Path) => {
    const { source, mode, force_attach: forced } = asObject(at(vm, ...where));
    return diskUse(source, { mode, forced }, [...where, "source"], scope);
  };
  const ip = (subnetwork: () => string | undefined, ...where: Path) =>
    ipUse(at(vm, ...where), subnetwork, where, scope);
  return [
    disk("boot_disk"),
    ...asList(vm.attached_disk).map((_, index) => disk("attached_disk", index)),
    ...asList(vm.network_interface).flatMap((_, index) => [
      ip(() => subnetworkOf(scope, index), "network_interface", index, "network_ip"),
      ip(() => "", "network_interface", index, "access_config", 0, "nat_ip"),
    ]),
  ].filter((use) => use !== undefined);
}

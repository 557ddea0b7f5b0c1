import {
  asText,
  blocksOf,
  fieldsOf,
  firstOf,
  ifKnown,
  type Site,
  UNKNOWN,
  type Use,
} from "../../core/declare/index.ts";
import { diskLink, lookUp, parseReference } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import type { Disk } from "../../google/types.ts";
import { diskUse, ipUse } from "../../google/uses.ts";
import { type Joined, subnetworkOfInterface } from "../../parts/instance/network.ts";
import { type Vm, vmField } from "./fields.ts";

/** The id of an interface's subnetwork, unless the server is to pick it. */
export function subnetworkIdOf(nic: Joined, site: Site): string | undefined {
  const name = asText(nic.subnetwork);
  return name ? String(subnetworkOfInterface.canonical?.(name, { ...site, owner: nic })) : undefined;
}

/** An interface that names only its network joins the subnetwork that an auto mode network has under its own name. */
function withAutomaticSubnetwork(nic: Joined): Joined {
  const network = asText(nic.network);
  if (asText(nic.subnetwork) || nic.subnetwork === UNKNOWN || !network) return nic;
  return { ...nic, subnetwork: lastSegment(network), subnetwork_project: parseReference(network)?.project ?? null };
}

function disksOfVm(vm: Vm) {
  return [
    { ...fieldsOf(vm.boot_disk), where: vmField("boot_disk", "source") },
    ...blocksOf(vm.attached_disk).map((entry, index) => ({
      ...entry,
      where: vmField("attached_disk", index, "source"),
    })),
  ];
}

/** The entries whose disk exists already, each with that disk. */
export function existingDisks(site: Site<Vm>, only: (entry: { force_attach: unknown }) => boolean = () => true) {
  return disksOfVm(site.owner)
    .filter(only)
    .flatMap(({ source, where }) => {
      const disk =
        asText(source) && ifKnown(() => lookUp<Disk>(String(diskLink.canonical?.(asText(source), site)), site));
      return disk ? [{ disk, where }] : [];
    });
}

/** A VM's disks and IPs. */
export function usesOfVm(site: Site<Vm>): Use[] {
  const vm = site.owner;
  return [
    ...disksOfVm(vm).map(({ source, mode, force_attach: forced, where }) =>
      diskUse(source, { mode, forced }, where, site),
    ),
    ...blocksOf(vm.network_interface).flatMap((nic, index) => [
      ipUse(
        nic.network_ip,
        () => subnetworkIdOf(withAutomaticSubnetwork(nic), site),
        vmField("network_interface", index, "network_ip"),
        site,
      ),
      ipUse(
        firstOf(nic.access_config).nat_ip,
        () => "",
        vmField("network_interface", index, "access_config", 0, "nat_ip"),
        site,
      ),
    ]),
  ].filter((use) => use !== undefined);
}

import { asText, blocksOf, type FieldPath, fieldsOf, firstOf, type Site, type Use } from "../../core/declare/index.ts";
import { diskUse, ipUse } from "../../google/uses.ts";
import { type Joined, subnetworkOfInterface } from "../../parts/instance/network.ts";
import { type Vm, vmField } from "./fields.ts";

/** The id of an interface's subnetwork, unless the server is to pick it. */
export function subnetworkIdOf(nic: Joined, site: Site): string | undefined {
  const name = asText(nic.subnetwork);
  return name ? String(subnetworkOfInterface.canonical?.(name, { ...site, owner: nic })) : undefined;
}

/** A VM's disks and IPs. */
export function usesOfVm(site: Site<Vm>): Use[] {
  const vm = site.owner;
  const disk = (
    { source, mode, force_attach }: Record<"source" | "mode" | "force_attach", unknown>,
    where: FieldPath,
  ) => diskUse(source, { mode, forced: force_attach }, where, site);
  return [
    disk(fieldsOf(vm.boot_disk), vmField("boot_disk", "source")),
    ...blocksOf(vm.attached_disk).map((entry, index) => disk(entry, vmField("attached_disk", index, "source"))),
    ...blocksOf(vm.network_interface).flatMap((nic, index) => [
      ipUse(nic.network_ip, () => subnetworkIdOf(nic, site), vmField("network_interface", index, "network_ip"), site),
      ipUse(
        firstOf(nic.access_config).nat_ip,
        () => "",
        vmField("network_interface", index, "access_config", 0, "nat_ip"),
        site,
      ),
    ]),
  ].filter((use) => use !== undefined);
}

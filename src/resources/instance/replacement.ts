// What would stop a new VM from being made, once the old one is gone.
import {
  asText,
  blocksOf,
  type Diagnostic,
  error,
  type FieldPath,
  fieldsOf,
  firstOf,
  itemsOf,
  knownText,
  type Loss,
  SERVER_PICKS,
  type Site,
  type StateOf,
  showPath,
} from "../../core/declare/index.ts";
import { diskLink, lookUp } from "../../google/kinds/link.ts";
import { lastSegment, regionOf, zoneOf } from "../../google/place.ts";
import { rangeWithout, reservationFor } from "../../google/uses.ts";
import { SUPPLIED_KEY_ADVICE } from "../../parts/common/keys.ts";
import { checkSourceSize } from "../../parts/disk/source-size.ts";
import { suppliedKeyOf } from "../../parts/instance/disk-keys.ts";
import type { networkInterface } from "../../parts/instance/network.ts";
import { disksOf, type Vm, vmField } from "./fields.ts";
import { existingDisks, subnetworkIdOf } from "./uses.ts";

const KEEP_THE_DISK = "To keep the boot disk, first apply boot_disk.auto_delete = false on its own.";

export const refusal = ({ owner }: Site<Vm>, detail: string, where: FieldPath) => [
  error(`VM "${asText(owner.name)}" cannot be replaced`, detail, where),
];

export const checkNewVm = (site: Site<Vm>, losses: readonly Loss[], checkBoot = checkBootDisk): Diagnostic[] => [
  ...checkSourceSize(
    fieldsOf(fieldsOf(site.owner.boot_disk).initialize_params),
    vmField("boot_disk", "initialize_params", "size"),
    site,
  ),
  ...blocksOf(site.owner.network_interface).flatMap((nic, index) => checkIps(nic, index, site)),
  ...checkBoot(site, losses),
  ...checkDiskZones(site),
];

export const vmReplacement = {
  check: checkNewVm,
  advise: ({ owner }: Site<Vm>) => (disksOf(owner).some(suppliedKeyOf) ? [SUPPLIED_KEY_ADVICE] : []),
  keepAdvice: KEEP_THE_DISK,
};

function checkDiskZones(site: Site<Vm>): Diagnostic[] {
  return existingDisks(site).flatMap(({ disk, where }) => {
    const [zone, zones] = [zoneOf(site.owner), (disk.replicaZones ?? [disk.zone ?? ""]).map(lastSegment)];
    if (zones.includes(zone)) return [];
    const detail =
      `${showPath(where)} must be a disk in ${zone}, and ${disk.name} is only in ${zones.join(" and ")}. ` +
      "If this plan replaces the disk too, refer to its id or self_link.";
    return refusal(site, detail, where);
  });
}

function checkBootDisk(site: Site<Vm>, losses: readonly Loss[]): Diagnostic[] {
  const { auto_delete, source, initialize_params } = fieldsOf(site.owner.boot_disk);
  const old = losses.find(({ kind }) => kind === "bootDisk");
  if (old && auto_delete === false) {
    const detail = `The config says to keep the boot disk, but the old VM is still set to delete it. ${KEEP_THE_DISK}`;
    return refusal(site, detail, vmField("boot_disk"));
  }
  if (source !== SERVER_PICKS) return [];
  // A new boot disk is named after its VM.
  const isRegional = itemsOf(fieldsOf(initialize_params).replica_zones).length > 0;
  const place = isRegional ? `regions/${regionOf(site.owner)}/disks/` : "";
  const disk = String(diskLink.canonical?.(place + knownText(site.owner.name), site));
  if (old?.id === disk || !lookUp(disk, site)) return [];
  const detail =
    `The disk ${lastSegment(disk)} stays, so the new VM cannot make its own of that name: the API would reuse the old ` +
    "disk or refuse, after the old VM is gone. Rename the VM, or boot it from boot_disk.source.";
  return refusal(site, detail, vmField("boot_disk"));
}

function checkIps(nic: StateOf<typeof networkInterface>, index: number, site: Site<Vm>): Diagnostic[] {
  const [internal, ipPath] = [asText(nic.network_ip), vmField("network_interface", index, "network_ip")];
  const range = internal && rangeWithout(internal, subnetworkIdOf(nic, site) ?? "", site);
  if (range)
    return refusal(site, `${showPath(ipPath)} is ${internal}, outside the subnetwork's range ${range}.`, ipPath);

  const { nat_ip, network_tier } = firstOf(nic.access_config);
  const [wanted, tierPath] = [
    asText(network_tier).toUpperCase(),
    vmField("network_interface", index, "access_config", 0, "network_tier"),
  ];
  const reserved = asText(nat_ip) && wanted && reservationFor(asText(nat_ip), "", site)?.networkTier;
  if (!reserved || reserved === wanted) return [];
  return refusal(
    site,
    `${showPath(tierPath)} is ${wanted}, and the reserved address has the tier ${reserved}.`,
    tierPath,
  );
}

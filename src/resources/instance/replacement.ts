// What would stop a new VM from being made, once the old one is gone.
import type { Loss } from "../../core/cost/loss.ts";
import { type Diagnostic, error } from "../../core/diagnostic.ts";
import { enter, knownText, type Scope } from "../../core/scope.ts";
import { asList, asText, at, type Path, SERVER_PICKS, showPath, textAt } from "../../core/value.ts";
import { diskLink } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import { lookUp, rangeWithout, reservationFor } from "../../google/uses.ts";
import { checkSourceSize } from "../disk/source-size.ts";
import { externalIpsOf } from "./external-ips.ts";
import { subnetworkOf } from "./uses.ts";

export const KEEP_THE_DISK = "To keep the boot disk, first apply boot_disk.auto_delete = false on its own.";

const refuse = ({ root }: Scope, detail: string, path: Path) => [
  error(`VM "${asText(root.name)}" cannot be replaced`, detail, path),
];

export const checkNewVm = (scope: Scope, losses: readonly Loss[]): Diagnostic[] => [
  ...checkSourceSize(scope, ["boot_disk", "initialize_params"]),
  ...checkIps(scope),
  ...checkBootDisk(scope, losses),
];

function checkBootDisk(scope: Scope, losses: readonly Loss[]): Diagnostic[] {
  const vm = scope.root;
  const old = losses.find(({ kind }) => kind === "bootDisk");
  if (old && at(vm, "boot_disk", "auto_delete") === false) {
    const detail = `The config says to keep the boot disk, but the old VM is still set to delete it. ${KEEP_THE_DISK}`;
    return refuse(scope, detail, ["boot_disk"]);
  }
  if (at(vm, "boot_disk", "source") !== SERVER_PICKS) return [];
  // A new boot disk is named after its VM.
  const disk = String(diskLink.canonical?.(knownText(vm.name), enter(scope, "boot_disk")));
  if (old?.id === disk || !lookUp(disk, scope)) return [];
  const detail =
    `The disk ${lastSegment(disk)} stays, so the new VM cannot make its own of that name: the API would reuse the old ` +
    "disk or refuse, after the old VM is gone. Rename the VM, or boot it from boot_disk.source.";
  return refuse(scope, detail, ["boot_disk"]);
}

function checkIps(scope: Scope): Diagnostic[] {
  const vm = scope.root;
  const outside = asList(vm.network_interface).flatMap((nic, index) => {
    const [ip, path] = [textAt(nic, "network_ip"), ["network_interface", index, "network_ip"]];
    const range = ip && rangeWithout(ip, subnetworkOf(scope, index) ?? "", scope);
    return range ? refuse(scope, `${showPath(path)} is ${ip}, outside the subnetwork's range ${range}.`, path) : [];
  });
  const otherTier = externalIpsOf(vm).flatMap(({ ip, path }) => {
    const tierPath = [...path.slice(0, -1), "network_tier"];
    const wanted = textAt(vm, ...tierPath).toUpperCase();
    const reserved = ip && wanted ? asText(reservationFor(ip, "", scope)?.networkTier) : "";
    if (!reserved || reserved === wanted) return [];
    return refuse(
      scope,
      `${showPath(tierPath)} is ${wanted}, and the reserved address has the tier ${reserved}.`,
      tierPath,
    );
  });
  return [...outside, ...otherTier];
}

import type { Resource } from "../../core/declare/resource.ts";
import { error } from "../../core/diagnostic.ts";
import { enter, knownText, type Scope } from "../../core/scope.ts";
import { type Attributes, asList, asText, at, SERVER_PICKS, textAt } from "../../core/value.ts";
import { SUPPLIED_KEY_ADVICE } from "../../google/kinds/keys.ts";
import { addressOfLink, diskLink, relativePath } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";
import { disksOf, suppliedKeyOf } from "./disk-keys.ts";
import { externalIpsOf } from "./external-ips.ts";

const KEEP_THE_DISK = "To keep the boot disk, first apply boot_disk.auto_delete = false on its own.";
const bootDiskGoes = (vm: Attributes) => at(vm, "boot_disk", "auto_delete") === true;

/** Other tools can attach a disk with auto-delete, which state does not show. */
function dataDisksThatGo({ root, world }: Scope): string[] {
  const answer = asList(root.attached_disk).length > 0 ? world.ask(addressOfLink(asText(root.id))) : undefined;
  return asList(answer?.status === "found" ? answer.body.disks : null)
    .filter((disk) => at(disk, "autoDelete") && !at(disk, "boot") && at(disk, "source"))
    .map((disk) => lastSegment(textAt(disk, "source")));
}

/** What deleting a VM and creating it again means. */
export const replacement: Pick<
  Resource,
  "loses" | "takes" | "keepAdvice" | "adviseOnReplacement" | "checkReplacement"
> = {
  loses: (vm, scope) => [
    ...(bootDiskGoes(vm) ? [`the boot disk ${lastSegment(textAt(vm, "boot_disk", "source"))} and all data on it`] : []),
    ...(scope ? dataDisksThatGo(scope) : []).map(
      (disk) => `the disk ${disk} and all data on it, as it has auto-delete`,
    ),
    ...(asList(vm.scratch_disk).length > 0 ? ["all data on its local SSDs"] : []),
    ...externalIpsOf(vm).flatMap(({ ip }) => (ip ? [`the external IP ${ip}, unless it is reserved`] : [])),
    "whatever runs on it",
  ],
  takes: ({ root }) => (bootDiskGoes(root) ? [relativePath(textAt(root, "boot_disk", "source"))] : []),
  keepAdvice: KEEP_THE_DISK,
  adviseOnReplacement: (vm) => (disksOf(vm).some(suppliedKeyOf) ? [SUPPLIED_KEY_ADVICE] : []),

  checkReplacement(scope, { takes }) {
    const { root: vm, world } = scope;
    const refuse = (detail: string) => [error(`VM "${asText(vm.name)}" cannot be replaced`, detail, ["boot_disk"])];
    if (takes.length > 0 && at(vm, "boot_disk", "auto_delete") === false) {
      return refuse(
        `The config says to keep the boot disk, but the old VM is still set to delete it. ${KEEP_THE_DISK}`,
      );
    }
    if (at(vm, "boot_disk", "source") !== SERVER_PICKS) return [];
    // A new boot disk is named after its VM.
    const disk = String(diskLink.canonical?.(knownText(vm.name), enter(scope, "boot_disk")));
    if (takes.includes(disk) || world.ask(addressOfLink(disk)).status !== "found") return [];
    return refuse(
      `The disk ${lastSegment(disk)} stays, so the new VM cannot make its own of that name: the API would reuse the old ` +
        "disk or refuse, after the old VM is gone. Rename the VM, or boot it from boot_disk.source.",
    );
  },
};

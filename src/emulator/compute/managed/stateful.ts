/** The disks and addresses that outlive a member's VM. */
import { nameOf } from "../../world.ts";
import { addresses } from "../addresses.ts";
import { create } from "../collection.ts";
import { ipIn, keys } from "../index-keys.ts";
import { linkTo, pathOf, projectOf, regionOf } from "../paths.ts";
import type { Disk, Instance, Nic } from "../shapes.ts";
import { discard, same, save } from "../store.ts";
import { type Fleet, type Member, subjectAt } from "./fleet.ts";
import type { PreservedState } from "./shapes.ts";

/** Returns the link of the address that reserves the interface's IP, which it makes if there is none. */
function reserve({ world }: Fleet, vm: string, nic: Nic, isInternal: boolean): string | undefined {
  const address = isInternal ? nic.networkIP : nic.accessConfigs?.[0]?.natIP;
  if (!address) return undefined;
  const [reserved] = world.find(keys.reservationOf(ipIn(isInternal ? nic.subnetwork : undefined, address)));
  if (reserved) return linkTo(reserved);
  const name = `${nameOf(vm).slice(0, 45)}-${nic.name}-${world.next("stateful address")}`;
  const path = `projects/${projectOf(vm)}/regions/${regionOf(vm)}/addresses/${name}`;
  const kind = isInternal
    ? { addressType: "INTERNAL" as const, subnetwork: nic.subnetwork }
    : { networkTier: nic.accessConfigs?.[0]?.networkTier };
  create(addresses, subjectAt(world, path), { address, ...kind });
  return linkTo(path);
}

/** Applies the stateful policy to a VM, which disrupts nothing. */
export function preserve(fleet: Fleet, member: Member): void {
  const rules = fleet.group.statefulPolicy?.preservedState;
  const before = fleet.world.get<Instance>(member.vm);
  if (!before || !(rules || member.kept)) return;
  const own = member.recipe.own;
  const ips = (kind: "internalIPs" | "externalIPs") =>
    (before.networkInterfaces ?? []).flatMap((nic) => {
      const rule = rules?.[kind]?.[nic.name ?? ""];
      const address = rule && !own?.[kind]?.[nic.name ?? ""] && reserve(fleet, member.vm, nic, kind === "internalIPs");
      return address ? [[nic.name, { ...rule, ipAddress: { address } }]] : [];
    });
  const vm = structuredClone(before);
  const fromTemplate = fleet.ledger.templates[member.recipe.template]?.properties?.disks;
  const disks = (vm.disks ?? []).flatMap((disk) => {
    const { deviceName = "", source, mode } = disk;
    const rule = rules?.disks?.[deviceName];
    if (own?.disks?.[deviceName] || !source) return [];
    if (rule || member.kept?.disks?.[deviceName])
      disk.autoDelete = !rule && (fromTemplate?.find((other) => other.deviceName === deviceName)?.autoDelete ?? false);
    return rule ? [[deviceName, { ...rule, source, mode }]] : [];
  });
  const kinds = Object.entries({ disks, internalIPs: ips("internalIPs"), externalIPs: ips("externalIPs") }).filter(
    ([, entries]) => entries.length > 0,
  );
  member.kept =
    kinds.length > 0
      ? Object.fromEntries(kinds.map(([kind, entries]) => [kind, Object.fromEntries(entries)]))
      : undefined;
  if (!same(vm, before)) save(fleet.world, member.vm, vm);
}

/** Deletes what was to be kept only until the member is deleted for good. */
export function release({ world }: Fleet, member: Member): void {
  const heldIn = ({ disks, internalIPs, externalIPs }: PreservedState = {}) => [
    ...Object.values(disks ?? {}).map(({ autoDelete, source }) => ({ autoDelete, link: source })),
    ...[internalIPs, externalIPs].flatMap((ips) =>
      Object.values(ips ?? {}).map(({ autoDelete, ipAddress }) => ({ autoDelete, link: ipAddress?.address })),
    ),
  ];
  for (const { autoDelete, link } of [member.kept, member.recipe.own].flatMap((state) => heldIn(state))) {
    if (autoDelete === "ON_PERMANENT_INSTANCE_DELETION" && link && !world.get<Disk>(pathOf(link))?.users)
      discard(world, pathOf(link));
  }
}

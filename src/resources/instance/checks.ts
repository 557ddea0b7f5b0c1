import {
  asText,
  blocksOf,
  type Diagnostic,
  error,
  type FieldPath,
  fieldsOf,
  ifKnown,
  invalid,
  isEmpty,
  itemsOf,
  SERVER_PICKS,
  type Site,
  warning,
} from "../../core/declare/index.ts";
import { diskLink, parseReference } from "../../google/kinds/link.ts";
import { labelOf, regionOfLocation, zoneOf } from "../../google/place.ts";
import { neighbourAt } from "../../google/uses.ts";
import { atMostOne, isGiven } from "../../parts/common/checks.ts";
import { checkCommands } from "../../parts/common/safeguards.ts";
import { checkSettings } from "../../parts/instance/checks.ts";
import type { KeyedDisk } from "../../parts/instance/disk-keys.ts";
import { type Vm, vmField } from "./fields.ts";
import { checkRolloutLabel } from "./rollout/groups.ts";
import { existingDisks } from "./uses.ts";

const oneKeyAtMost = (disk: KeyedDisk, where: FieldPath) =>
  atMostOne(disk, ["disk_encryption_key_raw", "disk_encryption_key_rsa", "kms_key_self_link"], where);

export function checkVmConfig(vm: Vm): Diagnostic[] {
  const problems = [
    ...checkSettings(vm),
    ...checkCommands(vm),
    ...oneKeyAtMost(fieldsOf(vm.boot_disk), vmField("boot_disk")),
    ...blocksOf(vm.attached_disk).flatMap((disk, index) => oneKeyAtMost(disk, vmField("attached_disk", index))),
  ];
  for (const [index, nic] of blocksOf(vm.network_interface).entries()) {
    const needs = (name: "security_policy" | "enable_vpc_scoped_dns" | "alias_ipv6_range", what: string) =>
      error(`Invalid ${name}`, `It needs ${what} on the same interface.`, vmField("network_interface", index, name));
    if (isGiven(nic.security_policy) && isEmpty(nic.access_config) && isEmpty(nic.ipv6_access_config)) {
      problems.push(needs("security_policy", "an access_config or an ipv6_access_config"));
    }
    if (isGiven(nic.alias_ipv6_range) && asText(nic.stack_type).toUpperCase() === "IPV4_ONLY") {
      problems.push(needs("alias_ipv6_range", "a stack_type with IPv6"));
    }
    if (nic.enable_vpc_scoped_dns === true && isEmpty(nic.network_attachment)) {
      problems.push(needs("enable_vpc_scoped_dns", "a network_attachment"));
    }
  }
  return problems;
}

export function checkVmPlan(site: Site<Vm>, prior: Vm | null, { needsSource = true } = {}): Diagnostic[] {
  const vm = site.owner;
  // An imported VM has both a source and parameters, so some checks hold only for a new one.
  const problems = [
    ...checkAttachments(site),
    ...announceForce(site),
    ...checkRolloutLabel(vm),
    ...(prior ? [] : checkCreation(vm, needsSource)),
  ];
  const migrates = asText(fieldsOf(vm.scheduling).on_host_maintenance).toUpperCase() === "MIGRATE";
  if (itemsOf(vm.guest_accelerator).length > 0 && migrates) {
    const detail = 'A VM with GPUs cannot be migrated. Set scheduling.on_host_maintenance = "TERMINATE".';
    problems.push(error("GPUs need another maintenance policy", detail, vmField("guest_accelerator")));
  }
  return problems;
}

const FOR_SPOT = [
  ["preemptible", true],
  ["automatic_restart", false],
] as const;

function checkCreation(vm: Vm, needsSource: boolean): Diagnostic[] {
  const [boot, settings] = [fieldsOf(vm.boot_disk), fieldsOf(vm.scheduling)];
  const problems = [
    ...atMostOne(boot, ["source", "initialize_params"], vmField("boot_disk")),
    ...atMostOne(fieldsOf(boot.initialize_params), ["image", "snapshot"], vmField("boot_disk", "initialize_params")),
  ];
  if (needsSource && boot.source === SERVER_PICKS && boot.initialize_params === SERVER_PICKS) {
    problems.push(
      error(
        "The boot disk has no source",
        "Set boot_disk.source or boot_disk.initialize_params.",
        vmField("boot_disk"),
      ),
    );
  }
  if (asText(settings.provisioning_model).toUpperCase() !== "SPOT") return problems;
  const wrong = FOR_SPOT.filter(([name, needed]) => settings[name] === !needed);
  return [
    ...problems,
    ...wrong.map(([name, needed]) => invalid(vmField("scheduling", name), String(!needed), `${needed} for a Spot VM`)),
  ];
}

function checkAttachments(site: Site<Vm>): Diagnostic[] {
  const seen = new Set<string>();
  return blocksOf(site.owner.attached_disk).flatMap((disk, index) => {
    const source = asText(disk.source);
    const [full, zone] = ifKnown(() => [diskLink.expand(source, site), zoneOf(site.owner)]) ?? [];
    if (!source || !full) return [];
    const { within, location } = parseReference(full) ?? {};
    const isElsewhere = location !== (within === "zones" ? zone : regionOfLocation(zone ?? ""));
    const expected = seen.has(full) ? "each disk once" : isElsewhere && `a disk in ${zone}`;
    seen.add(full);
    return expected ? [invalid(vmField("attached_disk", index, "source"), JSON.stringify(source), expected)] : [];
  });
}

/** Only the disk is asked who has it: force is for when the other VM's zone does not answer. */
function announceForce(site: Site<Vm>): Diagnostic[] {
  const { name, zone } = site.owner;
  const isThisVm = (user: string) => {
    const other = parseReference(user);
    return other?.name === name && other?.location === ifKnown(() => zoneOf({ zone }));
  };
  return existingDisks(site, ({ force_attach }) => force_attach === true).flatMap(({ disk, where }) => {
    const users = disk.users ?? [];
    if (disk.accessMode?.endsWith("_MANY") || users.some(isThisVm)) return [];
    const detail =
      "force_attach does not wait for that VM to let go, and that VM's max_disruption does not stop it. " +
      "If its config still names the disk, remove it there, or its next apply tries to attach the disk again.";
    return users.map((user) =>
      warning(`VM ${labelOf(site.owner)} takes disk ${disk.name} from ${neighbourAt(user).title}`, detail, where),
    );
  });
}

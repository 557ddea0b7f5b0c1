import { type Diagnostic, error } from "../../core/diagnostic.ts";
import { ifKnown, type Scope } from "../../core/scope.ts";
import { invalid } from "../../core/validate.ts";
import {
  type Attributes,
  asList,
  asObject,
  at,
  isEmpty,
  isUnknown,
  type Path,
  SERVER_PICKS,
  showPath,
  textAt,
  type Value,
} from "../../core/value.ts";
import { diskLink, parseReference } from "../../google/kinds/link.ts";
import { zoneOf } from "../../google/place.ts";
import { checkMetadataSize, SCRIPT_KEY } from "./metadata.ts";

const isGiven = (value: Value | undefined) => !isEmpty(value) && !isUnknown(value);

/** An error if more than one of these fields is set. */
export function atMostOne(owner: Value | undefined, parent: Path, names: string[]): Diagnostic[] {
  const given = names.filter((name) => isGiven(at(owner, name))).map((name) => [...parent, name]);
  return given.length < 2
    ? []
    : [error("Conflicting arguments", `Set only one of ${given.map(showPath).join(" and ")}.`, given[1])];
}

const KEYS = ["disk_encryption_key_raw", "disk_encryption_key_rsa", "kms_key_self_link"];

export function checkConfig(vm: Attributes): Diagnostic[] {
  const problems = [
    ...checkMetadataSize(vm),
    ...atMostOne(vm.boot_disk, ["boot_disk"], KEYS),
    ...asList(vm.attached_disk).flatMap((disk, index) => atMostOne(disk, ["attached_disk", index], KEYS)),
  ];
  for (const [index, gpu] of asList(vm.guest_accelerator).entries()) {
    if (at(gpu, "type") !== "" || !isGiven(at(gpu, "count"))) continue;
    problems.push(
      invalid(["guest_accelerator", index, "type"], '""', "a model, such as nvidia-tesla-t4, or a count of 0"),
    );
  }
  if (isGiven(vm.metadata_startup_script) && isGiven(at(vm.metadata, SCRIPT_KEY))) {
    const detail = `Set only one of metadata_startup_script and metadata["${SCRIPT_KEY}"].`;
    problems.push(error("Conflicting arguments", detail, ["metadata_startup_script"]));
  }
  const { type, specific_reservation: reservation } = asObject(vm.reservation_affinity);
  if (
    typeof type === "string" &&
    !isUnknown(reservation) &&
    (type.toUpperCase() === "SPECIFIC_RESERVATION") !== isGiven(reservation)
  ) {
    const detail = `The type is ${type}. Give specific_reservation with SPECIFIC_RESERVATION, and with no other type.`;
    problems.push(error("Invalid reservation_affinity", detail, ["reservation_affinity"]));
  }
  return problems;
}

export function checkPlan(scope: Scope, prior: Attributes | null): Diagnostic[] {
  const vm = scope.root;
  const problems = checkAttachments(scope);
  // An imported VM has both a source and parameters, so these hold only for a new one.
  if (!prior) {
    problems.push(
      ...atMostOne(vm.boot_disk, ["boot_disk"], ["source", "initialize_params"]),
      ...atMostOne(at(vm.boot_disk, "initialize_params"), ["boot_disk", "initialize_params"], ["image", "snapshot"]),
      ...checkNewVm(scope),
    );
  }
  if (
    asList(vm.guest_accelerator).length > 0 &&
    textAt(vm, "scheduling", "on_host_maintenance").toUpperCase() === "MIGRATE"
  ) {
    const detail = 'A VM with GPUs cannot be migrated. Set scheduling.on_host_maintenance = "TERMINATE".';
    problems.push(error("GPUs need another maintenance policy", detail, ["guest_accelerator"]));
  }
  return problems;
}

function checkNewVm({ root: vm }: Scope): Diagnostic[] {
  const problems: Diagnostic[] = [];
  if (["source", "initialize_params"].every((name) => at(vm.boot_disk, name) === SERVER_PICKS)) {
    problems.push(
      error("The boot disk has no source", "Set boot_disk.source or boot_disk.initialize_params.", ["boot_disk"]),
    );
  }
  if (textAt(vm.scheduling, "provisioning_model").toUpperCase() === "SPOT") {
    const wrong = Object.entries({ preemptible: false, automatic_restart: true }).filter(
      ([name, value]) => at(vm.scheduling, name) === value,
    );
    problems.push(
      ...wrong.map(([name, value]) => invalid(["scheduling", name], String(value), `${!value} for a Spot VM`)),
    );
  }
  return problems;
}

function checkAttachments(scope: Scope): Diagnostic[] {
  const seen = new Set<string>();
  return asList(scope.root.attached_disk).flatMap((disk, index) => {
    const source = textAt(disk, "source");
    const [link, zone] = ifKnown(() => [diskLink.expand(source, scope), zoneOf(scope.root)]) ?? [];
    if (!source || !link) return [];
    const { within, location } = parseReference(link) ?? {};
    const expected = seen.has(link) ? "each disk once" : within === "zones" && location !== zone && `a disk in ${zone}`;
    seen.add(link);
    return expected ? [invalid(["attached_disk", index, "source"], JSON.stringify(source), expected)] : [];
  });
}

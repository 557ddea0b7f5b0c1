import {
  blocksOf,
  type Diagnostic,
  entryOf,
  error,
  fieldsOf,
  invalid,
  isUnknown,
  pathsIn,
  type State,
} from "../../core/declare/index.ts";
import { isGiven } from "../common/checks.ts";
import type { machineFields } from "./machine.ts";
import { checkMetadataSize, SCRIPT_KEY, type WithMetadata } from "./metadata.ts";

type Settings = WithMetadata & Pick<State<typeof machineFields>, "guest_accelerator" | "reservation_affinity">;
const vmField = pathsIn<Settings>();

/** The rules that hold for a VM's config and for a template's alike. */
export function checkSettings(vm: Settings): Diagnostic[] {
  const problems = checkMetadataSize(vm);
  for (const [index, gpu] of blocksOf(vm.guest_accelerator).entries()) {
    if (gpu.type !== "" || !isGiven(gpu.count)) continue;
    problems.push(
      invalid(vmField("guest_accelerator", index, "type"), '""', "a model, such as nvidia-tesla-t4, or a count of 0"),
    );
  }
  if (isGiven(vm.metadata_startup_script) && isGiven(entryOf(vm.metadata, SCRIPT_KEY))) {
    const detail = `Set only one of metadata_startup_script and metadata["${SCRIPT_KEY}"].`;
    problems.push(error("Conflicting arguments", detail, vmField("metadata_startup_script")));
  }
  const { type, specific_reservation: reservation } = fieldsOf(vm.reservation_affinity);
  if (
    typeof type === "string" &&
    !isUnknown(reservation) &&
    (type.toUpperCase() === "SPECIFIC_RESERVATION") !== isGiven(reservation)
  ) {
    const detail = `The type is ${type}. Give specific_reservation with SPECIFIC_RESERVATION, and with no other type.`;
    problems.push(error("Invalid reservation_affinity", detail, vmField("reservation_affinity")));
  }
  return problems;
}

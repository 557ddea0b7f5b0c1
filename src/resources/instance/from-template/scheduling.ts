import { asText, fieldsOf, filterKeys, isUnknown } from "../../../core/declare/index.ts";
import type { Vm } from "../fields.ts";

/** What follows from an override of the provisioning model. The API takes no other values beside it. */
export function impliedBy(scheduling: Vm["scheduling"]) {
  const { provisioning_model, preemptible } = fieldsOf(scheduling);
  const model = asText(provisioning_model).toUpperCase();
  if (model === "SPOT" || preemptible === true)
    return { preemptible: true, automatic_restart: false, on_host_maintenance: "TERMINATE" };
  return model === "STANDARD" ? { preemptible: false } : {};
}

/** A template's settings, as far as the config's `scheduling` lets them count. */
export function under(config: Vm, settings: Partial<Vm>, vm: Vm): Partial<Vm> {
  const { scheduling } = settings;
  if (!scheduling || isUnknown(scheduling)) return settings;
  const implied = impliedBy(config.scheduling);
  const { provisioning_model: model, max_run_duration, termination_time } = { ...scheduling };
  const isLimited = [max_run_duration, termination_time].some(Boolean);
  const preemptible = implied.preemptible ?? fieldsOf(config.scheduling).preemptible;
  const isSpot = fieldsOf(vm.scheduling).provisioning_model === "SPOT";
  const overruled =
    preemptible === false && model === "SPOT"
      ? { provisioning_model: "STANDARD", ...(!isLimited && { instance_termination_action: null }) }
      : preemptible === true && model === "STANDARD" && { provisioning_model: isSpot ? "SPOT" : null };
  return { ...settings, scheduling: { ...scheduling, ...implied, ...overruled } };
}

/** `scheduling` with what it implies in place of what it leaves out. */
export function withImplied(scheduling: Vm["scheduling"]): Vm["scheduling"] {
  if (!scheduling || isUnknown(scheduling)) return scheduling;
  const given: Record<string, unknown> = scheduling;
  return {
    ...scheduling,
    ...filterKeys<unknown>(impliedBy(scheduling), (name) => given[name] == null || given[name] === ""),
  };
}

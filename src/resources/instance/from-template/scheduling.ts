import { asText, fieldsOf, filterKeys, isUnknown } from "../../../core/declare/index.ts";
import type { Vm } from "../fields.ts";

/** What follows from an override of the provisioning model. The API takes no other values beside it. */
function impliedBy(scheduling: Vm["scheduling"]) {
  const { provisioning_model, preemptible } = fieldsOf(scheduling);
  const model = asText(provisioning_model).toUpperCase();
  if (model === "SPOT" || preemptible === true)
    return { preemptible: true, automatic_restart: false, on_host_maintenance: "TERMINATE" };
  return model === "STANDARD" ? { preemptible: false } : {};
}

/** A template's settings, as far as the config's `scheduling` lets them count. */
export function under(config: Vm, settings: Partial<Vm>): Partial<Vm> {
  const { scheduling } = settings;
  if (!scheduling || isUnknown(scheduling)) return settings;
  return { ...settings, scheduling: { ...scheduling, ...impliedBy(config.scheduling) } };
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

// Where the major versions of hashicorp/google read the same config differently. In drop-in mode the upstream's
// reading holds, so that installing Steady changes the meaning of no config.
import type { Field } from "../../core/declare/field.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { applyRule } from "../../core/declare/unset.ts";
import { asList, at, type Value } from "../../core/value.ts";

export const OLDEST_MAJOR = 7;
/** The declarations follow this one, and a later one is taken to behave like it. */
export const NEWEST_MAJOR = 8;

export const majorOf = (version: string): number => Number.parseInt(version, 10);

export function underRelease(version: string, resource: Resource): Resource {
  const gpus =
    resource.type.startsWith("google_compute_instance") && resource.power && resource.fields.guest_accelerator;
  if (!gpus || majorOf(version) >= 8) return resource;
  return { ...resource, fields: { ...resource.fields, guest_accelerator: ignoringZeroCount(gpus) } };
}

const isLoneZero = (gpus: Value | undefined) => asList(gpus).length === 1 && at(gpus, 0, "count") === 0;

/** Before 8.0, a VM whose only `guest_accelerator` block has `count = 0` keeps the GPUs that it has. */
function ignoringZeroCount(field: Field): Field {
  return {
    ...field,
    tidy: (gpus, scope) => (isLoneZero(gpus) ? null : (field.tidy?.(gpus, scope) ?? gpus)),
    unset: {
      ...field.unset,
      reset: (site, prior) =>
        isLoneZero(site.owner.guest_accelerator) ? prior?.guest_accelerator : applyRule(field.unset.reset, site, prior),
    },
  };
}

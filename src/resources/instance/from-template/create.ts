// The insert names the template, so the VM gets all of it, also what Steady does not model. The body has the overrides.
import {
  asText,
  type Call,
  InputError,
  isEmpty,
  mapValues,
  recordOf,
  type Site,
  type Work,
} from "../../../core/declare/index.ts";
import { catalogued, diskLink, policyLink } from "../../../google/kinds/link.ts";
import type { AttachedDisk, Instance } from "../../../google/types.ts";
import { insertInto } from "../../../parts/common/collection.ts";
import type { Properties } from "../../../parts/template/preview.ts";
import { hides, type VmFromTemplate } from "./basis.ts";
import { DISK_ARGUMENTS, disksFor } from "./disks.ts";
import { findTemplate } from "./template.ts";

/** A template holds names where a VM's request needs links. */
function placed({ index: _, source, initializeParams: params, ...disk }: AttachedDisk, site: Site): AttachedDisk {
  return {
    ...disk,
    source: source ? diskLink.expand(source, site) : undefined,
    initializeParams: params && {
      ...params,
      diskType: params.diskType ? catalogued("diskTypes").expand(params.diskType, site) : undefined,
      resourcePolicies: params.resourcePolicies?.map((policy) => policyLink.expand(policy, site)),
    },
  };
}

function overridden(disk: AttachedDisk, own: AttachedDisk = {}): AttachedDisk {
  const initializeParams = disk.initializeParams && { ...disk.initializeParams, ...own.initializeParams };
  return { ...disk, ...own, initializeParams: initializeParams ?? own.initializeParams };
}

/**
 * All disks share one list, so an override of one kind must bring the template's other kinds along. The order is
 * hashicorp/google's, as the names of new disks follow from it.
 */
function allDisks(request: Instance, template: Properties, config: VmFromTemplate, site: Site): AttachedDisk[] {
  return DISK_ARGUMENTS.flatMap((name) => {
    const own = disksFor(name, request);
    if (hides(name, config)) return own;
    const [settings] = name === "boot_disk" ? own : [];
    return disksFor(name, template).map((disk) => overridden(placed(disk, site), settings));
  });
}

export function createFromTemplate(work: Work<VmFromTemplate, Instance>, config: VmFromTemplate): Call<unknown> {
  const { want, after: site } = work;
  const link = asText(want.source_instance_template);
  const found = findTemplate(link, site);
  if (typeof found === "string")
    throw new InputError(`Cannot read the template "${link}"`, found, work.path("source_instance_template"));
  const [id, { properties = {} }] = found;
  const labels = mapValues(recordOf(want.terraform_labels), asText);
  const insert = insertInto<Instance>(
    work,
    ({ request }): Instance => ({
      ...request,
      labels: isEmpty(labels) ? undefined : labels,
      disks: allDisks(request, properties, config, site),
      // A count of zero overrides the template's GPUs with none.
      guestAccelerators: request.guestAccelerators ?? (Array.isArray(want.guest_accelerator) ? [] : undefined),
    }),
  );
  return { ...insert, query: { sourceInstanceTemplate: id } };
}

/** From a template's link to the request for a VM. */
import { merged } from "../../merge-patch.ts";
import { nameOf, parentOf } from "../../world.ts";
import { keys } from "../index-keys.ts";
import { regionOf, scopeOf } from "../paths.ts";
import { checkSameRegion, lookUp, resolve, type Subject } from "../references.ts";
import type { Instance } from "../shapes.ts";
import type { Properties, Template } from "./shapes.ts";

/** A link may hold the template's id in place of its name, or after it as `?uniqueId=`. */
export function templateAt(subject: Subject, field: string, link: string): [string, Template] {
  const [named, uniqueId] = link.split("?uniqueId=");
  const path = resolve(subject, field, named, "instanceTemplates");
  const id = uniqueId ?? nameOf(path);
  const byId = subject.world.find(keys.id(id)).find((found) => parentOf(found) === parentOf(path));
  const found = lookUp<Template>(subject, field, byId ?? `${parentOf(path)}/${id}`, "instanceTemplates");
  if (found[1].region) checkSameRegion(subject, field, found[0]);
  return found;
}

/** A template has no zone, so it holds bare names where a VM holds links. */
export function requestFrom(properties: Properties, vm: string): Instance {
  const { resourceManagerTags, shieldedVmConfig, scheduling = {}, ...base } = properties;
  // A VM of the emulator has neither.
  const { locationHint: _hint, exposeHostTopology: _topology, ...schedule } = scheduling;
  const region = `regions/${regionOf(vm)}`;
  const placed = (collection: string, name: string | undefined, scope = scopeOf(vm)) =>
    name && !name.includes("/") ? `${scope}/${collection}/${name}` : name;
  const policies = (names: string[] | undefined) =>
    names?.flatMap((name) => placed("resourcePolicies", name, region) ?? []);
  return structuredClone({
    ...base,
    params: { resourceManagerTags },
    scheduling: schedule,
    shieldedInstanceConfig: base.shieldedInstanceConfig ?? shieldedVmConfig,
    machineType: placed("machineTypes", base.machineType),
    resourcePolicies: policies(base.resourcePolicies),
    guestAccelerators: base.guestAccelerators?.map((card) => ({
      ...card,
      acceleratorType: placed("acceleratorTypes", card.acceleratorType),
    })),
    networkInterfaces: base.networkInterfaces?.map((nic) => ({ ...nic, name: undefined })),
    disks: base.disks?.map(({ initializeParams, ...disk }) => {
      const { onUpdateAction: _, guestOsFeatures = [], ...params } = initializeParams ?? {};
      return {
        ...disk,
        source: placed("disks", disk.source),
        guestOsFeatures: [...(disk.guestOsFeatures ?? []), ...guestOsFeatures],
        initializeParams: initializeParams && {
          ...params,
          diskType: placed("diskTypes", params.diskType),
          resourcePolicies: policies(params.resourcePolicies),
        },
      };
    }),
  });
}

/** The request is a merge patch on the template, so an empty `metadata` or `tags` leaves the template's. */
export function withTemplate(request: Instance, subject: Subject): Instance {
  const link = subject.query.sourceInstanceTemplate;
  if (!link) return request;
  const [, { properties = {} }] = templateAt(subject, "sourceInstanceTemplate", link);
  const overrides = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== ""));
  return merged(requestFrom(properties, subject.path), overrides) as Instance;
}

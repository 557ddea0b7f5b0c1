/** Global instance templates, and the VMs made from them. */
import { invalid, required } from "../errors.ts";
import { type Infer, message, type Shape } from "../shape.ts";
import { nameOf, parentOf } from "../world.ts";
import type { Collection } from "./collection.ts";
import { keys } from "./index-keys.ts";
import { findMachineType } from "./machine-types.ts";
import { linkTo, regionOf, scopeOf } from "./paths.ts";
import { lookUp, resolve, type Subject } from "./references.ts";
import { Instance, identityFields } from "./shapes.ts";

const PROPERTIES = [
  ..."advancedMachineFeatures canIpForward confidentialInstanceConfig description disks guestAccelerators".split(" "),
  ..."keyRevocationActionType labels machineType metadata minCpuPlatform networkInterfaces".split(" "),
  ..."networkPerformanceConfig privateIpv6GoogleAccess reservationAffinity resourcePolicies scheduling".split(" "),
  ..."serviceAccounts shieldedInstanceConfig tags".split(" "),
];
const onlyProperties = message(Object.fromEntries(PROPERTIES.map((name) => [name, (value: unknown) => value])));
const properties: Shape<Instance> = (value, field) => Instance(onlyProperties(value, field) ?? null, field);

type Template = Infer<typeof Template>;
const Template = message({ ...identityFields, properties });

export const instanceTemplates: Collection<Template> = {
  name: "instanceTemplates",
  kind: "instanceTemplate",
  apis: { global: "instanceTemplates" },
  shape: Template,
  create(request, subject) {
    const given = required("resource.properties", request.properties);
    const machineType = required("resource.properties.machineType", given.machineType);
    if (!findMachineType(machineType)) {
      throw invalid("resource.properties.machineType", machineType, "Must be the name of a machine type.");
    }
    if (!given.disks?.length) throw invalid("resource.properties.disks", "", "At least one disk is required.");
    const linked = (link: string | undefined, collection: string) =>
      link ? linkTo(lookUp(subject, "resource.properties.networkInterfaces", link, collection)[0]) : undefined;
    const networkInterfaces = required("resource.properties.networkInterfaces", given.networkInterfaces).map(
      (nic, index) => ({
        ...nic,
        name: `nic${index}`,
        network: linked(nic.network, "networks"),
        subnetwork: linked(nic.subnetwork, "subnetworks"),
      }),
    );
    const disks = given.disks.map((disk, index) => ({ ...disk, index }));
    return { ...request, properties: { ...given, disks, networkInterfaces } };
  },
};

/** A link may hold the template's id in place of its name, or after it as `?uniqueId=`. */
function templateAt(subject: Subject, link: string): Template {
  const field = "sourceInstanceTemplate";
  const [named, uniqueId] = link.split("?uniqueId=");
  const path = resolve(subject, field, named, "instanceTemplates");
  const id = uniqueId ?? nameOf(path);
  const byId = subject.world.find(keys.id(id)).find((found) => parentOf(found) === parentOf(path));
  return lookUp<Template>(subject, field, byId ?? `${parentOf(path)}/${id}`, "instanceTemplates")[1];
}

/** A template has no zone, so it holds bare names where a VM holds links. The request's own fields win. */
export function withTemplate(request: Instance, subject: Subject): Instance {
  const link = subject.query.sourceInstanceTemplate;
  if (!link) return request;
  const { properties: base = {} } = templateAt(subject, link);
  const zone = scopeOf(subject.path);
  const placed = (collection: string, name: string | undefined, scope = zone) =>
    name && !name.includes("/") ? `${scope}/${collection}/${name}` : name;
  const policies = (names: string[] | undefined) =>
    names?.flatMap((name) => placed("resourcePolicies", name, `regions/${regionOf(subject.path)}`) ?? []);
  return structuredClone({
    ...base,
    machineType: placed("machineTypes", base.machineType),
    resourcePolicies: policies(base.resourcePolicies),
    guestAccelerators: base.guestAccelerators?.map((card) => ({
      ...card,
      acceleratorType: placed("acceleratorTypes", card.acceleratorType),
    })),
    networkInterfaces: base.networkInterfaces?.map((nic) => ({ ...nic, name: undefined })),
    disks: base.disks?.map(({ initializeParams: params, ...disk }) => ({
      ...disk,
      source: placed("disks", disk.source),
      initializeParams: params && {
        ...params,
        diskType: placed("diskTypes", params.diskType),
        resourcePolicies: policies(params.resourcePolicies),
      },
    })),
    ...Object.fromEntries(Object.entries(request).filter(([, value]) => value !== "")),
  });
}

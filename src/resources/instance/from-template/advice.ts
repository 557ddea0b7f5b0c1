// What the warning of a replacement says about the VM that is to follow.
import { asText, blocksOf, fieldsOf, isUnknown, type Site } from "../../../core/declare/index.ts";
import { image } from "../../../google/kinds/image.ts";
import { absenceOf, addressOfLink, lookUp, snapshotLink } from "../../../google/kinds/link.ts";
import { lastSegment } from "../../../google/place.ts";
import type { Instance } from "../../../google/types.ts";
import type { Properties } from "../../../parts/template/preview.ts";
import { hides, type VmFromTemplate } from "./basis.ts";
import { disksFor } from "./disks.ts";
import { impliedBy } from "./scheduling.ts";
import { foretoldTemplate, readTemplate } from "./template.ts";

/** Why the template could not make the boot disk, if it is to. */
export function lackOfBootSource(template: Properties, config: VmFromTemplate, site: Site): string | undefined {
  const [boot] = hides("boot_disk", config) ? [] : disksFor("boot_disk", template);
  const { sourceImage, sourceSnapshot } = boot?.initializeParams ?? {};
  if (sourceImage) return image.absent?.(sourceImage, site);
  return sourceSnapshot ? snapshotLink.absent?.(sourceSnapshot, site) : undefined;
}

/** This apply may yet create what a template of its own names, so these fail no plan. */
function missingIn(template: Properties, config: VmFromTemplate, site: Site): string[] {
  const subnetworks = (template.networkInterfaces ?? []).flatMap(({ subnetwork }) => subnetwork ?? []);
  // The config that is planned has the template's image, if that is new.
  const own = asText(fieldsOf(fieldsOf(config.boot_disk).initialize_params).image);
  const boot = own ? image.absent?.(own, site) : lackOfBootSource(template, config, site);
  return [boot, ...subnetworks.map((id) => absenceOf(addressOfLink(id), site))]
    .filter(Boolean)
    .map((lack) => `Unless this apply supplies what the new template lacks, no VM follows the old one. ${lack}`);
}

/** Templates without auto_delete rely on the API to take the disk that is there, so that fails no plan. */
function disksInTheWay(template: Properties, config: VmFromTemplate, site: Site<VmFromTemplate>): string[] {
  const { owner } = site;
  const names = (template.disks ?? []).flatMap(({ boot, source, type, initializeParams }, index) => {
    if (source || type === "SCRATCH" || (boot && fieldsOf(config.boot_disk).source)) return [];
    return [initializeParams?.diskName || (boot ? config.name : `${asText(config.name)}-${index}`)];
  });
  const { auto_delete, source } = fieldsOf(owner.boot_disk);
  const boot = lastSegment(asText(source));
  if (auto_delete === false && boot === config.name && !fieldsOf(config.boot_disk).source && !names.includes(boot))
    names.push(boot);
  const held = blocksOf(owner.attached_disk).length > 0 ? lookUp<Instance>(asText(owner.id), site)?.disks : undefined;
  const staying = [
    ...(auto_delete === false ? [boot] : []),
    ...(held ?? []).flatMap((disk) => (disk.boot || disk.autoDelete ? [] : [lastSegment(asText(disk.source))])),
  ];
  return staying
    .filter((disk) => names.includes(disk))
    .map((disk) =>
      disk === config.name
        ? `The disk ${disk} stays and has the new VM's name, so the API may boot that from it, and make no new disk.`
        : `The disk ${disk} stays and has the name of one that the template makes, so the API may use it as it is.`,
    );
}

/** The insert lays the override over the template's model, and cannot take that away. */
function clashOfModels({ scheduling }: Properties, config: VmFromTemplate): string[] {
  const { provisioning_model: own, preemptible } = { ...fieldsOf(config.scheduling), ...impliedBy(config.scheduling) };
  const model = scheduling?.provisioningModel;
  const clashes = model === "SPOT" ? preemptible === false : model === "STANDARD" && preemptible === true && !own;
  const risk = "so the API may refuse the new VM, once the old one is gone.";
  return clashes ? [`Its scheduling contradicts the template's provisioning model ${model}, ${risk}`] : [];
}

export function adviseOnSuccessor(old: Site<VmFromTemplate>, config: VmFromTemplate): string[] {
  const given = config.source_instance_template;
  const link = asText(isUnknown(given) ? old.owner.source_instance_template : given);
  const foretold = link ? foretoldTemplate(link, old) : undefined;
  const next = foretold ?? (asText(given) ? readTemplate(link, old) : "");
  const template = typeof next === "string" ? {} : next.contents;
  return [
    ...disksInTheWay(template, config, old),
    ...clashOfModels(template, config),
    ...(foretold ? missingIn(template, config, old) : []),
  ];
}

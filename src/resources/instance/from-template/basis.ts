// How a VM's config and its template combine, and which new templates only a new VM can follow.
import {
  asText,
  type Basis,
  entryOf,
  equal,
  fieldsOf,
  filterKeys,
  isEmpty,
  isUnknown,
  recordOf,
  SERVER_PICKS,
  type Site,
  showPath,
  withValueAt,
} from "../../../core/declare/index.ts";
import { SCRIPT_KEY, wholeMetadata } from "../../../parts/instance/metadata.ts";
import type { Properties } from "../../../parts/template/preview.ts";
import { type Vm, vmField } from "../fields.ts";
import { argumentOf, DISK_ARGUMENTS, disksFor, recipeOf } from "./disks.ts";
import { othersLabels } from "./labels.ts";
import { under } from "./scheduling.ts";
import { placeOfUnknown, settingsOfAll, unmodelledBetween } from "./settings.ts";
import { foretoldTemplate, idOfTemplate, isSameTemplate, readTemplate, type TemplateModel } from "./template.ts";

export type VmFromTemplate = Vm & { source_instance_template: Vm["name"] };

/** The API lays a request over the template as a JSON merge patch. So objects combine, and a list takes the other's place. */
export const LAYERED = [
  "scheduling",
  "shielded_instance_config",
  "advanced_machine_features",
  "confidential_instance_config",
] as const;
const COMBINING: readonly string[] = [...LAYERED, "effective_labels", "partner_metadata"];

export function hides(name: keyof VmFromTemplate, config: Vm & Partial<VmFromTemplate>): boolean {
  if (name === "metadata") return !isEmpty(config.metadata) || !isEmpty(config.metadata_startup_script);
  if (name === "params") return !isEmpty(fieldsOf(config.params).resource_manager_tags);
  if (name === "boot_disk") {
    const { source, initialize_params } = fieldsOf(config.boot_disk);
    const { image, snapshot } = fieldsOf(initialize_params);
    return [source, image, snapshot].some((value) => value && value !== SERVER_PICKS);
  }
  if (name === "service_account") {
    const { email, scopes } = fieldsOf(config.service_account);
    return !isEmpty(email) || !isEmpty(scopes);
  }
  return !COMBINING.includes(name) && (!isEmpty(config[name]) || config[name] === false);
}

/** The guest acts on these when it boots, and some only at its first boot. */
const RUNS_AT_BOOT =
  /^((windows-)?startup-script|sysprep-specialize-script)(-\w+)?$|^(user-data|gce-container-declaration)$/;

function changedScripts(was: Partial<Vm>[], now: Partial<Vm>, vm: Vm): string[] {
  if (isUnknown(now.metadata))
    return ["The new template's metadata is not known until apply, and may hold another startup script."];
  return Object.entries(recordOf(now.metadata)).flatMap(([key, script]) => {
    const stays = was.every(({ metadata }) => equal(entryOf(metadata, key), script));
    if (!RUNS_AT_BOOT.test(key) || isEmpty(script) || stays || script === entryOf(wholeMetadata(vm), key)) return [];
    return [`The new template's ${key} differs, or is not known until apply. Only a new VM runs it afresh.`];
  });
}

const withoutBlanks = (values: unknown[]) => values.map((value) => (isEmpty(value) ? null : value));
const newDataDisks = (properties: Properties) =>
  disksFor("attached_disk", properties).flatMap((disk) => (disk.source ? [] : [withoutBlanks(recipeOf(disk))]));

function changedDisks(olds: readonly Properties[], next: Properties, config: Vm, vm: Vm): string[] {
  const reasons: string[] = [];
  const made = newDataDisks(next);
  // Without an old template, the VM's own disks are taken for those that it made, if there are enough.
  const hasOthers =
    olds.length > 0
      ? olds.some((old) => !equal(newDataDisks(old), made))
      : disksFor("attached_disk", next).length > (Array.isArray(vm.attached_disk) ? vm.attached_disk.length : 0) &&
        made.length > 0;
  if (hasOthers && !hides("attached_disk", config))
    reasons.push("The new template makes other data disks, and those are made only with a VM.");
  const originOf = (properties: Properties) => {
    const [boot] = disksFor("boot_disk", properties);
    const { sourceImage, sourceSnapshot, diskName } = boot?.initializeParams ?? {};
    return withoutBlanks([boot?.source && !sourceImage && !sourceSnapshot ? "disk" : "", diskName]);
  };
  const [kind, name] = originOf(next);
  const isRemade = (old: Properties) => (originOf(old)[0] && !kind) || (!kind && originOf(old)[1] !== name);
  if (olds.some(isRemade) && !hides("boot_disk", config)) reasons.push("The new template makes another boot disk.");
  return reasons;
}

const TEMPLATE_FIRST = "To keep the VM where possible, apply the template first, with -target.";

/** The unknown arguments of the template that no argument of the VM can stand for. */
function unplaced({ contents, unknown = [] }: TemplateModel, config: Vm): string[] {
  const isHidden = ([name, index]: readonly unknown[]) => {
    const disk = contents.disks?.[Number(index)];
    return name === "disk" && (disk ? [argumentOf(disk)] : DISK_ARGUMENTS).every((one) => hides(one, config));
  };
  const open = unknown.filter(({ path }) => !placeOfUnknown(path, contents) && !isHidden(path));
  const names = open.map(({ path }) => showPath(path)).join(", ");
  return names ? [`The new template's ${names} is not known until apply. ${TEMPLATE_FIRST}`] : [];
}

const SIZE = vmField("boot_disk", "initialize_params", "size");
const bootParams = ({ boot_disk }: Partial<Vm>) => fieldsOf(fieldsOf(boot_disk).initialize_params);

/** A template that asks for no smaller disk than the last one is content with one that someone has grown further. */
function allowingForGrowth(was: Partial<Vm>[], now: Partial<Vm>, vm: Vm): Partial<Vm>[] {
  const [wanted, held] = [bootParams(now).size, bootParams(vm).size];
  if (typeof wanted !== "number" || typeof held !== "number" || held <= wanted) return was;
  return was.map((old) => (Number(bootParams(old).size ?? 0) < wanted ? withValueAt(old, SIZE, wanted) : old));
}

/** An apply cannot turn an update into a replacement. A swap for an unknown image makes a disk of any size. */
function mayShrink(now: Partial<Vm>, config: Vm): string[] {
  const { size, image } = bootParams(now);
  const isDecided = hides("boot_disk", config) || typeof bootParams(config).size === "number";
  if (!isUnknown(size) || isDecided || (config.swap_boot_disk === true && isUnknown(image))) return [];
  return [`The new template's boot disk size is not known until apply, and may be smaller. ${TEMPLATE_FIRST}`];
}

function compare(olds: readonly Properties[], next: TemplateModel, config: Vm, site: Site<Vm>) {
  const all = settingsOfAll(olds, next, site);
  const vm = site.owner;
  const now = under(config, all.now, vm);
  const was = allowingForGrowth(all.was, now, vm).map((old) => under(config, old, vm));
  const open = unplaced(next, config);
  const hasOtherTags = olds.length > 0 && was.some(({ params }) => !equal(params, now.params));
  const reasons = [
    ...open,
    ...mayShrink(now, config),
    ...(hides("metadata", config) ? [] : changedScripts(was, now, vm)),
    ...(open.length > 0 ? [] : changedDisks(olds, next.contents, config, vm)),
    // State holds only the tags of the config, so no update can add the template's to them.
    ...(hasOtherTags && hides("params", config) ? ["The new template has other Resource Manager tags."] : []),
  ];
  // A note has only what Steady models, and lacks some of what the API adds.
  const unmodelled = next.properties
    ? olds.flatMap((old) => unmodelledBetween(old, next.contents, (name) => hides(name, config), site))
    : [];
  // State does not hold the interface that the server picks, so nothing says whether a new disk's would differ.
  const dropsInterface =
    was.some(({ boot_disk }) => fieldsOf(boot_disk).interface) && !fieldsOf(now.boot_disk).interface;
  return { was, now, reasons, unmodelled: [...unmodelled, ...(dropsInterface ? ["boot_disk.interface"] : [])] };
}

function complete(config: VmFromTemplate, now: Partial<Vm> | undefined, prior: VmFromTemplate): VmFromTemplate {
  const ours = prior.terraform_labels;
  const all = config.effective_labels ?? prior.effective_labels;
  // State from a `google_compute_instance`, or from an old override, may hold the script apart from the other metadata.
  const script = asText(prior.metadata_startup_script);
  const losesScript =
    script && isEmpty(config.metadata_startup_script) && entryOf(config.metadata, SCRIPT_KEY) === script;
  return {
    ...config,
    effective_labels: othersLabels(all, now ? now.effective_labels : ours, ours),
    ...(losesScript && { metadata: filterKeys(recordOf(config.metadata), (key) => key !== SCRIPT_KEY) }),
  };
}

export const templateAsBasis: Basis<VmFromTemplate, TemplateModel> = {
  field: "source_instance_template",
  noun: "template",
  idOf: idOfTemplate,
  isSame: isSameTemplate,
  isKnownEarly: (link) => !link.includes("/"),
  read: readTemplate,
  foretold: foretoldTemplate,
  compare,
  hides,
  complete,
};

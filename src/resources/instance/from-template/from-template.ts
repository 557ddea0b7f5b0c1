// A VM whose config only overrides a template. All else is the plain VM's: its fields, methods and safeguards.
import {
  adapted,
  asText,
  type Diagnostic,
  type Difference,
  defer,
  defineBased,
  ifKnown,
  isEmpty,
  knownText,
  ownSetting,
  pathsIn,
  record,
  required,
  type Site,
  when,
} from "../../../core/declare/index.ts";
import type { InstanceWithDisk } from "../../../parts/instance/boot-disk.ts";
import { checkVmPlan } from "../checks.ts";
import { virtualMachine } from "../fields.ts";
import { instance } from "../instance.ts";
import { checkNewVm, refusal, vmReplacement } from "../replacement.ts";
import { adviseOnSuccessor, lackOfBootSource } from "./advice.ts";
import { LAYERED, templateAsBasis, type VmFromTemplate } from "./basis.ts";
import { createFromTemplate } from "./create.ts";
import { effectiveLabelsField } from "./labels.ts";
import { withImplied } from "./scheduling.ts";
import { CARRIED } from "./settings.ts";
import { foretoldTemplate, isSameTemplate, readTemplate, sourceTemplate, type TemplateModel } from "./template.ts";

const LINK = pathsIn<VmFromTemplate>()("source_instance_template");

/** What in the template would stop the new VM from being made, once the old one is gone. */
function checkTemplate(site: Site<VmFromTemplate>): Diagnostic[] {
  const link = asText(site.owner.source_instance_template);
  if (!link || foretoldTemplate(link, site)) return [];
  const found = readTemplate(link, site);
  const advice = "The old VM would be deleted first. If this apply is to create it, create it first, with -target.";
  if (typeof found === "string") return refusal(site, `Cannot read its template. ${found}\n${advice}`, LINK);
  const absence = lackOfBootSource(found.contents, site.owner, site);
  return absence ? refusal(site, `Its template cannot make the boot disk. ${absence}\n${advice}`, LINK) : [];
}

const { fields } = virtualMachine;
const isRespelt = ({ from, to, before }: Difference<string>) =>
  !isEmpty(from) && isSameTemplate(asText(from), knownText(to), before);

export const instanceFromTemplate = defineBased<VmFromTemplate, InstanceWithDisk, TemplateModel>(instance, {
  type: "google_compute_instance_from_template",
  doc: "A virtual machine whose settings come from an instance template, unless its own arguments override them.",
  version: 0,
  movesFrom: { [instance.type]: { version: instance.version } },
  basis: templateAsBasis,
  supplied: CARRIED.filter((name) => name !== "effective_labels" && name !== "params"),
  layered: LAYERED,
  standing: [
    "params",
    "metadata_startup_script",
    "hostname",
    "instance_encryption_key",
    "erase_windows_vss_signature",
    "deletion_protection",
  ],
  fields: {
    source_instance_template: required(sourceTemplate, "The template. A new one changes the VM where the two differ.", {
      api: {},
    }),
    scheduling: { ...fields.scheduling, tidy: withImplied },
    labels: adapted(fields.labels, { unset: ownSetting() }),
    effective_labels: effectiveLabelsField,
    desired_status: adapted(fields.desired_status, { unset: ownSetting() }),
    allow_stopping_for_update: adapted(fields.allow_stopping_for_update, { unset: ownSetting() }),
  },
  // hashicorp/google has no default here, so a boot disk that the config declares outlives the VM.
  defaults: [[pathsIn<VmFromTemplate>()("boot_disk", "auto_delete"), false]],
  via: {
    source_instance_template: [
      when("it names the same template", isRespelt, defer),
      { ...record, name: "what the arguments in which the templates differ need" },
    ],
  },
  create: createFromTemplate,
  checkPlan: (site, prior) => checkVmPlan(site, prior, { needsSource: false }),
  replacement: {
    ...vmReplacement,
    advise: (old, config) => [...vmReplacement.advise(old), ...adviseOnSuccessor(old, config)],
    check: (site, losses) => [...checkTemplate(site), ...(ifKnown(() => checkNewVm(site, losses, () => [])) ?? [])],
  },
});

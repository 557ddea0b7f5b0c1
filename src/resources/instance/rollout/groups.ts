// A VM's rollout group, and the group's members as the API shows them.
import {
  asText,
  type Diagnostic,
  entryOf,
  error,
  Failure,
  fieldsOf,
  type Group,
  hasUnknown,
  isUnknown,
  type Maybe,
  type Member,
  type Reader,
  type Rollout,
  recordOf,
  SERVER_PICKS,
} from "../../../core/declare/index.ts";
import { filtered, path, readList } from "../../../google/address.ts";
import { parseReference, relativePath } from "../../../google/kinds/link.ts";
import type { Instance } from "../../../google/types.ts";
import { neighbourAt } from "../../../google/uses.ts";
import { ROLLOUT_DEFAULTS, type RolloutSettings } from "../../../parts/common/safeguards.ts";
import type { InstanceWithDisk } from "../../../parts/instance/boot-disk.ts";
import { type Vm, vmField } from "../fields.ts";
import { isStoppedOnPurpose } from "../stops.ts";
import { ReadinessChecks } from "./readiness.ts";

/** As the API spells it, if the VM exists: a config may give the project's number. */
const projectOf = (vm: Vm) => parseReference(asText(vm.self_link))?.project ?? asText(vm.project);
const keyOf = (project: string, label: string, value: string) => `${project}/${label}/${value}`;

const settingsOf = (vm: Vm, defaults: { rollout?: unknown }) =>
  vm.rollout ?? (defaults.rollout as Maybe<RolloutSettings>);

/** The plan of a new VM from a template knows only the labels that its config gives. */
const labelsOf = (vm: Vm) => (vm.effective_labels === SERVER_PICKS ? vm.terraform_labels : vm.effective_labels);

function isKnown(configured: Vm, labelled: Vm, defaults: { rollout?: unknown }): boolean {
  const settings = settingsOf(configured, defaults);
  const { label } = fieldsOf(settings);
  return !hasUnknown(settings) || (!isUnknown(label) && !entryOf(labelsOf(labelled), asText(label)));
}

function groupOf(configured: Vm, labelled: Vm, defaults: { rollout?: unknown }): Group | undefined {
  const settings = settingsOf(configured, defaults);
  const { label, max_unavailable: budget, settle, ready_timeout } = fieldsOf(settings);
  const [project, value] = [projectOf(labelled), asText(entryOf(labelsOf(labelled), asText(label)))];
  if (!project || !value) return undefined;
  return {
    key: keyOf(project, asText(label), value),
    title: `${asText(label)}=${value}`,
    budget: typeof budget === "number" ? budget : ROLLOUT_DEFAULTS.max_unavailable,
    settle: asText(settle) || ROLLOUT_DEFAULTS.settle,
    readyTimeout: asText(ready_timeout) || ROLLOUT_DEFAULTS.ready_timeout,
    settings: settings as Group["settings"],
  };
}

async function list({ key, title }: Group, reader: Reader): Promise<Instance[]> {
  const [project = "", label = "", value = ""] = key.split("/");
  const address = filtered(path`compute/projects/${project}/aggregated/instances`, `labels.${label}`, value);
  const answer = await readList<Instance>(address, reader);
  if (answer.status !== "found") throw new Failure("refused", `Cannot list the members of ${title}. ${answer.message}`);
  return answer.body.filter(({ labels }) => entryOf(labels, label) === value);
}

async function memberOf(vm: Instance, reader: Reader): Promise<Member<Instance>> {
  const { id, title } = neighbourAt(asText(vm.selfLink));
  const member = { id, title, live: vm, startedAt: Date.parse(asText(vm.lastStartTimestamp)) || 0 };
  if (vm.status === "RUNNING") return member;
  const isDeliberate = await isStoppedOnPurpose(vm, reader);
  return { ...member, outage: { reason: `It is ${vm.status}.`, isDeliberate } };
}

export const rollout: Rollout<Vm, InstanceWithDisk> = {
  groupOf,
  isKnown,
  keysOf: (vm) =>
    hasUnknown([vm.effective_labels, vm.project])
      ? undefined
      : Object.entries(recordOf(vm.effective_labels)).map(([label, value]) =>
          keyOf(projectOf(vm), label, asText(value)),
        ),
  list,
  memberOf,
  idOf: ({ self_link }) => relativePath(asText(self_link)),
  checksOf: (group) => new ReadinessChecks(group),
  advice:
    "Take them a few at a time, with -target for those and for one member that stays, or raise max_unavailable for " +
    "this apply. For a new boot image or boot disk, set swap_boot_disk = true, and the members change in turn.",
};

/** The provider's block passes over a VM that lacks the label. A VM's own block is meant for it. */
export function checkRolloutLabel({ rollout, effective_labels }: Vm): Diagnostic[] {
  const label = asText(fieldsOf(rollout).label);
  const value = entryOf(effective_labels, label);
  if (!label || isUnknown(value) || value) return [];
  const detail = `rollout.label is "${label}", and the VM has no value for that label, so it is in no group. Set it in labels.`;
  return [error("The VM lacks the label of its rollout", detail, vmField("rollout", "label"))];
}

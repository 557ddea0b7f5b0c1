import { loss } from "../../core/cost/loss.ts";
import { controls } from "../../core/declare/controls.ts";
import { type Field, optional, output, required } from "../../core/declare/field.ts";
import { replace, unlessUnrecorded } from "../../core/declare/method.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { text } from "../../core/declare/scalars.ts";
import { knownText } from "../../core/scope.ts";
import { type Attributes, asList, asObject, asText, textAt } from "../../core/value.ts";
import { path, present } from "../../google/address.ts";
import { post } from "../../google/collection.ts";
import { link, parseReference, relativePath } from "../../google/kinds/link.ts";
import { lastSegment, projectField, projectOf, zoneField, zoneOf } from "../../google/place.ts";
import { diskUse, levelOfDetach, lookUp, neighbourAt } from "../../google/uses.ts";
import { diskInterface, diskMode } from "../instance/boot-disk.ts";
import { detachCall } from "../instance/data-disks.ts";

/** The VM's link decides where the attachment is, as far as it says. */
function vmPath(value: Attributes): string {
  const {
    project = projectOf(value),
    location = zoneOf(value),
    name = "",
  } = parseReference(asText(value.instance)) ?? {};
  return path`projects/${project}/zones/${location}/instances/${name}`;
}

const decidedByVm = (field: Field, part: "project" | "location"): Field => ({
  ...field,
  tidy: (configured, { owner }) => parseReference(knownText(owner.instance))?.[part] ?? configured,
});

const id = (value: Attributes) => `${vmPath(value)}/${lastSegment(asText(value.disk))}`;
const address = (value: Attributes) => `compute/${vmPath(value)}`;
const fixed = { via: [replace] };

/** A bare name is sought in the VM's zone and then in its region, since an import id gives no more. */
function isDisk(source: string, value: Attributes): boolean {
  const [held, wanted] = [parseReference(source), parseReference(asText(value.disk))];
  const agree = (part: "within" | "location" | "name") => wanted?.[part] === undefined || wanted[part] === held?.[part];
  const sameProject = !wanted?.project || /^\d+$/.test(wanted.project) || wanted.project === held?.project;
  return sameProject && agree("within") && agree("location") && agree("name");
}

export const attachedDisk: Resource = {
  type: "google_compute_attached_disk",
  doc: "The attachment of a disk to a VM. The VM keeps such a disk without `ignore_changes`.",
  noun: "Attachment of disk",
  version: 0,
  fields: {
    project: decidedByVm(projectField, "project"),
    zone: decidedByVm(zoneField, "location"),
    instance: required(link("instances", { within: ["zones"], stored: "path" }), "The VM.", {
      api: { read: "$vm" },
      ...fixed,
    }),
    disk: required(link("disks", { within: ["zones", "regions"], stored: "path" }), "The disk.", {
      api: "source",
      ...fixed,
    }),
    id: output(text, "The VM's path and the disk's name, which import accepts.", {
      api: { read: (_, { root }) => id(root) },
    }),
    device_name: optional(text, "Its name under /dev/disk/by-id/google-*.", { unset: "keep", ...fixed }),
    mode: optional(diskMode, "Whether it can be written.", { default: "READ_WRITE", ...fixed }),
    interface: optional(diskInterface, "How it is attached.", {
      api: { write: "interface" },
      via: [unlessUnrecorded, replace],
    }),
    ...controls({ create: "5m", delete: "5m" }),
  },
  importIds: ["projects/{project}/zones/{zone}/instances/{instance}/{disk}", "{project}/{zone}/{instance}/{disk}"],
  id,
  address,
  label: ({ disk, instance }) => `"${lastSegment(asText(disk))}" to VM "${lastSegment(asText(instance))}"`,

  async observe(value, reader) {
    const vm = present(await reader.get(address(value)));
    const candidates = asList(vm?.disks).filter((disk) => isDisk(textAt(disk, "source"), value));
    const attached = candidates.find((disk) => textAt(disk, "source").includes("/zones/")) ?? candidates[0];
    // The operation that attaches a disk names the VM as its target.
    return vm && attached ? { ...asObject(attached), id: vm.id, zone: vm.zone, $vm: vm.selfLink } : undefined;
  },
  create: (work) => post(work.address, "attachDisk", work.request),
  remove({ address, have, scope, isWanted }) {
    const [vm, disk] = [vmPath(have), relativePath(asText(have.disk))];
    // The VM's own attached_disk block has taken the link over.
    if (isWanted(vm, disk)) return [];
    const losses = [loss("diskUse", lastSegment(disk))];
    return [
      detachCall(address, asText(have.device_name), {
        losses,
        notes: ["The disk and its data stay."],
        affects: { on: neighbourAt(vm), keys: [disk], losses, level: levelOfDetach(lookUp(vm, scope)) },
      }),
    ];
  },
  parent: vmPath,
  uses: (scope) => [diskUse(scope.root.disk, { mode: scope.root.mode }, ["disk"], scope) ?? []].flat(),
};

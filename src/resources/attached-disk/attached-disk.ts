import {
  asText,
  defaultTo,
  defineResource,
  keepLive,
  knownText,
  loss,
  type Maybe,
  optional,
  output,
  part,
  pathsIn,
  replace,
  required,
  type Site,
  text,
  unlessUnrecorded,
} from "../../core/declare/index.ts";
import { path, present } from "../../google/address.ts";
import { vmCall } from "../../google/calls.ts";
import { link, lookUp, parseReference, relativePath } from "../../google/kinds/link.ts";
import { lastSegment, locationKind, projectKind, projectOf, zoneOf } from "../../google/place.ts";
import type { AttachedDisk, Instance } from "../../google/types.ts";
import { diskUse, levelOfDetach, neighbourAt } from "../../google/uses.ts";
import { PROJECT_DOC, projectOptions, ZONE_DOC, zoneOptions } from "../../parts/common/collection.ts";
import { diskInterface, diskMode } from "../../parts/disk/fields.ts";

type Names = Record<"project" | "zone" | "instance" | "disk", Maybe<string>>;

/** The VM's link decides where the attachment is, as far as it says. */
function vmPath(value: Names): string {
  const {
    project = projectOf(value),
    location = zoneOf(value),
    name = "",
  } = parseReference(asText(value.instance)) ?? {};
  return path`projects/${project}/zones/${location}/instances/${name}`;
}

const decidedByVm =
  (piece: "project" | "location") =>
  (configured: Maybe<string>, { owner }: Site<Names>) =>
    parseReference(knownText(owner.instance))?.[piece] ?? configured;

const id = (value: Names) => `${vmPath(value)}/${lastSegment(asText(value.disk))}`;
const address = (value: Names) => `compute/${vmPath(value)}`;

/** A bare name is sought in the VM's zone and then in its region, since an import id gives no more. */
function isDisk(source: string, value: Names): boolean {
  const [held, wanted] = [parseReference(source), parseReference(asText(value.disk))];
  const agree = (piece: "within" | "location" | "name") =>
    wanted?.[piece] === undefined || wanted[piece] === held?.[piece];
  const sameProject = !wanted?.project || /^\d+$/.test(wanted.project) || wanted.project === held?.project;
  return sameProject && agree("within") && agree("location") && agree("name");
}

const attachment = part<AttachedDisk & Pick<Instance, "id" | "zone"> & { $vm?: string | null }>()({
  project: optional(projectKind, PROJECT_DOC, { ...projectOptions, tidy: decidedByVm("project") }),
  zone: optional(locationKind, ZONE_DOC, { ...zoneOptions, tidy: decidedByVm("location") }),
  instance: required(link("instances", { within: ["zones"], stored: "path" }), "The VM.", { api: { read: "$vm" } }),
  disk: required(link("disks", { within: ["zones", "regions"], stored: "path" }), "The disk.", { api: "source" }),
  id: output(text, "The VM's path and the disk's name, which import accepts.", {
    api: { read: (_: unknown, { owner }: Site<Names>) => id(owner) },
  }),
  device_name: optional(text, "Its name under /dev/disk/by-id/google-*.", { unset: keepLive() }),
  mode: optional(diskMode, "Whether it can be written.", { unset: defaultTo("READ_WRITE") }),
  interface: optional(diskInterface, "How it is attached.", { api: { write: "interface" } }),
});

export const attachedDisk = defineResource(attachment, {
  type: "google_compute_attached_disk",
  doc: "The attachment of a disk to a VM. The VM keeps such a disk without `ignore_changes`.",
  noun: "Attachment of disk",
  version: 0,
  timeouts: { create: "5m", delete: "5m" },
  via: {
    project: replace,
    zone: replace,
    instance: replace,
    disk: replace,
    device_name: replace,
    mode: replace,
    interface: [unlessUnrecorded, replace],
  },
  importIds: ["projects/{project}/zones/{zone}/instances/{instance}/{disk}", "{project}/{zone}/{instance}/{disk}"],
  id,
  address,
  label: ({ disk, instance }) => `"${lastSegment(asText(disk))}" to VM "${lastSegment(asText(instance))}"`,

  async observe(value, reader) {
    const vm = present<Instance>(await reader.get(address(value)));
    const candidates = (vm?.disks ?? []).filter(({ source }) => isDisk(source ?? "", value));
    const attached = candidates.find(({ source }) => source?.includes("/zones/")) ?? candidates[0];
    // The operation that attaches a disk names the VM as its target.
    return vm && attached ? { ...attached, id: vm.id, zone: vm.zone, $vm: vm.selfLink } : undefined;
  },
  create: (work) => vmCall(work.address, "attachDisk", { body: work.later(({ request }): AttachedDisk => request) }),
  remove({ have, site, isWanted, ...work }) {
    const [vm, disk] = [vmPath(have), relativePath(asText(have.disk))];
    // The VM's own attached_disk block has taken the link over.
    if (isWanted(vm, disk)) return [];
    const losses = [loss("diskUse", lastSegment(disk))];
    return [
      vmCall(work.address, "detachDisk", {
        query: { deviceName: asText(have.device_name) },
        losses,
        notes: ["The disk and its data stay."],
        affects: { on: neighbourAt(vm), keys: [disk], losses, level: levelOfDetach(lookUp(vm, site)) },
      }),
    ];
  },
  relations: {
    parent: vmPath,
    uses(site) {
      const { disk, mode } = site.owner;
      return [diskUse(disk, { mode }, pathsIn<Names>()("disk"), site) ?? []].flat();
    },
  },
});

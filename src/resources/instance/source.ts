import {
  asText,
  defineDataSource,
  deletionPolicyField,
  error,
  Failure,
  isEmpty,
  mapOf,
  observe,
  optional,
  output,
  part,
  text,
} from "../../core/declare/index.ts";
import { link, parseReference } from "../../google/kinds/link.ts";
import { locationKind, nameKind, projectKind } from "../../google/place.ts";
import { locate, lookedUp } from "../../parts/common/lookup.ts";
import type { InstanceWithDisk } from "../../parts/instance/boot-disk.ts";
import { instances, virtualMachine, vmField } from "./fields.ts";
import { instance } from "./instance.ts";

const everyLabel = output(mapOf(text), "Every label.", { api: "labels" });
const { rollout: _, swap_boot_disk: __, snapshot_before_delete: ___, ...fields } = virtualMachine.fields;

const foundVm = part<InstanceWithDisk & { $place: { project: string }; $id: string }>()({
  ...lookedUp(fields, Object.keys(fields) as (keyof typeof fields)[]),
  deletion_policy: deletionPolicyField,
  project: optional(projectKind, "The project. Default: the link's, or the provider's.", { api: "$place.project" }),
  zone: optional(locationKind, "The zone. Default: the link's, or the provider's."),
  name: optional(nameKind, "The name."),
  self_link: optional(link("instances", { within: ["zones"] }), "The link, in place of the name."),
  id: output(text, "The path.", { api: "$id" }),
  labels: everyLabel,
  terraform_labels: everyLabel,
});

export const instanceSource = defineDataSource(foundVm, {
  type: instance.type,
  doc: "Looks a VM up by name or link.",
  check: ({ name, self_link }) =>
    isEmpty(name) && isEmpty(self_link)
      ? [error("Cannot tell which VM is meant", "Set name or self_link.", vmField("name"))]
      : [],

  async find(config, reader) {
    const {
      project = config.project,
      location = config.zone,
      name = config.name,
    } = parseReference(asText(config.self_link)) ?? {};
    const place = locate({ project, zone: location, name }, "zone", reader);
    const [vm, $id] = [
      (await observe(instance, place, reader)) as InstanceWithDisk | undefined,
      instances.members.id(place),
    ];
    if (!vm) throw new Failure("missing", `There is no VM ${$id}.`);
    return { ...vm, $place: place, $id };
  },
});

import { optional, output } from "../../core/declare/field.ts";
import { mapOf } from "../../core/declare/kind.ts";
import type { DataSource } from "../../core/declare/resource.ts";
import { text } from "../../core/declare/scalars.ts";
import { error, Failure } from "../../core/diagnostic.ts";
import { asText, isEmpty } from "../../core/value.ts";
import { link, parseReference } from "../../google/kinds/link.ts";
import { lookedUp, placeOf } from "../../google/lookup.ts";
import { locationKind, nameKind, projectKind } from "../../google/place.ts";
import { instance } from "./instance.ts";

const NOT_LOOKED_UP = ["timeouts", "max_disruption"];
const allLabels = output(mapOf(text), "Every label.", { api: "labels" });

export const instanceSource: DataSource = {
  type: instance.type,
  doc: "Looks a VM up by name or link.",
  fields: {
    ...lookedUp(
      instance.fields,
      Object.keys(instance.fields).filter((name) => !NOT_LOOKED_UP.includes(name)),
    ),
    project: optional(projectKind, "The project. Default: the link's, or the provider's.", { api: "$place.project" }),
    zone: optional(locationKind, "The zone. Default: the link's, or the provider's."),
    name: optional(nameKind, "The name."),
    self_link: optional(link("instances", { within: ["zones"] }), "The link, in place of the name."),
    id: output(text, "The path.", { api: "$id" }),
    labels: allLabels,
    terraform_labels: allLabels,
  },
  check: ({ name, self_link }) =>
    isEmpty(name) && isEmpty(self_link)
      ? [error("Cannot tell which VM is meant", "Set name or self_link.", ["name"])]
      : [],

  async find(config, reader) {
    const linked = parseReference(asText(config.self_link));
    const given = { project: linked?.project ?? config.project ?? null, zone: linked?.location ?? config.zone ?? null };
    const place = placeOf({ ...given, name: linked?.name ?? config.name ?? null }, "zone", reader.defaults);
    const vm = await instance.observe(place, reader);
    if (!vm) throw new Failure("missing", `There is no VM ${instance.id(place)}.`);
    return { ...vm, $place: place, $id: instance.id(place) };
  },
};

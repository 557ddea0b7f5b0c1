import { optional, output, required } from "../../core/declare/field.ts";
import type { DataSource } from "../../core/declare/resource.ts";
import { text } from "../../core/declare/scalars.ts";
import { asList, asText } from "../../core/value.ts";
import { mustExist } from "../../google/address.ts";
import { lookedUp, placeOf } from "../../google/lookup.ts";
import { locationKind, nameKind, projectKind } from "../../google/place.ts";
import { address } from "./address.ts";

export const addressSource: DataSource = {
  type: address.type,
  doc: "Looks a reserved regional address up.",
  fields: {
    project: optional(projectKind, "The project. Default: the provider's.", { api: "$place.project", computed: true }),
    region: optional(locationKind, "The region. Default: the provider's.", { computed: true }),
    name: required(nameKind, "The name."),
    id: output(text, "The path.", { api: "$id" }),
    ...lookedUp(address.fields, [
      "self_link",
      "address",
      "address_type",
      "network",
      "network_tier",
      "prefix_length",
      "purpose",
      "subnetwork",
    ]),
    status: output(text, "RESERVED or IN_USE."),
    users: output(text, "The links of what uses it, separated by commas.", {
      api: { read: ({ users }) => asList(users).map(asText).join(",") || null },
    }),
  },
  async find(config, reader) {
    const place = placeOf(config, "region", reader.defaults);
    return { ...mustExist(await reader.get(address.address(place))), $place: place, $id: address.id(place) };
  },
};

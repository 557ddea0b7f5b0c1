import { clear, defineDataSource, optional, output, part, required, text } from "../../core/declare/index.ts";
import { mustExist } from "../../google/address.ts";
import { locationKind, nameKind, projectKind } from "../../google/place.ts";
import type { Address } from "../../google/types.ts";
import { locate, lookedUp } from "../../parts/common/lookup.ts";
import { address, addresses, reservedAddress } from "./address.ts";

const computed = clear({ computed: true });

const foundAddress = part<Address & { $place: { project: string }; $id: string }>()({
  project: optional(projectKind, "The project. Default: the provider's.", { api: "$place.project", unset: computed }),
  region: optional(locationKind, "The region. Default: the provider's.", { unset: computed }),
  name: required(nameKind, "The name."),
  id: output(text, "The path.", { api: "$id" }),
  ...lookedUp(reservedAddress.fields, [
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
    api: { read: ({ users }: Address) => users?.join(",") || null },
  }),
});

export const addressSource = defineDataSource(foundAddress, {
  type: address.type,
  doc: "Looks a reserved regional address up.",
  async find({ project, region, name }, reader) {
    const place = locate({ project, region, name }, "region", reader);
    const found = mustExist<Address>(await reader.get(addresses.members.address(place)));
    return { ...found, $place: place, $id: addresses.members.id(place) };
  },
});

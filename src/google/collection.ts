import type { Loss } from "../core/cost/loss.ts";
import { type Fields, output } from "../core/declare/field.ts";
import type { Call, Work } from "../core/declare/method.ts";
import type { Reader, Resource } from "../core/declare/resource.ts";
import { text } from "../core/declare/scalars.ts";
import { type Attributes, asText, type Json } from "../core/value.ts";
import { path, present } from "./address.ts";
import { selfLink } from "./kinds/link.ts";
import { labelOf, nameField, projectField, projectOf, regionField, regionOf, zoneField, zoneOf } from "./place.ts";

/** A custom method of the object at `address`. */
export const post = (address: string, name: string, body?: Json, rest?: Partial<Call>): Call => ({
  name,
  verb: "POST",
  address: `${address}/${name}`,
  body,
  ...rest,
});

export const deleteCall = (address: string, losses: Loss[]): Call => ({
  name: "delete",
  verb: "DELETE",
  address,
  losses,
});

type Common = Pick<Resource, "importIds" | "id" | "label" | "address" | "observe" | "create" | "fields" | "birthField">;

/** What every zonal or regional Compute collection has in common. */
export function computeCollection(collection: string, within: "zone" | "region"): Common {
  const id = (value: Attributes) => {
    const place = within === "zone" ? path`zones/${zoneOf(value)}` : path`regions/${regionOf(value)}`;
    return `${path`projects/${projectOf(value)}`}/${place}/${collection}/${path`${asText(value.name)}`}`;
  };
  const address = (value: Attributes) => `compute/${id(value)}`;
  // The place comes first, as the fields after it fill their gaps from it.
  const fields: Fields = {
    project: projectField,
    [within]: within === "zone" ? zoneField : regionField,
    name: nameField,
    id: output(text, "The path, which import accepts.", { api: { read: (_, { root }) => id(root) } }),
    self_link: output(selfLink, "The full link."),
    creation_timestamp: output(text, "When it was created, in RFC 3339."),
  };
  return {
    fields,
    importIds: [
      `projects/{project}/${within}s/{${within}}/${collection}/{name}`,
      `{project}/{${within}}/{name}`,
      `{${within}}/{name}`,
      "{name}",
    ],
    id,
    address,
    label: labelOf,
    birthField: "creation_timestamp",
    observe: async (value: Attributes, reader: Reader) => present(await reader.get(address(value))),
    create: (work: Work) => ({
      name: "insert",
      verb: "POST",
      address: work.address.replace(/\/[^/]+$/, ""),
      body: work.request,
    }),
  };
}

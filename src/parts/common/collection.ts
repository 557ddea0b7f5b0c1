import {
  asText,
  block,
  keepLive,
  mapOf,
  optional,
  output,
  type Reader,
  replace,
  required,
  type Sending,
  type Site,
  text,
  type Work,
} from "../../core/declare/index.ts";
import { path, present } from "../../google/address.ts";
import { insertCall } from "../../google/calls.ts";
import { selfLink } from "../../google/kinds/link.ts";
import {
  labelOf,
  locationKind,
  nameKind,
  type Place,
  placeOf,
  projectKind,
  projectOf,
  providerDefault,
  regionOf,
  settingsOf,
  zoneOf,
} from "../../google/place.ts";

const placing = (name: "project" | "region" | "zone") =>
  keepLive({ initial: ({ world }: Site) => providerDefault(settingsOf(world), name) });

export const projectOptions = { unset: placing("project"), api: {} };
export const zoneOptions = { unset: placing("zone"), api: { read: "zone" } } as const;
export const PROJECT_DOC = "The project. Default: the provider's.";
export const ZONE_DOC = "The zone. Default: the provider's.";

const project = optional(projectKind, PROJECT_DOC, projectOptions);
const zone = optional(locationKind, ZONE_DOC, zoneOptions);
const region = optional(locationKind, "The region. Default: the provider's.", {
  unset: placing("region"),
  api: { read: "region" },
});
const name = required(nameKind, "The name.");

const PLACES = {
  zone: { of: (value: Place) => path`zones/${zoneOf(value)}`, form: "zones/{zone}", short: ["{zone}"] },
  region: { of: (value: Place) => path`regions/${regionOf(value)}`, form: "regions/{region}", short: ["{region}"] },
  global: { of: () => "global", form: "global", short: [] },
};

/** What every Compute collection has in common. */
function computeCollection<Api>(collection: string, within: keyof typeof PLACES) {
  const place = PLACES[within];
  const id = (value: Place) =>
    `${path`projects/${projectOf(value)}`}/${place.of(value)}/${collection}/${path`${asText(value.name)}`}`;
  const address = (value: Place) => `compute/${id(value)}`;
  return {
    outputs: {
      id: output(text, "The path, which import accepts.", {
        api: { read: (_: unknown, site: Site) => id(placeOf(site)) },
      }),
      self_link: output(selfLink, "The full link."),
      creation_timestamp: output(text, "When it was created, in RFC 3339."),
    },
    members: {
      importIds: [
        `projects/{project}/${place.form}/${collection}/{name}`,
        ["{project}", ...place.short, "{name}"].join("/"),
        ...place.short.map((part) => `${part}/{name}`),
        "{name}",
      ],
      id,
      address,
      label: labelOf,
      observe: async (value: Place, reader: Reader) => present<Api>(await reader.get(address(value))),
      create: (work: Creation<Api & object>) => insertInto(work, ({ request }) => request),
    },
  };
}

export type Creation<Api> = Pick<Work<unknown, Api>, "address" | "later">;

export const insertInto = <Api extends object>(
  { address, later }: Creation<Api>,
  body: (api: Sending<Api>) => object,
) => insertCall(address.replace(/\/[^/]+$/, ""), later(body));

// The place comes first, as the fields after it fill their gaps from it.

export function zonalCollection<Api>(collection: string) {
  const { outputs, members } = computeCollection<Api>(collection, "zone");
  return {
    members,
    fields: { project, zone, name, ...outputs },
    via: { project: replace, zone: replace, name: replace },
  };
}

export function regionalCollection<Api>(collection: string) {
  const { outputs, members } = computeCollection<Api>(collection, "region");
  return {
    members,
    fields: { project, region, name, ...outputs },
    via: { project: replace, region: replace, name: replace },
  };
}

export function globalCollection<Api>(collection: string) {
  const { outputs, members } = computeCollection<Api>(collection, "global");
  return {
    members: { ...members, label: (value: Place) => labelOf({ name: value.name }) },
    fields: { project, name, ...outputs },
    via: { project: replace, name: replace },
  };
}

/** Resource Manager tags, which the API takes at creation and never returns. */
export const paramsField = optional(
  block({ resource_manager_tags: optional(mapOf(text), "Resource Manager tags to bind.") }),
  "Values that are sent but never returned.",
  { api: { write: "params" } },
);

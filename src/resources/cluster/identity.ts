import {
  InputError,
  keepLive,
  matching,
  optional,
  output,
  pathsIn,
  replace,
  required,
  type Site,
  text,
} from "../../core/declare/index.ts";
import { locationKind, type Place, projectKind, settingsOf, zoneOf } from "../../google/place.ts";
import { PROJECT_DOC, projectOptions } from "../../parts/common/collection.ts";
import { LETTERS } from "../../parts/common/name-prefix.ts";
import { clusterId } from "../../parts/node-pool/address.ts";

export const clusterAddress = (cluster: Place): string => `container/${clusterId(cluster)}`;

function defaultLocation({ world }: Site) {
  const { location, region } = settingsOf(world);
  if (location || region) return location || region;
  const detail = "Set location here, or set the provider's region or zone.";
  throw new InputError("No location is set", detail, pathsIn<Place>()("location"));
}

export const identityFields = {
  project: optional(projectKind, PROJECT_DOC, projectOptions),
  location: optional(
    locationKind,
    "The control plane's zone or region. Default: the provider's region, else its zone.",
    {
      api: { read: (_: unknown, { owner }: Site<Place>) => zoneOf(owner) },
      unset: keepLive({ initial: defaultLocation }),
    },
  ),
  name: required(
    matching(/^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/, `1 to 40 ${LETTERS} and not ending with a hyphen`),
    "The name.",
  ),
  id: output(text, "The path, which import accepts.", {
    api: { read: (_: unknown, { owner }: Site<Place>) => clusterId(owner) },
  }),
  self_link: output(text, "Its URL."),
};

export const identityChanges = { project: replace, location: replace, name: replace };

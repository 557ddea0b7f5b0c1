import {
  advising,
  asText,
  type Blocker,
  type Diagnostic,
  defaultTo,
  defineResource,
  error,
  ifKnown,
  implying,
  integer,
  itemsOf,
  keepLive,
  knownText,
  listOf,
  loss,
  oneOf,
  optional,
  output,
  part,
  pathsIn,
  type RemovalWork,
  replace,
  type Site,
  type StateOf,
  text,
  type Use,
} from "../../core/declare/index.ts";
import { deleteCall } from "../../google/calls.ts";
import { ip, networkTier } from "../../google/kinds/ip.ts";
import { link, networkLink, PROJECT_BY_NUMBER, selfLink, subnetworkLink } from "../../google/kinds/link.ts";
import type { Address } from "../../google/types.ts";
import { ipKey, neighbourAt, rangeWithout, reservationFor } from "../../google/uses.ts";
import { insertInto, regionalCollection } from "../../parts/common/collection.ts";
import { labelChanges, labelFields } from "../../parts/common/labels.ts";

export const addresses = regionalCollection<Address>("addresses");

export const reservedAddress = part<Address>()({
  ...addresses.fields,
  address_id: output(text, "The number that the API gave it.", { api: "id" }),
  address: optional(ip, "The IP to reserve. Default: one that the API picks.", { unset: keepLive() }),
  address_type: optional(oneOf("EXTERNAL", "INTERNAL"), "Whether it is reachable from outside.", {
    unset: defaultTo("EXTERNAL"),
    api: { read: ({ addressType }: Address) => addressType ?? "EXTERNAL", write: "addressType" },
  }),
  description: optional(text, "Free text."),
  purpose: optional(text, "What an internal address is for, such as GCE_ENDPOINT.", { unset: keepLive() }),
  network_tier: optional(networkTier, "The tier of an external address.", { unset: keepLive() }),
  subnetwork: optional(subnetworkLink, "The subnetwork to reserve it in.", { unset: keepLive() }),
  network: optional(networkLink, "The network of a range for peering or an interconnect."),
  prefix_length: optional(integer(1, 128), "The size, if it is a range.", { unset: keepLive() }),
  ip_version: optional(implying(oneOf("IPV4", "IPV6"), "IPV4"), "The IP version."),
  ipv6_endpoint_type: optional(oneOf("VM", "NETLB"), "What an external IPv6 address is for."),
  ip_collection: optional(
    link("publicDelegatedPrefixes", { within: ["regions"], mayBeForeign: true }),
    "The delegated prefix to draw from.",
    { quirk: PROJECT_BY_NUMBER },
  ),
  users: output(listOf(selfLink), "What uses it."),
  ...labelFields,
});

type Reservation = StateOf<typeof reservedAddress>;
const field = pathsIn<Reservation>();

export const address = defineResource(reservedAddress, {
  ...addresses.members,
  type: "google_compute_address",
  doc: "A reserved regional IP address, external or internal.",
  noun: "Address",
  version: 0,
  identityVersion: 1,
  timeouts: { create: "20m", update: "20m", delete: "20m" },
  via: {
    ...addresses.via,
    address: replace,
    address_type: replace,
    description: advising(
      replace,
      "The API cannot edit a description. To keep the IP, leave the description as it is.",
    ),
    purpose: replace,
    network_tier: replace,
    subnetwork: replace,
    network: replace,
    prefix_length: replace,
    ip_version: replace,
    ipv6_endpoint_type: replace,
    ip_collection: replace,
    ...labelChanges,
  },
  // The API drops labels sent with the insert. They are set afterwards, as any other difference would be.
  create: (work) => insertInto<Address>(work, ({ request: { labels: _, ...rest } }) => rest),
  remove({ address: own, have, site }) {
    const id = have.address_type === "EXTERNAL" ? String(ip.canonical?.(asText(have.address), site)) : undefined;
    return [deleteCall(own, [loss("reservedIp", asText(have.address), { id })])];
  },
  deletion: { birthField: "creation_timestamp", blockers: usersOf },
  replacement: { check: checkRange, keepAdvice: "An external IP that is released cannot be asked for again." },
  relations: { uses: reservedIpOf },
});

function usersOf({ have, site }: RemovalWork<Reservation>): Blocker[] {
  return itemsOf(have.users).map((user) => {
    const by = neighbourAt(asText(user));
    const reason =
      `${by.title} uses it, and the API deletes no address that is in use. An engine deletes before it updates, so ` +
      "end that use in an apply of its own, or give the address create_before_destroy and a new name.";
    return { by, keys: [asText(have.id), ipKey(asText(have.address), site)], kind: "user", reason };
  });
}

function subnetworkOf(site: Site<Reservation>): string {
  const name = knownText(site.owner.subnetwork);
  return name && String(subnetworkLink.canonical?.(name, site));
}

function checkRange(site: Site<Reservation>): Diagnostic[] {
  const { name, address: wanted } = site.owner;
  const range = rangeWithout(asText(wanted), subnetworkOf(site), site);
  const detail = `address is ${asText(wanted)}, outside the subnetwork's range ${range}.`;
  return range ? [error(`Address "${asText(name)}" cannot be replaced`, detail, field("address"))] : [];
}

/** Only one address can reserve an IP. */
function reservedIpOf(site: Site<Reservation>): Use[] {
  const wanted = asText(site.owner.address);
  const key = wanted && ifKnown(() => `${ipKey(wanted, site)}/reservation`);
  if (!key) return [];
  const holders = () => {
    const other = reservationFor(wanted, subnetworkOf(site), site)?.selfLink;
    return other ? [{ ...neighbourAt(other), key }] : [];
  };
  return [{ key, title: `the IP ${wanted}`, path: field("address"), exclusive: true, holders }];
}

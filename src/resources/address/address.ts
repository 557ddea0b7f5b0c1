import { loss } from "../../core/cost/loss.ts";
import { controls } from "../../core/declare/controls.ts";
import { optional, output } from "../../core/declare/field.ts";
import { listOf } from "../../core/declare/kind.ts";
import { advising, replace } from "../../core/declare/method.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { implying, integer, oneOf, text } from "../../core/declare/scalars.ts";
import { error } from "../../core/diagnostic.ts";
import { canonicalOf } from "../../core/equivalence.ts";
import type { Use } from "../../core/relations/relation.ts";
import { ifKnown, type Scope } from "../../core/scope.ts";
import { asList, asText } from "../../core/value.ts";
import { computeCollection, deleteCall } from "../../google/collection.ts";
import { ip } from "../../google/kinds/ip.ts";
import { link, networkLink, selfLink, subnetworkLink } from "../../google/kinds/link.ts";
import { labelFields } from "../../google/labels.ts";
import { ipKey, neighbourAt, rangeWithout, reservationFor } from "../../google/uses.ts";

export const networkTier = oneOf("PREMIUM", "STANDARD", "FIXED_STANDARD", "STANDARD_OVERRIDES_FIXED_STANDARD");

const common = computeCollection("addresses", "region");
const fixed = { via: [replace] };
const picked = { ...fixed, unset: "keep" } as const;

export const address: Resource = {
  ...common,
  type: "google_compute_address",
  doc: "A reserved regional IP address, external or internal.",
  noun: "Address",
  version: 0,
  identityVersion: 1,
  fields: {
    ...common.fields,
    address_id: output(text, "The number that the API gave it.", { api: "id" }),
    address: optional(ip, "The IP to reserve. Default: one that the API picks.", picked),
    address_type: optional(oneOf("EXTERNAL", "INTERNAL"), "Whether it is reachable from outside.", {
      ...fixed,
      default: "EXTERNAL",
      api: { read: ({ addressType }) => addressType ?? "EXTERNAL", write: "addressType" },
    }),
    description: optional(text, "Free text.", {
      via: [advising(replace, "The API cannot edit a description. To keep the IP, leave the description as it is.")],
    }),
    purpose: optional(text, "What an internal address is for, such as GCE_ENDPOINT.", picked),
    network_tier: optional(networkTier, "The tier of an external address.", picked),
    subnetwork: optional(subnetworkLink, "The subnetwork to reserve it in.", picked),
    network: optional(networkLink, "The network of a range for peering or an interconnect.", fixed),
    prefix_length: optional(integer(1, 128), "The size, if it is a range.", picked),
    ip_version: optional(implying(oneOf("IPV4", "IPV6"), "IPV4"), "The IP version.", fixed),
    ipv6_endpoint_type: optional(oneOf("VM", "NETLB"), "What an external IPv6 address is for.", fixed),
    ip_collection: optional(
      link("publicDelegatedPrefixes", { within: ["regions"] }),
      "The delegated prefix to draw from.",
      fixed,
    ),
    users: output(listOf(selfLink), "What uses it."),
    ...labelFields,
    ...controls({ create: "20m", update: "20m", delete: "20m" }),
  },
  // The API drops labels sent with the insert. They are set afterwards, as any other difference would be.
  create: (work) => common.create({ ...work, request: { ...work.request, labels: undefined } }),
  keepAdvice: "An external IP that is released cannot be asked for again.",
  remove({ address, have, scope }) {
    const id = have.address_type === "EXTERNAL" ? String(canonicalOf(ip, have.address, scope)) : undefined;
    return [deleteCall(address, [loss("reservedIp", asText(have.address), { id })])];
  },
  blockers: ({ have, scope }) =>
    asList(have.users).map((user) => {
      const by = neighbourAt(asText(user));
      const reason =
        `${by.title} uses it, and the API deletes no address that is in use. An engine deletes before it updates, so ` +
        "end that use in an apply of its own, or give the address create_before_destroy and a new name.";
      return { by, keys: [asText(have.id), ipKey(asText(have.address), scope)], kind: "user", reason };
    }),
  uses: reservedIpOf,
  checkReplacement(scope) {
    const range = rangeWithout(asText(scope.root.address), subnetworkOf(scope), scope);
    const detail = `address is ${asText(scope.root.address)}, outside the subnetwork's range ${range}.`;
    return range ? [error(`Address "${asText(scope.root.name)}" cannot be replaced`, detail, ["address"])] : [];
  },
};

const subnetworkOf = (scope: Scope) =>
  asText(scope.root.subnetwork) && String(canonicalOf(subnetworkLink, scope.root.subnetwork, scope));

/** Only one address can reserve an IP. */
function reservedIpOf(scope: Scope): Use[] {
  const wanted = asText(scope.root.address);
  const key = wanted && ifKnown(() => `${ipKey(wanted, scope)}/reservation`);
  if (!key) return [];
  const holders = () => {
    const other = reservationFor(wanted, subnetworkOf(scope), scope);
    return other ? [{ ...neighbourAt(asText(other.selfLink)), key }] : [];
  };
  return [{ key, title: `the IP ${wanted}`, path: ["address"], exclusive: true, holders }];
}

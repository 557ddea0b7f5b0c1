import { alreadyExists, inUse, invalid, required } from "../errors.ts";
import { message, text } from "../shape.ts";
import { nameOf } from "../world.ts";
import { IPV6_PREFIX, internalIp, ipv6In, newExternalIp } from "./allocation.ts";
import { checkName } from "./checks.ts";
import { action, type Collection, setLabels } from "./collection.ts";
import { ipIn, ipOfAddress, keys } from "./index-keys.ts";
import { linkTo, pathOf, projectOf, regionOf, scopeOf } from "./paths.ts";
import { blockOf, firstIp, parseIp, parseRange } from "./ranges.ts";
import { checkSameRegion, inSameLocation, lookUp, resolve, type Subject } from "./references.ts";
import { Address, type Subnetwork } from "./shapes.ts";
import { discard } from "./store.ts";

function subnetworkOf(subject: Subject, link: string | undefined): Subnetwork {
  const [path, subnetwork] = lookUp<Subnetwork>(subject, "resource.subnetwork", link, "subnetworks");
  checkSameRegion(subject, "resource.subnetwork", path);
  return subnetwork;
}

function refuse(request: Address, fields: (keyof Address)[], why: string): void {
  for (const field of fields) if (request[field]) throw invalid(`resource.${field}`, request[field], why);
}

function ipv6(request: Address, subject: Subject): Address {
  const subnetwork = subnetworkOf(subject, required("resource.subnetwork", request.subnetwork));
  if (subnetwork.ipv6AccessType !== request.addressType) {
    throw invalid(
      "resource.subnetwork",
      request.subnetwork,
      `The subnetwork has no ${request.addressType} IPv6 range.`,
    );
  }
  if (request.addressType === "EXTERNAL") required("resource.ipv6EndpointType", request.ipv6EndpointType);
  const address = ipv6In(subject.world, subnetwork, "resource.address", request.address);
  return { address, subnetwork: subnetwork.selfLink, prefixLength: IPV6_PREFIX };
}

function externalIpv4(request: Address, { world }: Subject): Address {
  refuse(
    request,
    ["subnetwork", "network", "purpose", "prefixLength"],
    "An external IPv4 address cannot have this field.",
  );
  return {
    address: request.address ? firstIp(parseIp(request.address, 32, "resource.address")) : newExternalIp(world),
  };
}

function internalRange(request: Address, subject: Subject): Address {
  refuse(request, ["subnetwork"], "A range is reserved in a network.");
  const [network] = lookUp(subject, "resource.network", required("resource.network", request.network), "networks");
  const prefix = required("resource.prefixLength", request.prefixLength);
  if (prefix < 8 || prefix > 32) throw invalid("resource.prefixLength", prefix, "Must be from 8 to 32.");
  const range = request.address
    ? parseRange(`${request.address}/${prefix}`, "resource.address")
    : blockOf(parseRange("10.64.0.0/10"), Math.min(prefix, 16), subject.world.next(network));
  return { address: firstIp(range), network: linkTo(network) };
}

function internalIpv4(request: Address, subject: Subject): Address {
  if (request.purpose === "IPSEC_INTERCONNECT" || request.purpose === "VPC_PEERING")
    return internalRange(request, subject);
  refuse(request, ["network", "prefixLength"], "Only a range for peering or an interconnect has this field.");
  const subnetwork = subnetworkOf(
    subject,
    request.subnetwork || `regions/${regionOf(subject.path)}/subnetworks/default`,
  );
  return {
    address: internalIp(subject.world, subnetwork, "resource.address", request.address),
    subnetwork: subnetwork.selfLink,
  };
}

/** An internal one lies in a network, and is a range for peering or one address for Private Service Connect. */
function globalAddress(request: Address, subject: Subject): Address {
  refuse(request, ["subnetwork", "ipv6EndpointType"], "A global address cannot have this field.");
  if (request.networkTier !== "PREMIUM") refuse(request, ["networkTier"], "A global address is always PREMIUM.");
  if (request.addressType === "EXTERNAL") {
    if (request.ipVersion !== "IPV6") return externalIpv4(request, subject);
    return { address: firstIp(blockOf(parseRange("2001:db8::/32"), 64, subject.world.next("global IPv6"))) };
  }
  if (request.purpose === "VPC_PEERING") return internalRange(request, subject);
  if (request.purpose !== "PRIVATE_SERVICE_CONNECT")
    throw invalid("resource.purpose", request.purpose, "Must be VPC_PEERING or PRIVATE_SERVICE_CONNECT.");
  return internalRange(
    { ...request, address: required("resource.address", request.address), prefixLength: 32 },
    subject,
  );
}

function checkUnassigned({ users = [] }: Address, { path }: Subject): void {
  if (users.length > 0) throw inUse(path, pathOf(users[0]));
}

export const addresses: Collection<Address> = {
  name: "addresses",
  kind: "address",
  apis: { regions: "addresses", global: "globalAddresses" },
  aggregated: true,
  shape: Address,
  creating: "RESERVING",
  checkInsert(request, { world, path }) {
    // Labels sent with an insert are dropped, as the recordings show.
    request.labels = undefined;
    const { address, addressType, ipVersion, ipCollection } = request;
    if (!address || addressType === "INTERNAL" || ipVersion === "IPV6" || ipCollection) return;
    // Only an ephemeral address that the project uses can be reserved by its number.
    const holders = world.find(keys.instancesAt(ipIn(undefined, address)));
    if (!holders.some((holder) => projectOf(holder) === projectOf(path) && regionOf(holder) === regionOf(path))) {
      throw invalid(
        "resource.address",
        address,
        "Specified IP address is not allocated to the project or does not belong to the specified scope.",
      );
    }
  },
  create(given, subject) {
    const request: Address = { description: "", addressType: "EXTERNAL", networkTier: "PREMIUM", ...given };
    const internal = request.addressType === "INTERNAL";
    if (internal && request.networkTier !== "PREMIUM")
      refuse(request, ["networkTier"], "An internal address is always PREMIUM.");
    if (internal || request.ipVersion !== "IPV6")
      refuse(request, ["ipv6EndpointType"], "Only an external IPv6 address has this field.");
    const allocate = !request.region
      ? globalAddress
      : request.ipVersion === "IPV6"
        ? ipv6
        : internal
          ? internalIpv4
          : externalIpv4;
    const address: Address = {
      ...request,
      ...allocate(request, subject),
      purpose: request.purpose ?? (internal ? "GCE_ENDPOINT" : undefined),
      ipCollection:
        request.ipCollection &&
        linkTo(resolve(subject, "resource.ipCollection", request.ipCollection, "publicDelegatedPrefixes")),
    };
    const [other] = subject.world.find(keys.reservationOf(ipOfAddress(address)));
    if (other)
      throw invalid("resource.address", address.address, `Specified IP address is already reserved by '${other}'.`);
    return address;
  },
  created(address) {
    address.status = address.users ? "IN_USE" : "RESERVED";
  },
  checkDelete: checkUnassigned,
  actions: {
    setLabels: setLabels({ instant: true }),
    move: action(message({ destinationAddress: text, description: text }), {
      apply(address, { destinationAddress, description }, subject) {
        const path = resolve(subject, "resource.destinationAddress", destinationAddress, "addresses");
        if (address.region) checkSameRegion(subject, "resource.destinationAddress", path);
        else inSameLocation(subject, "resource.destinationAddress", path);
        checkUnassigned(address, subject);
        if (address.addressType === "INTERNAL")
          throw invalid("address", address.name, "Only an external address can be moved.");
        if (subject.world.get(path)) throw alreadyExists(path);
        discard(subject.world, subject.path);
        const name = checkName("resource.destinationAddress", nameOf(path));
        Object.assign(
          address,
          { name, selfLink: linkTo(path), region: address.region && linkTo(scopeOf(path)) },
          description && { description },
        );
      },
    }),
  },
};

import { invalid } from "../../errors.ts";
import { IPV6_PREFIX, ipv6In, newExternalIp } from "../allocation.ts";
import { ipIn, keys } from "../index-keys.ts";
import { linkTo, projectOf, regionOf } from "../paths.ts";
import { parseIp } from "../ranges.ts";
import { checkSameRegion, lookUp, type Subject } from "../references.ts";
import type { AccessConfig, Address, Subnetwork } from "../shapes.ts";

const FIELD = "resource.networkInterfaces.accessConfigs";

export function checkNotInUse(
  { world, path }: Subject,
  field: string,
  subnetwork: string | undefined,
  ip: string,
): void {
  const user = world.find(keys.instancesAt(ipIn(subnetwork, ip))).find((other) => other !== path);
  if (user) throw invalid(field, ip, `The IP address is already being used by '${user}'.`);
}

/** A name for the PTR record is taken only together with `setPublicPtr`. */
export function publicPtr({ setPublicPtr, publicPtrDomainName }: AccessConfig): AccessConfig {
  if (publicPtrDomainName && !setPublicPtr)
    throw invalid(`${FIELD}.publicPtrDomainName`, publicPtrDomainName, "Needs setPublicPtr.");
  return { setPublicPtr, publicPtrDomainName };
}

function checkReserved(subject: Subject, natIP: string, networkTier: string): void {
  const field = `${FIELD}.natIP`;
  parseIp(natIP, 32, field);
  const region = regionOf(subject.path);
  const path = subject.world
    .find(keys.reservationOf(ipIn(undefined, natIP)))
    .find((address) => regionOf(address) === region && projectOf(address) === projectOf(subject.path));
  if (!path)
    throw invalid(field, natIP, `The specified external IP address '${natIP}' was not found in region '${region}'.`);
  checkNotInUse(subject, field, undefined, natIP);
  const reservedTier = subject.world.need<Address>(path).networkTier ?? "PREMIUM";
  if (reservedTier !== networkTier)
    throw invalid(`${FIELD}.networkTier`, networkTier, `The reserved address has the tier ${reservedTier}.`);
}

export function policyLink(subject: Subject, link: string | undefined): string | undefined {
  if (!link) return undefined;
  const field = `${FIELD}.securityPolicy`;
  const [path] = lookUp(subject, field, link, "securityPolicies");
  checkSameRegion(subject, field, path);
  return linkTo(path);
}

/** A VM that is not running gets its ephemeral address when it starts. */
export function externalIpv4(subject: Subject, request: AccessConfig, running: boolean): AccessConfig {
  const { natIP, networkTier = "PREMIUM" } = request;
  if (request.type === "DIRECT_IPV6" || request.externalIpv6)
    throw invalid(`${FIELD}.type`, request.type, "Must be ONE_TO_ONE_NAT.");
  if (natIP) checkReserved(subject, natIP, networkTier);
  return {
    kind: "compute#accessConfig",
    type: "ONE_TO_ONE_NAT",
    name: request.name || "external-nat",
    natIP: natIP || (running ? newExternalIp(subject.world) : undefined),
    networkTier,
    securityPolicy: policyLink(subject, request.securityPolicy),
    ...publicPtr(request),
  };
}

export function externalIpv6(subject: Subject, subnetwork: Subnetwork, request: AccessConfig): AccessConfig {
  const field = "resource.networkInterfaces.ipv6AccessConfigs";
  if (subnetwork.ipv6AccessType !== "EXTERNAL") throw invalid(field, "", "The subnetwork has no external IPv6 range.");
  if (request.type === "ONE_TO_ONE_NAT" || request.natIP)
    throw invalid(`${field}.type`, request.type, "Must be DIRECT_IPV6.");
  if ((request.networkTier ?? "PREMIUM") !== "PREMIUM")
    throw invalid(`${field}.networkTier`, request.networkTier, "Must be PREMIUM.");
  const length = request.externalIpv6PrefixLength || IPV6_PREFIX;
  if (length !== IPV6_PREFIX) throw invalid(`${field}.externalIpv6PrefixLength`, length, `Must be ${IPV6_PREFIX}.`);
  const ip = ipv6In(subject.world, subnetwork, `${field}.externalIpv6`, request.externalIpv6);
  checkNotInUse(subject, `${field}.externalIpv6`, undefined, ip);
  return {
    kind: "compute#accessConfig",
    type: "DIRECT_IPV6",
    name: request.name || "external-ipv6",
    externalIpv6: ip,
    externalIpv6PrefixLength: length,
    networkTier: "PREMIUM",
    securityPolicy: policyLink(subject, request.securityPolicy),
    // The incumbent names the record without `setPublicPtr` here.
    setPublicPtr: request.setPublicPtr,
    publicPtrDomainName: request.publicPtrDomainName,
  };
}

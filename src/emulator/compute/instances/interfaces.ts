import { invalid } from "../../errors.ts";
import { nameOf } from "../../world.ts";
import { aliasesIn, IPV6_PREFIX, internalIp, ipv6In, isAliasFree, newAlias } from "../allocation.ts";
import { checkDistinct } from "../checks.ts";
import type { NetworkAttachment } from "../companions.ts";
import { linkTo, pathOf, projectOf, regionOf } from "../paths.ts";
import { cidr, contains, overlap, parseRange } from "../ranges.ts";
import { checkSameRegion, lookUp, type Subject } from "../references.ts";
import type { Address, AliasRange, Instance, Network, Nic, Subnetwork } from "../shapes.ts";
import { checkNotInUse, externalIpv4, externalIpv6 } from "./access-configs.ts";

export const NIC = "resource.networkInterfaces";

/** Given a subnetwork or an auto-mode network, the other follows. Given neither, the network is "default". */
export function subnetworkFor(subject: Subject, request: Nic): Subnetwork {
  const network = (link: string) => lookUp<Network>(subject, `${NIC}.network`, link, "networks");
  let link = request.subnetwork;
  if (!link) {
    const [path, { autoCreateSubnetworks }] = network(request.network || "global/networks/default");
    if (!autoCreateSubnetworks)
      throw invalid(`${NIC}.subnetwork`, "", "Subnetwork should be specified for custom subnetmode network");
    link = `projects/${projectOf(path)}/regions/${regionOf(subject.path)}/subnetworks/${nameOf(path)}`;
  }
  const [path, subnetwork] = lookUp<Subnetwork>(subject, `${NIC}.subnetwork`, link, "subnetworks");
  checkSameRegion(subject, `${NIC}.subnetwork`, path);
  if (request.network && network(request.network)[0] !== pathOf(subnetwork.network)) {
    throw invalid(`${NIC}.subnetwork`, link, `Subnetwork does not belong to the network '${request.network}'.`);
  }
  return subnetwork;
}

/** The link of a reserved address is taken in place of its IP, and is lost. */
function literalIp(subject: Subject, field: string, value: string | undefined): string | undefined {
  if (!value?.includes("addresses/")) return value;
  const [, address] = lookUp<Address>(subject, field, value, "addresses");
  if (address.addressType !== "INTERNAL") throw invalid(field, value, "Must be an internal address.");
  return address.address;
}

export function primaryIp(subject: Subject, subnetwork: Subnetwork, wanted: string | undefined): string {
  const field = `${NIC}.networkIP`;
  const ip = internalIp(subject.world, subnetwork, field, literalIp(subject, field, wanted));
  checkNotInUse(subject, field, subnetwork.selfLink, ip);
  if (wanted && aliasesIn(subject.world, subnetwork).some((alias) => overlap(alias, parseRange(ip)))) {
    throw invalid(field, ip, "The IP address lies in an alias range.");
  }
  return ip;
}

export const ALIAS_LISTS = ["aliasIpRanges", "aliasIpv6Ranges"] as const;
export type AliasList = (typeof ALIAS_LISTS)[number];

/** Allocates a range given as a prefix length, and adds "/32" to a single address. */
export function aliasRanges(subject: Subject, subnetwork: Subnetwork, nic: Nic, list: AliasList): AliasRange[] {
  const { world } = subject;
  const field = `${NIC}.${list}`;
  const wanted = nic[list] ?? [];
  if (wanted.length === 0) return [];
  const isV6 = list === "aliasIpv6Ranges";
  const ipv6 = nic.ipv6Address ?? nic.ipv6AccessConfigs?.[0]?.externalIpv6;
  if (isV6 && !ipv6) throw invalid(field, "", "The interface has no IPv6 address.");
  const own = parseRange(isV6 ? `${ipv6}/${IPV6_PREFIX}` : nic.networkIP, `${NIC}.networkIP`);
  const taken = [...aliasesIn(world, subnetwork, subject.path), own];
  const primary = isV6 ? { ipCidrRange: subnetwork.internalIpv6Prefix ?? subnetwork.externalIpv6Prefix } : subnetwork;
  const poolOf = ({ subnetworkRangeName: name }: AliasRange) => {
    const pool = name ? subnetwork.secondaryIpRanges?.find(({ rangeName }) => rangeName === name) : primary;
    if (!pool) throw invalid(`${field}.subnetworkRangeName`, name, "The subnetwork has no such secondary range.");
    return parseRange(pool.ipCidrRange);
  };

  const explicit = wanted.map((alias) => {
    if (alias.ipCidrRange?.startsWith("/")) return undefined;
    const range = parseRange(alias.ipCidrRange, `${field}.ipCidrRange`);
    if (!contains(poolOf(alias), range))
      throw invalid(`${field}.ipCidrRange`, alias.ipCidrRange, "Must lie within the subnetwork's range.");
    if (!isAliasFree(world, subnetwork, range, taken))
      throw invalid(`${field}.ipCidrRange`, alias.ipCidrRange, "The range is already in use.");
    taken.push(range);
    return range;
  });
  return wanted.map((alias, index) => {
    let range = explicit[index];
    if (!range) {
      const [pool, prefix] = [poolOf(alias), Number(alias.ipCidrRange?.slice(1))];
      if (!Number.isInteger(prefix) || prefix < pool.prefix || prefix > pool.bits) {
        throw invalid(
          `${field}.ipCidrRange`,
          alias.ipCidrRange,
          `Must be a prefix length from /${pool.prefix} to /${pool.bits}.`,
        );
      }
      range = newAlias(world, subnetwork, pool, prefix, taken);
      taken.push(range);
    }
    return { ...alias, ipCidrRange: cidr(range) };
  });
}

/** The interface's stack type and all of its IPv6 fields. */
export function ipv6Fields(subject: Subject, subnetwork: Subnetwork, request: Nic): Nic {
  const { stackType = "IPV4_ONLY", ipv6AccessConfigs = [], ipv6Address, internalIpv6PrefixLength } = request;
  const offered = subnetwork.stackType ?? "IPV4_ONLY";
  if (offered !== stackType && offered !== "IPV4_IPV6")
    throw invalid(`${NIC}.stackType`, stackType, `The subnetwork is ${offered}.`);
  const access = stackType === "IPV4_ONLY" ? undefined : subnetwork.ipv6AccessType;
  if (ipv6AccessConfigs.length > (access ? 1 : 0))
    throw invalid(`${NIC}.ipv6AccessConfigs`, "", "An interface with an IPv6 stack may have one.");
  if (ipv6Address && access !== "INTERNAL")
    throw invalid(`${NIC}.ipv6Address`, ipv6Address, "Needs an IPv6 stack and an internal IPv6 range.");
  if (internalIpv6PrefixLength && internalIpv6PrefixLength !== IPV6_PREFIX) {
    throw invalid(`${NIC}.internalIpv6PrefixLength`, internalIpv6PrefixLength, `Must be ${IPV6_PREFIX}.`);
  }
  const field = `${NIC}.ipv6Address`;
  const internal =
    access === "INTERNAL"
      ? ipv6In(subject.world, subnetwork, field, literalIp(subject, field, ipv6Address))
      : undefined;
  if (internal) checkNotInUse(subject, field, subnetwork.selfLink, internal);
  return {
    stackType,
    ipv6AccessType: access,
    ipv6Address: internal,
    internalIpv6PrefixLength: internal ? IPV6_PREFIX : undefined,
    ipv6AccessConfigs: ipv6AccessConfigs.map((config) => externalIpv6(subject, subnetwork, config)),
  };
}

/** A VLAN interface hangs on the physical one that it names, or else on the last before it. */
function naming(others: Nic[], { vlan, parentNicName }: Nic): Nic {
  const physical = others.filter((nic) => !nic.vlan);
  if (!vlan) {
    if (parentNicName)
      throw invalid(`${NIC}.parentNicName`, parentNicName, "Only an interface with a VLAN tag has a parent.");
    return { name: `nic${physical.length}` };
  }
  if (vlan < 2 || vlan > 255) throw invalid(`${NIC}.vlan`, vlan, "Must be from 2 to 255.");
  const parent = parentNicName ? physical.find((nic) => nic.name === parentNicName) : physical.at(-1);
  if (!parent) throw invalid(`${NIC}.parentNicName`, parentNicName, "There is no such interface.");
  return { name: `${parent.name}.${vlan}`, parentNicName: parent.name, vlan };
}

export function addInterface(instance: Instance, request: Nic, subject: Subject): void {
  const others = instance.networkInterfaces ?? [];
  const { accessConfigs = [], networkAttachment, stackType } = request;
  const attachment = networkAttachment
    ? lookUp<NetworkAttachment>(subject, `${NIC}.networkAttachment`, networkAttachment, "networkAttachments")
    : undefined;
  if (attachment && (request.network || request.subnetwork)) {
    throw invalid(
      `${NIC}.networkAttachment`,
      networkAttachment,
      "Cannot be given together with a network or subnetwork.",
    );
  }
  if (request.enableVpcScopedDns && !attachment) {
    throw invalid(`${NIC}.enableVpcScopedDns`, true, "Only valid with a network attachment.");
  }
  const subnetwork = subnetworkFor(subject, attachment ? { subnetwork: attachment[1].subnetworks?.[0] } : request);
  const ipv6 = ipv6Fields(subject, subnetwork, request);
  if (stackType === "IPV6_ONLY" && (request.networkIP || accessConfigs.length > 0)) {
    throw invalid(`${NIC}.stackType`, stackType, "The interface cannot have an IPv4 address.");
  }
  if (accessConfigs.length > 1)
    throw invalid(`${NIC}.accessConfigs`, accessConfigs.length, "At most one access config is supported.");
  const nic: Nic = {
    kind: "compute#networkInterface",
    ...naming(others, request),
    network: subnetwork.network,
    subnetwork: subnetwork.selfLink,
    networkAttachment: attachment && linkTo(attachment[0]),
    networkIP: stackType === "IPV6_ONLY" ? undefined : primaryIp(subject, subnetwork, request.networkIP),
    accessConfigs: accessConfigs.map((config) => externalIpv4(subject, config, instance.status !== "TERMINATED")),
    ...ipv6,
    enableVpcScopedDns: request.enableVpcScopedDns || undefined,
    igmpQuery: request.igmpQuery,
    nicType: request.nicType,
    queueCount: request.queueCount || undefined,
  };
  for (const list of ALIAS_LISTS) nic[list] = aliasRanges(subject, subnetwork, { ...nic, [list]: request[list] }, list);
  instance.networkInterfaces = [...others, nic];
  checkInterfaces(instance);
}

export function checkInterfaces({ networkInterfaces: nics = [] }: Instance): void {
  checkDistinct(
    `${NIC}.vlan`,
    nics.map((nic) => nic.name),
  );
  checkDistinct(
    `${NIC}.subnetwork`,
    nics.map((nic) => nic.subnetwork),
  );
  checkDistinct(
    `${NIC}.accessConfigs.natIP`,
    nics.map((nic) => nic.accessConfigs?.[0]?.natIP),
  );
}

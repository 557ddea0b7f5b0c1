import {
  asText,
  blocks,
  bool,
  equal,
  implying,
  integer,
  isEmpty,
  keepLive,
  knownText,
  type Maybe,
  matching,
  oneOf,
  optional,
  output,
  part,
  pathsIn,
  required,
  resetTo,
  type Scalar,
  SERVER_PICKS,
  type Site,
  showPath,
  text,
  warning,
  wasDeclared,
} from "../../core/declare/index.ts";
import { ip, ipOrReserved, ipRange, ipv6Range, networkTier } from "../../google/kinds/ip.ts";
import { link, networkLink, PROJECT_BY_NUMBER, parseReference, selfLink } from "../../google/kinds/link.ts";
import { placeOf, projectId, projectKind, projectOf } from "../../google/place.ts";
import type { AccessConfig, Instance, NetworkInterface } from "../../google/types.ts";
import { isReserved } from "../../google/uses.ts";

/** Where an interface is. */
export type Joined = Record<"network" | "subnetwork" | "subnetwork_project", Maybe<string>>;

const hostProject = ({ owner }: Site<Joined>) => knownText(owner.subnetwork_project);

export const subnetworkOfInterface = link("subnetworks", { within: ["regions"], project: hostProject });

export const isMoving = (have: Joined, want: Joined): boolean =>
  !equal(have.network, want.network) || !equal(have.subnetwork, want.subnetwork);

/** A link that names its project decides; `subnetwork_project` only fills the gap in one that does not. */
function projectOfSubnetwork(configured: Maybe<string>, site: Site<Joined>) {
  const subnetwork = knownText(site.owner.subnetwork);
  const linked = parseReference(subnetwork)?.project;
  const given = asText(configured);
  if (linked && given && projectId(given, site) !== projectId(linked, site)) {
    const summary = `subnetwork_project of "${asText(placeOf(site).name)}" disagrees with its subnetwork`;
    const detail = `${showPath(site.path)} is "${given}", but the subnetwork's link is in project "${linked}". The link decides.`;
    site.world.report(warning(summary, detail, site.path));
  }
  return linked ?? (subnetwork ? configured : null);
}

const projectOnceUnset = (site: Site<Joined>, prior: Joined | null) =>
  isEmpty(site.owner.subnetwork) ? asText(prior?.subnetwork_project) : projectOf(placeOf(site));

/** A bare network name is in the subnetwork's project. Once the config drops that subnetwork, it is in the VM's again. */
function leavingHost(configured: Maybe<string>, site: Site<Joined>) {
  const hadSubnetwork = wasDeclared(site, pathsIn<Joined>(site.path.slice(0, -1))("subnetwork_project"));
  const leaves = hadSubnetwork && isEmpty(site.owner.subnetwork) && asText(configured) !== "";
  return leaves && hostProject(site) !== projectOf(placeOf(site))
    ? networkLink.expand(asText(configured), site)
    : configured;
}

const domainName: Scalar<string> = {
  ...text,
  spelling: "Case and a final dot do not count.",
  canonical: (value) => value.toLowerCase().replace(/\.$/, ""),
};

/** Writes a list of access configs, each with the type that the API asks for. */
const withType =
  (key: "accessConfigs" | "ipv6AccessConfigs", type: string) => (body: NetworkInterface, configs: AccessConfig[]) => {
    body[key] = configs.map((config) => ({ type, ...config }));
  };

const externalIp: Scalar<string> = {
  ...ipOrReserved,
  absent(value, site) {
    if (ipOrReserved.selector?.is(value)) return ipOrReserved.absent?.(value, site);
    return isReserved(value, site) === false ? "No address in this project and region reserves that IP." : undefined;
  },
};

export const securityPolicyLink = link("securityPolicies", { within: ["regions"] });

const policyOfConfig = output(selfLink, "The security policy that guards this address.");

/** An interface has a policy only if each of its addresses has that one. */
function policyOfInterface({ accessConfigs, ipv6AccessConfigs }: NetworkInterface) {
  const configs = [...(accessConfigs ?? []), ...(ipv6AccessConfigs ?? [])];
  const [policy, ...others] = new Set(configs.map(({ securityPolicy }) => securityPolicy));
  return others.length === 0 ? (policy ?? undefined) : undefined;
}

export const accessConfig = blocks(
  {
    nat_ip: optional(externalIp, "A reserved address. Default: an ephemeral one.", {
      api: "natIP",
      unset: resetTo(SERVER_PICKS),
    }),
    network_tier: optional(networkTier, "The tier, which must be the reserved address's.", {
      unset: resetTo("PREMIUM"),
    }),
    public_ptr_domain_name: optional(domainName, "The reverse DNS name.", {
      api: {
        read: (config: AccessConfig) => (config.setPublicPtr ? config.publicPtrDomainName : undefined),
        write(body: AccessConfig, name: string) {
          body.setPublicPtr = true;
          body.publicPtrDomainName = name;
        },
      },
    }),
    security_policy: policyOfConfig,
  },
  { max: 1 },
);

/** The incumbent holds this number as text. */
const prefixLength: Scalar<string, number> = {
  ...matching(/^\d{1,3}$/, "a prefix length"),
  encode: Number,
  decode: String,
};

export const ipv6AccessConfig = blocks(
  {
    network_tier: required(networkTier, "The tier."),
    external_ipv6: optional(ip, "The first address of a reserved range. Default: an ephemeral range.", {
      unset: keepLive(),
    }),
    external_ipv6_prefix_length: optional(prefixLength, "The size of that range.", { unset: keepLive() }),
    name: optional(text, "A name for this config.", { unset: keepLive() }),
    public_ptr_domain_name: optional(domainName, "The reverse DNS name."),
    security_policy: policyOfConfig,
  },
  { max: 1 },
);

export const aliasRanges = (range: Scalar<string>) =>
  blocks(
    {
      ip_cidr_range: required(range, "The range."),
      subnetwork_range_name: optional(text, "The secondary range to take it from. Default: the primary one."),
    },
    { key: ["ip_cidr_range", "subnetwork_range_name"] },
  );

export const networkInterface = part<NetworkInterface, unknown, Pick<Instance, "networkInterfaces">>()({
  name: output(text, "The name that the API gave it."),
  subnetwork_project: optional(projectKind, "The project of a subnetwork given without one. Default: the VM's.", {
    api: { read: ({ subnetwork }: NetworkInterface) => parseReference(subnetwork ?? "")?.project },
    unset: resetTo(projectOnceUnset),
    tidy: projectOfSubnetwork,
  }),
  network: optional(
    link("networks", { within: ["global"], project: hostProject }),
    "The network to join. Default: the subnetwork's.",
    {
      unset: keepLive(),
      tidy: leavingHost,
    },
  ),
  subnetwork: optional(subnetworkOfInterface, "The subnetwork to join.", { unset: keepLive() }),
  network_ip: optional(ipOrReserved, "The internal IP. Default: one that the API picks.", {
    api: "networkIP",
    unset: keepLive(),
  }),
  access_config: optional(accessConfig, "An external IPv4 address.", {
    api: { read: "accessConfigs", write: withType("accessConfigs", "ONE_TO_ONE_NAT") },
  }),
  alias_ip_range: optional(aliasRanges(ipRange), "Further ranges that route to it.", {
    api: "aliasIpRanges",
    reallocates: (from: Site<Joined>, to: Site<Joined>) => isMoving(from.owner, to.owner),
  }),
  alias_ipv6_range: optional(aliasRanges(ipv6Range), "Further IPv6 ranges that route to it.", {
    api: "aliasIpv6Ranges",
    unset: resetTo([], { computed: false }),
    reallocates: (from: Site<Joined>, to: Site<Joined>) => isMoving(from.owner, to.owner),
  }),
  stack_type: optional(
    implying(oneOf("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY"), "IPV4_ONLY"),
    "Which IP versions it has.",
    {
      unset: resetTo("IPV4_ONLY"),
    },
  ),
  ipv6_access_config: optional(ipv6AccessConfig, "An external IPv6 range.", {
    api: { read: "ipv6AccessConfigs", write: withType("ipv6AccessConfigs", "DIRECT_IPV6") },
    unset: resetTo([], { computed: false }),
  }),
  ipv6_access_type: output(text, "Whether its IPv6 is INTERNAL or EXTERNAL."),
  ipv6_address: optional(ipOrReserved, "The internal IPv6 address.", { unset: keepLive() }),
  internal_ipv6_prefix_length: optional(integer(1, 128), "The size of the internal IPv6 range.", { unset: keepLive() }),
  igmp_query: optional(
    implying(oneOf("IGMP_QUERY_V2", "IGMP_QUERY_DISABLED"), "IGMP_QUERY_DISABLED"),
    "Whether it is queried for multicast groups.",
    { unset: resetTo("IGMP_QUERY_DISABLED") },
  ),
  nic_type: optional(oneOf("GVNIC", "VIRTIO_NET", "IDPF", "MRDMA", "IRDMA"), "The virtual hardware.", {
    unset: resetTo(null, { computed: false }),
  }),
  queue_count: optional(integer(1), "The number of receive and transmit queues."),
  network_attachment: optional(
    link("networkAttachments", { within: ["regions"], stored: "path", mayBeForeign: true }),
    "A Private Service Connect attachment to join.",
    { unset: keepLive(), quirk: PROJECT_BY_NUMBER },
  ),
  enable_vpc_scoped_dns: optional(bool, "Resolve names in the network of its `network_attachment`.", {
    unset: keepLive({ computed: false }),
  }),
  security_policy: optional(securityPolicyLink, "A Cloud Armor policy for its external addresses.", {
    api: { read: policyOfInterface },
    unset: resetTo(null, { computed: false }),
  }),
  mac_address: output(text, "The hardware address.", { beta: true }),
  vlan: optional(integer(2, 255), "The VLAN tag of a dynamic interface."),
  parent_nic_name: output(text, "The interface that carries a dynamic one."),
});

import { type Field, type FieldOptions, type Mapping, optional, output, required } from "../../core/declare/field.ts";
import { blocks, type Scalar } from "../../core/declare/kind.ts";
import { advising, byField, type Difference, replace, when } from "../../core/declare/method.ts";
import { implying, integer, matching, oneOf, text } from "../../core/declare/scalars.ts";
import { warning } from "../../core/diagnostic.ts";
import { knownText, type Scope } from "../../core/scope.ts";
import { asList, asObject, asText, hasUnknown, isEmpty, SERVER_PICKS, showPath, textAt } from "../../core/value.ts";
import { ip, ipOrReserved, ipRange } from "../../google/kinds/ip.ts";
import { link, networkLink, parseReference } from "../../google/kinds/link.ts";
import { projectId, projectKind, projectOf } from "../../google/place.ts";
import { networkTier } from "../address/address.ts";
import { isReserved } from "./external-ips.ts";
import { isMoving, moveInterface, patchInterface, setAliasRanges, setPointer, swapAccess } from "./network-methods.ts";

const hostProject = ({ owner }: Scope) => knownText(owner.subnetwork_project);

export const subnetworkOfInterface = link("subnetworks", { within: ["regions"], project: hostProject });

/** A link that names its project decides; `subnetwork_project` only fills the gap in one that does not. */
const projectOfSubnetwork: FieldOptions["tidy"] = (configured, scope) => {
  const { owner, root, world, path } = scope;
  const subnetwork = knownText(owner.subnetwork);
  const linked = parseReference(subnetwork)?.project;
  const given = asText(configured);
  if (linked && given && projectId(given, scope) !== projectId(linked, scope)) {
    const detail = `${showPath(path)} is "${given}", but the subnetwork's link is in project "${linked}". The link decides.`;
    world.report(
      warning(`subnetwork_project of VM "${asText(root.name)}" disagrees with its subnetwork`, detail, path),
    );
  }
  return linked ?? (subnetwork ? configured : null);
};

/** A bare network name is in the subnetwork's project. Once the config drops that subnetwork, it is in the VM's again. */
const leavingHost: FieldOptions["tidy"] = (configured, scope) => {
  const { owner, world, path } = scope;
  const hadSubnetwork = world.memory.declared?.includes(showPath([...path.slice(0, -1), "subnetwork_project"]));
  const leaves = hadSubnetwork && isEmpty(owner.subnetwork) && asText(configured) !== "";
  return leaves && hostProject(scope) !== projectOf(scope.root)
    ? networkLink.expand(asText(configured), scope)
    : configured;
};

const domainName: Scalar<string> = {
  ...text,
  spelling: "Case and a final dot do not count.",
  canonical: (value) => value.toLowerCase().replace(/\.$/, ""),
};

/** A list of access configs, each sent with the type that the API asks for. */
const typed = (key: string, type: string): Mapping => ({
  read: key,
  write: (body, configs) =>
    Object.assign(body, { [key]: asList(configs).map((config) => ({ type, ...asObject(config) })) }),
});

const externalIp: Scalar<string> = {
  ...ipOrReserved,
  absent(value, scope) {
    if (ipOrReserved.selector?.is(value)) return ipOrReserved.absent?.(value, scope);
    return isReserved(value, scope) === false ? "No address in this project and region reserves that IP." : undefined;
  },
};

const accessConfig = blocks(
  {
    nat_ip: optional(externalIp, "A reserved address. Default: an ephemeral one.", {
      api: "natIP",
      unset: { reset: SERVER_PICKS },
      via: [swapAccess],
    }),
    network_tier: optional(networkTier, "The tier, which must be the reserved address's.", {
      unset: { reset: "PREMIUM" },
      via: [swapAccess],
    }),
    public_ptr_domain_name: optional(domainName, "The reverse DNS name.", {
      api: {
        read: (config) => (config.setPublicPtr ? config.publicPtrDomainName : undefined),
        write: (body, name) => Object.assign(body, { setPublicPtr: true, publicPtrDomainName: name }),
      },
      via: [setPointer],
    }),
  },
  { max: 1 },
);

const patched = { unset: "keep", via: [patchInterface] } as const;

const ipv6AccessConfig = blocks(
  {
    network_tier: required(networkTier, "The tier.", { via: [patchInterface] }),
    external_ipv6: optional(ip, "The first address of a reserved range. Default: an ephemeral range.", patched),
    external_ipv6_prefix_length: optional(
      { ...matching(/^\d{1,3}$/, "a prefix length"), encode: Number },
      "The size of that range.",
      patched,
    ),
    name: optional(text, "A name for this config.", patched),
    public_ptr_domain_name: optional(domainName, "The reverse DNS name.", { via: [setPointer] }),
  },
  { max: 1 },
);

const aliasRange = blocks(
  {
    ip_cidr_range: required(ipRange, "The range."),
    subnetwork_range_name: optional(text, "The secondary range to take it from. Default: the primary one."),
  },
  { key: ["ip_cidr_range", "subnetwork_range_name"] },
);

const moving = ({ before, after }: Difference) => isMoving(before.owner, after.owner);
const isV6Only = (stack: Difference["to"]) => knownText(stack).toUpperCase() === "IPV6_ONLY";
const fixed = { via: [replace] };

const nic = blocks({
  name: output(text, "The name that the API gave it."),
  subnetwork_project: optional(projectKind, "The project of a subnetwork given without one. Default: the VM's.", {
    api: { read: ({ subnetwork }) => parseReference(asText(subnetwork))?.project },
    unset: {
      reset: ({ owner, root, path }, prior) => (isEmpty(owner.subnetwork) ? textAt(prior, ...path) : projectOf(root)),
    },
    tidy: projectOfSubnetwork,
    via: [moveInterface],
  }),
  network: optional(
    link("networks", { within: ["global"], project: hostProject }),
    "The network to join. Default: the subnetwork's.",
    {
      unset: "keep",
      tidy: leavingHost,
      via: [moveInterface],
    },
  ),
  subnetwork: optional(subnetworkOfInterface, "The subnetwork to join.", {
    unset: "keep",
    via: [moveInterface],
  }),
  network_ip: optional(ipOrReserved, "The internal IP. Default: one that the API picks.", {
    api: "networkIP",
    unset: "keep",
    via: [
      when(
        "the interface moves to another subnetwork too",
        moving,
        advising(moveInterface, ({ after }) =>
          hasUnknown(after.owner.subnetwork)
            ? "If the subnetwork proves unchanged, a new network_ip needs a replacement, and this apply fails before any call."
            : undefined,
        ),
      ),
      advising(replace, "The API cannot change an internal IP within its subnetwork."),
    ],
  }),
  access_config: optional(accessConfig, "An external IPv4 address.", {
    api: typed("accessConfigs", "ONE_TO_ONE_NAT"),
    via: [byField, swapAccess],
  }),
  alias_ip_range: optional(aliasRange, "Further ranges that route to it.", {
    api: "aliasIpRanges",
    redraws: isMoving,
    via: [setAliasRanges],
  }),
  stack_type: optional(
    implying(oneOf("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY"), "IPV4_ONLY"),
    "Which IP versions it has.",
    {
      unset: { reset: "IPV4_ONLY" },
      via: [
        when(
          "neither the old nor the new value is IPV6_ONLY",
          ({ from, to }) => !isV6Only(from) && !isV6Only(to),
          patchInterface,
        ),
        replace,
      ],
    },
  ),
  ipv6_access_config: optional(ipv6AccessConfig, "An external IPv6 range.", {
    api: typed("ipv6AccessConfigs", "DIRECT_IPV6"),
    unset: { reset: [] },
    computed: false,
    via: [byField, patchInterface],
  }),
  ipv6_access_type: output(text, "Whether its IPv6 is INTERNAL or EXTERNAL."),
  ipv6_address: optional(ipOrReserved, "The internal IPv6 address.", patched),
  internal_ipv6_prefix_length: optional(integer(1, 128), "The size of the internal IPv6 range.", patched),
  igmp_query: optional(
    implying(oneOf("IGMP_QUERY_V2", "IGMP_QUERY_DISABLED"), "IGMP_QUERY_DISABLED"),
    "Whether it is queried for multicast groups.",
    {
      unset: { reset: "IGMP_QUERY_DISABLED" },
      via: [{ ...patchInterface, level: "live" }],
    },
  ),
  nic_type: optional(oneOf("GVNIC", "VIRTIO_NET", "IDPF", "MRDMA", "IRDMA"), "The virtual hardware.", {
    unset: { reset: null },
    computed: false,
    ...fixed,
  }),
  queue_count: optional(integer(1), "The number of receive and transmit queues.", fixed),
  network_attachment: optional(
    link("networkAttachments", { within: ["regions"], stored: "path" }),
    "A Private Service Connect attachment to join.",
    {
      unset: "keep",
      ...fixed,
    },
  ),
  vlan: optional(integer(2, 255), "The VLAN tag of a dynamic interface.", fixed),
  parent_nic_name: output(text, "The interface that carries a dynamic one."),
});

export const networkInterface: Field = required(nic, "The interfaces, in order.", {
  api: "networkInterfaces",
  via: [byField, advising(replace, "The API cannot change the number of interfaces.")],
});

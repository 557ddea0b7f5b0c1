import type { Body } from "../support/config.ts";
import { PROJECT } from "../support/index.ts";
import { type Row, spelt } from "./table.ts";
import { anyLink, project, region, spellings } from "./world.ts";

const nic = (name: string, row: Omit<Row, "field">, beside?: Body): Row => ({
  field: `network_interface[0].${name}`,
  ...row,
  ...(beside && { with: { network_interface: [beside] } }),
});
const ranges = (...cidrs: string[]) => cidrs.map((ip_cidr_range) => ({ ip_cidr_range }));
const external = { subnetwork: "outer", stack_type: "IPV4_IPV6" };
const internal = { subnetwork: "inner", stack_type: "IPV4_IPV6" };

export const networkRows: Row[] = [
  nic("network", {
    values: [anyLink(`${project}/global/networks/default`), "auto"],
    level: "restart",
    removal: "keeps",
  }),
  nic(
    "subnetwork",
    {
      values: [anyLink(`${region}/subnetworks/app`), "db", "projects/host/regions/us-central1/subnetworks/app"],
      level: "restart",
      removal: "keeps",
    },
    {},
  ),
  nic("subnetwork_project", { values: [PROJECT, "host"], level: "restart" }, { subnetwork: "app" }),
  nic("network_ip", {
    values: [spelt(...spellings(`${region}/addresses/internal-one`), "10.128.0.101"), "10.128.0.50", "internal-two"],
    level: "replace",
    removal: "keeps",
    alone: true,
  }),
  nic("access_config", {
    values: [
      [],
      [{}],
      spelt([{ nat_ip: "203.0.113.1" }], [{ nat_ip: "one" }]),
      [{ nat_ip: `${region}/addresses/two` }],
    ],
    level: ["live", "interrupt", "interrupt"],
  }),
  nic(
    "access_config[0].nat_ip",
    { values: ["203.0.113.1", "203.0.113.2"], level: "interrupt" },
    { access_config: [{}] },
  ),
  nic(
    "access_config[0].network_tier",
    { values: ["PREMIUM", "STANDARD"], level: "interrupt" },
    { access_config: [{}] },
  ),
  nic(
    "access_config[0].public_ptr_domain_name",
    { values: [spelt("a.example.com.", "A.example.com"), "b.example.com."], level: "live" },
    { access_config: [{}] },
  ),
  nic(
    "alias_ip_range",
    {
      values: [
        spelt(ranges("10.1.9.9"), ranges("10.1.9.9/32"), ranges("/32")),
        spelt(ranges("10.1.9.9", "/24"), ranges("/24", "10.1.9.9")),
        ranges("/24", "/24"),
        [...ranges("/24"), { ip_cidr_range: "10.9.1.0/24", subnetwork_range_name: "pods" }],
      ],
      level: ["live", "interrupt", "interrupt"],
    },
    { subnetwork: "app" },
  ),
  nic(
    "stack_type",
    {
      values: ["IPV4_ONLY", "IPV4_IPV6", "IPV4_ONLY", "IPV6_ONLY", "IPV4_IPV6"],
      level: ["live", "interrupt", "replace", "replace"],
    },
    { subnetwork: "inner" },
  ),
  nic(
    "alias_ipv6_range",
    {
      values: [ranges("/96"), ranges("/112"), [...ranges("/112"), { ip_cidr_range: "/96", subnetwork_range_name: "" }]],
      level: ["interrupt", "live"],
    },
    internal,
  ),
  nic(
    "security_policy",
    { values: [anyLink(`${region}/securityPolicies/one`), "two"], level: "live" },
    { access_config: [{}] },
  ),
  {
    field: "network_interface[1].enable_vpc_scoped_dns",
    with: { network_interface: [{ network: "default" }, { network_attachment: "one" }] },
    values: [false, true],
    level: "replace",
    removal: "keeps",
  },
  nic("ipv6_address", { values: [""], level: "none", removal: "keeps" }, internal),
  nic("internal_ipv6_prefix_length", { values: [96], level: "none", removal: "keeps" }, internal),
  nic(
    "ipv6_access_config",
    {
      values: [
        [{ network_tier: "PREMIUM", name: "outside", external_ipv6: "", external_ipv6_prefix_length: "96" }],
        [{ network_tier: "PREMIUM", public_ptr_domain_name: "six.example.com." }],
      ],
      level: "live",
      removal: "n/a",
    },
    external,
  ),
  nic("igmp_query", {
    values: ["IGMP_QUERY_DISABLED", "IGMP_QUERY_V2"],
    level: "live",
    removal: { to: "IGMP_QUERY_DISABLED" },
  }),
  nic("nic_type", { values: ["VIRTIO_NET", "GVNIC"], level: "replace" }),
  nic("queue_count", { values: [1, 2], level: "replace" }),
  {
    field: "network_interface[1]",
    values: [
      spelt(...spellings(`${region}/networkAttachments/one`).map((network_attachment) => ({ network_attachment }))),
      { network_attachment: "two" },
      { subnetwork: "app", vlan: 7 },
      { subnetwork: "app", vlan: 8 },
    ],
    level: "replace",
    removal: "n/a",
    alone: true,
  },
];

// A VM's interface, where nothing is allocated yet and so every value is the config's own.
import {
  adapted,
  asOutput,
  asText,
  blocks,
  clear,
  isEmpty,
  type Maybe,
  mountEach,
  optional,
  part,
  replace,
  resetTo,
  type Scalar,
  type Site,
} from "../../core/declare/index.ts";
import { ipOrReserved, ipRange, ipv6Range } from "../../google/kinds/ip.ts";
import type { Instance, NetworkInterface } from "../../google/types.ts";
import {
  accessConfig,
  aliasRanges,
  ipv6AccessConfig,
  type Joined,
  networkInterface,
} from "../../parts/instance/network.ts";
import { replacingAll } from "./changes.ts";

const { mac_address: _, security_policy: __, ...nic } = networkInterface.fields;
const [v4, v6] = [accessConfig.fields, ipv6AccessConfig.fields];

/** A prefix length stays one, for each VM to allocate. */
const asWritten = (range: Scalar<string>) =>
  aliasRanges({ ...range, spelling: "Parsed ranges are compared.", selector: undefined });

/** The API fills in the network of a subnetwork. */
const usualNetwork = ({ owner }: Site<Joined & { network_attachment: Maybe<string> }>, prior: Joined | null) =>
  isEmpty(owner.subnetwork) && isEmpty(owner.network_attachment) ? "default" : asText(prior?.network);

const templateInterface = part<NetworkInterface, unknown, Pick<Instance, "networkInterfaces">>()({
  ...nic,
  subnetwork_project: adapted(nic.subnetwork_project, {
    doc: "The project of a subnetwork given without one. Default: the template's.",
  }),
  network: adapted(nic.network, { unset: resetTo(usualNetwork) }),
  subnetwork: adapted(nic.subnetwork, { unset: resetTo(null) }),
  network_ip: adapted(nic.network_ip, { unset: clear() }),
  access_config: adapted(nic.access_config, {
    kind: blocks(
      {
        nat_ip: adapted(v4.nat_ip, { kind: ipOrReserved, unset: resetTo(null) }),
        network_tier: v4.network_tier,
        public_ptr_domain_name: asOutput(v4.public_ptr_domain_name),
      },
      { max: 1 },
    ),
  }),
  alias_ip_range: adapted(nic.alias_ip_range, { kind: asWritten(ipRange) }),
  alias_ipv6_range: adapted(nic.alias_ipv6_range, { kind: asWritten(ipv6Range) }),
  ipv6_access_config: adapted(nic.ipv6_access_config, {
    kind: blocks(
      {
        network_tier: v6.network_tier,
        external_ipv6: asOutput(v6.external_ipv6),
        external_ipv6_prefix_length: asOutput(v6.external_ipv6_prefix_length),
        name: asOutput(v6.name),
        public_ptr_domain_name: asOutput(v6.public_ptr_domain_name),
      },
      { max: 1 },
    ),
  }),
  ipv6_address: adapted(nic.ipv6_address, { unset: resetTo(null) }),
  internal_ipv6_prefix_length: adapted(nic.internal_ipv6_prefix_length, { unset: resetTo(null) }),
  network_attachment: adapted(nic.network_attachment, { unset: resetTo(null) }),
  enable_vpc_scoped_dns: adapted(nic.enable_vpc_scoped_dns, { unset: resetTo(false, { computed: false }) }),
});

export const interfacesField = optional(
  mountEach(templateInterface, { via: replacingAll(templateInterface.fields), otherwise: replace }),
  "The interfaces of each VM, in order.",
  { api: "networkInterfaces" },
);

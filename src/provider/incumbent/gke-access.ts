// The updates by which hashicorp/google closes a way to a cluster's control plane.
import { BlockList, isIPv4 } from "node:net";
import { type Attributes, asList, at, hasUnknown, isUnknown, textAt, type Value } from "../../core/value.ts";
import { type Edit, type Effect, LIVE, type Rule, under } from "./rule.ts";

const ENDPOINTS = "control_plane_endpoints_config.*.";
const EVERYONE = "0.0.0.0/0";

const cutsOff = (who: string): Effect => ({
  level: "interrupt",
  notes: [`Clients ${who} can no longer reach the Kubernetes API.`],
});

const whenOff =
  (who: string) =>
  ({ from, to }: Edit) =>
    from && (!to || isUnknown(to)) ? cutsOff(who) : LIVE;

const byDnsCredential = (edit: Edit) =>
  edit.had.allow_external_traffic ? whenOff("that use Kubernetes credentials at the DNS endpoint")(edit) : LIVE;

export const accessRules: Rule[] = [
  [["master_authorized_networks_config"], narrowsNetworks],
  [["private_cluster_config.*.enable_private_endpoint"], ({ to }) => (to ? cutsOff("of the public endpoint") : LIVE)],
  [["private_cluster_config.*.master_global_access_config.*.enabled"], whenOff("in other regions")],
  [[`${ENDPOINTS}ip_endpoints_config.*.enabled`], whenOff("of the IP endpoints")],
  [[`${ENDPOINTS}dns_endpoint_config.*.allow_external_traffic`], whenOff("of the DNS endpoint")],
  [under(`${ENDPOINTS}dns_endpoint_config.*.`, "enable_k8s_tokens_via_dns enable_k8s_certs_via_dns"), byDnsCredential],
];

/** Without the block, every address is let in. */
const rangesIn = (networks: Value): string[] =>
  asList(networks).length === 0
    ? [EVERYONE]
    : asList(at(networks, 0, "cidr_blocks")).map((block) => textAt(block, "cidr_block"));

function holds(outer: string, inner: string): boolean {
  const [[base = "", length = "32"], [first = "", size = "32"]] = [outer.split("/"), inner.split("/")];
  if (!isIPv4(base) || !isIPv4(first) || !/^([12]?\d|3[0-2])$/.test(length)) return outer === inner;
  const addresses = new BlockList();
  addresses.addSubnet(base, Number(length));
  return Number(length) <= Number(size) && addresses.check(first);
}

const hasIpEndpoints = (cluster: Attributes) =>
  at(cluster, "control_plane_endpoints_config", 0, "ip_endpoints_config", 0, "enabled") !== false;

function narrowsNetworks({ from, to, before }: Edit): Effect {
  if (!hasIpEndpoints(before)) return LIVE;
  if (isUnknown(to) || hasUnknown(at(to, 0, "cidr_blocks"))) return cutsOff("in any range that is left out");
  const allowed = rangesIn(to);
  if (allowed.includes(EVERYONE)) return LIVE;
  const dropped = rangesIn(from).filter((range) => !allowed.some((other) => holds(other, range)));
  if (dropped.includes(EVERYONE)) return cutsOff("outside the authorized networks");
  if (dropped.length > 0) return cutsOff(`in ${dropped.join(", ")}, unless another range holds them,`);
  const turns = (flag: string, on: boolean) => Boolean(at(from, 0, flag)) !== on && at(to, 0, flag) === on;
  if (turns("gcp_public_cidrs_access_enabled", false)) return cutsOff("at Google Cloud's public addresses");
  return turns("private_endpoint_enforcement_enabled", true)
    ? cutsOff("of the private endpoint in other ranges")
    : LIVE;
}

import { alreadyExists, inUse, invalid, required } from "../errors.ts";
import { nameOf, parentOf } from "../world.ts";
import { checkDistinct, checkName } from "./checks.ts";
import { type Collection, checkUnused } from "./collection.ts";
import { regions } from "./locations.ts";
import { completeNetwork, withSubnetworkDefaults } from "./network-defaults.ts";
import { linkTo, pathOf, projectOf } from "./paths.ts";
import { blockOf, cidr, overlap, parseRange } from "./ranges.ts";
import { lookUp, type Subject } from "./references.ts";
import { Network, Subnetwork } from "./shapes.ts";
import { discard, update } from "./store.ts";

export const networks: Collection<Network> = {
  name: "networks",
  kind: "network",
  apis: { global: "networks" },
  shape: Network,
  create(request, { world, path }) {
    if (request.autoCreateSubnetworks === undefined) {
      throw invalid("resource.autoCreateSubnetworks", "", "Legacy networks can no longer be created.");
    }
    for (const region of request.autoCreateSubnetworks ? regions : []) {
      const subnetwork = `projects/${projectOf(path)}/regions/${region}/subnetworks/${nameOf(path)}`;
      if (world.get(subnetwork)) throw alreadyExists(subnetwork);
    }
    const range = request.enableUlaInternalIpv6
      ? request.internalIpv6Range || cidr(blockOf(parseRange("fd20::/20"), 48, world.next("ula")))
      : undefined;
    return completeNetwork(world, path, {
      ...request,
      internalIpv6Range: range,
      selfLinkWithId: linkTo(`${parentOf(path)}/${request.id}`),
    });
  },
  sample: (fields) => ({ autoCreateSubnetworks: false, ...fields }),
  checkDelete(network, subject) {
    for (const subnetwork of (network.subnetworks ?? []).map(pathOf)) {
      if (!network.autoCreateSubnetworks || nameOf(subnetwork) !== network.name) throw inUse(subject.path, subnetwork);
      checkUnused(subject, subnetwork);
    }
  },
  deleted(network, { world }) {
    for (const link of network.subnetworks ?? []) discard(world, pathOf(link));
  },
};

const rangesOf = (subnetwork: Subnetwork | undefined) =>
  [subnetwork, ...(subnetwork?.secondaryIpRanges ?? [])].flatMap((range) =>
    range?.ipCidrRange ? parseRange(range.ipCidrRange, "resource.ipCidrRange") : [],
  );

function ipv6Prefixes(request: Subnetwork, { world }: Subject, network: Network): Subnetwork {
  if ((request.stackType ?? "IPV4_ONLY") === "IPV4_ONLY") return {};
  const prefix = (given: string | undefined, pool: string) =>
    cidr(given ? parseRange(given) : blockOf(parseRange(pool), 64, world.next(pool)));
  return required("resource.ipv6AccessType", request.ipv6AccessType) === "EXTERNAL"
    ? { externalIpv6Prefix: prefix(request.externalIpv6Prefix, "2600:1900:4000::/36") }
    : { internalIpv6Prefix: prefix(request.internalIpv6Prefix, network.internalIpv6Range ?? "fd20::/48") };
}

export const subnetworks: Collection<Subnetwork> = {
  name: "subnetworks",
  kind: "subnetwork",
  apis: { regions: "subnetworks" },
  shape: Subnetwork,
  checkInsert(request, subject) {
    const [, network] = lookUp<Network>(subject, "resource.network", request.network, "networks");
    if (request.ipv6AccessType === "INTERNAL" && !network.enableUlaInternalIpv6) {
      throw invalid("resource.ipv6AccessType", "INTERNAL", "The network must have enableUlaInternalIpv6 set.");
    }
  },
  create(request, subject) {
    const { world, path } = subject;
    const [networkPath, network] = lookUp<Network>(subject, "resource.network", request.network, "networks");
    if (request.stackType !== "IPV6_ONLY") required("resource.ipCidrRange", request.ipCidrRange);
    const names = (request.secondaryIpRanges ?? []).map(({ rangeName }) =>
      checkName("resource.secondaryIpRanges.rangeName", rangeName),
    );
    checkDistinct("resource.secondaryIpRanges.rangeName", names);
    const taken = (network.subnetworks ?? []).flatMap((link) => rangesOf(world.get<Subnetwork>(pathOf(link))));
    for (const range of rangesOf(request)) {
      if (range.bits !== 32 || range.prefix > 29)
        throw invalid("resource.ipCidrRange", cidr(range), "Must be an IPv4 range of /29 or larger.");
      const other = taken.find((candidate) => overlap(candidate, range));
      if (other)
        throw invalid("resource.ipCidrRange", cidr(range), `Conflicts with the existing range ${cidr(other)}.`);
      taken.push(range);
    }
    update<Network>(world, networkPath, (object) => {
      object.subnetworks = [...(object.subnetworks ?? []), linkTo(path)];
    });
    return withSubnetworkDefaults({
      ...request,
      ...ipv6Prefixes(request, subject, network),
      network: linkTo(networkPath),
    });
  },
  sample: (fields, { world }) => ({
    network: "global/networks/default",
    ...(!fields.ipCidrRange &&
      fields.stackType !== "IPV6_ONLY" && {
        ipCidrRange: cidr(blockOf(parseRange("172.24.0.0/13"), 22, world.next("subnetwork"))),
      }),
    ...fields,
  }),
  deleted(subnetwork, { world, path }) {
    if (!world.get(pathOf(subnetwork.network))) return;
    update<Network>(world, pathOf(subnetwork.network), (network) => {
      network.subnetworks = network.subnetworks?.filter((link) => pathOf(link) !== path);
    });
  },
};

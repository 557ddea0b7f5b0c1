import {
  advising,
  asText,
  type Call,
  type Difference,
  equal,
  fieldsOf,
  firstOf,
  hasUnknown,
  isEmpty,
  isUnknown,
  itemsOf,
  knownText,
  loss,
  type Maybe,
  method,
  RANK,
  replace,
  type Sending,
  type TableFor,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import type { AccessConfig, NetworkInterface } from "../../google/types.ts";
import { isReserved } from "../../google/uses.ts";
import { isMoving, type Joined, type networkInterface } from "../../parts/instance/network.ts";
import { lossOfIp } from "./external-ips.ts";
import { moveInterface } from "./interface-move.ts";
import { type NicWork, onInterface, patch } from "./interface-patch.ts";
import { RANKS } from "./ranks.ts";
import { keepingPolicy, setSecurityPolicy } from "./security-policy.ts";

const EXTERNAL_IPV6_PREFIX = 96;
const STACK_OUTPUTS = ["ipv6_address", "internal_ipv6_prefix_length", "ipv6_access_type"] as const;

/** Settings of the interface that are patched on a running VM. */
const patchInterface = method("updateNetworkInterface", "interrupt", (work: NicWork) => {
  const { have, want, declares, path, changes } = work;
  const [restacks, newAccess] = [changes(path("stack_type")), changes(path("ipv6_access_config"))];
  const [newAddress, newPrefix] = [changes(path("ipv6_address")), changes(path("internal_ipv6_prefix_length"))];
  const edit = (body: NetworkInterface, { request }: Sending<NetworkInterface>) => {
    // Google's own client sends IPv6 settings only along with the stack type.
    if (restacks || newAccess || newAddress || newPrefix) body.stackType = request.stackType;
    if (newAddress) body.ipv6Address = request.ipv6Address;
    if (newPrefix) body.internalIpv6PrefixLength = request.internalIpv6PrefixLength;
    if (changes(path("igmp_query"))) body.igmpQuery = request.igmpQuery;
    if (!newAccess) return;
    const usual: AccessConfig = { externalIpv6PrefixLength: EXTERNAL_IPV6_PREFIX };
    body.ipv6AccessConfigs = (request.ipv6AccessConfigs ?? []).map((config) => ({
      ...(config.externalIpv6 && usual),
      ...config,
    }));
  };
  const dropsIpv6 = restacks && asText(want.stack_type).toUpperCase() !== "IPV4_IPV6";
  const lost = [
    dropsIpv6 || newAddress ? asText(have.ipv6_address) : "",
    dropsIpv6 || newAccess ? asText(firstOf(have.ipv6_access_config).external_ipv6) : "",
  ].filter(Boolean);
  const policy = newAccess ? keepingPolicy(work) : undefined;
  const open = restacks ? STACK_OUTPUTS.map((name) => path(name)).filter((field) => !declares(field)) : [];
  return [
    patch(work, edit, {
      ...policy?.effects,
      level: lost.length > 0 ? "interrupt" : "live",
      losses: lost.map((address) => loss("ipv6", address)),
      rank: isMoving(have, want) && !dropsIpv6 ? RANKS.afterMove : undefined,
      unknownAfter: [...open, ...(policy?.unknownAfter ?? [])],
    }),
    ...(policy?.calls ?? []),
  ];
});

/** The API cannot add and remove ranges in one call. Ranges that stay are in both calls, so they never go away. */
const settingRanges = (list: "alias_ip_range" | "alias_ipv6_range", key: "aliasIpRanges" | "aliasIpv6Ranges") =>
  method("updateNetworkInterface", "interrupt", (work: NicWork) => {
    const { have, want } = work;
    const [held, wanted] = [itemsOf(have[list]), itemsOf(want[list])];
    const among = (ranges: readonly unknown[]) => (range: unknown) => ranges.some((other) => equal(range, other));
    const removed = held.filter((range) => !among(wanted)(range));
    const sending =
      (isSent: (range: unknown) => boolean) =>
      (body: NetworkInterface, { request }: Sending<NetworkInterface>) => {
        body[key] = (request[key] ?? []).filter((_, index) => isSent(wanted[index]));
      };
    const removal = patch(work, sending(among(held)), {
      level: "interrupt",
      rank: RANKS.release,
      losses: removed.map((range) => loss("aliasRange", asText(fieldsOf(range).ip_cidr_range))),
    });
    // IPv6 ranges need the stack type, which has a call of its own.
    const afterStack = list === "alias_ipv6_range" ? 1 : 0;
    const addition = patch(
      work,
      sending(() => true),
      { level: "live", rank: (isMoving(have, want) ? RANKS.afterMove : RANK.running) + afterStack },
    );
    const adds = isUnknown(want[list]) || !wanted.every(among(held));
    return [...(removed.length > 0 ? [removal] : []), ...(adds ? [addition] : [])];
  });

/** An external IP cannot be edited: the old one is deleted and the new one added. */
const swapAccess = method("deleteAccessConfig, addAccessConfig", "interrupt", (work: NicWork) => {
  const { address, have, want, after, declares, path, later } = work;
  const [ipPath, tierPath] = [path("access_config", 0, "nat_ip"), path("access_config", 0, "network_tier")];
  const calls: Call<unknown>[] = [];
  const policy = keepingPolicy(work);
  if (!isEmpty(have.access_config)) {
    const old = asText(firstOf(have.access_config).nat_ip);
    calls.push(
      vmCall(address, "deleteAccessConfig", {
        query: { ...onInterface(work), accessConfig: later(({ live }) => live.accessConfigs?.[0]?.name ?? "") },
        level: "interrupt",
        rank: RANKS.release,
        losses: old ? [lossOfIp({ ip: old, path: ipPath }, after)] : [],
        releases: old && isReserved(old, after) ? [] : [ipPath],
        unknownAfter: policy.unknownAfter,
        ...policy.effects,
      }),
    );
  }
  if (!isEmpty(want.access_config)) {
    const body = later(({ request }) => {
      const config = { ...request.accessConfigs?.[0] };
      if (!declares(ipPath)) config.natIP = undefined;
      if (!declares(tierPath)) config.networkTier = undefined;
      return config;
    });
    const unknownAfter = [ipPath, tierPath].filter((field) => !declares(field));
    calls.push(
      vmCall(address, "addAccessConfig", {
        query: onInterface(work),
        body,
        level: "live",
        unknownAfter,
        ...policy.effects,
      }),
    );
  }
  return [...calls, ...policy.calls];
});

/** Sets the reverse DNS name of an external IPv4 or IPv6 address. */
const setPointer = method("updateAccessConfig", "live", (work: NicWork) =>
  (["access_config", "ipv6_access_config"] as const).flatMap((list) => {
    const field = work.path(list, 0, "public_ptr_domain_name");
    if (!work.changes(field)) return [];
    const isV6 = list === "ipv6_access_config";
    const publicPtrDomainName = asText(
      firstOf<{ public_ptr_domain_name: Maybe<string> }>(work.want[list]).public_ptr_domain_name,
    );
    const body = work.later(({ live }) => {
      const { name, type } = (isV6 ? live.ipv6AccessConfigs : live.accessConfigs)?.[0] ?? {};
      return { name, type, setPublicPtr: isV6 ? undefined : publicPtrDomainName !== "", publicPtrDomainName };
    });
    return [
      vmCall(work.address, "updateAccessConfig", {
        query: onInterface(work),
        body,
        paths: [field],
        rank: RANKS.afterPatch,
      }),
    ];
  }),
);

const isV6Only = (stack: Maybe<string>) => knownText(stack).toUpperCase() === "IPV6_ONLY";

const moveWithNewIp = advising(moveInterface, ({ after }: Difference<unknown, Joined>) =>
  hasUnknown(after.owner.subnetwork)
    ? "If the subnetwork proves unchanged, a new network_ip needs a replacement, and this apply fails before any call."
    : undefined,
);

export const interfaceChanges: TableFor<typeof networkInterface> = {
  subnetwork_project: moveInterface,
  network: moveInterface,
  subnetwork: moveInterface,
  network_ip: [
    when(
      "the interface moves to another subnetwork too",
      ({ before, after }) => isMoving(before.owner, after.owner),
      moveWithNewIp,
    ),
    advising(replace, "The API cannot change an internal IP within its subnetwork."),
  ],
  access_config: {
    fields: { nat_ip: swapAccess, network_tier: swapAccess, public_ptr_domain_name: setPointer },
    otherwise: swapAccess,
  },
  alias_ip_range: settingRanges("alias_ip_range", "aliasIpRanges"),
  alias_ipv6_range: settingRanges("alias_ipv6_range", "aliasIpv6Ranges"),
  stack_type: [
    when(
      "neither the old nor the new value is IPV6_ONLY",
      ({ from, to }) => !isV6Only(from) && !isV6Only(to),
      patchInterface,
    ),
    replace,
  ],
  ipv6_access_config: {
    fields: {
      network_tier: patchInterface,
      external_ipv6: patchInterface,
      external_ipv6_prefix_length: patchInterface,
      name: patchInterface,
      public_ptr_domain_name: setPointer,
    },
    otherwise: patchInterface,
  },
  ipv6_address: patchInterface,
  internal_ipv6_prefix_length: patchInterface,
  igmp_query: { ...patchInterface, level: "live" },
  nic_type: replace,
  queue_count: replace,
  network_attachment: replace,
  enable_vpc_scoped_dns: replace,
  security_policy: setSecurityPolicy,
  vlan: replace,
};

// Moves an interface to another network or subnetwork.
import {
  asText,
  equal,
  fieldsOf,
  firstOf,
  InputError,
  isEmpty,
  itemsOf,
  loss,
  method,
  type Sending,
} from "../../core/declare/index.ts";
import { askAbout, relativePath } from "../../google/kinds/link.ts";
import type { NetworkInterface, Subnetwork } from "../../google/types.ts";
import { type NicWork, patch } from "./interface-patch.ts";
import { RANKS } from "./ranks.ts";
import { keepingPolicy } from "./security-policy.ts";

/** What the config does not set is left out, so that the server picks it to suit the new subnetwork. */
export const moveInterface = method("updateNetworkInterface", "restart", (work: NicWork) => {
  const { have, want, path } = work;
  const sets = (name: "network" | "subnetwork" | "network_ip" | "ipv6_address") => work.declares(path(name));
  const open = (["network", "subnetwork", "network_ip", "ipv6_address"] as const).filter((name) => !sets(name));
  const keepsIp = sets("network_ip") && equal(have.network_ip, want.network_ip);
  const external = ipv6OnMove(work);
  const policy = external.stays ? keepingPolicy(work) : undefined;
  // Ranges belong to the old subnetwork. Those of the config have their own calls.
  const othersRanges = work.declares(path("alias_ipv6_range")) ? [] : itemsOf(want.alias_ipv6_range);
  const move = (body: NetworkInterface, { request, live }: Sending<NetworkInterface>) => {
    const subnetwork = sets("subnetwork") ? request.subnetwork : undefined;
    body.network = sets("network") || !subnetwork ? request.network : networkOf(subnetwork, work);
    body.subnetwork = subnetwork;
    body.networkIP = sets("network_ip") ? request.networkIP : undefined;
    body.aliasIpRanges = live.aliasIpRanges ?? [];
    body.aliasIpv6Ranges = othersRanges.length > 0 ? [] : live.aliasIpv6Ranges;
    external.send(body, request, live);
  };
  return [
    patch(work, move, {
      ...policy?.effects,
      rank: RANKS.reshape,
      releases: external.paths,
      unknownAfter: [
        ...open.map((name) => path(name)),
        ...(sets("subnetwork") ? [] : [path("subnetwork_project")]),
        ...(isEmpty(have.mac_address) ? [] : [path("mac_address")]),
        ...(othersRanges.length > 0 ? [path("alias_ipv6_range")] : []),
        ...external.paths,
      ],
      losses: [
        ...(keepsIp ? [] : [loss("internalIp", asText(have.network_ip))]),
        ...external.losses,
        ...othersRanges.map((range) => loss("aliasRange", asText(fieldsOf(range).ip_cidr_range))),
      ],
    }),
    ...(policy?.calls ?? []),
  ];
});

/** An external IPv6 range is part of its subnetwork's, so a move asks for a new one. */
function ipv6OnMove({ have, want, path, declares }: NicWork) {
  const stays = !isEmpty(have.ipv6_access_config) && !isEmpty(want.ipv6_access_config);
  const ipPath = path("ipv6_access_config", 0, "external_ipv6");
  const old = asText(firstOf(have.ipv6_access_config).external_ipv6);
  return {
    stays,
    paths: stays && !declares(ipPath) ? [ipPath] : [],
    losses: stays && old ? [loss("ipv6", old)] : [],
    send(body: NetworkInterface, { stackType, ipv6AccessConfigs }: NetworkInterface, live: NetworkInterface) {
      if (!stays) return;
      body.stackType = stackType;
      body.ipv6AccessConfigs = ipv6AccessConfigs?.map((config) =>
        config.externalIpv6 === live.ipv6AccessConfigs?.[0]?.externalIpv6
          ? { ...config, externalIpv6: undefined }
          : config,
      );
    },
  };
}

/** The API wants the matching network. If we may not read the subnetwork, it is left to infer that. */
function networkOf(subnetwork: string, { after, path }: NicWork): string | undefined {
  const answer = askAbout<Subnetwork>(subnetwork, after);
  if (answer.status === "missing")
    throw new InputError("Cannot find the subnetwork", answer.message, path("subnetwork"));
  return answer.status === "found" ? relativePath(answer.body.network ?? "") : undefined;
}

import { loss } from "../../core/cost/loss.ts";
import { camelCase } from "../../core/declare/field.ts";
import { type Call, type Change, type Method, method, type Work } from "../../core/declare/method.ts";
import { InputError } from "../../core/diagnostic.ts";
import { type Level, worstOf } from "../../core/level.ts";
import {
  type Attributes,
  asList,
  asObject,
  asText,
  at,
  equal,
  filterKeys,
  isEmpty,
  isUnknown,
  type JsonObject,
  type Path,
  textAt,
  type Value,
} from "../../core/value.ts";
import { post } from "../../google/collection.ts";
import { addressOfLink, relativePath } from "../../google/kinds/link.ts";
import { isReserved, lossOfIp } from "./external-ips.ts";
import { RANKS } from "./ranks.ts";

/** One interface's share of the work. */
interface Nic {
  work: Work;
  changes: Change[];
  have: Attributes;
  want: Attributes;
  live: JsonObject;
  request: JsonObject;
  pathOf(...rest: Path): Path;
  declares(...rest: Path): boolean;
  call(name: string, body: JsonObject | undefined, rest?: Partial<Call>): Call;
  patch(body: JsonObject, rest?: Partial<Call>): Call;
}

function perInterface(name: string, level: Level, calls: (nic: Nic) => Call[]): Method {
  return method(name, level, (work, all) =>
    [...new Set(all.map(({ path }) => path[1] ?? 0))].flatMap((index) => {
      const changes = all.filter(({ path }) => path[1] === index);
      const live = asObject(at(work.live, "networkInterfaces", index));
      const pathOf = (...rest: Path) => ["network_interface", index, ...rest];
      const call: Nic["call"] = (callName, body, rest) =>
        post(work.address, callName, body, {
          level: worstOf(changes.map((change) => change.method.level)),
          paths: changes.map(({ path }) => path),
          ...rest,
          query: { networkInterface: asText(live.name), ...rest?.query },
        });
      return calls({
        work,
        changes,
        have: asObject(at(work.have, ...pathOf())),
        want: asObject(at(work.want, ...pathOf())),
        live,
        request: asObject(at(work.request, "networkInterfaces", index)),
        pathOf,
        declares: (...rest) => work.declares(pathOf(...rest)),
        call,
        patch: (body, rest) =>
          call("updateNetworkInterface", { ...body, fingerprint: live.fingerprint }, { verb: "PATCH", ...rest }),
      });
    }),
  );
}

export const isMoving = (have: Attributes, want: Attributes): boolean =>
  ["network", "subnetwork"].some((name) => !equal(have[name], want[name]));

/** What the config does not set is left out, so that the server picks it to suit the new subnetwork. */
export const moveInterface = perInterface("updateNetworkInterface", "restart", (nic) => {
  const { request, have, declares, pathOf } = nic;
  const subnetwork = declares("subnetwork") ? request.subnetwork : undefined;
  const body = {
    network: declares("network") || !subnetwork ? request.network : networkOf(asText(subnetwork), nic),
    subnetwork,
    networkIP: declares("network_ip") ? request.networkIP : undefined,
    aliasIpRanges: asList(nic.live.aliasIpRanges),
  };
  const open = ["network", "subnetwork", "network_ip", "ipv6_address"].filter((name) => !declares(name));
  if (open.includes("subnetwork")) open.push("subnetwork_project");
  const keepsIp = declares("network_ip") && equal(have.network_ip, nic.want.network_ip);
  const losses = keepsIp ? [] : [loss("internalIp", asText(have.network_ip))];
  return [nic.patch(body, { rank: RANKS.reshape, unsettles: open.map((name) => pathOf(name)), losses })];
});

/** The API wants the matching network. If we may not read the subnetwork, it is left to infer that. */
function networkOf(subnetwork: string, { work, pathOf }: Nic): string | undefined {
  const answer = work.scope.world.ask(addressOfLink(subnetwork));
  if (answer.status === "missing")
    throw new InputError("Cannot find the subnetwork", answer.message, pathOf("subnetwork"));
  return answer.status === "found" ? relativePath(textAt(answer.body, "network")) : undefined;
}

const EXTERNAL_IPV6_PREFIX = 96;
const STACK_OUTPUTS = ["ipv6_address", "internal_ipv6_prefix_length", "ipv6_access_type"];

/** Settings of the interface that are patched on a running VM. */
export const patchInterface = perInterface("updateNetworkInterface", "interrupt", (nic) => {
  const { changes, have, want, request, declares, pathOf } = nic;
  const names = changes.map(({ path }) => String(path[2]));
  const body: JsonObject = Object.fromEntries(names.map(camelCase).map((key) => [key, request[key]]));
  if (names.includes("ipv6_access_config")) {
    body.ipv6AccessConfig = undefined;
    body.ipv6AccessConfigs = asList(request.ipv6AccessConfigs).map((config) => ({
      ...(at(config, "externalIpv6") && { externalIpv6PrefixLength: EXTERNAL_IPV6_PREFIX }),
      ...asObject(config),
    }));
  }
  // Google's own client sends IPv6 settings only along with the stack type.
  if (names.some((name) => name.includes("ipv6"))) body.stackType = request.stackType;
  const restacked = names.includes("stack_type");
  const dropsIpv6 = restacked && asText(want.stack_type).toUpperCase() !== "IPV4_IPV6";
  const replaced = (name: string, ...within: Path) =>
    dropsIpv6 || names.includes(name) ? textAt(have, name, ...within) : "";
  const lost = [replaced("ipv6_address"), replaced("ipv6_access_config", 0, "external_ipv6")].filter(Boolean);
  return [
    nic.patch(body, {
      level: lost.length > 0 ? "interrupt" : "live",
      losses: lost.map((ip) => loss("ipv6", ip)),
      rank: isMoving(have, want) && !dropsIpv6 ? RANKS.afterMove : undefined,
      unsettles: restacked ? STACK_OUTPUTS.filter((name) => !declares(name)).map((name) => pathOf(name)) : [],
    }),
  ];
});

/** The API cannot add and remove ranges in one call. Ranges that stay are in both calls, so they never go away. */
export const setAliasRanges = perInterface("updateNetworkInterface", "interrupt", (nic) => {
  const { have, want, request } = nic;
  const [held, wanted] = [asList(have.alias_ip_range), asList(want.alias_ip_range)];
  const among = (list: Value[]) => (range: Value) => list.some((other) => equal(range, other));
  const removed = held.filter((range) => !among(wanted)(range));
  const ranges = asList(request.aliasIpRanges);
  const removal = nic.patch(
    { aliasIpRanges: ranges.filter((_, index) => among(held)(wanted[index] ?? null)) },
    {
      level: "interrupt",
      rank: RANKS.release,
      losses: removed.map((range) => loss("aliasRange", textAt(range, "ip_cidr_range"))),
    },
  );
  const addition = nic.patch(
    { aliasIpRanges: ranges },
    { level: "live", rank: isMoving(have, want) ? RANKS.afterMove : undefined },
  );
  const adds = isUnknown(want.alias_ip_range) || !wanted.every(among(held));
  return [...(removed.length > 0 ? [removal] : []), ...(adds ? [addition] : [])];
});

/** An external IP cannot be edited: the old one is deleted and the new one added. */
export const swapAccess = perInterface("deleteAccessConfig, addAccessConfig", "interrupt", (nic) => {
  const { have, want, live, request, declares, pathOf, work } = nic;
  const calls: Call[] = [];
  if (!isEmpty(have.access_config)) {
    const ip = textAt(have, "access_config", 0, "nat_ip");
    const query = { accessConfig: textAt(live, "accessConfigs", 0, "name") };
    const path = pathOf("access_config", 0, "nat_ip");
    const losses = ip ? [lossOfIp({ ip, path }, work.scope)] : [];
    const forfeits = ip && isReserved(ip, work.scope) ? [] : [path];
    calls.push(
      nic.call("deleteAccessConfig", undefined, { query, level: "interrupt", rank: RANKS.release, losses, forfeits }),
    );
  }
  if (!isEmpty(want.access_config)) {
    const keys = { nat_ip: "natIP", network_tier: "networkTier" };
    const open = Object.entries(keys).filter(([name]) => !declares("access_config", 0, name));
    const body = filterKeys(
      asObject(at(request, "accessConfigs", 0)),
      (key) => !open.some(([, unset]) => unset === key),
    );
    calls.push(
      nic.call("addAccessConfig", body, {
        level: "live",
        unsettles: open.map(([name]) => pathOf("access_config", 0, name)),
      }),
    );
  }
  return calls;
});

/** Sets the reverse DNS name of an external IPv4 or IPv6 address. */
export const setPointer = perInterface("updateAccessConfig", "live", ({ changes, want, live, call }) =>
  changes.map(({ path }) => {
    const isV6 = path[2] === "ipv6_access_config";
    const held = at(live, isV6 ? "ipv6AccessConfigs" : "accessConfigs", 0);
    const publicPtrDomainName = textAt(want, ...path.slice(2));
    const pointer = isV6 ? { publicPtrDomainName } : { setPublicPtr: publicPtrDomainName !== "", publicPtrDomainName };
    const body = { name: at(held, "name"), type: at(held, "type"), ...pointer };
    return call("updateAccessConfig", body, { paths: [path], rank: RANKS.afterPatch });
  }),
);

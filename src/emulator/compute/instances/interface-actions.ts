import { badRequest, invalid, required, staleFingerprint } from "../../errors.ts";
import { anyValue } from "../../router.ts";
import { listOf, message, text } from "../../shape.ts";
import { type Action, action } from "../collection.ts";
import { pathOf } from "../paths.ts";
import { resolve, type Subject } from "../references.ts";
import { AccessConfig, type AliasRange, type Instance, Nic, type Subnetwork } from "../shapes.ts";
import { same } from "../store.ts";
import { externalIpv4, policyLink, publicPtr } from "./access-configs.ts";
import {
  ALIAS_LISTS,
  type AliasList,
  addInterface,
  aliasRanges,
  checkInterfaces,
  ipv6Fields,
  NIC,
  primaryIp,
  subnetworkFor,
} from "./interfaces.ts";
import { checkStopped } from "./power.ts";

const FIXED = ["nicType", "queueCount", "vlan", "parentNicName", "networkAttachment", "enableVpcScopedDns"] as const;
const IPV6 = ["stackType", "ipv6Address", "internalIpv6PrefixLength", "ipv6AccessConfigs"] as const;
const query = { networkInterface: anyValue };

function interfaceOf(instance: Instance, subject: Subject, parameter = "networkInterface"): Nic {
  const name = required(parameter, subject.query[parameter]);
  const nic = instance.networkInterfaces?.find((candidate) => candidate.name === name);
  if (!nic) throw invalid(parameter, name, "The instance has no such network interface.");
  return nic;
}

const subnetworkOf = (nic: Nic, { world }: Subject) => world.need<Subnetwork>(pathOf(nic.subnetwork));
const withoutKinds = (configs: AccessConfig[] = []) => configs.map((config) => ({ ...config, kind: undefined }));

function isMove(nic: Nic, patch: Nic, subject: Subject): boolean {
  return (["network", "subnetwork"] as const).some(
    (field) => patch[field] && resolve(subject, `${NIC}.${field}`, patch[field], `${field}s`) !== pathOf(nic[field]),
  );
}

function patchIpv6(nic: Nic, patch: Nic, subject: Subject, moved: boolean): void {
  const stackType = patch.stackType ?? nic.stackType;
  if (stackType !== nic.stackType && [stackType, nic.stackType].includes("IPV6_ONLY")) {
    throw invalid(`${NIC}.stackType`, stackType, "The stack type cannot be changed to or from IPV6_ONLY.");
  }
  const kept = moved || stackType === "IPV4_ONLY" ? {} : nic;
  Object.assign(nic, ipv6Fields(subject, subnetworkOf(nic, subject), { ...kept, ...patch, stackType }));
}

function patchAliases(nic: Nic, list: AliasList, wanted: AliasRange[], subject: Subject, moved: boolean): void {
  const before = nic[list] ?? [];
  const after = aliasRanges(subject, subnetworkOf(nic, subject), { ...nic, [list]: wanted }, list);
  const exceeds = (some: AliasRange[], others: AliasRange[]) =>
    some.some((alias) => !others.some((other) => same(alias, other)));
  if (!moved && exceeds(before, after) && exceeds(after, before)) {
    throw invalid(`${NIC}.${list}`, wanted, "Cannot simultaneously add and remove alias IP ranges.");
  }
  nic[list] = after;
}

function updateInterface(instance: Instance, patch: Nic, subject: Subject): void {
  const nic = interfaceOf(instance, subject);
  if (required("resource.fingerprint", patch.fingerprint) !== nic.fingerprint)
    throw staleFingerprint("network interface");
  const fixed = FIXED.find((field) => patch[field] && patch[field] !== nic[field]);
  if (fixed) throw invalid(`${NIC}.${fixed}`, patch[fixed], "The field cannot be changed.");
  if (patch.accessConfigs && !same(withoutKinds(patch.accessConfigs), withoutKinds(nic.accessConfigs))) {
    throw invalid(`${NIC}.accessConfigs`, "", "Use addAccessConfig and deleteAccessConfig to change access configs.");
  }

  const moved = isMove(nic, patch, subject);
  if (moved) {
    checkStopped(instance, "its network or subnetwork");
    const subnetwork = subnetworkFor(subject, { network: patch.network || nic.network, subnetwork: patch.subnetwork });
    nic.network = subnetwork.network;
    nic.subnetwork = subnetwork.selfLink;
    nic.networkIP &&= primaryIp(subject, subnetwork, patch.networkIP);
    checkInterfaces(instance);
  } else if (patch.networkIP && patch.networkIP !== nic.networkIP) {
    throw invalid(
      `${NIC}.networkIP`,
      patch.networkIP,
      "The internal IP can be changed only together with the subnetwork.",
    );
  }
  if (moved || IPV6.some((field) => field in patch)) patchIpv6(nic, patch, subject, moved);
  for (const list of ALIAS_LISTS) {
    const wanted = patch[list] ?? nic[list] ?? [];
    if (moved || patch[list] || patch.stackType === "IPV4_ONLY") patchAliases(nic, list, wanted, subject, moved);
  }
  nic.igmpQuery = patch.igmpQuery ?? nic.igmpQuery;
}

export const interfaceActions: Record<string, Action<Instance>> = {
  updateNetworkInterface: action(Nic, { verb: "PATCH", query, apply: updateInterface }),
  setSecurityPolicy: action(message({ networkInterfaces: listOf(text), securityPolicy: text }), {
    apply(instance, { networkInterfaces = [], securityPolicy }, subject) {
      const policy = policyLink(subject, securityPolicy);
      for (const name of networkInterfaces) {
        const nic = instance.networkInterfaces?.find((candidate) => candidate.name === name);
        const configs = [...(nic?.accessConfigs ?? []), ...(nic?.ipv6AccessConfigs ?? [])];
        if (configs.length === 0) throw invalid(NIC, name, "Must be an interface with an access config.");
        for (const config of configs) config.securityPolicy = policy;
      }
    },
  }),
  addNetworkInterface: action(Nic, {
    apply(instance, request, subject) {
      required("resource.vlan", request.vlan);
      required("resource.parentNicName", request.parentNicName);
      addInterface(instance, request, subject);
    },
  }),
  deleteNetworkInterface: {
    query: { networkInterfaceName: anyValue },
    apply(instance, _body, subject) {
      const nic = interfaceOf(instance, subject, "networkInterfaceName");
      if (!nic.vlan) throw badRequest("Only a dynamic network interface can be deleted.");
      instance.networkInterfaces = instance.networkInterfaces?.filter((other) => other !== nic);
    },
  },
  addAccessConfig: action(AccessConfig, {
    query,
    apply(instance, request, subject) {
      const nic = interfaceOf(instance, subject);
      const ipv6 = request.type === "DIRECT_IPV6";
      if (ipv6 ? nic.ipv6AccessConfigs : nic.accessConfigs) throw badRequest("At most one access config is supported.");
      if (!ipv6 && !nic.networkIP) throw badRequest("The interface has no IPv4 stack.");
      if (ipv6) patchIpv6(nic, { ipv6AccessConfigs: [request] }, subject, false);
      else nic.accessConfigs = [externalIpv4(subject, request, instance.status === "RUNNING")];
      checkInterfaces(instance);
    },
  }),
  deleteAccessConfig: {
    query: { ...query, accessConfig: anyValue },
    apply(instance, _body, subject) {
      const nic = interfaceOf(instance, subject);
      const name = required("accessConfig", subject.query.accessConfig);
      const list = (["accessConfigs", "ipv6AccessConfigs"] as const).find((field) => nic[field]?.[0]?.name === name);
      if (!list) throw invalid("accessConfig", name, "The interface has no access config of this name.");
      nic[list] = undefined;
    },
  },
  updateAccessConfig: action(AccessConfig, {
    query,
    apply(instance, patch, subject) {
      const nic = interfaceOf(instance, subject);
      const config = (patch.type === "DIRECT_IPV6" ? nic.ipv6AccessConfigs : nic.accessConfigs)?.[0];
      if (!config) throw badRequest("The interface has no such access config.");
      const fixed = (["name", "natIP", "networkTier", "externalIpv6"] as const).find(
        (field) => patch[field] && patch[field] !== config[field],
      );
      if (fixed) throw invalid(`resource.${fixed}`, patch[fixed], "Only the public PTR record can be updated.");
      const cleared = patch.setPublicPtr === false && { publicPtrDomainName: undefined };
      const { setPublicPtr, publicPtrDomainName } = { ...config, ...cleared, ...patch };
      const record = { setPublicPtr, publicPtrDomainName };
      Object.assign(config, config.type === "DIRECT_IPV6" ? record : publicPtr(record));
    },
  }),
};

import type { JsonObject } from "../types.ts";
import type { BackendService } from "./balancing/backend-services.ts";
import type { Autoscaler, Manager } from "./managed/shapes.ts";
import { collectionOf, pathOf, projectOf } from "./paths.ts";
import type { Address, Disk, Instance, Resource } from "./shapes.ts";

/** An IP address, and the subnetwork that it is private to, if any. */
export const ipIn = (subnetwork: string | undefined, ip: string) => `${ip} ${pathOf(subnetwork)}`;

/** The questions that the world's index answers, so that no request has to scan every object. */
export const keys = {
  id: (id: string) => `id ${id}`,
  request: (project: string, requestId: string) => `request ${project} ${requestId.toLowerCase()}`,
  /** The objects that keep this one from being deleted. */
  usersOf: (path: string) => `uses ${path}`,
  disksFrom: (image: string) => `from ${image}`,
  instancesAt: (ip: string) => `at ${ip}`,
  reservationOf: (ip: string) => `reserves ${ip}`,
  aliasesIn: (subnetwork: string) => `aliases ${subnetwork}`,
};

export function ipsOfInstance(instance: Instance | undefined): string[] {
  return (instance?.networkInterfaces ?? []).flatMap((nic) => {
    const external = [...(nic.accessConfigs ?? []), ...(nic.ipv6AccessConfigs ?? [])];
    return [
      ...[nic.networkIP, nic.ipv6Address].flatMap((ip) => (ip ? ipIn(nic.subnetwork, ip) : [])),
      ...external.map((config) => config.natIP ?? config.externalIpv6).flatMap((ip) => (ip ? ipIn(undefined, ip) : [])),
    ];
  });
}

export function ipOfAddress(address: Address): string {
  return ipIn(
    address.addressType === "INTERNAL" ? (address.subnetwork ?? address.network) : undefined,
    address.address ?? "",
  );
}

const uses = (...links: (string | undefined)[]) => links.flatMap((link) => (link ? keys.usersOf(pathOf(link)) : []));

export function indexKeys(path: string, object: JsonObject): string[] {
  if (!path.startsWith("projects/")) return [];
  const { id } = object as Resource;
  return [...(id ? [keys.id(id)] : []), ...keysByCollection(path, object)];
}

function keysByCollection(path: string, object: JsonObject): string[] {
  switch (collectionOf(path)) {
    case "instances": {
      const { networkInterfaces: nics = [], disks = [], resourcePolicies = [] } = object as Instance;
      return [
        ...ipsOfInstance(object as Instance).map(keys.instancesAt),
        ...nics.flatMap((nic) =>
          nic.aliasIpRanges || nic.aliasIpv6Ranges ? keys.aliasesIn(pathOf(nic.subnetwork)) : [],
        ),
        ...nics.flatMap((nic) => uses(nic.network, nic.subnetwork, nic.networkAttachment)),
        ...uses(...disks.map((disk) => disk.source), ...resourcePolicies),
      ];
    }
    case "disks": {
      const { sourceImage, storagePool, resourcePolicies = [] } = object as Disk;
      return [...(sourceImage ? [keys.disksFrom(pathOf(sourceImage))] : []), ...uses(storagePool, ...resourcePolicies)];
    }
    case "addresses": {
      const address = object as Address;
      return [keys.reservationOf(ipOfAddress(address)), ...uses(address.subnetwork, address.network)];
    }
    case "backendServices": {
      const { backends = [], healthChecks = [] } = object as BackendService;
      return uses(...backends.map(({ group }) => group), ...healthChecks);
    }
    case "instanceGroupManagers": {
      const { versions = [], autoHealingPolicies = [], resourcePolicies } = object as Manager;
      return uses(
        ...versions.map(({ instanceTemplate }) => instanceTemplate),
        ...autoHealingPolicies.map(({ healthCheck }) => healthCheck),
        resourcePolicies?.workloadPolicy,
      );
    }
    case "autoscalers":
      return uses((object as Autoscaler).target);
    case "firewalls":
      return uses((object as { network?: string }).network);
    case "operations":
      return object.clientOperationId ? [keys.request(projectOf(path), String(object.clientOperationId))] : [];
    default:
      return [];
  }
}

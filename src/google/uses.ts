// Who has a disk or an IP. The API is asked, since it also knows what other states manage.
import { BlockList, isIP } from "node:net";
import { inBeta } from "../core/beta.ts";
import type { Level } from "../core/level.ts";
import { oncePerObject } from "../core/once.ts";
import type { Holder, Neighbour, Use } from "../core/relations/relation.ts";
import { type Answer, ifKnown, type Site } from "../core/scope.ts";
import { asText, type FieldPath, isUnknown, type JsonObject, textAt } from "../core/value.ts";
import { askAt, everywhere, filtered, itemsIn, path, withQuery } from "./address.ts";
import { isAttributed } from "./attribution.ts";
import { ip as ipKind, ipOrReserved } from "./kinds/ip.ts";
import { addressOfLink, diskLink, lookUp, parseReference, relativePath } from "./kinds/link.ts";
import { lastSegment, placeOf, projectOf, regionOf, zoneOf } from "./place.ts";
import type { Address, AttachedDisk, compute, Disk, Instance, Subnetwork } from "./types.ts";

const NOUNS = new Map<string | undefined, string>([
  ["instances", "VM"],
  ["instanceGroupManagers", "group"],
]);

export function neighbourAt(link: string): Neighbour {
  const { collection, location, name = lastSegment(link) } = parseReference(link) ?? {};
  const id = relativePath(link);
  const noun = NOUNS.get(collection);
  return { id, title: noun ? `${noun} "${name}" in ${location}` : id };
}

export const attachmentsOf = (vm: Instance | undefined, disk: string): AttachedDisk[] =>
  (vm?.disks ?? []).filter(({ source }) => relativePath(source ?? "") === disk);

/** A VM that is off uses nothing. */
export const levelOfDetach = (vm: Instance | undefined): Level => (vm?.status === "TERMINATED" ? "live" : "interrupt");

/** Only the beta API shows this older kind of shared disk. */
function isMultiWriter(disk: string, site: Site): boolean {
  const answer = askAt<Disk>(inBeta(addressOfLink(disk)), site);
  return answer.status === "found" && answer.body.multiWriter === true;
}

/** Undefined if the disk is not known yet. */
export function diskUse(
  source: unknown,
  { mode, forced }: { mode: unknown; forced?: unknown },
  where: FieldPath,
  site: Site,
): Use | undefined {
  const key = asText(source) && ifKnown(() => String(diskLink.canonical?.(asText(source), site)));
  if (!key) return undefined;
  const exclusive = asText(mode).toUpperCase() !== "READ_ONLY";
  const holders = () => {
    const disk = forced === true || isUnknown(mode) ? undefined : lookUp<Disk>(key, site);
    if (!disk || disk.accessMode === "READ_WRITE_MANY") return [];
    // The VM itself is asked too, as `users` may lag.
    const rulesOut = (vm: string) =>
      attachmentsOf(lookUp(vm, site), key).some((held) => exclusive || held.mode !== "READ_ONLY");
    const users = (disk.users ?? []).filter(rulesOut);
    return users.length === 0 || isMultiWriter(key, site) ? [] : users.map((vm) => ({ ...neighbourAt(vm), key }));
  };
  return { key, title: `disk ${lastSegment(key)}`, path: where, exclusive, holders };
}

const regionPath = (site: Site) => path`projects/${projectOf(placeOf(site))}/regions/${regionOf(placeOf(site))}`;

export const ipKey = (ip: string, site: Site): string => `${regionPath(site)}/ips/${ipKind.canonical?.(ip, site)}`;

/** The addresses that reserve this IP in the object's region, or undefined if we may not look. */
export function reservationsOf(ip: string, site: Site): Address[] | undefined {
  const list = ifKnown(() => filtered(`compute/${regionPath(site)}/addresses`, "address", ip));
  const answer = list === undefined ? undefined : askAt<compute.Schema$AddressList>(list, site);
  return answer?.status === "found" ? (answer.body.items ?? []).filter(({ address }) => address === ip) : undefined;
}

/** Whether the IP outlives its use, or undefined if we may not look. Only the API knows: one can be reserved later. */
export function isReserved(ip: string, site: Site): boolean | undefined {
  const reservations = reservationsOf(ip, site);
  return reservations && reservations.length > 0;
}

const isIn = (subnetwork: string, object: { subnetwork?: string | null }) =>
  relativePath(object.subnetwork ?? "") === subnetwork;

/** The address that a config names, by its IP or by a link. An external IP has no `subnetwork`. */
export function reservationFor(value: string, subnetwork: string, site: Site): Address | undefined {
  if (ipOrReserved.selector?.is(value)) return lookUp(ipOrReserved.selector.meaning?.(value, site) ?? "", site);
  return reservationsOf(value, site)?.find((address) => isIn(subnetwork, address));
}

const hasIp = (vm: Instance | undefined, ip: string, subnetwork: string) =>
  (vm?.networkInterfaces ?? []).some((nic) =>
    nic.networkIP === ip ? !subnetwork || isIn(subnetwork, nic) : nic.accessConfigs?.[0]?.natIP === ip,
  );

/** `subnetwork` is empty for an external IP, and undefined for an internal one whose subnetwork the server picks. */
export function ipUse(
  value: unknown,
  subnetwork: () => string | undefined,
  where: FieldPath,
  site: Site,
): Use | undefined {
  if (typeof value !== "string" || !value) return undefined;
  const { selector } = ipOrReserved;
  const key = ifKnown(() => (selector?.is(value) ? selector.meaning?.(value, site) : ipKey(value, site)));
  if (!key) return undefined;
  const holders = (thorough = false): Holder[] => {
    const within = subnetwork();
    if (within === undefined) return [];
    const reservation = reservationFor(value, within, site);
    const ip = reservation?.address ?? value;
    const stillHas = (user: string) => !user.includes("/instances/") || hasIp(lookUp(user, site), ip, within);
    const unreserved = !reservation && thorough && within ? vmWith(ip, within, site) : undefined;
    const users = unreserved?.selfLink ? [unreserved.selfLink] : (reservation?.users ?? []).filter(stillHas);
    // A fleet across zones that is renumbered has more takers than the engine plans at once.
    const mayLetGo =
      unreserved && isAttributed(unreserved) && lastSegment(unreserved.zone ?? "") !== zoneOf(placeOf(site));
    return users.map((user) => ({ ...neighbourAt(user), key: ipKey(ip, site), mayLetGo }));
  };
  return { key, title: `the IP ${lastSegment(value)}`, path: where, exclusive: true, within: subnetwork, holders };
}

/** The plans of a run share each page, and would otherwise each search all of it. */
const vmsByIp = oncePerObject((page: JsonObject) => {
  const index = new Map<string, Instance[]>();
  for (const vm of itemsIn(page, "instances") as Instance[]) {
    const ips = (vm.networkInterfaces ?? []).flatMap((nic) => [nic.networkIP, nic.accessConfigs?.[0]?.natIP]);
    for (const ip of new Set(ips)) if (ip) index.set(ip, [...(index.get(ip) ?? []), vm]);
  }
  return index;
});

/**
 * Nothing but a VM's own interface shows an IP that is not reserved. Its holder is mostly the VM that is replaced, so
 * the own zone comes before the whole project.
 */
function vmWith(ip: string, subnetwork: string, site: Site): Instance | undefined {
  const project = projectOf(placeOf(site));
  const zone = path`compute/projects/${project}/zones/${zoneOf(placeOf(site))}/instances`;
  for (const list of [zone, everywhere(project, "instances")]) {
    for (let page: string | undefined = list; page; ) {
      const answer: Answer = site.world.ask(page);
      if (answer.status !== "found") break;
      const holder = vmsByIp(answer.body)
        .get(ip)
        ?.find((vm) => hasIp(vm, ip, subnetwork));
      if (holder) return holder;
      const pageToken = textAt(answer.body, "nextPageToken");
      page = pageToken && withQuery(list, { pageToken });
    }
  }
  return undefined;
}

/** The primary range of the subnetwork, if it is known and this IPv4 address lies outside it. */
export function rangeWithout(ip: string, subnetwork: string, site: Site): string | undefined {
  const range = (isIP(ip) === 4 && lookUp<Subnetwork>(subnetwork, site)?.ipCidrRange) || "";
  const [base = "", length] = range.split("/");
  if (isIP(base) !== 4) return undefined;
  const inside = new BlockList();
  inside.addSubnet(base, Number(length));
  return inside.check(ip) ? undefined : range;
}

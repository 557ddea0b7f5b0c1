// Who has a disk or an IP. The API is asked, since it also knows what other states manage.
import { BlockList, isIP } from "node:net";
import type { Level } from "../core/level.ts";
import type { Holder, Neighbour, Use } from "../core/relations/relation.ts";
import { ifKnown, type Scope } from "../core/scope.ts";
import { asList, asObject, asText, at, isUnknown, type JsonObject, type Path, textAt } from "../core/value.ts";
import { filtered, path, withQuery } from "./address.ts";
import { ip as ipKind, ipOrReserved } from "./kinds/ip.ts";
import { addressOfLink, diskLink, parseReference, relativePath } from "./kinds/link.ts";
import { lastSegment, projectOf, regionOf, zoneOf } from "./place.ts";

/** The object, unless it is missing or we may not look. */
export function lookUp(link: string, { world }: Scope): JsonObject | undefined {
  const answer = link ? world.ask(addressOfLink(link)) : undefined;
  return answer?.status === "found" ? answer.body : undefined;
}

export function neighbourAt(link: string): Neighbour {
  const { collection, location, name = lastSegment(link) } = parseReference(link) ?? {};
  const id = relativePath(link);
  return { id, title: collection === "instances" ? `VM "${name}" in ${location}` : id };
}

export const attachmentsOf = (vm: JsonObject | undefined, disk: string): JsonObject[] =>
  asList(vm?.disks)
    .map((attached) => asObject(attached))
    .filter(({ source }) => relativePath(asText(source)) === disk);

/** A VM that is off uses nothing. */
export const levelOfDetach = (vm: JsonObject | undefined): Level =>
  vm?.status === "TERMINATED" ? "live" : "interrupt";

/** Undefined if the disk is not known yet. */
export function diskUse(
  source: unknown,
  { mode, forced }: { mode: unknown; forced?: unknown },
  where: Path,
  scope: Scope,
): Use | undefined {
  const key =
    typeof source === "string" && source ? ifKnown(() => String(diskLink.canonical?.(source, scope))) : undefined;
  if (!key) return undefined;
  const exclusive = String(mode).toUpperCase() !== "READ_ONLY";
  const holders = () => {
    const disk = forced === true || isUnknown(mode) ? undefined : lookUp(key, scope);
    if (!disk || disk.multiWriter || disk.accessMode === "READ_WRITE_MANY") return [];
    // The VM itself is asked too, as `users` may lag.
    const rulesOut = (vm: string) =>
      attachmentsOf(lookUp(vm, scope), key).some((held) => exclusive || held.mode !== "READ_ONLY");
    return asList(disk.users)
      .map(asText)
      .filter(rulesOut)
      .map((vm) => ({ ...neighbourAt(vm), key }));
  };
  return { key, title: `disk ${lastSegment(key)}`, path: where, exclusive, holders };
}

const regionPath = ({ root }: Scope) => path`projects/${projectOf(root)}/regions/${regionOf(root)}`;

export const ipKey = (ip: string, scope: Scope): string => `${regionPath(scope)}/ips/${ipKind.canonical?.(ip, scope)}`;

/** The addresses that reserve this IP in the object's region, or undefined if we may not look. */
export function reservationsOf(ip: string, scope: Scope): JsonObject[] | undefined {
  const list = ifKnown(() => `compute/${regionPath(scope)}/addresses`);
  const answer = list === undefined ? undefined : scope.world.ask(filtered(list, "address", ip));
  if (answer?.status !== "found") return undefined;
  return asList(answer.body.items)
    .map((item) => asObject(item))
    .filter(({ address }) => address === ip);
}

const isInSubnetwork = (object: JsonObject, subnetwork: string) =>
  relativePath(asText(object.subnetwork)) === subnetwork;

/** The address that a config names, by its IP or by a link. An external IP has no `subnetwork`. */
export function reservationFor(value: string, subnetwork: string, scope: Scope): JsonObject | undefined {
  if (ipOrReserved.selector?.is(value)) return lookUp(ipOrReserved.selector.meaning?.(value, scope) ?? "", scope);
  return reservationsOf(value, scope)?.find((address) => isInSubnetwork(address, subnetwork));
}

const hasIp = (vm: JsonObject | undefined, ip: string, subnetwork: string) =>
  asList(vm?.networkInterfaces).some((nic) =>
    at(nic, "networkIP") === ip
      ? !subnetwork || isInSubnetwork(asObject(nic), subnetwork)
      : at(nic, "accessConfigs", 0, "natIP") === ip,
  );

/** `subnetwork` is empty for an external IP, and undefined for an internal one whose subnetwork the server picks. */
export function ipUse(
  value: unknown,
  subnetwork: () => string | undefined,
  where: Path,
  scope: Scope,
): Use | undefined {
  if (typeof value !== "string" || !value) return undefined;
  const { selector } = ipOrReserved;
  const key = ifKnown(() => (selector?.is(value) ? selector.meaning?.(value, scope) : ipKey(value, scope)));
  if (!key) return undefined;
  const holders = (thorough = false): Holder[] => {
    const within = subnetwork();
    if (within === undefined) return [];
    const reservation = reservationFor(value, within, scope);
    const ip = asText(reservation?.address) || value;
    const stillHas = (user: string) => !user.includes("/instances/") || hasIp(lookUp(user, scope), ip, within);
    const users = reservation
      ? asList(reservation.users).map(asText).filter(stillHas)
      : (thorough && within ? vmsOfZone(scope) : []).flatMap((vm) =>
          hasIp(vm, ip, within) ? asText(vm.selfLink) : [],
        );
    return users.map((user) => ({ ...neighbourAt(user), key: ipKey(ip, scope) }));
  };
  return { key, title: `the IP ${lastSegment(value)}`, path: where, exclusive: true, holders };
}

/** Nothing but a VM's own interface shows an IP that is not reserved. */
function vmsOfZone({ root, world }: Scope): JsonObject[] {
  const list = path`compute/projects/${projectOf(root)}/zones/${zoneOf(root)}/instances`;
  const vms: JsonObject[] = [];
  for (let page = list; ; ) {
    const answer = world.ask(page);
    if (answer.status !== "found") return vms;
    vms.push(...asList(answer.body.items).map((vm) => asObject(vm)));
    const pageToken = textAt(answer.body, "nextPageToken");
    if (!pageToken) return vms;
    page = withQuery(list, { pageToken });
  }
}

/** The primary range of the subnetwork, if it is known and this IPv4 address lies outside it. */
export function rangeWithout(ip: string, subnetwork: string, scope: Scope): string | undefined {
  const range = isIP(ip) === 4 && subnetwork ? asText(lookUp(subnetwork, scope)?.ipCidrRange) : "";
  const [base = "", length] = range.split("/");
  if (isIP(base) !== 4) return undefined;
  const inside = new BlockList();
  inside.addSubnet(base, Number(length));
  return inside.check(ip) ? undefined : range;
}

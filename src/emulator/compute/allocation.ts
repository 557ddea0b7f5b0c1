/** Hands out IP addresses and ranges. Each pool is gone through in turn, so a released address is not soon seen again. */
import { invalid, OperationError } from "../errors.ts";
import type { World } from "../world.ts";
import { ipIn, keys } from "./index-keys.ts";
import { pathOf } from "./paths.ts";
import { blockOf, contains, firstIp, overlap, parseIp, parseRange, type Range, sizeOf } from "./ranges.ts";
import type { Instance, Subnetwork } from "./shapes.ts";

/** Set aside for benchmarks (RFC 2544), so that no emulated VM bears the address of a real host. */
const EXTERNAL_POOL = "198.18.0.0/15";
export const IPV6_PREFIX = 96;

const exhausted = (pool: string) => new OperationError("IP_SPACE_EXHAUSTED", `IP space of '${pool}' is exhausted.`);
const isTaken = (world: World, ip: string) =>
  world.find(keys.instancesAt(ip)).length + world.find(keys.reservationOf(ip)).length > 0;

/** Google keeps the first two and the last two addresses of a primary range. */
function hasReservedEnd(primary: Range, block: Range): boolean {
  return block.first < primary.first + 2n || block.first + sizeOf(block) > primary.first + sizeOf(primary) - 2n;
}

/** The alias ranges in a subnetwork, but for those of one VM. */
export function aliasesIn(world: World, subnetwork: Subnetwork, except?: string): Range[] {
  const path = pathOf(subnetwork.selfLink);
  return world
    .find(keys.aliasesIn(path))
    .flatMap((user) => (user === except ? [] : (world.need<Instance>(user).networkInterfaces ?? [])))
    .flatMap((nic) =>
      pathOf(nic.subnetwork) === path ? [...(nic.aliasIpRanges ?? []), ...(nic.aliasIpv6Ranges ?? [])] : [],
    )
    .map((alias) => parseRange(alias.ipCidrRange));
}

function nextFree(world: World, name: string, pool: Range, prefix: number, isFree: (block: Range) => boolean): Range {
  const count = 2 ** (prefix - pool.prefix);
  for (let tries = 0; tries < count; tries++) {
    const block = blockOf(pool, prefix, world.next(`${name} ${firstIp(pool)}/${prefix}`) % count);
    if (isFree(block)) return block;
  }
  throw exhausted(name);
}

export function newExternalIp(world: World): string {
  const isFree = (block: Range) => !isTaken(world, ipIn(undefined, firstIp(block)));
  return firstIp(nextFree(world, "external", parseRange(EXTERNAL_POOL), 32, isFree));
}

/** Checks the address that was asked for, or picks a free one. Whether it is in use is the caller's to check. */
export function internalIp(world: World, subnetwork: Subnetwork, field: string, wanted: string | undefined): string {
  const primary = parseRange(subnetwork.ipCidrRange);
  if (wanted) {
    const ip = parseIp(wanted, 32, field);
    if (!contains(primary, ip))
      throw invalid(field, wanted, "Requested internal IP is outside the subnetwork CIDR range.");
    if (hasReservedEnd(primary, ip))
      throw invalid(field, wanted, "Requested internal IP is reserved by the subnetwork.");
    return wanted;
  }
  const aliases = aliasesIn(world, subnetwork);
  const isFree = (ip: Range) =>
    !hasReservedEnd(primary, ip) &&
    !isTaken(world, ipIn(subnetwork.selfLink, firstIp(ip))) &&
    !aliases.some((alias) => overlap(alias, ip));
  return firstIp(nextFree(world, pathOf(subnetwork.selfLink), primary, 32, isFree));
}

/** The same for the first address of a /96, internal or external as the subnetwork is. */
export function ipv6In(world: World, subnetwork: Subnetwork, field: string, wanted: string | undefined): string {
  const pool = parseRange(subnetwork.internalIpv6Prefix ?? subnetwork.externalIpv6Prefix, field);
  if (wanted) {
    const ip = parseIp(wanted.replace(`/${IPV6_PREFIX}`, ""), 128, field);
    if (!contains(pool, ip)) throw invalid(field, wanted, "Requested IPv6 address is outside the subnetwork's range.");
    return firstIp(ip);
  }
  const owner = subnetwork.internalIpv6Prefix && subnetwork.selfLink;
  const isFree = (block: Range) => !isTaken(world, ipIn(owner, firstIp(block)));
  return firstIp(nextFree(world, pathOf(subnetwork.selfLink), pool, IPV6_PREFIX, isFree));
}

/** Whether an alias range holds no address of a VM or a reservation, and touches none of the ranges given. */
export function isAliasFree(world: World, subnetwork: Subnetwork, block: Range, taken: Range[]): boolean {
  if (taken.some((other) => overlap(other, block))) return false;
  if (!overlap(parseRange(subnetwork.ipCidrRange), block)) return true;
  for (let nth = 0n; nth < sizeOf(block); nth++) {
    if (isTaken(world, ipIn(subnetwork.selfLink, firstIp(blockOf(block, 32, nth))))) return false;
  }
  return true;
}

export function newAlias(world: World, subnetwork: Subnetwork, pool: Range, prefix: number, taken: Range[]): Range {
  const primary = parseRange(subnetwork.ipCidrRange);
  const isFree = (block: Range) =>
    !(overlap(primary, block) && hasReservedEnd(primary, block)) && isAliasFree(world, subnetwork, block, taken);
  return nextFree(world, pathOf(subnetwork.selfLink), pool, prefix, isFree);
}

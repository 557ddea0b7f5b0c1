import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { invalid } from "../errors.ts";

/** A block of IPv4 or IPv6 addresses. A single address is a block of one. */
export interface Range {
  first: bigint;
  prefix: number;
  bits: 32 | 128;
}

export const sizeOf = (range: Range) => 1n << BigInt(range.bits - range.prefix);
const endOf = (range: Range) => range.first + sizeOf(range);
export const overlap = (a: Range, b: Range) => a.bits === b.bits && a.first < endOf(b) && b.first < endOf(a);
export const contains = (outer: Range, inner: Range) => overlap(outer, inner) && outer.prefix <= inner.prefix;

/** The nth block of a given prefix length within a range. */
export function blockOf(range: Range, prefix: number, nth: number | bigint): Range {
  return { first: range.first + (BigInt(nth) << BigInt(range.bits - prefix)), prefix, bits: range.bits };
}

export function parseRange(text: string | undefined, field = "ipCidrRange"): Range {
  const [, ip = "", length] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text ?? "") ?? [];
  if (!isIP(ip)) throw invalid(field, text, "Must be an IP address or a CIDR range.");
  const bits = isIP(ip) === 4 ? 32 : 128;
  const first = BigInt(`0x${Buffer.from(ipaddr.parse(ip).toByteArray()).toString("hex")}`);
  const range: Range = { first, prefix: Number(length ?? bits), bits };
  if (range.prefix > bits || first % sizeOf(range) !== 0n) throw invalid(field, text, "Must be a valid CIDR range.");
  return range;
}

export function parseIp(text: string, bits: 32 | 128, field: string): Range {
  if (isIP(text) !== (bits === 32 ? 4 : 6)) throw invalid(field, text, `Must be an IPv${bits === 32 ? 4 : 6} address.`);
  return parseRange(text, field);
}

/** Google spells out every group of an IPv6 address, zeros included. */
export function firstIp(range: Range): string {
  const bytes = Buffer.from(range.first.toString(16).padStart(range.bits / 4, "0"), "hex");
  return ipaddr.fromByteArray([...bytes]).toNormalizedString();
}

export const cidr = (range: Range) => `${firstIp(range)}/${range.prefix}`;

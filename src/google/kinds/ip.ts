import { isIP, SocketAddress } from "node:net";
import type { Scalar } from "../../core/declare/kind.ts";
import { oneOf, orNewer, text } from "../../core/declare/scalars.ts";
import { InputError } from "../../core/diagnostic.ts";
import type { Site } from "../../core/scope.ts";
import { textAt } from "../../core/value.ts";
import { addressOfLink, link } from "./link.ts";

const canonicalIp = (ip: string) => (isIP(ip) === 6 ? new SocketAddress({ address: ip, family: "ipv6" }).address : ip);

/** An address. A prefix length after it, which the API may add to IPv6, does not count. */
export const ip: Scalar<string> = {
  ...text,
  spelling: "Parsed addresses are compared.",
  expects: (value) => (isIP(value.replace(/\/\d+$/, "")) ? undefined : "an IP address"),
  canonical: (value) => canonicalIp(value.replace(/\/\d+$/, "")),
};

/** A range, a single address, or a prefix length such as `/24` for the API to allocate. */
export const ipRange: Scalar<string> = {
  ...text,
  spelling: "A single address equals its /32. A bare prefix length is satisfied by any range of that size.",
  expects(value) {
    const [, address = "x", length = "0"] = /^([^/]*)(?:\/(\d{1,3}))?$/.exec(value) ?? [];
    const fits = (address === "" || isIP(address)) && Number(length) <= (isIP(address) === 6 ? 128 : 32);
    return fits ? undefined : "a range such as 10.0.0.0/24, an address, or a prefix length such as /24";
  },
  canonical(value) {
    const [address = "", length = isIP(address) === 6 ? "128" : "32"] = value.split("/");
    return `${canonicalIp(address)}/${Number(length)}`;
  },
  selector: { is: (value) => value.startsWith("/"), matches: (length, live) => live.endsWith(length) },
};

export const ipv6Range: Scalar<string> = {
  ...ipRange,
  spelling: "Parsed ranges are compared. A bare prefix length is satisfied by any range of that size.",
  expects(value) {
    const [, address = "x", length = "0"] = /^([^/]*)(?:\/(\d{1,3}))?$/.exec(value) ?? [];
    const fits = (address === "" || isIP(address) === 6) && Number(length) <= 128;
    return fits ? undefined : "an IPv6 range such as fd20:1:2::/96, or a prefix length such as /96";
  },
};

/** An address, or the link of a reserved one. */
function orReserved(literal: Scalar<string>): Scalar<string> {
  const reserved = link("addresses", { within: ["regions"] });
  const isLink = (value: string) => literal.expects?.(value) !== undefined;
  const lookUp = (value: string, site: Site) => site.world.ask(addressOfLink(reserved.expand(value, site)));
  const canonical = (value: string, site: Site) =>
    isLink(value) ? value : (literal.canonical?.(value, site) ?? value);
  return {
    ...text,
    spelling: "An address equals the name or link of the reserved address that holds it.",
    expects(value) {
      const fits = !isLink(value) || (!/^[\d.]+$|^[\da-f]*:[\da-f:]*$/i.test(value) && !reserved.expects?.(value));
      return fits ? undefined : "an IP address, or the name or link of a reserved address";
    },
    canonical,
    // The API takes only the IP, so being forbidden to look it up stops a create too.
    absent(value, site) {
      const answer = isLink(value) ? lookUp(value, site) : undefined;
      return answer?.status === "found" ? undefined : answer?.message;
    },
    selector: {
      is: isLink,
      hidden: true,
      meaning: (value, site) => String(reserved.canonical?.(value, site)),
      matches(value, live, site) {
        const answer = lookUp(value, site);
        // After an apply of ours, a link that it did not record is a new one, and what is not there holds no IP.
        if (answer.status === "missing" && site.world.memory.ownership?.declared) return false;
        if (answer.status !== "found") return { unsure: answer.message };
        return canonical(textAt(answer.body, "address"), site) === canonical(live, site);
      },
    },
    encode(value, site) {
      if (!isLink(value)) return value;
      const answer = lookUp(value, site);
      if (answer.status === "found") return textAt(answer.body, "address");
      throw new InputError(`Cannot find the reserved address "${value}"`, answer.message, site.path);
    },
  };
}

export const ipOrReserved = orReserved(ip);

export const networkTier = orNewer(oneOf("PREMIUM", "STANDARD", "FIXED_STANDARD", "STANDARD_OVERRIDES_FIXED_STANDARD"));

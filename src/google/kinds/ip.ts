import { isIP, SocketAddress } from "node:net";
import type { Scalar } from "../../core/declare/kind.ts";
import { text } from "../../core/declare/scalars.ts";
import { InputError } from "../../core/diagnostic.ts";
import type { Scope } from "../../core/scope.ts";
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

/** An address, or the link of a reserved one. */
function orReserved(literal: Scalar<string>): Scalar<string> {
  const reserved = link("addresses", { within: ["regions"] });
  const isLink = (value: string) => literal.expects?.(value) !== undefined;
  const lookUp = (value: string, scope: Scope) => scope.world.ask(addressOfLink(reserved.expand(value, scope)));
  const canonical = (value: string, scope: Scope) =>
    isLink(value) ? value : (literal.canonical?.(value, scope) ?? value);
  return {
    ...text,
    spelling: "An address equals the name or link of the reserved address that holds it.",
    expects(value) {
      const fits = !isLink(value) || (!/^[\d.]+$|^[\da-f]*:[\da-f:]*$/i.test(value) && !reserved.expects?.(value));
      return fits ? undefined : "an IP address, or the name or link of a reserved address";
    },
    canonical,
    absent: (value, scope) => (isLink(value) ? reserved.absent?.(value, scope) : undefined),
    selector: {
      is: isLink,
      hidden: true,
      meaning: (value, scope) => String(reserved.canonical?.(value, scope)),
      matches(value, live, scope) {
        const answer = lookUp(value, scope);
        // After an apply of ours, a link that it did not record is a new one, and what is not there holds no IP.
        if (answer.status === "missing" && scope.world.memory.declared) return false;
        if (answer.status !== "found") return { unsure: answer.message };
        return canonical(textAt(answer.body, "address"), scope) === canonical(live, scope);
      },
    },
    encode(value, scope) {
      if (!isLink(value)) return value;
      const answer = lookUp(value, scope);
      if (answer.status === "found") return textAt(answer.body, "address");
      throw new InputError(`Cannot find the reserved address "${value}"`, answer.message, scope.path);
    },
  };
}

export const ipOrReserved = orReserved(ip);

import { ifKnown, type Scope } from "../../core/scope.ts";
import { type Attributes, asList, at, type Path, textAt } from "../../core/value.ts";
import { filtered, path } from "../../google/address.ts";
import { projectOf, regionOf } from "../../google/place.ts";

export interface ExternalIp {
  path: Path;
  /** Empty while the VM is stopped, if it is ephemeral. */
  ip: string;
}

export const externalIpsOf = (vm: Attributes): ExternalIp[] =>
  asList(vm.network_interface).flatMap((nic, index) =>
    asList(at(nic, "access_config")).map((config, position) => ({
      path: ["network_interface", index, "access_config", position, "nat_ip"],
      ip: textAt(config, "nat_ip"),
    })),
  );

/** Whether the IP outlives its use, or undefined if we may not look. Only the API knows: one can be reserved later. */
export function isReserved(ip: string, { world, root }: Scope): boolean | undefined {
  const list = ifKnown(() => path`compute/projects/${projectOf(root)}/regions/${regionOf(root)}/addresses`);
  const answer = list === undefined ? undefined : world.ask(filtered(list, "address", ip));
  return answer?.status === "found" ? asList(answer.body.items).some((item) => at(item, "address") === ip) : undefined;
}

export function describeIp(ip: string, scope: Scope): string {
  const reserved = isReserved(ip, scope);
  if (reserved === undefined) return `the external IP ${ip}, unless it is reserved`;
  return reserved ? `the use of the reserved external IP ${ip}` : `the ephemeral external IP ${ip}`;
}

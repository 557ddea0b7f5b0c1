import { type Loss, loss } from "../../core/cost/loss.ts";
import type { Scope } from "../../core/scope.ts";
import { type Attributes, asList, at, type Path, textAt } from "../../core/value.ts";
import { reservationsOf } from "../../google/uses.ts";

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
export function isReserved(ip: string, scope: Scope): boolean | undefined {
  const reservations = reservationsOf(ip, scope);
  return reservations && reservations.length > 0;
}

export function lossOfIp({ ip, path }: ExternalIp, scope: Scope): Loss {
  const reserved = isReserved(ip, scope);
  return reserved ? loss("reservedIpUse", ip) : loss("ephemeralIp", ip, { certain: reserved === false, path });
}

import { asText, blocksOf, type FieldPath, type Loss, loss, pathsIn, type Site } from "../../core/declare/index.ts";
import { isReserved } from "../../google/uses.ts";
import type { Vm } from "./fields.ts";

export interface ExternalIp {
  path: FieldPath;
  /** Empty while the VM is stopped, if it is ephemeral. */
  ip: string;
}

export const externalIpsOf = (vm: Vm): ExternalIp[] =>
  blocksOf(vm.network_interface).flatMap(({ access_config }, index) =>
    blocksOf(access_config).map(({ nat_ip }, position) => ({
      path: pathsIn<Vm>()("network_interface", index, "access_config", position, "nat_ip"),
      ip: asText(nat_ip),
    })),
  );

export function lossOfIp({ ip, path }: ExternalIp, site: Site): Loss {
  const reserved = isReserved(ip, site);
  return reserved ? loss("reservedIpUse", ip) : loss("ephemeralIp", ip, { certain: reserved === false, path });
}

// An interface with a VLAN tag comes and goes while the VM runs.
import {
  advising,
  asText,
  type Difference,
  fieldsOf,
  firstOf,
  isEmpty,
  loss,
  method,
  type StateOf,
  when,
} from "../../core/declare/index.ts";
import { vmCall } from "../../google/calls.ts";
import type { networkInterface } from "../../parts/instance/network.ts";
import { lossOfIp } from "./external-ips.ts";
import type { NicWork } from "./interface-patch.ts";
import { RANKS } from "./ranks.ts";

type NicChange = Difference<StateOf<typeof networkInterface>>;

const add = ({ address, later }: NicWork) =>
  vmCall(address, "addNetworkInterface", {
    level: "live",
    // As in a create, its parent is the last interface before it that has no tag.
    body: later(({ request, parent }) => ({
      ...request,
      parentNicName: parent.networkInterfaces?.findLast(({ vlan }) => !vlan)?.name,
    })),
  });

function remove({ address, have, after, path }: NicWork) {
  const external = { ip: asText(firstOf(have.access_config).nat_ip), path: path("access_config", 0, "nat_ip") };
  return vmCall(address, "deleteNetworkInterface", {
    query: { networkInterfaceName: asText(have.name) },
    rank: RANKS.release,
    losses: [loss("internalIp", asText(have.network_ip)), ...(external.ip ? [lossOfIp(external, after)] : [])],
  });
}

export const lastInterfaces = when(
  "only interfaces with a vlan are added or removed, at the end of the list",
  ({ from, to }: NicChange) => !isEmpty(fieldsOf(from ?? to).vlan),
  advising(
    method(
      "addNetworkInterface, deleteNetworkInterface",
      "interrupt",
      (work: NicWork, [change]: readonly NicChange[]) => [change?.to ? add(work) : remove(work)],
    ),
    "The guest must configure a dynamic interface itself, or have its agent do so.",
  ),
);

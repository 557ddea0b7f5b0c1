import {
  asText,
  blocksOf,
  type CallEffects,
  fieldsOf,
  hasUnknown,
  itemsOf,
  type Maybe,
  replace,
} from "../../../core/declare/index.ts";
import { relativePath } from "../../../google/kinds/link.ts";
import type { Cluster } from "../../../google/types.ts";
import type { ipAllocationFields } from "../../../parts/cluster/ip-allocation.ts";
import type { ClusterChanges, ClusterState } from "../fields.ts";
import { CONTROL_PLANE, HARMLESS, rollsInWindow } from "./impact.ts";
import { changing, edited, RANKS, updateCall, updating } from "./updating.ts";

const namesIn = ({ ip_allocation_policy: policy }: ClusterState) =>
  fieldsOf(fieldsOf(policy).additional_pod_ranges_config).pod_range_names;

const without = (names: Maybe<readonly Maybe<string>[]>, others: typeof names) =>
  itemsOf(names)
    .filter((name) => !itemsOf(others).includes(name))
    .map(asText);

/** Pools give a range up before the cluster does. */
const afterPools = (effects: CallEffects): CallEffects => ({ ...effects, rank: RANKS.afterPools });

const setPodRanges = changing(
  "update(additionalPodRangesConfig, removedAdditionalPodRangesConfig)",
  HARMLESS,
  (work, effects) => {
    const [had, gets] = [namesIn(work.have), namesIn(work.want)];
    const [added, removed] = [without(gets, had), without(had, gets)];
    return [
      ...(added.length > 0 || hasUnknown(gets)
        ? [updateCall(work, "additionalPodRangesConfig", () => ({ podRangeNames: added }), effects)]
        : []),
      ...(removed.length > 0
        ? [
            updateCall(
              work,
              "removedAdditionalPodRangesConfig",
              () => ({ podRangeNames: removed }),
              afterPools(effects),
            ),
          ]
        : []),
    ];
  },
);

const subnetworksOf = ({ ipAllocationPolicy }: Cluster) => ipAllocationPolicy?.additionalIpRangesConfigs ?? [];
const linksIn = ({ ip_allocation_policy: policy }: ClusterState) =>
  blocksOf(fieldsOf(policy).additional_ip_ranges_config).map(({ subnetwork }) => subnetwork);

/** The request is the whole list. If some subnetworks come and others go, it first has both. */
const setSubnetworks = changing("update(desiredAdditionalIpRangesConfig)", HARMLESS, (work, effects) => {
  const [had, gets] = [linksIn(work.have), linksIn(work.want)];
  const call = (keepsOld: boolean) =>
    updateCall(
      work,
      "desiredAdditionalIpRangesConfig",
      ({ live, request }) => {
        const wanted = subnetworksOf(request);
        const isWanted = (link?: string | null) =>
          wanted.some(({ subnetwork }) => subnetwork === relativePath(link ?? ""));
        const old = subnetworksOf(live).filter(({ subnetwork }) => keepsOld && !isWanted(subnetwork));
        return { additionalIpRangesConfigs: [...wanted, ...old] };
      },
      keepsOld ? effects : afterPools(effects),
    );
  if (without(had, gets).length === 0) return [call(true)];
  return without(gets, had).length > 0 ? [call(true), call(false)] : [call(false)];
});

export const ipAllocationChanges: ClusterChanges<keyof typeof ipAllocationFields> = {
  networking_mode: replace,
  cluster_ipv4_cidr: replace,
  default_max_pods_per_node: replace,
  ip_allocation_policy: {
    fields: {
      cluster_ipv4_cidr_block: replace,
      services_ipv4_cidr_block: replace,
      cluster_secondary_range_name: replace,
      services_secondary_range_name: replace,
      pod_cidr_overprovision_config: replace,
      stack_type: updating(
        "desiredStackType",
        rollsInWindow(),
        ({ request }) => request.ipAllocationPolicy?.stackType ?? "IPV4",
      ),
      additional_pod_ranges_config: setPodRanges,
      additional_ip_ranges_config: setSubnetworks,
      auto_ipam_config: updating(
        "desiredAutoIpamConfig",
        HARMLESS,
        edited((one) => one.ipAllocationPolicy?.autoIpamConfig),
      ),
      network_tier_config: updating(
        "desiredNetworkTierConfig",
        CONTROL_PLANE,
        edited((one) => one.ipAllocationPolicy?.networkTierConfig),
      ),
    },
  },
};

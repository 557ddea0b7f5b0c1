import {
  type Difference,
  defer,
  defineResource,
  fieldsOf,
  isEmpty,
  type Maybe,
  output,
  part,
  type RemovalWork,
  record,
  replace,
  text,
  unlessUnrecorded,
  when,
} from "../../core/declare/index.ts";
import { deleteCall } from "../../google/calls.ts";
import type { InstanceGroupManager } from "../../google/types.ts";
import { regionalCollection, zonalCollection } from "../../parts/common/collection.ts";
import { type Group, groupFields, regionalFields } from "../../parts/group/fields.ts";
import { addsOnlyUnread } from "../../parts/group/flexibility.ts";
import { impactOfDelete } from "../../parts/group/group.ts";
import { zonalPolicyField } from "../../parts/group/update-policy.ts";
import { groupOf } from "../../parts/group/values.ts";
import { checkConfig, checkPlan } from "./checks.ts";
import { patch, setNamedPorts } from "./patch.ts";
import { servicesUsing, templatesUsed } from "./relations.ts";
import { sizeChanges } from "./size.ts";
import { members } from "./wait.ts";

const COLLECTION = "instanceGroupManagers";
const zonal = zonalCollection<InstanceGroupManager>(COLLECTION);
const regional = regionalCollection<InstanceGroupManager>(COLLECTION);

const dropsPolicy = ({ to }: Difference<{ workload_policy: Maybe<string> }>) => isEmpty(fieldsOf(to).workload_policy);

const changes = {
  base_instance_name: replace,
  description: patch(),
  version: patch("replace"),
  target_size: sizeChanges,
  target_stopped_size: patch("replace"),
  target_suspended_size: patch("replace"),
  target_size_policy: replace,
  standby_policy: patch(),
  update_policy: patch("replace"),
  all_instances_config: patch("replace"),
  auto_healing_policies: patch(),
  instance_lifecycle_policy: patch(),
  stateful_disk: patch(),
  stateful_internal_ip: patch(),
  stateful_external_ip: patch(),
  named_port: setNamedPorts,
  target_pools: patch(),
  resource_policies: [when("the workload policy is removed", dropsPolicy, replace), patch()],
  list_managed_instances_results: patch(),
  params: [unlessUnrecorded, replace],
  wait_for_instances: record,
  wait_for_instances_status: record,
};

const common = {
  version: 0,
  timeouts: { create: "15m", update: "15m", delete: "15m" },
  check: checkConfig,
  checkPlan,
  members,
  relations: { uses: templatesUsed },
  deletion: {
    birthField: "creation_timestamp",
    blockers: ({ site }: RemovalWork<Group>) => servicesUsing(site),
  } as const,
  remove({ address, have }: RemovalWork<Group>) {
    const { losses = [], notes } = impactOfDelete(groupOf(have));
    return [{ ...deleteCall(address, losses), notes }];
  },
};

export const groupManager = defineResource(
  part<InstanceGroupManager>()({
    ...zonal.fields,
    update_policy: zonalPolicyField,
    ...groupFields,
    operation: output(text, "Always null. hashicorp/google keeps an interrupted create here.", {
      api: { read: () => null },
    }),
  }),
  {
    ...zonal.members,
    ...common,
    type: "google_compute_instance_group_manager",
    doc: "A managed group of VMs in one zone.",
    noun: "Group",
    // Of two parts, hashicorp/google takes the first for the project here, and for the zone in other types.
    importIds: zonal.members.importIds.map((form) => (form === "{zone}/{name}" ? "{project}/{name}" : form)),
    via: { ...zonal.via, ...changes },
  },
);

export const regionGroupManager = defineResource(
  part<InstanceGroupManager>()({ ...regional.fields, ...regionalFields, ...groupFields }),
  {
    ...regional.members,
    ...common,
    type: "google_compute_region_instance_group_manager",
    doc: "A managed group of VMs in several zones of a region.",
    noun: "Regional group",
    via: {
      ...regional.via,
      ...changes,
      distribution_policy_zones: replace,
      distribution_policy_target_shape: patch("interrupt"),
      instance_flexibility_policy: [
        when("the group was imported, and only keys differ that no read shows", addsOnlyUnread, defer),
        patch(),
      ],
    },
  },
);

import {
  advising,
  type Difference,
  fieldsOf,
  hasUnknown,
  ignore,
  isEmpty,
  itemsOf,
  type Maybe,
  method,
  replace,
  when,
} from "../../../core/declare/index.ts";
import { clusterCall } from "../../../google/cluster-calls.ts";
import type { autopilotFields } from "../../../parts/cluster/autopilot.ts";
import type { generalFields } from "../../../parts/cluster/general.ts";
import type { clusterLabelFields } from "../../../parts/cluster/labels.ts";
import { REPLACED_THERE } from "../../../parts/cluster/unset.ts";
import { labelChanges } from "../../../parts/common/labels.ts";
import type { ClusterChanges, ClusterWork } from "../fields.ts";
import { CONTROL_PLANE, HARMLESS } from "./impact.ts";
import { setting } from "./paths.ts";
import { changing, edited, RANKS, refusing, updateCall, updating, whenever, whenOff, whenOn } from "./updating.ts";

type Names = Difference<readonly Maybe<string>[]>;

const setLabels = method("setResourceLabels", "live", ({ address, later }: ClusterWork) => [
  clusterCall(address, "setResourceLabels", {
    body: later(({ request, live }) => ({
      resourceLabels: request.resourceLabels ?? {},
      labelFingerprint: live.labelFingerprint,
    })),
    rank: RANKS.first,
    unknownAfter: [setting("label_fingerprint")],
  }),
]);

const dropsSome = ({ from, to }: Difference) =>
  !hasUnknown(to) && itemsOf(from as Names["from"]).some((name) => name && !itemsOf(to as Names["to"]).includes(name));

const MEMBERSHIP = (["membership", "membership_id", "membership_location"] as const).map((name) =>
  setting("fleet", name),
);

/** GKE moves no cluster from one fleet to another, so it leaves the old one first. */
const setFleet = changing(
  "update(desiredFleet)",
  HARMLESS,
  (work, effects) => {
    const [had, gets] = [work.have, work.want].map(({ fleet }) => fieldsOf(fleet).project);
    const leave = updateCall(work, "desiredFleet", () => ({ project: "" }), effects);
    const join = updateCall(work, "desiredFleet", ({ request }) => request.fleet ?? {}, effects);
    if (isEmpty(gets)) return [leave];
    return isEmpty(had) || had === gets ? [join] : [leave, join];
  },
  {
    follows: MEMBERSHIP,
    withdraws: whenever("The fleet's features stop for this cluster, and so does access through its gateway."),
  },
);

const registeredElsewhere = when(
  "it was registered through the fleet's own API",
  ({ before }: Difference<unknown, { pre_registered: Maybe<boolean> }>) => before.owner.pre_registered === true,
  advising(ignore, ({ to }: Difference) =>
    isEmpty(to) ? undefined : "The cluster was registered through the fleet's own API. Change its membership there.",
  ),
);

const ADMITS_LESS = "Pods and requests that relied on it are refused from now on.";
const setPolicy = updating(
  "desiredAutopilotClusterPolicyConfig",
  CONTROL_PLANE,
  edited((one) => one.autopilot?.clusterPolicyConfig),
  {
    withdraws: whenOn(ADMITS_LESS),
  },
);

export const generalChanges: ClusterChanges<
  keyof typeof generalFields | keyof typeof autopilotFields | keyof typeof clusterLabelFields
> = {
  enable_autopilot: replace,
  allow_net_admin: updating(
    "desiredAutopilotWorkloadPolicyConfig",
    CONTROL_PLANE,
    edited((one) => one.autopilot?.workloadPolicyConfig),
    { withdraws: whenOff(ADMITS_LESS) },
  ),
  autopilot_privileged_admission: updating(
    "desiredPrivilegedAdmissionConfig",
    CONTROL_PLANE,
    ({ request }) => ({ allowlistPaths: request.autopilot?.privilegedAdmissionConfig?.allowlistPaths ?? [""] }),
    { withdraws: { says: "an entry is removed", holds: dropsSome, advice: ADMITS_LESS } },
  ),
  autopilot_cluster_policy_config: {
    fields: {
      no_system_mutation: setPolicy,
      no_system_impersonation: setPolicy,
      no_unsafe_webhooks: setPolicy,
      no_standard_node_pools: setPolicy,
    },
  },

  resource_labels: labelChanges.labels,
  terraform_labels: labelChanges.terraform_labels,
  effective_labels: setLabels,

  description: advising(
    { ...ignore, name: "no change; used only at creation" },
    `GKE cannot change a description, so the cluster keeps the one that it has. ${REPLACED_THERE}`,
  ),
  enable_kubernetes_alpha: replace,
  enable_k8s_beta_apis: {
    fields: {
      enabled_apis: [
        refusing("an entry is removed", dropsSome, "GKE cannot switch a beta API off again. Put it back in the list."),
        ...updating("desiredK8sBetaApis", CONTROL_PLANE, ({ live, request }) => ({
          // GKE takes only those that are new.
          enabledApis: request.enableK8sBetaApis?.enabledApis?.filter(
            (name) => !live.enableK8sBetaApis?.enabledApis?.includes(name),
          ),
        })),
      ],
    },
  },
  enable_tpu: replace,
  tpu_config: { fields: { enabled: replace, use_service_networking: replace } },
  gke_auto_upgrade_config: updating("gkeAutoUpgradeConfig", HARMLESS, ({ request }) => ({
    patchMode: request.gkeAutoUpgradeConfig?.patchMode ?? "PATCH_MODE_UNSPECIFIED",
  })),
  fleet: {
    fields: { project: [registeredElsewhere, ...setFleet], membership_type: [registeredElsewhere, ...setFleet] },
  },
  enterprise_config: updating(
    "desiredEnterpriseConfig",
    HARMLESS,
    ({ request }) => ({ desiredTier: request.enterpriseConfig?.desiredTier }),
    { follows: [setting("enterprise_config", "cluster_tier")] },
  ),
};

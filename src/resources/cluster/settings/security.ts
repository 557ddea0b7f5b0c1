import {
  advising,
  type Difference,
  fieldsOf,
  ignore,
  isEmpty,
  type Maybe,
  replace,
  when,
} from "../../../core/declare/index.ts";
import { clusterCall } from "../../../google/cluster-calls.ts";
import type { container } from "../../../google/types.ts";
import type { securityFields } from "../../../parts/cluster/security.ts";
import { isAutopilot } from "../../../parts/cluster/unset.ts";
import type { ClusterChanges } from "../fields.ts";
import { CONTROL_PLANE, rollsInWindow } from "./impact.ts";
import { setting } from "./paths.ts";
import { type Api, changing, edited, RANKS, updating, whenever, whenOff, whenOn, whenSetTo } from "./updating.ts";

const LOSE_ACCESS = "Clients that have their access only through it are cut off.";
const ONLY_ATTESTED = "Pods whose images the policy does not allow can no longer start.";
const NEED_IT = "Workloads that rely on it stop working.";

const setLegacyAbac = changing(
  "setLegacyAbac",
  CONTROL_PLANE,
  ({ address, later }, effects) => [
    clusterCall(address, "setLegacyAbac", {
      body: later(({ request }) => ({ enabled: request.legacyAbac?.enabled ?? false })),
      ...effects,
    }),
  ],
  { withdraws: whenOff(LOSE_ACCESS) },
);

/** GKE ignores the older flag beside a mode, so only one of the two is sent. */
function binaryAuthorizationOf(api: Api): container.Schema$BinaryAuthorization {
  const { enabled, evaluationMode, ...rest } = edited((one) => one.binaryAuthorization)(api);
  return enabled && (evaluationMode ?? "DISABLED") === "DISABLED"
    ? { ...rest, enabled }
    : { ...rest, evaluationMode: evaluationMode ?? "DISABLED" };
}

const setBinaryAuthorization = updating("desiredBinaryAuthorization", CONTROL_PLANE, binaryAuthorizationOf, {
  rewrites: true,
  follows: [setting("binary_authorization", "evaluation_mode")],
  withdraws: {
    says: "it is switched on",
    holds: ({ to }: Difference) => to === true || (typeof to === "string" && to.toUpperCase() !== "DISABLED"),
    advice: ONLY_ATTESTED,
  },
});

const setRbac = updating(
  "desiredRbacBindingConfig",
  CONTROL_PLANE,
  edited((one) => one.rbacBindingConfig),
  {
    withdraws: {
      says: "a kind of binding is forbidden",
      holds: ({ from, to }) =>
        Object.entries(to ?? {}).some(([name, allowed]) => !allowed && Reflect.get(from ?? {}, name) !== false),
      advice: "GKE refuses new bindings of that kind, which may break what deploys them.",
    },
  },
);

const setKeys = updating(
  "desiredUserManagedKeysConfig",
  CONTROL_PLANE,
  (api) => ({ ...edited((one) => one.userManagedKeysConfig)(api), controlPlaneDiskEncryptionKeyVersions: undefined }),
  {
    follows: [setting("user_managed_keys_config", "control_plane_disk_encryption_key_versions")],
    withdraws: whenever("Tokens and data that need a key which is taken away can no longer be used."),
  },
);

const autopilotKeepsIdentity = when(
  "it is emptied on Autopilot",
  ({ to, after }: Difference) => isAutopilot(after) && isEmpty(to),
  advising(ignore, "An Autopilot cluster always has Workload Identity."),
);

const staysDecrypted = when(
  "it is `DECRYPTED`, and stays so",
  ({ from, to }: Difference<{ state: Maybe<string> }>) =>
    [from, to].every((one) => fieldsOf(one).state === "DECRYPTED"),
  advising(ignore, "A key has no effect while state is DECRYPTED."),
);

const secretsStayOff = when(
  "it is off, and stays off",
  ({ from, to }: Difference<{ enabled: Maybe<boolean> }>) => [from, to].every((one) => fieldsOf(one).enabled === false),
  advising(ignore, "Rotation has no effect while the feature is off."),
);

const POSTURE = [setting("security_posture_config", "mode"), setting("security_posture_config", "vulnerability_mode")];
const PROTECTION = [
  setting("protect_config", "workload_config"),
  setting("protect_config", "workload_vulnerability_mode"),
];

export const securityChanges: ClusterChanges<keyof typeof securityFields> = {
  master_auth: { fields: { client_certificate_config: replace } },
  enable_legacy_abac: setLegacyAbac,
  enable_shielded_nodes: updating(
    "desiredShieldedNodes",
    rollsInWindow(),
    ({ request }) => ({
      enabled: request.shieldedNodes?.enabled ?? false,
    }),
    { breaks: "Until the nodes are re-created, new ones may fail to join the cluster." },
  ),
  confidential_nodes: replace,
  workload_identity_config: {
    fields: {
      workload_pool: [
        autopilotKeepsIdentity,
        ...updating(
          "desiredWorkloadIdentityConfig",
          CONTROL_PLANE,
          ({ request }) => ({ workloadPool: request.workloadIdentityConfig?.workloadPool ?? "" }),
          {
            // Add-ons and pools build on it.
            rank: (want) => (fieldsOf(want.workload_identity_config).workload_pool ? RANKS.first : RANKS.afterPools),
            withdraws: whenever("Pods lose the IAM identities that they have through the pool."),
          },
        ),
      ],
    },
  },
  identity_service_config: updating(
    "desiredIdentityServiceConfig",
    CONTROL_PLANE,
    edited((one) => one.identityServiceConfig),
    {
      withdraws: whenOff(LOSE_ACCESS),
    },
  ),
  authenticator_groups_config: {
    fields: {
      security_group: updating(
        "desiredAuthenticatorGroupsConfig",
        CONTROL_PLANE,
        ({ request }) => request.authenticatorGroupsConfig ?? { enabled: false },
        { withdraws: whenever(LOSE_ACCESS) },
      ),
    },
  },
  anonymous_authentication_config: {
    fields: {
      mode: updating(
        "desiredAnonymousAuthenticationConfig",
        CONTROL_PLANE,
        edited((one) => one.anonymousAuthenticationConfig),
        {
          withdraws: whenSetTo("LIMITED", "Clients without credentials are cut off from all but the health checks."),
        },
      ),
    },
  },
  rbac_binding_config: setRbac,
  node_creation_config: updating(
    "desiredNodeCreationConfig",
    CONTROL_PLANE,
    edited((one) => one.nodeCreationConfig),
  ),
  binary_authorization: { fields: { enabled: setBinaryAuthorization, evaluation_mode: setBinaryAuthorization } },
  pod_security_policy_config: updating(
    "desiredPodSecurityPolicyConfig",
    CONTROL_PLANE,
    edited((one) => one.podSecurityPolicyConfig),
    {
      withdraws: whenOn("Pods that no policy admits can no longer start."),
    },
  ),
  security_posture_config: updating(
    "desiredSecurityPostureConfig",
    CONTROL_PLANE,
    edited((one) => one.securityPostureConfig),
    {
      follows: PROTECTION,
    },
  ),
  protect_config: updating(
    "desiredProtectConfig",
    CONTROL_PLANE,
    edited((one) => one.protectConfig),
    { follows: POSTURE },
  ),
  mesh_certificates: {
    fields: {
      enable_certificates: updating(
        "desiredMeshCertificates",
        CONTROL_PLANE,
        edited((one) => one.meshCertificates),
        {
          withdraws: whenOff(NEED_IT),
        },
      ),
    },
  },
  workload_alts_config: {
    fields: {
      enable_alts: updating(
        "desiredWorkloadAltsConfig",
        CONTROL_PLANE,
        edited((one) => one.workloadAltsConfig),
        {
          withdraws: whenOff(NEED_IT),
        },
      ),
    },
  },
  secret_manager_config: [
    secretsStayOff,
    ...updating(
      "desiredSecretManagerConfig",
      CONTROL_PLANE,
      (api) => secretsOf(edited((one) => one.secretManagerConfig)(api)),
      {
        withdraws: whenOff(NEED_IT),
        follows: [setting("secret_manager_config", "rotation_config")],
      },
    ),
  ],
  secret_sync_config: [
    secretsStayOff,
    ...updating(
      "desiredSecretSyncConfig",
      CONTROL_PLANE,
      (api) => secretsOf(edited((one) => one.secretSyncConfig)(api)),
      {
        withdraws: whenOff(NEED_IT),
        follows: [setting("secret_sync_config", "rotation_config")],
      },
    ),
  ],
  database_encryption: [
    staysDecrypted,
    ...updating(
      "desiredDatabaseEncryption",
      CONTROL_PLANE,
      ({ request: { databaseEncryption: wanted } }) =>
        wanted?.state === "DECRYPTED" ? { state: wanted.state } : { ...wanted },
      { follows: [setting("database_encryption", "key_name")] },
    ),
  ],
  user_managed_keys_config: {
    fields: {
      cluster_ca: replace,
      etcd_api_ca: replace,
      etcd_peer_ca: replace,
      aggregation_ca: replace,
      service_account_signing_keys: setKeys,
      service_account_verification_keys: setKeys,
      control_plane_disk_encryption_key: setKeys,
      gkeops_etcd_backup_encryption_key: setKeys,
    },
  },
};

/** Rotation goes off with its feature. */
function secretsOf(config: container.Schema$SecretManagerConfig): container.Schema$SecretManagerConfig {
  return config.enabled ? config : { enabled: false };
}

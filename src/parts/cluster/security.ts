import {
  block,
  bool,
  implying,
  oneOf,
  optional,
  orNewer,
  output,
  part,
  required,
  resetTo,
  type Scalar,
  setOf,
  text,
} from "../../core/declare/index.ts";
import type { Cluster, container } from "../../google/types.ts";
import { seconds, toggle } from "../node-config/kinds.ts";
import {
  BY_FIELD,
  CLEARED,
  chosen,
  flag,
  KEPT,
  KEPT_ENUM,
  OFF_UNLESS_SET,
  OFF_WHEN_REMOVED,
  STANDS,
  standing,
  standingForGood,
} from "./unset.ts";

const ALL_OBJECTS = "ALL_OBJECTS_ENCRYPTION_ENABLED";

const encryptionState: Scalar<string> = {
  ...orNewer(oneOf("ENCRYPTED", ALL_OBJECTS, "DECRYPTED")),
  spelling: `\`ENCRYPTED\` is satisfied by \`${ALL_OBJECTS}\`.`,
  selector: { is: (state) => state.toUpperCase() === "ENCRYPTED", matches: (_, live) => live === ALL_OBJECTS },
};

const secrets = block({
  enabled: required(bool, "Whether it is on.", OFF_WHEN_REMOVED),
  rotation_config: optional(
    block({
      enabled: required(bool, "Whether it is on."),
      rotation_interval: optional(seconds, "How often.", KEPT),
    }),
    "Fetches the secrets again from time to time.",
    KEPT,
  ),
});

const authority = (what: string) => optional(text, `The CA Service authority for ${what}.`, standingForGood());

const ownKeys = block({
  cluster_ca: authority("the cluster"),
  etcd_api_ca: authority("etcd's clients"),
  etcd_peer_ca: authority("etcd's peers"),
  aggregation_ca: authority("the aggregation layer"),
  service_account_signing_keys: optional(setOf(text), "The key versions that sign tokens.", STANDS),
  service_account_verification_keys: optional(setOf(text), "The key versions that verify them.", STANDS),
  control_plane_disk_encryption_key: optional(text, "The key of the control plane's disks.", STANDS),
  control_plane_disk_encryption_key_versions: output(setOf(text), "Its versions that are in use."),
  gkeops_etcd_backup_encryption_key: optional(text, "The key of etcd's backups.", STANDS),
});

const masterAuth = block({
  client_certificate_config: required(
    block({ issue_client_certificate: required(bool, "Whether GKE issues one.") }),
    "A certificate for a client, which cannot be revoked.",
    {
      api: {
        // A caller who may not read credentials gets no certificate, although one was issued.
        read: ({ clientCertificate, clientCertificateConfig }: container.Schema$MasterAuth) => ({
          issueClientCertificate: Boolean(clientCertificate || clientCertificateConfig?.issueClientCertificate),
        }),
        write: "clientCertificateConfig",
      },
    },
  ),
  // hashicorp/google does not mark it as sensitive, and a mark that differs is a planned update after a move.
  client_certificate: output(text, "That certificate, in base64. It is of no use without its key."),
  client_key: output(text, "Its private key, in base64.", { sensitive: true }),
  cluster_ca_certificate: output(text, "The certificate that clients verify the cluster by, in base64."),
});

export const securityFields = part<Cluster>()({
  master_auth: optional(
    masterAuth,
    "Certificates for the Kubernetes API.",
    standing("A client certificate cannot be revoked."),
  ),
  enable_legacy_abac: optional(bool, "Grant wide permissions beside those of RBAC.", {
    api: "legacyAbac.enabled",
    unset: resetTo(false, { initial: false, computed: false }),
  }),
  enable_shielded_nodes: optional(bool, "Nodes prove their identity to the control plane.", {
    api: "shieldedNodes.enabled",
    unset: resetTo(true, { initial: true, computed: false }),
  }),
  confidential_nodes: optional(
    block({
      enabled: required(bool, "Whether it is on."),
      confidential_instance_type: optional(
        implying(orNewer(oneOf("SEV", "SEV_SNP", "TDX")), "SEV"),
        "The technology.",
        STANDS,
      ),
    }),
    "Encrypts the memory of every node.",
    standing("Only a new cluster can be without it, so put it back."),
  ),
  workload_identity_config: optional(
    block({ workload_pool: optional(text, "PROJECT.svc.id.goog. Empty switches it off.", CLEARED) }),
    "Lets pods act as IAM principals.",
    standing('To switch it off on a Standard cluster, set workload_pool = "".'),
  ),
  identity_service_config: optional(block({ enabled: flag("Whether it is on.") }), "Sign-in through OIDC providers.", {
    unset: resetTo({}),
  }),
  authenticator_groups_config: optional(
    block({ security_group: required(text, "gke-security-groups@DOMAIN. Empty switches it off.") }),
    "Lets RBAC name Google Groups.",
    {
      api: {
        read: "authenticatorGroupsConfig",
        write(body: Cluster, { securityGroup }: container.Schema$AuthenticatorGroupsConfig) {
          body.authenticatorGroupsConfig = securityGroup ? { enabled: true, securityGroup } : { enabled: false };
        },
      },
      unset: resetTo({}),
    },
  ),
  anonymous_authentication_config: optional(
    block({ mode: chosen(orNewer(oneOf("ENABLED", "LIMITED")), "`LIMITED` allows only health checks.") }),
    "Requests without credentials.",
    standing("To change it, set the other mode."),
  ),
  rbac_binding_config: optional(
    {
      ...block({
        enable_insecure_binding_system_unauthenticated: optional(bool, "To anonymous users.", OFF_UNLESS_SET),
        enable_insecure_binding_system_authenticated: optional(
          bool,
          "To anyone with a Google account.",
          OFF_UNLESS_SET,
        ),
      }),
      presenceCounts: true,
    },
    "Whom roles may be bound to.",
    standing("To allow or forbid a kind of binding, keep the block and say so in it."),
  ),
  node_creation_config: optional(
    block({ node_creation_mode: chosen(orNewer(oneOf("VIA_KUBELET", "VIA_CONTROL_PLANE")), "Who does it.") }),
    "How new nodes are registered.",
    KEPT,
  ),
  binary_authorization: optional(
    block({
      enabled: flag("The older way to enforce it."),
      evaluation_mode: optional(
        implying(orNewer(oneOf("DISABLED", "PROJECT_SINGLETON_POLICY_ENFORCE")), "DISABLED"),
        "Whether the project's policy is enforced.",
        { unset: resetTo("DISABLED") },
      ),
    }),
    "Admits only images that a policy allows.",
    BY_FIELD,
  ),
  pod_security_policy_config: optional(toggle, "Pod security policies, which Kubernetes 1.25 dropped.", {
    unset: resetTo({ enabled: false }),
    beta: true,
  }),
  security_posture_config: optional(
    block({
      mode: optional(
        orNewer(oneOf("MODE_UNSPECIFIED", "DISABLED", "BASIC", "ENTERPRISE")),
        "Audits of workloads.",
        KEPT_ENUM,
      ),
      vulnerability_mode: optional(
        orNewer(
          oneOf(...["MODE_UNSPECIFIED", "DISABLED", "BASIC", "ENTERPRISE"].map((mode) => `VULNERABILITY_${mode}`)),
        ),
        "Scans of images.",
        KEPT_ENUM,
      ),
    }),
    "The security posture dashboard.",
    KEPT,
  ),
  protect_config: optional(
    block({
      workload_config: optional(
        block({ audit_mode: chosen(orNewer(oneOf("MODE_UNSPECIFIED", "DISABLED", "BASIC")), "How thorough.") }),
        "Audits of workloads.",
        KEPT,
      ),
      workload_vulnerability_mode: optional(
        orNewer(oneOf("WORKLOAD_VULNERABILITY_MODE_UNSPECIFIED", "DISABLED", "BASIC")),
        "Scans of images.",
        KEPT_ENUM,
      ),
    }),
    "The older form of `security_posture_config`.",
    { ...KEPT, beta: true },
  ),
  mesh_certificates: optional(
    block({ enable_certificates: required(bool, "Whether it is on.", { unset: resetTo(false) }) }),
    "Issues certificates to pods, for mutual TLS.",
    BY_FIELD,
  ),
  workload_alts_config: optional(
    block({ enable_alts: required(bool, "Whether it is on.") }),
    "Lets pods use ALTS with Google's services.",
    { unset: resetTo({ enable_alts: false }), beta: true },
  ),
  secret_manager_config: optional(secrets, "Mounts Secret Manager's secrets in pods.", {
    api: {
      read: ({ secretManagerConfig }: Cluster): container.Schema$SecretManagerConfig => secretManagerConfig ?? {},
      write: "secretManagerConfig",
    },
    ...BY_FIELD,
  }),
  secret_sync_config: optional(secrets, "Copies Secret Manager's secrets into Kubernetes Secrets.", {
    api: {
      read: ({ secretSyncConfig }: Cluster): container.Schema$SecretSyncConfig => secretSyncConfig ?? {},
      write: "secretSyncConfig",
    },
    ...BY_FIELD,
  }),
  database_encryption: optional(
    block({
      state: required(encryptionState, "Whether they are encrypted.", {
        api: { read: ({ state }: container.Schema$DatabaseEncryption) => state ?? "DECRYPTED", write: "state" },
        quirk: {
          says: `GKE may report \`${ALL_OBJECTS}\` as \`ENCRYPTED\`.`,
          explains: (declared: unknown, returned: unknown) => declared === ALL_OBJECTS && returned === "ENCRYPTED",
        },
      }),
      key_name: optional(text, "The Cloud KMS key.", STANDS),
    }),
    "Encrypts Secrets in etcd with a key of yours.",
    standing('The cluster needs its key until state = "DECRYPTED" has been applied.', {
      isOff: (held) => Reflect.get(held as object, "state") === "DECRYPTED",
    }),
  ),
  user_managed_keys_config: optional(ownKeys, "Authorities and keys of yours for the control plane.", {
    api: {
      read: ({ userManagedKeysConfig: keys }: Cluster) => (Object.keys(keys ?? {}).length > 0 ? keys : undefined),
      write: "userManagedKeysConfig",
    },
    ...standing("The cluster still needs those authorities and keys."),
  }),
}).fields;

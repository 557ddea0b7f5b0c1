import { expectsPattern } from "../core/cost/allow.ts";
import { deletionPolicyKind, levelKind } from "../core/declare/controls.ts";
import { type Field, fieldOf, isUnset } from "../core/declare/field.ts";
import { block, type Kind, listOf, mapOf, type Scalar } from "../core/declare/kind.ts";
import type { Declaration } from "../core/declare/resource.ts";
import { bool, duration, exactly, matching, text } from "../core/declare/scalars.ts";
import { type Diagnostic, error, InputError } from "../core/diagnostic.ts";
import { validate } from "../core/validate.ts";
import { type Attributes, isUnknown, mapValues, type Value } from "../core/value.ts";
import { labelMap } from "../google/kinds/labels.ts";
import { locationKind, projectKind } from "../google/place.ts";
import { checkCommands, ROLLOUT_DOC, rolloutKind, SNAPSHOT_DOC, SWAP_DOC } from "../parts/common/safeguards.ts";
import { unusedSettings } from "./unused.ts";

/** An argument of the provider. The first of its variables that is set stands in for it. */
export interface Setting extends Field {
  variables: readonly string[];
}

const setting = (kind: Kind, doc: string, variables: string[] = [], sensitive = false): Setting => ({
  ...fieldOf("optional", kind, doc, { sensitive }),
  variables,
});

const endpoint: Scalar<string> = {
  ...text,
  expects: (value) =>
    /^https?:\/\/[^?#@]+$/.test(value) && URL.canParse(value)
      ? undefined
      : "an http or https URL, such as http://127.0.0.1:8080/compute/v1/",
};

const account = matching(
  /^(projects\/[^/]+\/serviceAccounts\/)?([\w.+-]+@[\w.:-]+|\d+)$/,
  "a service account's email address or its number",
);

/** What resources fall back on. The core sees these and no others. */
export const defaultSettings = {
  project: setting(projectKind, "The default project.", [
    "GOOGLE_PROJECT",
    "GOOGLE_CLOUD_PROJECT",
    "GCLOUD_PROJECT",
    "CLOUDSDK_CORE_PROJECT",
  ]),
  region: setting(locationKind, "The default region. Default: the zone's.", [
    "GOOGLE_REGION",
    "GCLOUD_REGION",
    "CLOUDSDK_COMPUTE_REGION",
  ]),
  zone: setting(locationKind, "The default zone.", ["GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"]),
  max_disruption: setting(levelKind, "The most that a change may cost, unless its resource says.", [
    "STEADY_MAX_DISRUPTION",
  ]),
  cap_deletes: setting(bool, "Whether the cap also governs deletes, whatever asks for them. Default: false.", [
    "STEADY_CAP_DELETES",
  ]),
  allow: setting(
    mapOf(levelKind, expectsPattern),
    "Lifts the cap to a level for the objects of a name or id, in which `*` is a wildcard. `STEADY_ALLOW` counts too.",
  ),
  exclusive_ssh_keys: setting(
    bool,
    "Whether `ssh-keys` that a VM's config does not declare are removed. Default: false.",
    ["STEADY_EXCLUSIVE_SSH_KEYS"],
  ),
  rollout: setting(
    rolloutKind as unknown as Kind,
    `${ROLLOUT_DOC} It serves each VM that has the label and no block of its own.`,
  ),
  swap_boot_disk: setting(bool, `${SWAP_DOC} Default: false.`, ["STEADY_SWAP_BOOT_DISK"]),
  snapshot_before_delete: setting(bool, `${SNAPSHOT_DOC} Default: false.`, ["STEADY_SNAPSHOT_BEFORE_DELETE"]),
  deletion_policy: setting(deletionPolicyKind, "The default `deletion_policy` of every resource."),
  default_labels: setting(labelMap, "Labels for every resource that has `labels`."),
  add_terraform_attribution_label: setting(bool, "Whether to add the label goog-terraform-provisioned. Default: true."),
  terraform_attribution_label_addition_strategy: setting(
    exactly("CREATION_ONLY", "PROACTIVE"),
    "Whether only new objects get that label, which is the default, or existing ones too.",
  ),
} satisfies Record<string, Setting>;

/** The arguments that hashicorp/google's resources lack. The provider block has each too, as a default. */
export const OWN_ARGUMENTS = ["max_disruption", "rollout", "swap_boot_disk", "snapshot_before_delete"] as const;
export const isOwnArgument = (name: string): boolean => OWN_ARGUMENTS.some((own) => own === name);

/** The settings that hashicorp/google's provider block lacks. */
export const OWN_SETTINGS = [...OWN_ARGUMENTS, "cap_deletes", "allow", "exclusive_ssh_keys"] as const;

/** Who is calling, and who pays. No request can be made while one of them is unknown. */
export const callerSettings = {
  credentials: setting(
    text,
    "A service account key or other credentials: JSON, or the path of a JSON file.",
    ["GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"],
    true,
  ),
  access_token: setting(
    text,
    "An OAuth 2 access token, or the path of a file that holds one.",
    ["GOOGLE_OAUTH_ACCESS_TOKEN"],
    true,
  ),
  external_credentials: setting(
    block({
      audience: fieldOf(
        "required",
        matching(/\S/, "the name of a workload identity provider"),
        "The workload identity provider.",
      ),
      service_account_email: fieldOf("required", account, "The service account to act as."),
      identity_token: fieldOf(
        "required",
        matching(/^\s*[\w=-]+(\.[\w=-]+){2}\s*$/, "a JWT"),
        "The other platform's JWT.",
        {
          sensitive: true,
        },
      ),
    }),
    "Workload identity federation with a token that the config supplies.",
  ),
  impersonate_service_account: setting(account, "A service account to act as.", ["GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"]),
  impersonate_service_account_delegates: setting(
    listOf(account, { ordered: true }),
    "The accounts through which that one is reached, in order.",
  ),
  scopes: setting(listOf(text), "The OAuth scopes to ask for. Default: cloud-platform and userinfo.email."),
  user_project_override: setting(
    bool,
    "Whether quota is charged to `billing_project`, or else to each object's project.",
    ["USER_PROJECT_OVERRIDE"],
  ),
  billing_project: setting(projectKind, "The project that `user_project_override` charges.", [
    "GOOGLE_BILLING_PROJECT",
  ]),
  request_reason: setting(
    matching(/^\P{Cc}*$/u, "one line of text"),
    "A reason for the audit log, sent with each API request.",
    ["CLOUDSDK_CORE_REQUEST_REASON"],
  ),
  universe_domain: setting(
    matching(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, "a domain, such as googleapis.com"),
    "The domain of the APIs. The credentials must be for it. Default: googleapis.com.",
  ),
  iam_credentials_custom_endpoint: setting(endpoint, "The base URL of the API that impersonation uses.", [
    "GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT",
  ]),
} satisfies Record<string, Setting>;

/** The arguments that Steady acts on. */
export const settings = {
  ...defaultSettings,
  ...callerSettings,
  compute_custom_endpoint: setting(endpoint, "The base URL of the Compute API.", ["GOOGLE_COMPUTE_CUSTOM_ENDPOINT"]),
  container_custom_endpoint: setting(endpoint, "The base URL of the GKE API.", ["GOOGLE_CONTAINER_CUSTOM_ENDPOINT"]),
  prefer_global_endpoints: setting(bool, "Whether to use the global endpoints. Steady always does."),
  prefer_regional_endpoints: setting(bool, "No effect: Steady uses the global endpoints."),
  request_timeout: setting(duration, "How long one HTTP request may take. Default: 2m."),
  poll_interval: setting(duration, "The time between two questions about an operation that is still running."),
} satisfies Record<string, Setting>;

/** The ways to authenticate. If the config holds one, the variables of all three are passed over. */
const SOURCES = ["external_credentials", "access_token", "credentials"] as const;

const sourcesIn = (config: Attributes) => SOURCES.filter((name) => !isUnset(settings[name], config[name]));

function conflicts(config: Attributes): Diagnostic[] {
  const groups = [
    // An unknown value may turn out to be null.
    sourcesIn(config).filter((name) => !isUnknown(config[name])),
    ["prefer_global_endpoints", "prefer_regional_endpoints"].filter((name) => config[name] === true),
  ];
  return groups
    .filter((names) => names.length > 1)
    .map((names) => error(`${names.join(" and ")} conflict`, "Set only one of them.", names.slice(-1)));
}

export const provider: Declaration = {
  type: "provider",
  doc: "Manages Google Cloud VMs and GKE node pools without phantom changes or surprise downtime.",
  fields: { ...settings, ...unusedSettings },
  check: (config) => [...conflicts(config), ...checkCommands(config)],
};

/** The variable that stands in for an argument, if one does. */
export function variableFor(name: string, config: Attributes, env: NodeJS.ProcessEnv): string | undefined {
  const field = (settings as Record<string, Setting>)[name];
  const overridden = SOURCES.some((source) => source === name) && sourcesIn(config).length > 0;
  if (!field || overridden || !isUnset(field, config[name])) return undefined;
  return field.variables.find((candidate) => env[candidate]);
}

/** The provider's config with its gaps filled from the environment. */
export function withVariables(config: Attributes, env: NodeJS.ProcessEnv): Attributes {
  return mapValues<Setting, Value>(settings, (field, name) => {
    const variable = variableFor(name, config, env);
    if (!variable) return config[name] ?? null;
    const spelt = env[variable] ?? "";
    const value = field.kind === bool ? parseBool(spelt) : spelt;
    const [problem] = validate({ type: provider.type, doc: "", fields: { [variable]: field } }, { [variable]: value });
    if (problem) throw new InputError(problem.summary, problem.detail);
    return value;
  });
}

const parseBool = (spelt: string) => /^(1|t|true)$/i.test(spelt) || (/^(0|f|false)$/i.test(spelt) ? false : spelt);

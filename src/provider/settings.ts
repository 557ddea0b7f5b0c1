import { deletionPolicyKind, levelKind } from "../core/declare/controls.ts";
import { type Field, optional } from "../core/declare/field.ts";
import type { Kind, Scalar } from "../core/declare/kind.ts";
import type { Declaration } from "../core/declare/resource.ts";
import { bool, duration, exactly, text } from "../core/declare/scalars.ts";
import { InputError } from "../core/diagnostic.ts";
import { validate } from "../core/validate.ts";
import { type Attributes, mapValues } from "../core/value.ts";
import { labelMap } from "../google/labels.ts";
import { locationKind, projectKind } from "../google/place.ts";

/** An argument of the provider. The first of its variables that is set stands in for it. */
export interface Setting extends Field {
  variables: readonly string[];
}

const setting = (kind: Kind, doc: string, variables: string[] = [], sensitive = false): Setting => ({
  ...optional(kind, doc, { sensitive }),
  variables,
});

const endpoint: Scalar<string> = {
  ...text,
  expects: (value) =>
    /^https?:\/\/[^?#@]+$/.test(value) && URL.canParse(value)
      ? undefined
      : "an http or https URL, such as http://127.0.0.1:8080/compute/v1/",
};

export const settings = {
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
  deletion_policy: setting(deletionPolicyKind, "The default `deletion_policy` of every resource."),
  default_labels: setting(labelMap, "Labels for every resource that has `labels`."),
  add_terraform_attribution_label: setting(bool, "Whether to add the label goog-terraform-provisioned. Default: true."),
  terraform_attribution_label_addition_strategy: setting(
    exactly("CREATION_ONLY", "PROACTIVE"),
    "Whether only new objects get that label, which is the default, or existing ones too.",
  ),
  access_token: setting(text, "An OAuth 2 access token.", ["GOOGLE_OAUTH_ACCESS_TOKEN"], true),
  compute_custom_endpoint: setting(endpoint, "The base URL of the Compute API.", ["GOOGLE_COMPUTE_CUSTOM_ENDPOINT"]),
  container_custom_endpoint: setting(endpoint, "The base URL of the GKE API.", ["GOOGLE_CONTAINER_CUSTOM_ENDPOINT"]),
  request_timeout: setting(duration, "How long one HTTP request may take. Default: 2m."),
} satisfies Record<string, Setting>;

export const provider: Declaration = {
  type: "provider",
  doc: "Manages Google Cloud VMs and GKE node pools without phantom changes or surprise downtime.",
  fields: settings,
};

/** The provider's config with its gaps filled from the environment. */
export function withVariables(config: Attributes, env: NodeJS.ProcessEnv): Attributes {
  return mapValues<Setting, Attributes[string]>(settings, (field, name) => {
    const given = config[name] ?? null;
    const variable = field.variables.find((candidate) => env[candidate]);
    if ((given !== null && given !== "") || !variable) return given;
    const value = env[variable] ?? null;
    const [problem] = validate({ ...provider, fields: { [variable]: field } }, { [variable]: value });
    if (problem) throw new InputError(problem.summary, problem.detail);
    return value;
  });
}

import { type Fields, type Mapping, optional, output, type Rule } from "../core/declare/field.ts";
import { mapOf } from "../core/declare/kind.ts";
import { type Difference, defer, method, record, when } from "../core/declare/method.ts";
import { matching, text } from "../core/declare/scalars.ts";
import { isOwnershipUnknown, warnOfKept } from "../core/ownership.ts";
import { asObject, asText, at, filterKeys, isUnknown, type JsonObject, UNKNOWN } from "../core/value.ts";
import { post } from "./collection.ts";

const LABEL_CHARACTERS = "lower-case letters, digits, hyphens and underscores";

export const labelMap = mapOf(matching(/^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u, `at most 63 ${LABEL_CHARACTERS}`), (key) =>
  /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u.test(key)
    ? undefined
    : `keys of 1 to 63 ${LABEL_CHARACTERS}, starting with a letter`,
);

export const setLabels = method("setLabels", "live", ({ address, request, live }) => [
  post(
    address,
    "setLabels",
    { labels: request.labels ?? {}, labelFingerprint: live.labelFingerprint },
    { unsettles: [["label_fingerprint"]] },
  ),
]);

/** The live labels whose keys this field held before. State older than `terraform_labels` has only `labels`. */
const ownLabels = (name: string): Mapping => ({
  read: ({ labels }, { owner }) => filterKeys(asObject(labels), (key) => at(owner[name] ?? owner.labels, key) != null),
});

const attributionOf = (engine: string) => `goog-${engine}-provisioned`;

/** Whether a provider has marked the object as one that a resource manages. */
export const isAttributed = ({ labels }: JsonObject): boolean =>
  ["terraform", "pulumi"].some((engine) => at(labels, attributionOf(engine)) === "true");

const managedLabels: Rule = ({ owner, world: { defaults } }, prior) => {
  const { default_labels: shared, add_terraform_attribution_label: attribute } = defaults;
  const strategy = defaults.terraform_attribution_label_addition_strategy;
  if ([owner.labels, shared, attribute, strategy].some(isUnknown)) return UNKNOWN;
  const attribution = attributionOf(asText(defaults.engine) || "terraform");
  const due = !prior || strategy === "PROACTIVE" || at(prior.effective_labels, attribution) != null;
  return {
    ...filterKeys(asObject(shared), (key) => at(shared, key) !== null),
    ...(attribute !== false && due && { [attribution]: "true" }),
    ...asObject(owner.labels),
  };
};

const allLabels: Rule = (scope, prior) => {
  const { owner } = scope;
  if (isUnknown(owner.terraform_labels)) return UNKNOWN;
  const others = filterKeys(asObject(prior?.effective_labels), (key) => at(prior?.terraform_labels, key) == null);
  if (isOwnershipUnknown(scope.world)) {
    const doubtful = Object.keys(others).filter(
      (key) => !key.startsWith("goog-") && at(owner.terraform_labels, key) == null,
    );
    warnOfKept(
      doubtful.map((key) => `labels[${JSON.stringify(key)}]`),
      scope,
    );
  }
  return { ...others, ...asObject(owner.terraform_labels) };
};

const justImported = ({ after }: Difference) => after.world.memory.imported === true;
const ownershipOnly = [when("the object was imported and has had no update", justImported, defer), record];

/** The incumbent's three label maps. Only `effective_labels` is sent; the others say which labels are ours. */
export const labelFields: Fields = {
  labels: optional(labelMap, "Labels. Those that others add are kept; a change is made through `effective_labels`.", {
    api: ownLabels("labels"),
    via: ownershipOnly,
  }),
  terraform_labels: output(mapOf(text), "`labels`, with the provider's default and attribution labels.", {
    api: ownLabels("terraform_labels"),
    derive: managedLabels,
    via: ownershipOnly,
  }),
  effective_labels: output(mapOf(text), "Every label, whoever added it.", {
    api: "labels",
    derive: allLabels,
    via: [setLabels],
  }),
  label_fingerprint: output(text, "The fingerprint of the labels."),
};

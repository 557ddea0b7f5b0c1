import {
  adapted,
  asText,
  defer,
  entryOf,
  filterKeys,
  isOwnershipUnknown,
  isUnknown,
  type Maybe,
  mapOf,
  method,
  optional,
  output,
  record,
  recordOf,
  replace,
  type Site,
  text,
  UNKNOWN,
  unlessReplaced,
  type Work,
  warning,
  warnOfKept,
  wasImported,
  when,
} from "../../core/declare/index.ts";
import { attributionOf } from "../../google/attribution.ts";
import { diskCall } from "../../google/calls.ts";
import { labelMap } from "../../google/kinds/labels.ts";
import { placeOf, settingsOf } from "../../google/place.ts";
import type { Disk } from "../../google/types.ts";

type Labels = Maybe<Readonly<Record<string, Maybe<string>>>>;
export type Labelled = Record<"labels" | "terraform_labels" | "effective_labels", Labels>;
type Fingerprinted = Labelled & { label_fingerprint: Maybe<string> };
export type LabelledObject = Pick<Disk, "labels" | "labelFingerprint">;

const setLabels = method("setLabels", "live", ({ address, later, path }: Work<Fingerprinted, LabelledObject>) => [
  diskCall(address, "setLabels", {
    body: later(({ request, live }) => ({ labels: request.labels ?? {}, labelFingerprint: live.labelFingerprint })),
    unknownAfter: [path("label_fingerprint")],
  }),
]);

/** The live labels whose keys this field held before. State older than `terraform_labels` has only `labels`. */
export const ownLabels =
  (name: "labels" | "terraform_labels") =>
  ({ labels }: LabelledObject, { owner }: Site<Labelled>) =>
    filterKeys(labels ?? {}, (key) => entryOf(owner[name] ?? owner.labels, key) != null);

export function managedLabels({ owner, world }: Site<Labelled>, prior: Labelled | null) {
  const settings = settingsOf(world);
  const { default_labels: defaults, add_terraform_attribution_label: attribute } = settings;
  const strategy = settings.terraform_attribution_label_addition_strategy;
  if ([owner.labels, defaults, attribute, strategy].some(isUnknown)) return UNKNOWN;
  const attribution = attributionOf(asText(settings.engine) || "terraform");
  // While the call that sets it is still running, only `terraform_labels` has it.
  const isHeld = [prior?.effective_labels, prior?.terraform_labels].some((held) => entryOf(held, attribution) != null);
  const due = !prior || strategy === "PROACTIVE" || isHeld;
  return {
    ...filterKeys(recordOf(defaults), (key) => entryOf(defaults, key) !== null),
    ...(attribute !== false && due && { [attribution]: "true" }),
    ...recordOf(owner.labels),
  };
}

export function allLabels(site: Site<Labelled>, prior: Labelled | null) {
  const ours = site.owner.terraform_labels;
  if (isUnknown(ours)) return UNKNOWN;
  const others = filterKeys(recordOf(prior?.effective_labels), (key) => entryOf(prior?.terraform_labels, key) == null);
  if (isOwnershipUnknown(site.world)) {
    const doubtful = Object.keys(others).filter((key) => !key.startsWith("goog-") && entryOf(ours, key) == null);
    warnOfKept(
      doubtful.map((key) => `labels[${JSON.stringify(key)}]`),
      site,
    );
  }
  return { ...others, ...recordOf(ours) };
}

/** Where only a replacement could change a label, the provider's labels wait for one that has another cause. */
function labelsAsCreated(site: Site<Labelled>, prior: Labelled | null) {
  const managed = managedLabels(site, prior);
  const { labels } = site.owner;
  if (!prior || isUnknown(labels)) return managed;
  const differs = (wanted: Labels) => (key: string) => entryOf(wanted, key) !== entryOf(prior.effective_labels, key);
  const isEdited =
    Object.keys(recordOf(labels)).some(differs(labels)) ||
    Object.keys(recordOf(prior.labels)).some((key) => entryOf(labels, key) == null && differs(managed)(key));
  if (isEdited) return managed;
  const kept = { ...recordOf(prior.terraform_labels), ...recordOf(labels) };
  const keys = isUnknown(managed) ? [] : Object.keys({ ...kept, ...managed });
  const waiting = keys.filter((key) => !key.startsWith("goog-") && differs(managed)(key));
  if (waiting.length > 0) {
    const summary = `The provider's default_labels do not replace "${asText(placeOf(site).name)}"`;
    const detail =
      `Its labels cannot change, so these wait for its next replacement: ${waiting.join(", ")}. To have them now, ` +
      "pass -replace. hashicorp/google would replace it for them, and still will if you move back.";
    site.world.report(unlessReplaced(warning(summary, detail)));
  }
  return { ...kept, ...filterKeys(recordOf(managed), (key) => !differs(managed)(key)) };
}

/** The incumbent's three label maps. Only `effective_labels` is sent; the others say which labels are ours. */
export const labelFields = {
  labels: optional(labelMap, "Labels. Those that others add are kept; a change is made through `effective_labels`.", {
    api: { read: ownLabels("labels") },
  }),
  terraform_labels: output(mapOf(text), "`labels`, with the provider's default and attribution labels.", {
    api: { read: ownLabels("terraform_labels") },
    derive: managedLabels,
  }),
  effective_labels: output(mapOf(text), "Every label, whoever added it.", { api: "labels", derive: allLabels }),
  label_fingerprint: output(text, "The fingerprint of the labels."),
};

const ownershipOnly = [when("the object was imported and has had no update", wasImported, defer), record];

export const labelChanges = { labels: ownershipOnly, terraform_labels: ownershipOnly, effective_labels: setLabels };

/** For an object whose labels are fixed when it is created. */
export const fixedLabelFields = {
  labels: adapted(labelFields.labels, { doc: "Labels. An edit replaces the object, through `effective_labels`." }),
  terraform_labels: output(mapOf(text), "`labels`, with the provider's labels as they were when it was created.", {
    api: { read: ownLabels("terraform_labels") },
    derive: labelsAsCreated,
  }),
  effective_labels: labelFields.effective_labels,
};

export const fixedLabelChanges = { ...labelChanges, effective_labels: replace };

// As in hashicorp/google, a template's labels show only in `effective_labels`.
import {
  entryOf,
  filterKeys,
  hasUnknown,
  isUnknown,
  mapOf,
  output,
  recordOf,
  SERVER_PICKS,
  type Site,
  text,
  UNKNOWN,
} from "../../../core/declare/index.ts";
import { allLabels, type Labelled } from "../../../parts/common/labels.ts";

type Labels = Labelled["labels"];

/** The labels that are not the config's. One that the config gives up goes back to the template's value, if that has one. */
export function othersLabels(all: Labels, ofTemplate: Labels, ours: Labels): Labels {
  if (hasUnknown([all, ofTemplate])) return UNKNOWN;
  return {
    ...filterKeys(recordOf(all), (key) => entryOf(ours, key) == null),
    ...filterKeys(recordOf(ofTemplate), (key) => entryOf(ours, key) != null),
  };
}

/** The config that is planned has `othersLabels` in this field's place. */
export const effectiveLabelsField = output(mapOf(text), "Every label, whoever added it.", {
  api: "labels",
  derive(site: Site<Labelled>, prior: Labelled | null) {
    const { effective_labels: others, terraform_labels: ours } = site.owner;
    if (!prior) return SERVER_PICKS;
    if (others == null) return allLabels(site, prior);
    return isUnknown(ours) || isUnknown(others) ? UNKNOWN : { ...others, ...recordOf(ours) };
  },
});

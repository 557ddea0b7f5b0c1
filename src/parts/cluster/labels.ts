// A cluster has the three label maps of other objects, but calls the first `resource_labels`.
import { mapOf, optional, output, part, type Site, text } from "../../core/declare/index.ts";
import type { Cluster } from "../../google/types.ts";
import { allLabels, type Labelled, labelFields, managedLabels, ownLabels } from "../common/labels.ts";

type Renamed = Omit<Labelled, "labels"> & { resource_labels: Labelled["labels"] };

const asUsual = (owner: Renamed): Labelled => ({ ...owner, labels: owner.resource_labels });
const usualSite = (site: Site<Renamed>): Site<Labelled> => ({ ...site, owner: asUsual(site.owner) });

const reading =
  (name: Parameters<typeof ownLabels>[0]) =>
  ({ resourceLabels }: Cluster, site: Site<Renamed>) =>
    ownLabels(name)({ labels: resourceLabels }, usualSite(site));

export const clusterLabelFields = part<Cluster>()({
  resource_labels: optional(labelFields.labels.kind, labelFields.labels.doc, { api: { read: reading("labels") } }),
  terraform_labels: output(mapOf(text), "`resource_labels`, with the provider's default and attribution labels.", {
    api: { read: reading("terraform_labels") },
    derive: (site: Site<Renamed>, prior: Renamed | null) => managedLabels(usualSite(site), prior && asUsual(prior)),
  }),
  effective_labels: output(mapOf(text), labelFields.effective_labels.doc, {
    api: "resourceLabels",
    derive: (site: Site<Renamed>, prior: Renamed | null) => allLabels(usualSite(site), prior && asUsual(prior)),
  }),
  label_fingerprint: labelFields.label_fingerprint,
}).fields;

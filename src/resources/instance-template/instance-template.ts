import {
  asText,
  blocksOf,
  type Diagnostic,
  defer,
  defineResource,
  error,
  type Maybe,
  optional,
  output,
  part,
  pathsIn,
  type Reader,
  type RemovalWork,
  resetTo,
  SERVER_PICKS,
  type Site,
  text,
} from "../../core/declare/index.ts";
import { present } from "../../google/address.ts";
import { parseReference } from "../../google/kinds/link.ts";
import { locationKind, type Place, settingsOf } from "../../google/place.ts";
import type { InstanceTemplate } from "../../google/types.ts";
import { atMostOne } from "../../parts/common/checks.ts";
import { type Creation, globalCollection, insertInto, regionalCollection } from "../../parts/common/collection.ts";
import { checkSettings } from "../../parts/instance/checks.ts";
import { checkDisks } from "./disks.ts";
import { type Flattened, flatten, linkOf, names, type Template, templateChanges, templateFields } from "./fields.ts";
import { adviseOnGroups, blockersOf } from "./groups.ts";
import { removeTemplate } from "./removal.ts";
import { previewTemplate, templateFrom } from "./request.ts";

const COLLECTION = "instanceTemplates";
const global = globalCollection<Flattened>(COLLECTION);
const regional = regionalCollection<Flattened>(COLLECTION);

function membersIn({ members }: typeof global | typeof regional) {
  // Until a name is generated, the prefix stands in for it.
  const named = (value: Place & Template) => ({
    ...value,
    name: value.name === SERVER_PICKS ? `${asText(value.name_prefix)}*` : value.name,
  });
  return {
    ...members,
    version: 1,
    timeouts: { create: "4m", delete: "4m" },
    id: (value: Place & Template) => members.id(named(value)),
    address: (value: Place & Template) => members.address(named(value)),
    async observe(value: Place, reader: Reader) {
      const template = present<InstanceTemplate>(await reader.get(members.address(value)));
      return template && flatten(template);
    },
    generate: names.generate,
    create: (work: Creation<Flattened>, config: Template) =>
      insertInto(work, ({ request }) => templateFrom(request, config)),
    preview: previewTemplate,
    remove: removeTemplate,
    check: (config: Template) => [
      ...atMostOne(config, ["name", "name_prefix"]),
      ...checkSettings(config),
      ...checkDisks(config),
    ],
    deletion: {
      birthField: "creation_timestamp",
      blockers: ({ site }: RemovalWork<Template>) => blockersOf(site),
    } as const,
    replacement: { isHarmless: true, advise: adviseOnGroups } as const,
  };
}

type Regioned = { region: Maybe<string> };

function regionOfInterfaces({ networkInterfaces = [] }: Flattened, { owner }: Site<Regioned>) {
  const links = networkInterfaces.map(({ subnetwork, networkAttachment }) => subnetwork ?? networkAttachment ?? "");
  return asText(owner.region) || (links.map((link) => parseReference(link)?.location).find(Boolean) ?? null);
}

function checkRegion({ owner, world }: Site<Template & Regioned>): Diagnostic[] {
  const isBare = ({ subnetwork }: { subnetwork: Maybe<string> }) => /^[^/]+$/.test(asText(subnetwork));
  const hasNone = owner.region === SERVER_PICKS && !settingsOf(world).region;
  if (!hasNone || !blocksOf(owner.network_interface).some(isBare)) return [];
  const detail = "Give the subnetwork's link, or set region here or in the provider block, or set GOOGLE_REGION.";
  return [error("No region is set", detail, pathsIn<Regioned>()("region"))];
}

const { project, ...globalFields } = global.fields;

export const instanceTemplate = defineResource(
  part<Flattened>()({
    project,
    region: optional(locationKind, "The region of a subnetwork given by name. Default: the provider's.", {
      api: { read: regionOfInterfaces },
      unset: resetTo(({ world }: Site) => settingsOf(world).region),
    }),
    ...globalFields,
    ...templateFields,
    self_link_unique: output(text, "The link with its number, which tells it from an earlier template of its name.", {
      api: {
        read: (template: Flattened, site: Site<Pick<Template, "self_link">>) =>
          `${linkOf(template, site)}?uniqueId=${template.id}`,
      },
    }),
  }),
  {
    ...membersIn(global),
    type: "google_compute_instance_template",
    doc: "The settings that VMs and managed groups are made from, in any region.",
    noun: "Instance template",
    // hashicorp/google has no deletion_policy on this type, so a drop-in config could not override the provider's.
    ignoresProviderPolicy: true,
    checkPlan: checkRegion,
    // If the region changes what a name means, that argument replaces the template.
    via: { ...global.via, ...templateChanges, region: defer },
  },
);

export const regionInstanceTemplate = defineResource(part<Flattened>()({ ...regional.fields, ...templateFields }), {
  ...membersIn(regional),
  type: "google_compute_region_instance_template",
  doc: "The settings that VMs and managed groups are made from, in one region.",
  noun: "Regional instance template",
  via: { ...regional.via, ...templateChanges },
});

import {
  asText,
  bool,
  clear,
  defaultTo,
  defineDataSource,
  error,
  InputError,
  int64,
  isEmpty,
  isUnknown,
  listOf,
  mapOf,
  optional,
  output,
  part,
  pathsIn,
  type StateOf,
  text,
} from "../../core/declare/index.ts";
import { listAll, mustExist, path, withQuery } from "../../google/address.ts";
import { projectKind, providerDefault, settingsOf } from "../../google/place.ts";
import type { Image } from "../../google/types.ts";

const WAYS = ["name", "family", "filter"] as const;
const computed = clear({ computed: true });
const created = ({ creationTimestamp }: Image) => Date.parse(creationTimestamp ?? "");

type Found = Image & { $project: string };

const foundImage = part<Found>()({
  project: optional(projectKind, "The image's project. Default: the provider's.", {
    api: "$project",
    unset: computed,
  }),
  name: optional(text, "The image's name.", { unset: computed }),
  family: optional(text, "A family, for its newest image that is not deprecated.", { unset: computed }),
  filter: optional(text, "A filter of the Compute API's list call.", { api: {} }),
  most_recent: optional(bool, "Take the newest image if the filter finds several.", {
    api: {},
    unset: defaultTo(false),
  }),
  id: output(text, "The path.", {
    api: { read: (found: Found) => `projects/${found.$project}/global/images/${found.name}` },
  }),
  self_link: output(text, "The full link."),
  image_id: output(text, "The number that the API gave it.", { api: "id" }),
  description: output(text, "Free text."),
  status: output(text, "READY, PENDING, FAILED or DELETING."),
  creation_timestamp: output(text, "When it was created, in RFC 3339."),
  archive_size_bytes: output(int64(), "The size of its archive."),
  disk_size_gb: output(int64(), "The size of a disk made from it."),
  labels: output(mapOf(text), "Its labels."),
  label_fingerprint: output(text, "The fingerprint of the labels."),
  licenses: output(listOf(text, { ordered: true }), "Its licences."),
  image_encryption_key_sha256: output(text, "The hash of its customer-supplied key.", {
    api: "imageEncryptionKey.sha256",
  }),
  source_disk: output(text, "The disk that it was made from."),
  source_disk_id: output(text, "That disk's number."),
  source_disk_encryption_key_sha256: output(text, "The hash of that disk's key.", {
    api: "sourceDiskEncryptionKey.sha256",
  }),
  source_image_id: output(text, "The number of the image that it was made from."),
});

export const imageSource = defineDataSource(foundImage, {
  type: "google_compute_image",
  doc: "Looks an image up by name, family or filter.",

  check(config) {
    const given = WAYS.filter((name) => !isEmpty(config[name]));
    if (given.length > 0 && given.filter((name) => !isUnknown(config[name])).length < 2) return [];
    const detail = `Set exactly one of ${WAYS.join(", ")}. This sets ${given.join(" and ") || "none"}.`;
    return [error("Cannot tell which image is meant", detail, pathsIn<typeof config>()(given[1] ?? "name"))];
  },

  async find({ name, family, filter, most_recent, project: given }, reader) {
    const project = asText(given || providerDefault(settingsOf(reader), "project"));
    const images = path`compute/projects/${project}/global/images`;
    if (!filter) {
      const address = images + (name ? path`/${asText(name)}` : path`/family/${asText(family)}`);
      return { ...mustExist<Image>(await reader.get(address)), $project: project };
    }
    const found = await listAll<Image>(withQuery(images, { filter: asText(filter) }), reader);
    if (found.length === 0 || (found.length > 1 && most_recent !== true)) {
      const detail = `In project ${project} it finds ${found.length}. ${found.length ? "Narrow it, or set most_recent = true." : ""}`;
      throw new InputError(
        "The filter must find one image",
        detail.trim(),
        pathsIn<StateOf<typeof foundImage>>()("filter"),
      );
    }
    return {
      ...found.reduce((newest, next) => (created(next) > created(newest) ? next : newest)),
      $project: project,
    };
  },
});

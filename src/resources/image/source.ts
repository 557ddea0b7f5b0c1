import { optional, output } from "../../core/declare/field.ts";
import { listOf, mapOf } from "../../core/declare/kind.ts";
import type { DataSource } from "../../core/declare/resource.ts";
import { bool, int64, text } from "../../core/declare/scalars.ts";
import { error, InputError } from "../../core/diagnostic.ts";
import { asText, isEmpty, isUnknown, type JsonObject, textAt } from "../../core/value.ts";
import { listAll, mustExist, path, withQuery } from "../../google/address.ts";
import { projectKind, providerDefault } from "../../google/place.ts";

const WAYS = ["name", "family", "filter"];
const created = (image: JsonObject) => Date.parse(textAt(image, "creationTimestamp"));

export const imageSource: DataSource = {
  type: "google_compute_image",
  doc: "Looks an image up by name, family or filter.",
  fields: {
    project: optional(projectKind, "The image's project. Default: the provider's.", {
      api: "$project",
      computed: true,
    }),
    name: optional(text, "The image's name.", { computed: true }),
    family: optional(text, "A family, for its newest image that is not deprecated.", { computed: true }),
    filter: optional(text, "A filter of the Compute API's list call.", { api: {} }),
    most_recent: optional(bool, "Take the newest image if the filter finds several.", { api: {}, default: false }),
    id: output(text, "The path.", {
      api: { read: (image) => `projects/${image.$project}/global/images/${image.name}` },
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
  },

  check(config) {
    const given = WAYS.filter((name) => !isEmpty(config[name]));
    if (given.length > 0 && given.filter((name) => !isUnknown(config[name])).length < 2) return [];
    const detail = `Set exactly one of ${WAYS.join(", ")}. This sets ${given.join(" and ") || "none"}.`;
    return [error("Cannot tell which image is meant", detail, [given[1] ?? "name"])];
  },

  async find({ name, family, filter, most_recent, project: given }, reader) {
    const project = asText(given || providerDefault(reader.defaults, "project"));
    const images = path`compute/projects/${project}/global/images`;
    if (!filter) {
      const address = images + (name ? path`/${asText(name)}` : path`/family/${asText(family)}`);
      return { ...mustExist(await reader.get(address)), $project: project };
    }
    const found = await listAll(withQuery(images, { filter: asText(filter) }), reader);
    if (found.length === 0 || (found.length > 1 && most_recent !== true)) {
      const detail = `In project ${project} it finds ${found.length}. ${found.length ? "Narrow it, or set most_recent = true." : ""}`;
      throw new InputError("The filter must find one image", detail.trim(), ["filter"]);
    }
    return {
      ...found.reduce((newest, image) => (created(image) > created(newest) ? image : newest)),
      $project: project,
    };
  },
};

import { type Config, PROJECT, REGION, ref, ZONE } from "../../../support/index.ts";

const vm = (name: string, attribute: string) => ref(`google_compute_instance.${name}`, attribute);
const addressName = (name: string) => ref(`google_compute_address.${name}`, "name");

export const SOURCES: Config = {
  "data.google_compute_image.family": { family: "debian-12", project: "debian-cloud" },
  "data.google_compute_image.name": { name: "base-1" },
  "data.google_compute_image.locked": { name: "raw" },
  "data.google_compute_image.filter": { filter: 'family = "base"', most_recent: true },
  "data.google_compute_address.bare": { name: addressName("bare") },
  "data.google_compute_address.range": { name: addressName("range"), project: PROJECT, region: REGION },
  "data.google_compute_address.used": { name: addressName("internal"), depends_on: ["google_compute_instance.full"] },
  "data.google_compute_instance.full": { name: vm("full", "name"), project: PROJECT, zone: ZONE },
  "data.google_compute_instance.link": { self_link: vm("networks", "self_link") },
  ...Object.fromEntries(
    ["plain", "spot", "confidential", "image-kms", "image-raw", "stopped"].map((name) => [
      `data.google_compute_instance.${name}`,
      { name: vm(name, "name") },
    ]),
  ),
};

import type { Emulator } from "../../src/emulator/index.ts";
import { type Body, PROJECT, ZONE } from "../support/index.ts";

export const TEMPLATE = "google_compute_instance_template.web";
export const GROUP = `projects/${PROJECT}/zones/${ZONE}/instanceGroupManagers/fleet`;
export const FAMILY = "projects/debian-cloud/global/images/family/debian-12";

/** It has a fixed name, unless `more` gives a prefix. */
export const template = (more: Body = {}): Body => ({
  ...(more.name_prefix === undefined && { name: "web" }),
  machine_type: "e2-small",
  disk: [{ source_image: FAMILY }],
  network_interface: [{ network: "default" }],
  ...more,
});

/** A group that no resource manages. */
export const addGroup = (emulator: Emulator, instanceTemplate: string, more: object = {}) =>
  emulator.add(GROUP, { instanceTemplate, baseInstanceName: "fleet", targetSize: 0, ...more });

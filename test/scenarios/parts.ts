import type { Body } from "../support/config.ts";
import type { Notice, Site } from "./scenario.ts";

export const VM = "google_compute_instance.vm";
export const IMAGE = "boot_disk[0].initialize_params[0].image";

export const link = (path: string, version = "v1") => `https://www.googleapis.com/compute/${version}/${path}`;
export const regional = ({ project, region }: Site, path: string) => `projects/${project}/regions/${region}/${path}`;

export const bootFrom = (image: Body[string]): Body => ({ boot_disk: { initialize_params: { image } } });
export const ignoring = (...paths: string[]): Body => ({ lifecycle: { ignore_changes: paths } });

/** A small VM. Project and zone are the provider's. */
export const vm = (name: string, changes: Body = {}): Body => ({
  name,
  machine_type: "e2-small",
  ...bootFrom("debian-cloud/debian-12"),
  network_interface: [{ network: "default" }],
  ...changes,
});

export const replaced = (name: string, { zone }: Site, ...detail: string[]): Notice => ({
  summary: `"${name}" in ${zone} is replaced by this change (disruption: replace)`,
  detail: ["Calls: delete, create", "Lost: ", ...detail],
});

export const replacement = (name: string) => [`instances.delete ${name}`, `instances.insert ${name}`];

/** One entry for each VM of a group, by address. */
export const forEachVm = <T>(keys: string[], value: (key: string) => T): Record<string, T> =>
  Object.fromEntries(keys.map((key) => [`google_compute_instance.${key}`, value(key)]));

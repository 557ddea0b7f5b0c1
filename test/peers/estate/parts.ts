import { expect } from "vitest";
import { vm } from "../../scenarios/parts.ts";
import { showMessages } from "../../support/driver.ts";
import { type Body, type Config, PROJECT, REGION, ref, ZONE } from "../../support/index.ts";

export const ENGINES = ["tofu", "terraform"] as const;
export const zone = `projects/${PROJECT}/zones/${ZONE}`;
export const region = `projects/${PROJECT}/regions/${REGION}`;

export const WEB = "google_compute_instance.web";
export const DATA = "google_compute_disk.data";
export const POOL = "google_container_node_pool.pool";
export const LIVE = { provider: { max_disruption: "live" } };
/** An edit that replaces a VM. */
export const NEW_HOST = { hostname: "new.example.com" };

export const machine = (name: string, body: Body = {}): Config => ({
  [`google_compute_instance.${name}`]: vm(name, { allow_stopping_for_update: true, ...body }),
});
export const web = (body?: Body) => machine("web", body);
export const data = (body: Body = {}): Config => ({ [DATA]: { name: "data", size: 10, ...body } });
export const holding = (way: string, entry: Body = {}): Body => ({
  attached_disk: [{ source: ref(DATA, way), ...entry }],
});
export const pool = (body: Body = {}): Config => ({
  [POOL]: { name: "pool", cluster: "demo", location: ZONE, ...body },
});
export const poolPath = `projects/${PROJECT}/locations/${ZONE}/clusters/demo/nodePools/pool`;
export const reachable = (nat_ip?: Body[string]): Body => ({
  network_interface: [{ network: "default", access_config: [{ nat_ip }] }],
});

export const disksOf = ({ emulator }, name = "web"): string[] =>
  emulator.get(`${zone}/instances/${name}`).disks.flatMap(({ boot, source }) => (boot ? [] : source.split("/").at(-1)));
export const statusOf = ({ emulator }, name = "web") => emulator.get(`${zone}/instances/${name}`)?.status;

export const warned = ({ warnings }) => showMessages(warnings);
/** A second configuration. Under a second local name, OpenTofu would ignore its settings in some runs. */
export const addProvider = (workspace, settings: Body) =>
  workspace.writeFiles({ "alias.tf.json": JSON.stringify({ provider: { google: settings } }) });

export const failed = ({ errors }) => showMessages(errors);

/** The plan fails with all these words. */
export async function expectRefusal(driver, config: Config, words: string[], ...args: string[]) {
  const text = failed(await driver.write(config).plan(...args));
  for (const part of words) expect(text).toContain(part);
  return text;
}

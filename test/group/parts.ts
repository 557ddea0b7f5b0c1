import type { Emulator } from "../../src/emulator/index.ts";
import { type Body, type Config, PROJECT, REGION, ZONE } from "../support/index.ts";

export const GROUP = "google_compute_instance_group_manager.web";
export const REGIONAL = "google_compute_region_instance_group_manager.web";
export const PATH = `projects/${PROJECT}/zones/${ZONE}/instanceGroupManagers/web`;
export const REGIONAL_PATH = `projects/${PROJECT}/regions/${REGION}/instanceGroupManagers/web`;
export const CHECK = `projects/${PROJECT}/global/healthChecks/web`;
export const EAGER = { type: "PROACTIVE", minimal_action: "REFRESH", max_unavailable_fixed: 1 };
export const HEALING = { auto_healing_policies: { health_check: "web", initial_delay_sec: 300 } };

export const templateAt = (name: string, project = PROJECT) => `projects/${project}/global/instanceTemplates/${name}`;
export const on = (name: string, rest: Body = {}): Body => ({ instance_template: name, ...rest });

const metadata = (key: string, value: string) => ({ metadata: { items: [{ key, value }] } });

/** Templates that no resource manages, each named for how it differs from "one". */
export function seedTemplates(emulator: Emulator, project = PROJECT): void {
  const { properties } = emulator.add(templateAt("one", project));
  const others = {
    noted: metadata("role", "web"),
    larger: { machineType: "e2-standard-4" },
    forwarding: { canIpForward: true },
    broken: metadata("emulator-guest", "unhealthy"),
  };
  for (const [name, edit] of Object.entries(others))
    emulator.add(templateAt(name, project), { properties: { ...(properties as object), ...edit } });
  emulator.add(CHECK.replace(PROJECT, project), { checkIntervalSec: 0.001 });
}

export const group = (more: Body = {}): Body => ({
  name: "web",
  base_instance_name: "web",
  target_size: 2,
  version: [on("one")],
  ...more,
});

export const web = (more?: Body, address = GROUP): Config => ({ [address]: group(more) });

/** A call by someone else. */
export async function post(emulator: Emulator, path: string, body: object): Promise<void> {
  const headers = { authorization: "Bearer x", "content-type": "application/json" };
  const reply = await fetch(`${emulator.url}/compute/v1/${path}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(await reply.text());
  await emulator.idle();
}

export const autoscale = (emulator: Emulator, target: string, mode = "ON") =>
  post(emulator, target.replace(/instanceGroupManagers.*/, "autoscalers"), {
    name: "web",
    target,
    autoscalingPolicy: { minNumReplicas: 1, maxNumReplicas: 9, mode },
  });

export const addConfigs = (emulator: Emulator, path: string, ...names: string[]) =>
  post(emulator, `${path}/createInstances`, {
    instances: names.map((name) => ({ name, preservedState: { metadata: { name } } })),
  });

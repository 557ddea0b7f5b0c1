import { bootDisk, open, REGION, ZONE } from "./client.ts";

export const TEMPLATES = "projects/p/global/instanceTemplates";
export const GROUP = `${ZONE}/instanceGroupManagers/web`;
export const REGIONAL = `${REGION}/instanceGroupManagers/web`;
export const CHECK = "projects/p/global/healthChecks/web";
export const HEALING = { autoHealingPolicies: [{ healthCheck: CHECK, initialDelaySec: 300 }] };
export const BROKEN = { metadata: { items: [{ key: "emulator-guest", value: "unhealthy" }] } };
export const IN_TURN = { replacementMethod: "RECREATE", maxSurge: { fixed: 0 }, maxUnavailable: { fixed: 1 } };
export const WITH_DATA = {
  disks: [bootDisk(), { deviceName: "data", autoDelete: true, initializeParams: { diskSizeGb: 10 } }],
};

/** An emulator with a managed group of three VMs, whose calls each wait for what they set off. */
export async function openGroup(fields = {}, { path = GROUP, properties = {}, ...options } = {}) {
  const client = await open(options);
  const { emulator, change, begin } = client;
  let count = 0;
  const template = (changes = {}) =>
    emulator.add(`${TEMPLATES}/t${count++}`, { properties: { ...properties, ...changes } }).selfLink;
  const call = async (tail, body = undefined, verb = "POST") => {
    await change(path + tail, body, verb);
    await emulator.idle();
  };
  emulator.add(CHECK, { checkIntervalSec: 0.001 });
  await change(path.replace(/\/web$/, ""), { name: "web", targetSize: 3, instanceTemplate: template(), ...fields });
  await emulator.idle();
  emulator.clearCalls();
  const members = async () => (await begin("POST", `${path}/listManagedInstances`)).managedInstances ?? [];
  return {
    ...client,
    template,
    call,
    members,
    patch: (body) => call("", body, "PATCH"),
    vms: async () => (await members()).map(({ instance }) => emulator.get(instance)),
    status: () => emulator.get(path).status,
  };
}

/** The most VMs that were down at one time. */
export const mostDown = (outages) =>
  Math.max(0, ...outages.map(({ from }) => outages.filter((other) => other.from <= from && from < other.to).length));

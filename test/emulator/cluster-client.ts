import { gke, PLACE } from "./gke-client.ts";

export const REGION = "projects/p/locations/us-central1";
export const MAIN = `${PLACE}/clusters/main`;

/** An emulator with a cluster that the API created, by default in a zone and with two nodes. */
export async function withCluster(fields: object = {}, place = PLACE) {
  const client = await gke(null);
  const path = `${place}/clusters/main`;
  await client.change("POST", `${place}/clusters`, { cluster: { name: "main", initialNodeCount: 2, ...fields } });
  const disrupted = () => {
    const { nodes, disruption } = client.emulator.mutations().at(-1);
    return Object.fromEntries(Object.entries({ ...nodes, ...disruption }).filter(([, value]) => value));
  };
  return {
    ...client,
    path,
    cluster: () => client.read(path),
    /** Both return what the call disrupted. */
    update: (update: object) => client.change("PUT", path, { update }).then(disrupted),
    set: (method: string, body: object) => client.change("POST", `${path}:${method}`, body).then(disrupted),
    refusedUpdate: (update: object) => client.refusal("PUT", path, { update }),
  };
}

export const withAutopilot = (fields: object = {}) =>
  withCluster({ autopilot: { enabled: true }, initialNodeCount: 0, ...fields }, REGION);

// The emulator's clusters, held to Discovery and to the clusters that others recorded.
import { expect, onTestFinished, test } from "vitest";
import { startEmulator } from "../../../src/emulator/index.ts";
import { differences } from "./compare.ts";
import { methodOf } from "./discovery.ts";
import { available } from "./outside.ts";
import { objectsIn, recordedFiles, repliesIn } from "./recordings.ts";

const CLUSTERS = "projects/p/locations/us-central1/clusters";

async function client() {
  const emulator = await startEmulator();
  onTestFinished(() => emulator.close());
  const send = async (method, path, body = undefined, version = "v1beta1") => {
    const request = { method, headers: { authorization: "Bearer x" }, body: JSON.stringify(body) };
    return (await fetch(`${emulator.url}/container/${version}/${path}`, request)).json();
  };
  return { emulator, send };
}

const schemasOf = (version) => methodOf({ verb: "POST", path: `/container/${version}/${CLUSTERS}` }).schemas;

/** One object for each field under a message, and for each value of an enum. Pools have tests of their own. */
function* samples(schemas, declared, path = "") {
  if (declared.readOnly || ["NodePool", "NodeConfig"].includes(declared.$ref)) return;
  const { properties, items, additionalProperties, enum: names, type, format } = schemas[declared.$ref] ?? declared;
  const within = function* (inner, at, wrap) {
    for (const [where, value] of samples(schemas, inner, at)) yield [where, wrap(value)];
  };
  if (properties) {
    for (const [key, inner] of Object.entries(properties))
      yield* within(inner, `${path}.${key}`, (v) => ({ [key]: v }));
  } else if (items) yield* within(items, path, (value) => [value]);
  else if (additionalProperties) yield* within(additionalProperties, path, (value) => ({ key: value }));
  else if (names) for (const name of names) yield [path, name];
  else if (type === "boolean") for (const flag of [true, false]) yield [path, flag];
  else {
    const texts = { int64: "20", "google-duration": "86400s", "google-datetime": "2030-01-01T00:00:00Z" };
    yield [path, type === "string" ? (texts[format] ?? "text") : 20];
  }
}

if (available("holding clusters to Google's", "discovery", "discovery-beta", "recordings")) {
  test.for([
    ["Cluster", "POST", "projects/p/locations/nowhere/clusters", "cluster"],
    ["ClusterUpdate", "PUT", "projects/p/locations/nowhere/clusters/c", "update"],
  ])("each field and value of %s is read, and by v1 only if v1 has it", async ([$ref, verb, path, key]) => {
    const { send } = await client();
    const stable = new Set([...samples(schemasOf("v1"), { $ref })].map(([field]) => field));
    const all = [...samples(schemasOf("v1beta1"), { $ref })];
    expect(all.length).toBeGreaterThan(400);
    for (const [field, sample] of all) {
      // The body is read before the location.
      const why = async (version) => (await send(verb, path, { [key]: sample }, version)).error.message;
      expect.soft(await why("v1beta1"), field).toMatch(/^Location "nowhere"/);
      expect.soft(await why("v1"), field).toMatch(stable.has(field) ? /^Location "nowhere"/ : /Unknown name/);
    }
  });

  test("no field of an update is taken and then ignored", async () => {
    const { emulator, send } = await client();
    const schemas = schemasOf("v1beta1");
    const path = `${CLUSTERS}/main`;
    const outcomes = {};
    for (const [field, declared] of Object.entries(schemas.ClusterUpdate.properties)) {
      const networkConfig = { datapathProvider: "ADVANCED_DATAPATH" };
      await send("POST", CLUSTERS, { cluster: { name: "main", initialNodeCount: 1, networkConfig } });
      const read = () => JSON.stringify({ ...emulator.get(path), etag: undefined });
      const before = read();
      outcomes[field] = "refused";
      for (const [, value] of samples(schemas, declared)) {
        if ((await send("PUT", path, { update: { [field]: value } })).error) continue;
        outcomes[field] = read() === before ? "ignored" : "applied";
        if (outcomes[field] === "applied") break;
      }
      emulator.remove(path);
    }
    const withOutcome = (wanted) => Object.keys(outcomes).filter((field) => outcomes[field] === wanted);
    expect(withOutcome("applied").length).toBeGreaterThan(60);
    // Each is refused but for the value that the cluster has.
    expect(withOutcome("ignored").sort()).toEqual(["desiredDatapathProvider", "desiredStackType"]);
  });

  const recorded = () => {
    const found = recordedFiles().flatMap(repliesIn).flatMap(objectsIn);
    const clusters = found.filter(({ selfLink, name }) => selfLink.endsWith(`/clusters/${name}`));
    return [...new Map(clusters.map((cluster) => [cluster.selfLink, cluster])).values()];
  };
  const pathOf = ({ selfLink }) => selfLink.replace(/^.*?projects/, "projects").replace("/zones/", "/locations/");

  test("each recorded cluster, as a seed, takes an update that changes nothing else, and a delete", async () => {
    const { emulator, send } = await client();
    const clusters = recorded();
    expect(clusters.length).toBeGreaterThanOrEqual(10);
    for (const cluster of clusters) {
      emulator.seed([{ ...cluster, status: "RUNNING" }]);
      const path = pathOf(cluster);
      const before = emulator.get(path);
      const { error } = await send("PUT", path, { update: { desiredCostManagementConfig: { enabled: true } } });
      expect(error, path).toBeUndefined();
      const expected = { ...before, costManagementConfig: { enabled: true }, etag: expect.any(String) };
      expect(emulator.get(path), path).toEqual(expected);
      await send("DELETE", path);
      expect(emulator.get(path), path).toBeUndefined();
    }
  });

  test("a new Autopilot cluster has what the recorded one has", async () => {
    const { send } = await client();
    const real = recorded().find(({ autopilot }) => autopilot?.enabled);
    const path = pathOf(real);
    await send("POST", path.replace(/\/[^/]+$/, ""), { cluster: { name: real.name, autopilot: { enabled: true } } });
    const ours = await send("GET", path);
    const settings = "addonsConfig autoscaling networkConfig nodePoolDefaults verticalPodAutoscaling shieldedNodes";
    const found = [
      ...[...settings.split(" "), "workloadIdentityConfig", "releaseChannel"].flatMap((field) =>
        differences(ours[field], real[field], field),
      ),
      ...["autoscaling", "management", "maxPodsConstraint", "podIpv4CidrSize", "upgradeSettings"].flatMap((field) =>
        differences(ours.nodePools[0][field], real.nodePools[0][field], field),
      ),
    ];
    // The recording is of 1.25.
    expect(found.sort()).toEqual([
      "addonsConfig.nodeReadinessConfig is extra",
      "networkConfig.dnsConfig is extra",
      "nodePoolDefaults.nodeConfigDefaults.nodeKubeletConfig is extra",
    ]);
  });
}

import { Guests } from "./compute/guests/guests.ts";
import { computeMethods } from "./compute/index.ts";
import { indexKeys } from "./compute/index-keys.ts";
import { Engine } from "./compute/managed/engine.ts";
import { rolloutControls } from "./compute/rollout-controls.ts";
import { Uploads } from "./compute/uploads.ts";
import { clusterControls, poolControls } from "./container/controls.ts";
import { GkeOperations } from "./container/operations.ts";
import { containerMethods } from "./container/routes.ts";
import { objectControls } from "./controls.ts";
import { parseFault } from "./fault-flag.ts";
import { Faults } from "./faults.ts";
import { Operations } from "./operations.ts";
import { persist, tolerant } from "./persistence.ts";
import { createRouter } from "./router.ts";
import { seedFromFiles } from "./seeding.ts";
import { listen, type Service } from "./server.ts";
import type { Emulator, EmulatorOptions, Timing } from "./types.ts";
import { World } from "./world.ts";

export type * from "./types.ts";

/** Starts a local Compute Engine and GKE on loopback. */
export async function startEmulator(options: EmulatorOptions = {}): Promise<Emulator> {
  const world = new World(indexKeys);
  const operations = new Operations();
  const faults = new Faults(world);
  const cloud = { world, operations, faults, guests: new Guests(world), uploads: new Uploads(world) };
  cloud.guests.configure(options.guests ?? {});
  const engine = new Engine(cloud);
  const gke = new GkeOperations(cloud);
  const methods = [...computeMethods(cloud), ...containerMethods(world, gke)];
  for (const text of options.faults ?? []) faults.inject(parseFault(text, methods));
  const service: Service = { route: createRouter(methods), faults, calls: [], latencyMs: 0, onCall: options.onCall };
  const configure = (timing: Timing) => {
    service.latencyMs = timing.latencyMs ?? service.latencyMs;
    operations.durationMs = timing.operationMs ?? operations.durationMs;
  };
  configure(options);
  const state = options.stateFile ? await persist(options.stateFile, world, operations) : undefined;
  if (state) service.beforeReply = tolerant(state.save, options.onTrouble);
  let server: Awaited<ReturnType<typeof listen>>;
  try {
    cloud.guests.watch();
    const notes = await seedFromFiles(world, options.seedFiles ?? []);
    await state?.save();
    server = await listen(service, options.port ?? 0);
    engine.start();
    for (const note of notes) options.onNote?.(note);
  } catch (error) {
    await state?.unlock();
    throw error;
  }

  return {
    url: server.url,
    env: {
      GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${server.url}/compute/v1/`,
      GOOGLE_CONTAINER_CUSTOM_ENDPOINT: `${server.url}/container/v1/`,
      GOOGLE_OAUTH_ACCESS_TOKEN: "emulator-token",
      METADATA_SERVER_DETECTION: "none",
    },
    get calls() {
      return service.calls;
    },
    mutations: () => service.calls.filter((call) => call.mutating),
    clearCalls: () => {
      service.calls = [];
      cloud.guests.clearOutages();
    },
    configure,
    ...objectControls(world),
    ...rolloutControls(cloud, engine),
    ...poolControls(world, gke),
    ...clusterControls(world, gke),
    inject: (fault) => faults.inject(fault),
    clearFaults: () => faults.clear(),
    idle: async () => {
      await operations.idle();
      await engine.idle();
    },
    close: async () => {
      await server.close();
      engine.stop();
      operations.durationMs = 0;
      faults.clear();
      operations.finishAll();
      cloud.uploads.finishAll();
      cloud.guests.close();
      await state?.close();
    },
  };
}

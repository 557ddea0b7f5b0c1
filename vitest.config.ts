import { defineConfig } from "vitest/config";

// The limits only end a test that hangs. They leave room for a heavily loaded machine.
const limits = { testTimeout: 600_000, hookTimeout: 600_000, maxConcurrency: 3 };

// A worker loads the source once for all its files. So a test must undo its spies, and a helper must keep no hooks.
// The peers cannot do so, as each of their files gets an emulator whose traffic is watched.
const shared = { isolate: false };

/** These need no peer but OpenTofu. `npm run test:peers` runs them, as they take minutes. */
const SLOW = [
  "test/answers/later-edits.test.ts",
  "test/cluster/pool-properties.test.ts",
  "test/e2e/scenarios.test.ts",
  "test/cluster-settings/{journeys,regional-properties,zonal-properties}.test.ts",
  "test/faults/{signals,from-template,sweep,sweep-*}.test.ts",
];

export default defineConfig({
  test: {
    // The default leaves one core idle, and most tests spend part of their time waiting for a child.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          ...limits,
          ...shared,
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: ["test/peers/**", ...SLOW],
          globalSetup: ["test/support/setup.ts"],
        },
      },
      { test: { ...limits, ...shared, name: "slow", include: SLOW, globalSetup: ["test/support/setup.ts"] } },
      {
        test: {
          ...limits,
          name: "peers",
          include: ["test/peers/**/*.test.ts"],
          globalSetup: ["test/support/setup.ts", "test/support/setup-peers.ts"],
          setupFiles: ["test/peers/evidence/watch.ts"],
        },
      },
    ],
  },
});

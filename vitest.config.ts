import { defineConfig } from "vitest/config";

// The limits only end a test that hangs. They leave room for a heavily loaded machine.
const limits = { testTimeout: 600_000, hookTimeout: 600_000, maxConcurrency: 3 };

/** These need no peer but OpenTofu. `npm run test:peers` runs them, as they take minutes. */
const SLOW = [
  "test/answers/later-edits.test.ts",
  "test/e2e/scenarios.test.ts",
  "test/faults/{signals,sweep,sweep-safeguards,sweep-templates,sweep-groups,sweep-from-template,from-template}.test.ts",
];

export default defineConfig({
  test: {
    // The default leaves one core idle, and most tests spend part of their time waiting for a child.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          ...limits,
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: ["test/peers/**", ...SLOW],
          globalSetup: ["test/support/setup.ts"],
        },
      },
      { test: { ...limits, name: "slow", include: SLOW, globalSetup: ["test/support/setup.ts"] } },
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

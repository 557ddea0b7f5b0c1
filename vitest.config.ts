import { defineConfig } from "vitest/config";

// The limits only end a test that hangs. They leave room for a heavily loaded machine.
const limits = { testTimeout: 600_000, hookTimeout: 600_000, maxConcurrency: 3 };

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
          exclude: ["test/peers/**"],
          globalSetup: ["test/support/setup.ts"],
        },
      },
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

// Plans that change every VM of a fleet.
import { configOf, createFleet, EMPTY_PLAN, type Fleet } from "./fleet.ts";
import type { Job } from "./jobs.ts";

const size = 1000;

const planThat = (verb: string, edits: Partial<Fleet>, summary: string): Job => ({
  title: `Plan that ${verb} 1,000 VMs`,
  contenders: ["steady"],
  async prepare(site, incumbent) {
    const state = await createFleet(site, incumbent, { size });
    const baseline = { config: configOf({ size }), state, args: EMPTY_PLAN };
    return () => ({
      config: configOf({ size, ...edits }),
      state,
      args: ["plan"],
      prints: `Plan: ${summary}.`,
      baseline,
    });
  },
});

export const CHANGE_JOBS: Record<string, Job> = {
  restart: planThat(
    "restarts",
    { machineType: "e2-medium", more: "allow_stopping_for_update = true" },
    `0 to add, ${size} to change, 0 to destroy`,
  ),
  replace: planThat("replaces", { image: "debian-cloud/debian-11" }, `${size} to add, 0 to change, ${size} to destroy`),
  delete: planThat("deletes", { size: 0 }, `0 to add, 0 to change, ${size} to destroy`),
};

import type { Job } from "./jobs.ts";

export const ESTATE_JOBS: Record<string, Job> = {};

import type { Job } from "./jobs.ts";

export const CHANGE_JOBS: Record<string, Job> = {};

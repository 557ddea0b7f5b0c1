import { zone } from "../../properties/world.ts";
import type { Message } from "../../support/driver.ts";
import type { Body, Workspace } from "../../support/index.ts";
import { valueAt } from "../../support/index.ts";

export { nodes, POOL, WEB as POOL_PATH, web as pool } from "../../pool/parts.ts";
export { VM } from "../../scenarios/parts.ts";
export { names, web } from "../../vm/parts.ts";

export const DISK = "google_compute_disk.data";
export const VM_PATH = `${zone}/instances/web`;
export const DISK_PATH = `${zone}/disks/data`;

export const disk = (more: Body) => ({ [DISK]: { name: "data", ...more } });
export const booting = (params: Body, more: Body = {}) => ({
  boot_disk: { initialize_params: { image: "debian-cloud/debian-12", ...params }, ...more },
});

export const summaries = (messages: Message[]) => messages.map(({ summary }) => summary);
export const stored = (workspace: Workspace, address: string, path: string) => valueAt(workspace.state(address), path);

// A root module that a real `init` has set up for hashicorp/google, and the command line in it.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { built, start, type Workspace } from "../../support/index.ts";

export const REQUIRED = 'required_providers {\n google = { source = "hashicorp/google" }\n }';
export const PROVIDER = 'provider "google" {\n poll_interval = "250ms"\n }';

export async function succeed(workspace: Workspace, ...args: string[]): Promise<string> {
  const { code, stdout, output } = await workspace.run(args);
  expect(code, output).toBe(0);
  return stdout;
}

export async function initialise(workspace: Workspace, files: Record<string, string>): Promise<void> {
  rmSync(join(workspace.dir, ".terraform"), { recursive: true });
  workspace.writeFiles({ "main.tf.json": null, ".terraform.lock.hcl": null, ...files });
  await succeed(workspace, "init", "-no-color");
}

/** Its temporary folder lies beside the root module, so `snapshot` shows what it leaves there. */
export function steadyIn(workspace: Workspace, args: string[], env: Record<string, string> = {}) {
  const TMPDIR = join(dirname(workspace.dir), "t");
  mkdirSync(TMPDIR, { recursive: true });
  const PATH = [dirname(workspace.executable), workspace.env.PATH].join(delimiter);
  const options = { cwd: workspace.dir, env: { ...workspace.env, PATH, TMPDIR, ...env } };
  return start(process.execPath, [join(built().dist, "cli.js"), ...args], options);
}

/** Every file of the root module and around it, the home folder and the plugin cache among them. */
export function snapshot(workspace: Workspace, folder = dirname(workspace.dir)): Record<string, string> {
  const entries = readdirSync(folder).flatMap((name) => {
    const [path, stats] = [join(folder, name), lstatSync(join(folder, name))];
    if (stats.isDirectory()) return Object.entries(snapshot(workspace, path));
    if (!stats.isFile()) return [[path, stats.isSymbolicLink() ? readlinkSync(path) : "special"]];
    const content = stats.size < 2 ** 20 ? createHash("sha256").update(readFileSync(path)).digest("hex") : stats.size;
    return [[path, `${stats.mtimeMs} ${content}`]];
  });
  return Object.fromEntries(entries);
}

/** What the `http` backend talks to. */
export async function stateServer() {
  const verbs: string[] = [];
  let state = "";
  const server = createServer(async (request, response) => {
    verbs.push(request.method);
    const body = await text(request);
    if (request.method === "POST") state = body;
    response.writeHead(request.method === "GET" && !state ? 404 : 200).end(request.method === "GET" ? state : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/state`;
  const backend = `backend "http" {\n address = "${url}"\n lock_address = "${url}"\n unlock_address = "${url}"\n }`;
  return { backend, verbs, close: () => void server.close() };
}

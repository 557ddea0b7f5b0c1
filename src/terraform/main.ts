// The least that it takes to shake hands and give the schema. All else is loaded when a call needs it.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { IDENTITIES_FILE, SCHEMA_FILE, TARGET_FILE } from "./dropin/files.ts";
import { openInstallation } from "./dropin/installation.ts";
import { openLog, toStderr } from "./log.ts";
import { onDemand } from "./plugin/on-demand.ts";
import { type Plugin, serve } from "./plugin/serve.ts";
import { pathOf } from "./wire/service.ts";

const { env } = process;
const here = dirname(fileURLToPath(import.meta.url));
const log = openLog(env, toStderr);

const stored = (method: string, file: string) => [pathOf(method), async () => readFileSync(file)] as const;

async function open(): Promise<Plugin> {
  const installation = existsSync(join(here, TARGET_FILE)) ? openInstallation(here) : undefined;
  const folder = installation?.folder ?? here;
  const replies = new Map([
    stored("GetSchema", join(folder, SCHEMA_FILE)),
    ...(installation ? [stored("GetResourceIdentitySchemas", join(folder, IDENTITIES_FILE))] : []),
  ]);
  const load = async () => {
    const child = installation && (await import("./dropin/early-start.ts")).launchIfNeeded(installation, env);
    return (await import("./open.ts")).openPlugin(here, installation && { ...installation, child }, env, log);
  };
  return onDemand(replies, pathOf(""), load, log);
}

void serve(open, env);

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { openJournal } from "../provider/journal.ts";
import { dataSourceLoaders, resourceLoaders } from "../provider/loaders.ts";
import { provider } from "../provider/settings.ts";
import { VERSION } from "../provider/version.ts";
import { TARGET_FILE } from "./dropin/files.ts";
import { openLog, toStderr } from "./log.ts";
import { type Plugin, serve } from "./plugin/serve.ts";
import { identitiesIn, schemaIn } from "./prebuilt.ts";
import { type Served, Types } from "./served.ts";
import { createService } from "./service.ts";
import { type Backend, Session } from "./session.ts";

const { env } = process;
const here = dirname(fileURLToPath(import.meta.url));
const log = openLog(env, toStderr);
const served: Served = {
  provider,
  resources: new Types("resource", resourceLoaders),
  dataSources: new Types("data source", dataSourceLoaders),
  identities: () => identitiesIn(here),
};
const backend: Backend = {
  // Most starts only give the schema or validate, and need no API client.
  connect: async (config, options) => (await import("../provider/connect.ts")).connect(config, options),
  openJournal,
  version: VERSION,
};

function alone(): Plugin {
  const session = new Session(backend, env, log);
  return { service: createService(served, session, () => schemaIn(here)), cancel: () => session.cancel(), log };
}

// A chunk of its own, which the plain provider never loads.
const dropIn = async () => (await import("./dropin/plugin.ts")).dropIn(here, served, backend, env, log);

void serve(existsSync(join(here, TARGET_FILE)) ? dropIn : alone(), env);

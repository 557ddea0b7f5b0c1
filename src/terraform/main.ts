import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { dataSources, resources } from "../provider/catalogue.ts";
import { connect } from "../provider/connect.ts";
import { openJournal } from "../provider/journal.ts";
import { provider } from "../provider/settings.ts";
import { VERSION } from "../provider/version.ts";
import { TARGET_FILE } from "./dropin/files.ts";
import { openLog, toStderr } from "./log.ts";
import { type Plugin, serve } from "./plugin/serve.ts";
import { createService } from "./service.ts";
import { Session } from "./session.ts";

const { env } = process;
const here = dirname(fileURLToPath(import.meta.url));
const log = openLog(env, toStderr);
const catalogue = { provider, resources, dataSources };
const backend = { connect, openJournal, version: VERSION };

function alone(): Plugin {
  const session = new Session(backend, env, log);
  return { service: createService(catalogue, session), cancel: () => session.cancel(), log };
}

// A chunk of its own, which the plain provider never loads.
const dropIn = async () => (await import("./dropin/plugin.ts")).dropIn(here, catalogue, backend, env, log);

void serve(existsSync(join(here, TARGET_FILE)) ? dropIn : alone(), env);

import { openJournal } from "../provider/journal.ts";
import { dataSourceLoaders, resourceLoaders } from "../provider/loaders.ts";
import { provider } from "../provider/settings.ts";
import { VERSION } from "../provider/version.ts";
import type { Installation } from "./dropin/installation.ts";
import { identitiesIn } from "./identity.ts";
import type { Log } from "./log.ts";
import type { Plugin } from "./plugin/serve.ts";
import { type Served, Types } from "./served.ts";
import { createService } from "./service.ts";
import { type Backend, Session } from "./session.ts";

const backend: Backend = {
  // A start that only validates needs no API client.
  connect: async (config, options) => (await import("../provider/connect.ts")).connect(config, options),
  openJournal,
  version: VERSION,
};

/** The provider in the package `here`: alone, or in the place of the upstream that `installation` holds. */
export async function openPlugin(
  here: string,
  installation: Installation | undefined,
  env: NodeJS.ProcessEnv,
  log: Log,
): Promise<Plugin> {
  const served: Served = {
    provider,
    resources: new Types("resource", resourceLoaders),
    dataSources: new Types("data source", dataSourceLoaders),
    identities: () => identitiesIn(here),
  };
  if (installation) return (await import("./dropin/plugin.ts")).dropIn(installation, served, backend, env, log);
  const session = new Session(backend, env, log);
  return { service: createService(served, session), cancel: () => session.cancel(), log };
}

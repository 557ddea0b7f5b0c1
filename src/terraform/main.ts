import { dataSources, resources } from "../provider/catalogue.ts";
import { connect } from "../provider/connect.ts";
import { openJournal } from "../provider/journal.ts";
import { provider } from "../provider/settings.ts";
import { VERSION } from "../provider/version.ts";
import { openLog, toStderr } from "./log.ts";
import { serve } from "./plugin/serve.ts";
import { createService } from "./service.ts";
import { Session } from "./session.ts";

const log = openLog(process.env, toStderr);
const session = new Session({ connect, openJournal, version: VERSION }, process.env, log);
const service = createService({ provider, resources, dataSources }, session);
void serve({ service, cancel: () => session.cancel(), log }, process.env);

import { parseDuration } from "../core/declare/scalars.ts";
import { type Diagnostic, InputError } from "../core/diagnostic.ts";
import type { Runtime } from "../core/run/ports.ts";
import { validate } from "../core/validate.ts";
import { type Attributes, asText, filterKeys, isUnknown } from "../core/value.ts";
import { tokenSource } from "../google/api/auth.ts";
import { Client } from "../google/api/client.ts";
import { GoogleCloud } from "../google/api/cloud.ts";
import { directTransport } from "../google/api/transport.ts";
import { lastSegment, regionOfLocation } from "../google/place.ts";
import { openJournal } from "./journal.ts";
import { provider, withVariables } from "./settings.ts";

export interface ConnectOptions {
  env: NodeJS.ProcessEnv;
  /** The engine's workspace or stack. */
  workspace: string;
  userAgent: string;
  log(line: string): void;
  /** Scales every pause between attempts. Tests shorten them. */
  pace?: number;
}

export type Connection = Pick<Runtime, "cloud" | "journal" | "defaults"> & { diagnostics: Diagnostic[] };

const DEFAULT_REQUEST_TIMEOUT_MS = 120_000;
/** Without these no request can be made. */
const NEEDED_TO_CONNECT = ["access_token", "compute_custom_endpoint", "container_custom_endpoint"];

/** Makes no request: credentials are first used when one is needed. */
export function connect(config: Attributes, { env, workspace, userAgent, log, pace = 1 }: ConnectOptions): Connection {
  const [problem] = validate(provider, config);
  if (problem) throw new InputError(problem.summary, problem.detail, problem.path);
  const given = withVariables(config, env);
  const token = tokenSource({ accessToken: asText(given.access_token) });
  const base = (api: string) => {
    const url =
      asText(given[`${api}_custom_endpoint`]) ||
      `https://${api}.googleapis.com/${api === "compute" ? "compute/" : ""}v1/`;
    return new URL(url.endsWith("/") ? url : `${url}/`).href;
  };
  const client = new Client({
    endpoints: { compute: base("compute"), container: base("container") },
    async headers() {
      const unknown = NEEDED_TO_CONNECT.find((name) => isUnknown(given[name]));
      if (unknown) {
        throw new InputError(
          `The provider's ${unknown} is not known yet`,
          "Apply what it depends on first, with -target.",
        );
      }
      return { authorization: `Bearer ${await token()}`, "user-agent": userAgent };
    },
    transport: directTransport,
    requestTimeoutMs: parseDuration(asText(given.request_timeout)) || DEFAULT_REQUEST_TIMEOUT_MS,
    pace,
    log,
  });
  return {
    cloud: new GoogleCloud(client),
    journal: openJournal(env, workspace),
    defaults: defaultsOf(given),
    diagnostics: [],
  };
}

function defaultsOf(given: Attributes): Attributes {
  const { region, zone } = given;
  const regionOfZone = isUnknown(zone) ? zone : regionOfLocation(lastSegment(asText(zone)));
  return { ...filterKeys(given, (name) => !provider.fields[name]?.sensitive), region: region || regionOfZone };
}

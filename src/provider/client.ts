import { parseDuration } from "../core/declare/scalars.ts";
import { InputError } from "../core/diagnostic.ts";
import { type Attributes, asList, asText, hasUnknown, isObject, textAt } from "../core/value.ts";
import { Mint } from "../google/api/auth/mint.ts";
import { CLOUD_SCOPE, DEFAULT_UNIVERSE, type Identity, Tokens } from "../google/api/auth/tokens.ts";
import { Client, NoBeta } from "../google/api/client.ts";
import { logged } from "../google/api/exchange.ts";
import { routedTransport } from "../google/api/proxy.ts";
import { Secrets } from "../google/api/secrets.ts";
import { directTransport } from "../google/api/transport.ts";
import { DENIALS_VARIABLE, recordDenial } from "./denials.ts";
import { isReadOnly, WHY_READ_ONLY } from "./read-only.ts";
import { callerSettings, variableFor, withVariables } from "./settings.ts";

export interface ClientContext {
  env: NodeJS.ProcessEnv;
  userAgent: string;
  log(line: string): void;
  /** Scales every pause between attempts. Tests shorten them. */
  pace?: number;
}

const DEFAULT_REQUEST_TIMEOUT_MS = 120_000;
const DEFAULT_SCOPES = [CLOUD_SCOPE, "https://www.googleapis.com/auth/userinfo.email"];
/** The first label of each API's host, its path, and the name of its beta version. */
const APIS: Record<string, [host: string, path: string, beta?: string]> = {
  compute: ["compute", "compute/v1/", "beta"],
  container: ["container", "v1/", "v1beta1"],
  iam_credentials: ["iamcredentials", "v1/"],
};

/** An API client that does as the provider's settings say. */
export function openClient(config: Attributes, { env, userAgent, log, pace = 1 }: ClientContext): Client {
  const given = withVariables(config, env);
  const secrets = new Secrets();
  const note = (line: string) => log(secrets.redact(line));
  const transport = logged(routedTransport(env), note);
  const timeoutMs = parseDuration(asText(given.request_timeout)) || DEFAULT_REQUEST_TIMEOUT_MS;
  const source = given.access_token ? "access_token" : "credentials";
  const identity = identityOf(given, variableFor(source, config, env) ?? source);
  const mint = new Mint(identity, { env, transport, direct: logged(directTransport, note), secrets, timeoutMs });

  // Google compresses a reply only for a user agent that says "gzip".
  const agent = [userAgent, env.GOOGLE_TERRAFORM_USERAGENT_EXTENSION, "(gzip)"].filter(Boolean).join(" ");
  const reason = asText(given.request_reason);
  const denials = env[DENIALS_VARIABLE];
  return new Client({
    endpoint(api, beta) {
      requireKnown(given, [...Object.keys(callerSettings), `${api}_custom_endpoint`]);
      return endpointOf(api, given, beta);
    },
    headers(project) {
      const payer = given.user_project_override
        ? asText(given.billing_project) || project
        : env.GOOGLE_CLOUD_QUOTA_PROJECT;
      return {
        "user-agent": asHeader(agent),
        ...(payer && { "x-goog-user-project": asHeader(payer) }),
        ...(reason && { "x-goog-request-reason": asHeader(reason) }),
      };
    },
    tokens: new Tokens(() => mint.token()),
    secrets,
    transport,
    requestTimeoutMs: timeoutMs,
    pollIntervalMs: parseDuration(asText(given.poll_interval)) || undefined,
    pace,
    barsWrites: isReadOnly(env) ? WHY_READ_ONLY : undefined,
    onDenied: denials ? (reply) => recordDenial(denials, reply) : undefined,
  });
}

/** Node writes each character of a header as one byte. */
const asHeader = (text: string) => Buffer.from(text.replace(/\p{Cc}/gu, " ").trim()).toString("latin1");

const universeOf = (given: Attributes) => asText(given.universe_domain) || DEFAULT_UNIVERSE;

/** An endpoint that ends in one version implies the other. */
function endpointOf(api: string, given: Attributes, beta = false): string | undefined {
  const [host, path, betaVersion] = APIS[api] ?? [];
  if (!host) return undefined;
  const url = asText(given[`${api}_custom_endpoint`]) || `https://${host}.${universeOf(given)}/${path}`;
  const { href } = new URL(url.endsWith("/") ? url : `${url}/`);
  const version = betaVersion && ["v1", betaVersion].find((name) => href.endsWith(`/${name}/`));
  if (version) return `${href.slice(0, -version.length - 1)}${beta ? betaVersion : "v1"}/`;
  if (!beta) return href;
  throw new NoBeta(
    `This needs the beta API, but ${api}_custom_endpoint ends in neither /v1/ nor /${betaVersion}/, so Steady cannot ` +
      "tell where that is.",
  );
}

/** To go on without one would be to ask the wrong server, or as the wrong caller. */
function requireKnown(given: Attributes, names: string[]): void {
  const unknown = names.find((name) => hasUnknown(given[name]));
  if (!unknown) return;
  throw new InputError(
    `The provider's ${unknown} is not known yet`,
    "This plan needs an answer from Google, and cannot ask without it. Apply what it depends on first, with -target.",
  );
}

function identityOf(given: Attributes, origin: string): Identity {
  const texts = (name: string) => asList(given[name]).map(asText).filter(Boolean);
  const external = given.external_credentials;
  return {
    accessToken: asText(given.access_token),
    credentials: asText(given.credentials),
    origin,
    external: isObject(external)
      ? {
          audience: textAt(external, "audience"),
          serviceAccount: textAt(external, "service_account_email"),
          token: textAt(external, "identity_token").trim(),
        }
      : undefined,
    impersonate: asText(given.impersonate_service_account),
    delegates: texts("impersonate_service_account_delegates"),
    scopes: texts("scopes").length > 0 ? texts("scopes") : DEFAULT_SCOPES,
    universe: universeOf(given),
    iamEndpoint: endpointOf("iam_credentials", given) ?? "",
  };
}

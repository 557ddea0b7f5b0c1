// Loaded only for credentials in JSON or in external_credentials, because the library takes 90 ms to load.
import { type AuthClient, GoogleAuth, gaxios, IdentityPoolClient } from "google-auth-library";
import { InputError, messageOf } from "../../../core/diagnostic.ts";
import { asText, type JsonObject } from "../../../core/value.ts";
import { Setback } from "../errors.ts";
import { codeOf } from "../transport.ts";
import { ask, NO_TOKEN } from "./ask.ts";
import type { Identity, Means, Token } from "./tokens.ts";

/** The library sends keys and refresh tokens here, whatever `token_uri` says. Google's Go client obeys the file. */
const FIXED_TOKEN_URL = "https://oauth2.googleapis.com/token";
const ASSUMED_LIFETIME_MS = 10 * 60_000;

export function tokenFromJson(json: JsonObject, { scopes, universe }: Identity, means: Means): Promise<Token> {
  return tokenOf(asText(json.token_uri), means, (transporter) =>
    new GoogleAuth({ scopes }).fromJSON(json, { transporter, universeDomain: universe }),
  );
}

/** Trades another platform's identity token for one of Google's. */
export function federatedToken(audience: string, token: string, { universe }: Identity, means: Means): Promise<Token> {
  return tokenOf("", means, (transporter) => {
    return new IdentityPoolClient({
      audience,
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      subject_token_supplier: { getSubjectToken: async () => token },
      universe_domain: universe,
      transporter,
    });
  });
}

async function tokenOf(tokenUrl: string, means: Means, open: (transporter: gaxios.Gaxios) => AuthClient) {
  // The library rewords what its requests throw.
  let trouble: unknown;
  const transporter = new gaxios.Gaxios({
    // Our transport picks the proxy. The library's own way to load a proxy agent fails in a bundle.
    noProxy: [/./],
    fetchImplementation: (target, init) =>
      send(String(target) === FIXED_TOKEN_URL && tokenUrl ? tokenUrl : String(target), init, means).catch((cause) => {
        trouble = cause;
        throw cause;
      }),
  });
  // The API client does the retrying, within the task's time limit.
  transporter.interceptors.request.add({
    resolved: async (options) => Object.assign(options, { retry: false, retryConfig: undefined }),
  });
  try {
    const client = open(transporter);
    // The library does not hand its transporter on to the part that exchanges tokens.
    const exchanger: unknown = Reflect.get(client, "stsCredential");
    if (exchanger) Object.assign(exchanger, { transporter });
    const value = (await client.getRequestHeaders()).get("authorization")?.replace(/^\w+ /, "") ?? "";
    return { value, expiresAt: client.credentials.expiry_date || Date.now() + ASSUMED_LIFETIME_MS };
  } catch (cause) {
    if (trouble instanceof Setback || trouble instanceof InputError) throw trouble;
    throw new InputError(NO_TOKEN, means.secrets.redact(explain(cause)));
  }
}

/** Requests go by our transport, so that the proxy, the time limit and the log cover them too. */
async function send(url: string, init: RequestInit | undefined, means: Means): Promise<Response> {
  const body = init?.body ? String(init.body) : undefined;
  for (const [name, value] of new URLSearchParams(body)) means.secrets.notice(name, value);
  const headers = Object.fromEntries(new Headers(init?.headers));
  means.secrets.add(headers.authorization ?? "");
  const reply = await ask({ verb: init?.method ?? "GET", url: new URL(url), headers, body }, means);
  return new Response(reply.text, { headers: { "content-type": reply.headers["content-type"] ?? "application/json" } });
}

function explain(cause: unknown): string {
  // The parser's message quotes the text, which may be a token.
  if (cause instanceof SyntaxError) return "The credential source did not give valid JSON.";
  if (codeOf(cause).startsWith("ERR_OSSL")) return "The private_key of the credentials is not a valid PEM key.";
  return messageOf(cause);
}

// Not the library's client, which would send these requests to HTTPS_PROXY and cannot be given a transport.
import { textAt } from "../../../core/value.ts";
import { askForJson } from "./ask.ts";
import type { Means, Token } from "./tokens.ts";

const DEFAULT_HOST = "169.254.169.254";
const PROBE_TIMEOUT_MS = 3_000;
const headers = { "metadata-flavor": "Google" };

const urlOf = (path: string, { env }: Means) =>
  new URL(`http://${(env.GCE_METADATA_HOST || DEFAULT_HOST).replace(/^http:\/\//, "")}/computeMetadata/v1/${path}`);

/** Whether this is a machine of Google's that has a service account. */
export async function hasMachineAccount(means: Means): Promise<boolean> {
  const detection = means.env.METADATA_SERVER_DETECTION?.trim().toLowerCase();
  if (detection === "none" || detection === "assume-present") return detection !== "none";
  const url = urlOf("instance/service-accounts/default/email", means);
  // Elsewhere the default address may swallow the request.
  const timeoutMs = means.env.GCE_METADATA_HOST ? means.timeoutMs : PROBE_TIMEOUT_MS;
  const reply = await means.direct({ verb: "GET", url, headers, timeoutMs }).catch(() => undefined);
  return reply?.headers["metadata-flavor"] === "Google" && reply.status !== 404;
}

export async function machineToken(scopes: string[], means: Means): Promise<Token> {
  const url = urlOf("instance/service-accounts/default/token", means);
  url.searchParams.set("scopes", scopes.join(","));
  const body = await askForJson({ verb: "GET", url, headers }, means, means.direct);
  return { value: textAt(body, "access_token"), expiresAt: Date.now() + Number(body.expires_in) * 1000 };
}

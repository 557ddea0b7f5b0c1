// No message here quotes a file, or a value that could be a key.
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { InputError, messageOf } from "../../../core/diagnostic.ts";
import { asObject, asText, isObject, type JsonObject } from "../../../core/value.ts";
import { codeOf } from "../transport.ts";

/** What each type of credentials must hold. */
const NEEDED: Record<string, string[]> = {
  service_account: ["client_email", "private_key"],
  authorized_user: ["client_id", "client_secret", "refresh_token"],
  external_account: ["audience", "subject_token_type", "credential_source"],
  external_account_authorized_user: ["client_id", "client_secret", "refresh_token"],
  impersonated_service_account: ["service_account_impersonation_url", "source_credentials"],
};
const MAX_FILE_BYTES = 2 ** 20;
const EXPECTED =
  "Expected a service account key, a workload identity configuration or gcloud's application default credentials, as JSON or as the path of a JSON file.";

const homeOf = (env: NodeJS.ProcessEnv) => env.HOME || homedir();
const pathOf = (given: string, env: NodeJS.ProcessEnv) => given.replace(/^~(?=$|[/\\])/, () => homeOf(env));
const looksLikePath = (given: string) => /^(~|\.{0,2}\/|\w:\\).{0,200}$|^.{1,200}\.(json|p12|pem|txt)$/i.test(given);

/** Where `gcloud auth application-default login` leaves its result. */
export function gcloudFile(env: NodeJS.ProcessEnv): string {
  const parent = process.platform === "win32" && env.APPDATA ? env.APPDATA : join(homeOf(env), ".config");
  return join(env.CLOUDSDK_CONFIG || join(parent, "gcloud"), "application_default_credentials.json");
}

/** The content of the file that `given` names, or else `given` itself. */
function contentOf(given: string, origin: string, env: NodeJS.ProcessEnv): { text: string; source: string } {
  const value = given.trim();
  const path = pathOf(value, env);
  if (value.startsWith("{") || !(existsSync(path) || looksLikePath(value))) return { text: value, source: "The value" };
  let problem = "is too large to hold credentials";
  try {
    if (statSync(path).size <= MAX_FILE_BYTES) return { text: decode(readFileSync(path)).trim(), source: path };
  } catch (cause) {
    const known: Record<string, string> = { ENOENT: "does not exist", EISDIR: "is a folder" };
    problem = known[codeOf(cause)] ?? `cannot be read (${codeOf(cause)})`;
  }
  throw new InputError(`Cannot read ${origin}`, `${path} ${problem}.`);
}

/** PowerShell writes UTF-16. The first character is ASCII, so a zero byte shows the order even without a mark. */
function decode(bytes: Buffer): string {
  if (bytes.length % 2 === 0 && (bytes[0] === 0xfe || bytes[0] === 0)) return bytes.swap16().toString("utf16le");
  return bytes.toString(bytes[0] === 0xff || bytes[1] === 0 ? "utf16le" : "utf8");
}

export function readAccessToken(given: string, origin: string, env: NodeJS.ProcessEnv): string {
  const { text, source } = contentOf(given, origin, env);
  if (/^[!-~]+$/.test(text) && !text.startsWith("{")) return text;
  const advice = text.startsWith("{") ? "JSON belongs in credentials." : "A token is one word, with no prefix.";
  throw new InputError(`Invalid value for ${origin}`, `${source} is not an access token. ${advice}`);
}

export function readCredentials(given: string, origin: string, env: NodeJS.ProcessEnv): JsonObject {
  const { text, source } = contentOf(given, origin, env);
  let json: unknown;
  let where = "";
  try {
    json = JSON.parse(text);
  } catch (cause) {
    // The parser's message may quote the text, so only the place is taken from it.
    const position = /at position (\d+)/.exec(messageOf(cause))?.[1];
    if (position && text.startsWith("{")) where = ` at line ${text.slice(0, Number(position)).split("\n").length}`;
  }
  const problem = isObject(json) ? flawOf(json) : whatItIs(text, source === "The value") + where;
  if (isObject(json) && !problem) return json;
  throw new InputError(`Invalid value for ${origin}`, `${source} ${problem}. ${EXPECTED}`);
}

function whatItIs(text: string, inline: boolean): string {
  if (!text) return "is empty";
  if (text.startsWith("{")) return "is not valid JSON";
  if (text.startsWith("-----BEGIN")) return "is a PEM key alone";
  if (/^(eyJ|ew[o0])[\w+/=\s]+$/.test(text)) return "is in base64, and must be decoded first";
  if (text.startsWith("ya29.")) return "is an access token, which belongs in access_token";
  return inline ? "is neither a JSON object nor the path of a file" : "is not a JSON object";
}

function flawOf(json: JsonObject): string | undefined {
  if (json.installed || json.web) return "describes an OAuth client, which is not an identity";
  const type = asText(json.type);
  if (!Object.hasOwn(NEEDED, type)) return `has no "type" among ${Object.keys(NEEDED).join(", ")}`;
  const missing = NEEDED[type]?.filter((name) => !json[name]) ?? [];
  if (missing.length > 0) return `lacks ${missing.join(" and ")}`;
  if (type !== "impersonated_service_account") return undefined;
  const inner = flawOf(asObject(json.source_credentials));
  return inner && `has an entry source_credentials that ${inner}`;
}

// Keeps secrets out of a seed. Metadata is where they usually are, and yet a plan is empty only if it matches. So a
// value there stays only if the state holds it in the open, and nothing suggests that it is secret.
import {
  asObject,
  asText,
  filterKeys,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  type Path,
} from "../../core/value.ts";
import { HIDDEN, markedIn } from "../../explain/secrets.ts";
import type { Marking } from "../sensitive.ts";
import { FREE_TEXT } from "./references.ts";
import type { State } from "./state.ts";

export const WITHHELD = "(withheld)";

/** Fields of the API that hold a key or a password. No plan compares them with a config. */
const DROPPED = "accessKey clientCertificate clientKey oauth2ClientSecret password rawKey rsaEncryptedKey".split(" ");
/** What a health check or a load balancer sends may hold a token. */
const SENT_TEXT = /^(request|requestPath|response|custom\w+Headers)$/;
const SECRET_NAME = /passw(or)?d|secret|token|credential|(api|private|access|auth).?key|^windows-keys$|^kube-env$/i;
const SECRET_TEXT = /PRIVATE KEY-----|\bya29\.[\w-]{20}|\bAIza[\w-]{35}/;
/** gcloud adds lines to these, so they seldom match the state. */
const PUBLIC_KEYS = ["ssh-keys", "sshKeys"];
/** A shorter secret is inside a text by chance. */
const SHORTEST_WITHIN = 8;

export interface Withheld {
  object: JsonObject;
  /** The names of the entries and fields whose values are gone. */
  names: string[];
}

export function withholding({ objects, secrets, secretKeys }: State): (object: JsonObject) => Withheld {
  const open = new Set(markedIn(objects.map(({ values }): Marking => [values, true])).texts);
  const marked = new Set(secrets);
  const long = [...marked].filter((secret) => secret.length >= SHORTEST_WITHIN);
  const looksSecret = (text: string) =>
    marked.has(text) || SECRET_TEXT.test(text) || long.some((secret) => text.includes(secret));
  const keys = new Set(secretKeys);
  // Another object may have the same key in the open, with a value of its own.
  const hasSecretKey = (key: string, value: string) => keys.has(key) && (marked.has(value) || !open.has(value));
  // Partner metadata is one JSON text in the state, and a tree in the API.
  const partners = objects.flatMap(({ values }) => Object.values(asObject(values.partner_metadata)).map(asText));

  function isSecret(text: string, name: string, path: Path): boolean {
    if (/^(|true|false)$/i.test(text)) return false;
    if (looksSecret(text)) return true;
    if (path.includes("partnerMetadata")) {
      const declared = partners.some((json) => json.includes(JSON.stringify(text)) && !looksSecret(json));
      return SECRET_NAME.test(name) || !declared;
    }
    return path.includes("metadata") && (SECRET_NAME.test(name) || !(open.has(text) || PUBLIC_KEYS.includes(name)));
  }

  return (object) => {
    const names: string[] = [];
    const text = (value: string, name: string, path: Path) => {
      if (!isSecret(value, name, path)) return value;
      names.push(name);
      return WITHHELD;
    };
    /** An entry whose key is secret goes whole. */
    const stays = (key: string, value: Json | undefined) => {
      const goes =
        typeof value === "string" && (hasSecretKey(key, value) || (key.length >= SHORTEST_WITHIN && looksSecret(key)));
      if (goes) names.push(HIDDEN);
      return !goes;
    };
    const visit = (value: Json, path: Path, isFree: boolean): Json => {
      if (typeof value === "string") return isFree ? text(value, String(path.at(-1)), path) : value;
      if (Array.isArray(value)) return value.map((item) => visit(item, path, isFree));
      if (!isObject(value)) return value;
      // Compute's metadata is a list of entries, and GKE's a map.
      if (path.at(-1) === "metadata" && (Array.isArray(value.items) || value.kind === "compute#metadata")) {
        const items = [value.items ?? []].flat().map((item) => asObject(item));
        const entry = ({ key, value }: JsonObject) => ({ key, value: value && text(asText(value), asText(key), path) });
        return {
          ...value,
          items: value.items && items.filter(({ key, value }) => stays(asText(key), value ?? "")).map(entry),
        };
      }
      const kept = isFree ? filterKeys(value, (key) => stays(key, value[key])) : value;
      return mapValues(kept, (item, key) => {
        if (item === undefined || (!isFree && DROPPED.includes(key))) return undefined;
        return visit(item, [...path, key], isFree || FREE_TEXT.test(key) || SENT_TEXT.test(key));
      });
    };
    return { object: asObject(visit(object, [], false)), names: [...new Set(names)] };
  };
}

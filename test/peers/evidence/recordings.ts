// Reads traffic that other projects recorded from Google Cloud.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { outside } from "./outside.ts";

export interface Exchange {
  verb: string;
  /** As the emulator serves it. Empty for another API. */
  path: string;
  query: Record<string, string>;
  body?: object;
  status: number;
  reply?: object;
}

const read = (file: string) => readFileSync(join(outside("recordings"), file), "utf8");

/** The version in a link is that of the request, so it is no evidence. */
const inV1 = (text: string) =>
  text.replace(/\/compute\/(beta|alpha)\//g, "/compute/v1/").replace(/\/v1(beta|alpha)1\//g, "/v1/");

function fillPlaceholders(log: string): string {
  // In a log that makes no network, these stand for the word "default".
  const ownNetwork = /^POST \S+\/global\/networks\?/m.test(log);
  // The name of the network `default` was also masked inside this field's name.
  return log.replace(/\$\{networkID\}(?=ActionOnFailure)/g, "default").replace(/\$\{(\w+)\}/g, (_, name) => {
    if (/^(sub)?networkID$/.test(name) && !ownNetwork) return "default";
    // The log of gcloud has two spellings for its one disk.
    return { projectNumber: "123456789012", diskId: "test-uniqueid" }[name] ?? name.toLowerCase();
  });
}

function exchange(verb: string, link: string, body: string | undefined, status: string, reply?: string): Exchange {
  const { hostname, pathname, searchParams } = new URL(link);
  const path = { compute: pathname, container: `/container${pathname}` }[hostname.replace(/\..*/, "")] ?? "";
  const parse = (text?: string) => (text?.startsWith("{") ? JSON.parse(text) : undefined);
  const query = Object.fromEntries(searchParams);
  return { verb, path, query, body: parse(body), status: Number(status), reply: parse(reply) };
}

function fromLog(text: string): Exchange[] {
  const bodyIn = (part: string) => /^\{$.*?^\}$/ms.exec(part)?.[0];
  return text.split(/^---$/m).flatMap((part) => {
    const [, verb, link, request, status, response] = /^\s*(\w+) (\S+)(.*?)^(\d{3}) (.*)/ms.exec(part) ?? [];
    return verb ? exchange(verb, link, bodyIn(request), status, bodyIn(response)) : [];
  });
}

/** go-vcr writes a body as a literal block or as a quoted line, which spares us a YAML library. */
function fromCassette(text: string): Exchange[] {
  const scalar = (part: string, key: string) => new RegExp(`^ {8}${key}: (.*)$`, "m").exec(part)?.[1] ?? "";
  const bodyIn = (part: string) => {
    const line = scalar(part, "body");
    if (line.startsWith("|")) return /^ {8}body: \|.*\n((?: {12}.*\n|\n)+)/m.exec(part)?.[1].trim();
    return line.startsWith("'")
      ? line.slice(1, -1).replaceAll("''", "'")
      : line.startsWith('"')
        ? JSON.parse(line)
        : "";
  };
  const [, ...parts] = text.split(/^ {4}- id: \d+$/m);
  return parts.map((part) => {
    const [request, response] = part.split(/^ {6}response:$/m);
    const [verb, link] = [scalar(request, "method"), scalar(request, "url")];
    return exchange(verb, link, bodyIn(request), scalar(response, "code"), bodyIn(response));
  });
}

export function exchangesIn(file: string): Exchange[] {
  const text = inV1(read(file));
  return file.endsWith(".log") ? fromLog(fillPlaceholders(text)) : fromCassette(text);
}

export const recordedFiles = () =>
  readdirSync(outside("recordings"), { recursive: true, encoding: "utf8" })
    .filter((file) => /\.(log|yaml|json)$/.test(file))
    .sort();

export function repliesIn(file: string): object[] {
  if (!file.endsWith(".json")) return exchangesIn(file).flatMap(({ reply }) => reply ?? []);
  const json = JSON.parse(inV1(read(file)));
  return [json.headers ? json.body : json];
}

/** Every object with a link to itself, however deep it lies. */
export function objectsIn(json) {
  if (typeof json !== "object" || json === null) return [];
  return [...(typeof json.selfLink === "string" ? [json] : []), ...Object.values(json).flatMap(objectsIn)];
}

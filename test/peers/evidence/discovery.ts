// Judges requests and replies by Google's Discovery documents alone.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { Call } from "../../../src/emulator/index.ts";
import { outside } from "./outside.ts";

type Request = Pick<Call, "verb" | "path" | "query" | "body">;
type Direction = "request" | "reply";

/** The methods' descriptions recommend it and the protos have it, but this revision declares it nowhere. */
const UNDECLARED = { returnPartialSuccess: { type: "boolean", location: "query" } };

const methodsIn = ({ methods = {}, resources = {} }) => [
  ...Object.values(methods),
  ...Object.values(resources).flatMap(methodsIn),
];

const documentsIn = (folder: string) =>
  readdirSync(folder)
    .filter((file) => file.endsWith(".json.gz"))
    .map((file) => JSON.parse(gunzipSync(readFileSync(join(folder, file))).toString()));

/** A beta has all that v1 has. Its document may be the older one, so v1's fields and enum values count too. */
function withStable(beta, stable) {
  if (Array.isArray(beta) && Array.isArray(stable)) return [...new Set([...beta, ...stable])];
  if (!isRecord(beta) || !isRecord(stable)) return beta ?? stable;
  return Object.fromEntries(
    Object.keys({ ...beta, ...stable }).map((key) => [key, withStable(beta[key], stable[key])]),
  );
}

function allDocuments() {
  const stable = documentsIn(outside("discovery"));
  const betas = documentsIn(outside("discovery-beta")).map((beta) => ({
    ...beta,
    schemas: withStable(beta.schemas, stable.find(({ name }) => name === beta.name).schemas),
  }));
  return [...stable, ...betas];
}

function methodsOf(api) {
  // GKE has a host of its own, for which the emulator has a prefix.
  const root = api.name === "container" ? "/container/" : `/${api.servicePath}`;
  return methodsIn(api).map((method) => {
    const template = (root + (method.flatPath ?? method.path)).replace(/\{\+?(\w+)\}/g, "(?<$1>[^/]+)");
    const listing = "pageToken" in (method.parameters ?? {}) ? UNDECLARED : {};
    const parameters = { ...api.parameters, ...listing, ...method.parameters };
    return { ...method, parameters, schemas: api.schemas, template };
  });
}

let known: ReturnType<typeof methodsOf> | undefined;

/** The method that a request calls. Of two that fit, the one with more fixed text does. */
export function methodOf({ verb, path }: Pick<Request, "verb" | "path">) {
  const fixed = ({ template }) => template.replace(/\(.*?\)/g, "").length;
  known ??= allDocuments()
    .flatMap(methodsOf)
    .map((method) => ({ ...method, route: new RegExp(`^${method.template}$`) }))
    .sort((a, b) => fixed(b) - fixed(a));
  return known.find(({ httpMethod, route }) => httpMethod === verb && route.test(path));
}

const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const TYPES = {
  any: () => true,
  array: Array.isArray,
  boolean: (value) => typeof value === "boolean",
  integer: Number.isInteger,
  number: Number.isFinite,
  object: isRecord,
  string: (value) => typeof value === "string",
};
const FORMATS = {
  int64: /^-?\d+$/,
  uint64: /^\d+$/,
  byte: /^[\w+/-]*={0,2}$/,
  "google-duration": /^-?\d+(\.\d{1,9})?s$/,
  "google-datetime": /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/,
};

function textProblem({ enum: names, format, pattern }, value: string): string | undefined {
  if (names && !names.includes(value)) return `"${value}" is not in the enum`;
  if (FORMATS[format]?.test(value) === false) return `"${value}" is not ${format}`;
  return pattern && !new RegExp(`^(?:${pattern})$`).test(value) ? `"${value}" does not fit the pattern` : undefined;
}

function valueProblems(schemas, declared, value, at: string, direction: Direction): string[] {
  // A null is how a request clears a field. No reply holds one.
  if (value === undefined || (value === null && direction === "request")) return [];
  const schema = schemas[declared.$ref] ?? declared;
  if (!TYPES[schema.type](value)) return [`${at}: expected ${schema.type}, got ${JSON.stringify(value)}`];
  const within = (inner, item, path: string) => valueProblems(schemas, inner, item, path, direction);
  if (schema.type === "array") return value.flatMap((item) => within(schema.items, item, `${at}[]`));
  if (schema.type === "object") {
    return Object.entries(value).flatMap(([key, item]) => {
      const inner = Object.hasOwn(schema.properties ?? {}, key) ? schema.properties[key] : schema.additionalProperties;
      return inner || item === undefined ? within(inner, item, `${at}.${key}`) : [`${at}.${key}: no such field`];
    });
  }
  const problem = schema.type === "string" && textProblem(schema, value);
  return problem ? [`${at}: ${problem}`] : [];
}

function parameterProblem(declared, value: string): string | undefined {
  if (declared.type === "boolean") return /^(true|false)$/.test(value) ? undefined : `"${value}" is not a boolean`;
  if (declared.type === "integer") return /^-?\d+$/.test(value) ? undefined : `"${value}" is not an integer`;
  return textProblem(declared, value);
}

function parameterProblems({ parameters, route }, { path, query }: Request): string[] {
  const inPath = Object.entries<string>(route.exec(path).groups ?? {}).filter(([name]) => name in parameters);
  const judged = [
    ...inPath.map(([name, value]) => [name, parameterProblem(parameters[name], decodeURIComponent(value))]),
    ...Object.entries(query).map(([name, value]) => [
      name,
      parameters[name]?.location === "query" ? parameterProblem(parameters[name], value) : "no such parameter",
    ]),
    ...Object.entries(parameters)
      .filter(([name, { location, required }]) => required && location === "query" && !query[name])
      .map(([name]) => [name, "required"]),
  ];
  return judged.flatMap(([name, problem]) => (problem ? `?${name}: ${problem}` : []));
}

export function requestProblems(request: Request): string[] {
  const method = methodOf(request);
  if (!method) return [`${request.verb} ${request.path}: no such method`];
  const bodyProblems = method.request
    ? valueProblems(method.schemas, method.request, request.body, "request", "request")
    : Object.keys(request.body ?? {}).map((key) => `request.${key}: the method takes no body`);
  return [...parameterProblems(method, request), ...bodyProblems].map((problem) => `${method.id} ${problem}`);
}

export function replyProblems(call: Pick<Call, "verb" | "path" | "id" | "status" | "reply">): string[] {
  const { status, reply, id } = call;
  if (status === 0) return [];
  if (status !== 200) {
    // Discovery does not describe errors. Every recorded one has these two.
    const shaped = reply?.error?.code === status && typeof reply.error.message === "string";
    return shaped ? [] : [`${id} reply: the error lacks its code or message`];
  }
  const method = methodOf(call);
  if (method?.id !== id) return [`${call.verb} ${call.path}: served as ${id}, but it is ${method?.id ?? "no method"}`];
  return valueProblems(method.schemas, method.response, reply, "reply", "reply").map((problem) => `${id} ${problem}`);
}

/** A reply without the fields that v1 lacks. Many recordings were made on the beta endpoints. */
export function asV1(request: Pick<Request, "verb" | "path">, reply) {
  const { schemas, response } = methodOf(request);
  const prune = (declared, value) => {
    const { properties, items } = schemas[declared.$ref] ?? declared;
    if (items) return value.map((item) => prune(items, item));
    if (!properties) return value;
    const kept = Object.entries(value).filter(([key]) => key in properties);
    return Object.fromEntries(kept.map(([key, item]) => [key, prune(properties[key], item)]));
  };
  return prune(response, reply);
}

// Whether `init` would take a version of the upstream.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { asList, at, textAt } from "../core/value.ts";
import { dataFolderOf, jsonIn } from "../terraform/folder.ts";
import { CONFIG_FILE } from "./copy/project.ts";

const COMMENT = /^[ \t]*(#|\/\/).*|^[ \t]*\/\*[\s\S]*?\*\//gm;
/** An entry of `required_providers`, in either syntax. */
const ENTRY = /(?<![\w-])([\w-]+)"?\s*[=:]\s*\{([^{}]*)\}/g;

const numbersOf = (version: string) => version.split(".").map((part) => Number.parseInt(part, 10));

/** A term that cannot be read is left to the engine. */
export const satisfies = (version: string, constraints: string): boolean =>
  constraints.split(",").every((term) => {
    const [, operator = "=", bound] = /^\s*(~>|[<>!]=|[<>=])?\s*v?(\d+(?:\.\d+){0,2})\s*$/.exec(term) ?? [];
    if (!bound) return true;
    const [have, want] = [numbersOf(version), numbersOf(bound)];
    const gaps = [0, 1, 2].map((index) => (have[index] ?? 0) - (want[index] ?? 0));
    const order = gaps.find(Boolean) ?? 0;
    if (operator === "~>") return order >= 0 && !gaps.slice(0, Math.max(1, want.length - 1)).some(Boolean);
    if (operator === "!=") return order !== 0;
    return operator.includes(order === 0 ? "=" : order > 0 ? ">" : "<");
  });

export interface Constraint {
  text: string;
  file: string;
}

function configFiles(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const names = readdirSync(folder).filter((name) => CONFIG_FILE.test(name) && !name.startsWith("."));
  return names.map((name) => join(folder, name)).filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

function constraintsOf(file: string, name: string): Constraint[] {
  return [...readFileSync(file, "utf8").replace(COMMENT, "").matchAll(ENTRY)].flatMap(([, local, body = ""]) => {
    const argument = (key: string) => RegExp(`\\b${key}"?\\s*[=:]\\s*"([^"]*)"`).exec(body)?.[1];
    const [source = `hashicorp/${local}`, text] = [argument("source"), argument("version")];
    return text && `/${source}`.toLowerCase().endsWith(`/hashicorp/${name}`) ? [{ text, file }] : [];
  });
}

/** Those of the root module and of the modules that `init` has installed. */
export function configuredConstraints(project: string, name: string, env: NodeJS.ProcessEnv): Constraint[] {
  const installed = asList(at(jsonIn(resolve(project, dataFolderOf(env), "modules/modules.json")), "Modules"));
  const folders = new Set([resolve(project), ...installed.map((module) => resolve(project, textAt(module, "Dir")))]);
  return [...folders].flatMap((folder) => {
    const found = configFiles(folder).flatMap((file) => constraintsOf(file, name));
    const overrides = found.filter(({ file }) => /[/_]override\.[^/]+$/.test(file));
    return overrides.length > 0 ? overrides.slice(-1) : found;
  });
}

// A data source such as archive_file writes while it is planned, often to "../build". So whatever a config can reach
// with ".." is copied too. It takes no parser, because a false match only copies more than was needed.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, normalize, resolve } from "node:path";
import { CONFIG_FILE } from "./project.ts";
import { isWithin } from "./shadow.ts";

/** As much of a path as is written out. */
const LITERAL = /[^\s"'`=,:(){}[\]$*?%\\]+/g;
const COMMENT = /^[ \t]*(#|\/\/).*/gm;
const DIRNAMES = /((?:dirname\(\s*){1,20})(?:abspath\(\s*)?path\.(module|root|cwd)/g;
/** What may precede a literal. */
const FOLDER = /\$\{(?:abspath\()?path\.(module|root|cwd)\)?\}$/;
const READ = /(\b(file\w*|templatefile)\(\s*|\bsource(_dir|_file)?"?\s*[=:]\s*)"(\$\{[\w.()]+\})?$/;
const WRITTEN = /\boutput_path"?\s*[=:]\s*"(\$\{[\w.()]+\})?$/;

interface Mention {
  /** Relative. */
  path: string;
  /** What it follows: a folder that the engine names, nothing, or a value that only the engine knows. */
  base: "module" | "root" | "none" | "computed";
  /** Whether the config may build other paths from it, and write to those. */
  isOpen: boolean;
}

function mentionsIn(source: string): Mention[] {
  const text = source.replace(COMMENT, "");
  const baseOf = (name: string | undefined) => (name === "module" ? "module" : "root");
  const spelled = [...text.matchAll(LITERAL)].flatMap(({ 0: literal, index }): Mention[] => {
    if (!literal.split("/").includes("..")) return [];
    const before = text.slice(Math.max(0, index - 100), index);
    const folder = FOLDER.exec(before)?.[1];
    const base = folder ? baseOf(folder) : /[}%]$/.test(before) || literal.startsWith("/..") ? "computed" : "none";
    if (base === "none" && literal.startsWith("/")) return [];
    const path = normalize(base === "none" ? literal : literal.replace(/^(?!\.\.(\/|$))[^/]*\/+/, ""));
    const isWhole = WRITTEN.test(before) && text[index + literal.length] === '"';
    return [{ path, base, isOpen: !isWhole && !READ.test(before) }];
  });
  const climbed = [...text.matchAll(DIRNAMES)].map(
    ([, calls = "", name]): Mention => ({
      path: "../".repeat(calls.split("(").length - 1),
      base: baseOf(name),
      isOpen: true,
    }),
  );
  return [...spelled, ...climbed];
}

/** The steps upwards that a path begins with. */
const ascentOf = (path: string) => /^(\.\.(\/|$))*/.exec(path)?.[0] ?? "";

function textsIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => CONFIG_FILE.test(name) || /\.tfvars(\.json)?$/.test(name))
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .map((file) => readFileSync(file, "utf8"));
}

/** `given` holds the values of variables that come from outside the folder. */
export function mentionedPaths(root: string, modules: string[], given: string[] = []): string[] {
  const mentions = [...new Set(modules)].flatMap((module) =>
    [...textsIn(module), ...(module === root ? given : [])].flatMap(mentionsIn).map((one) => ({ ...one, module })),
  );
  // A value may be passed to any module, which may put its own folder before it.
  const called = modules.filter((module) => !isWithin(root, module));
  const startsOf = ({ base, module, isOpen }: (typeof mentions)[number]) =>
    base === "module"
      ? [module]
      : base === "root"
        ? [root]
        : [module, root, ...(isOpen && base === "none" ? called : [])];

  // A computed base may be any path that the config has built already.
  const built = new Set<string>();
  for (const one of mentions.filter(({ base, isOpen }) => isOpen && base !== "computed")) {
    for (const start of startsOf(one)) built.add(resolve(start, one.path));
  }
  const computed = mentions.filter(({ base }) => base === "computed");
  const climbs = (one: Mention) => one.isOpen && one.path === ascentOf(one.path);
  const paths = new Set<string>();
  for (const one of [
    ...computed.filter(climbs),
    ...mentions.filter((other) => other.base !== "computed" || !climbs(other)),
  ]) {
    for (const start of [...startsOf(one), ...(one.base === "computed" ? built : [])]) {
      const path = resolve(start, one.path);
      if (one.base === "computed" && climbs(one)) built.add(path);
      if (one.isOpen && ascentOf(one.path)) paths.add(resolve(start, ascentOf(one.path)));
      // A folder above a module that is only read is a real one in the copy already, and may be a whole home.
      if (!modules.some((module) => isWithin(module, path))) paths.add(path);
    }
  }
  return [...paths];
}

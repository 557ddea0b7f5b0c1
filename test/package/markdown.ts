import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
export const FENCED = /^ *```(\w*)\n(.*?)^ *```$/gms;

export const page = (path: string) => readFileSync(join(CHECKOUT, path), "utf8");

/** From a heading to the next one. */
export function section(path: string, heading: string): string {
  const found = page(path)
    .split(/^(?=##+ )/m)
    .find((text) => text.replace(/^#+ /, "").startsWith(`${heading}\n`));
  if (!found) throw new Error(`${path} has no heading "${heading}"`);
  return found;
}

/** A section's code blocks. It must have just these languages, so that no block can go untested. */
export function blocks(path: string, heading: string, languages: string[]): string[] {
  const found = [...section(path, heading).matchAll(FENCED)];
  const actual = found.map(([, language]) => language).join(", ");
  if (actual !== languages.join(", ")) throw new Error(`"${heading}" in ${path} now has these blocks: ${actual}`);
  return found.map(([, , code]) => code);
}

/** Makes the edit that a `diff` block shows, or takes it back. */
export function edit(text: string, diff: string, { reverse = false } = {}): string {
  const without = (mark: string) => diff.replace(new RegExp(`^[${mark}].*\n`, "gm"), "").replace(/^./gm, "");
  const [from, to] = reverse ? [without("-"), without("+")] : [without("+"), without("-")];
  if (!text.includes(from)) throw new Error(`The config lacks these lines:\n${from}`);
  return text.replace(from, () => to);
}

export function readme() {
  const of = (heading: string, languages: string) => blocks("README.md", heading, languages.split(" "));
  const [tryOut, install] = of("Steady", "sh sh");
  const [config, create, resize, plan, shown, explain] = of("A plan that warns", "hcl sh diff sh text sh");
  const [cap, refusal, approve] = of("A plan that refuses", "diff text sh");
  return { tryOut, install, config, create, resize, plan, shown, explain, cap, refusal, approve };
}

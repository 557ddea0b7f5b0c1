// The generated parts of docs/permissions.md.
import { EFFECTS, OUTCOMES } from "./permission-effects.ts";
import { COMMON, GROUPS, permissionsOf } from "./permission-list.ts";

const WIDTH = 120;

function bullet([first = "", ...words]: string[]): string {
  const lines = [`- ${first}`];
  for (const word of words) {
    const line = `${lines.at(-1)} ${word}`;
    if (line.length > WIDTH) lines.push(`  ${word}`);
    else lines[lines.length - 1] = line;
  }
  return lines.join("\n");
}

/** An earlier type whose whole list this one has too. */
function baseOf(group: string): string | undefined {
  const own = permissionsOf(group);
  const isOwn = (one: (typeof own)[number]) =>
    own.some(({ name, isExtra }) => name === one.name && isExtra === one.isExtra);
  return GROUPS.slice(1, GROUPS.indexOf(group)).find((earlier) => permissionsOf(earlier).every(isOwn));
}

function listOf(group: string): string {
  const base = baseOf(group);
  const inherited = new Set(base && permissionsOf(base).map(({ name }) => name));
  const permissions = permissionsOf(group).filter(({ name }) => !inherited.has(name));
  const bullets = [...new Set(permissions.map(({ collection }) => collection))].map((collection) => {
    const own = permissions.filter((permission) => permission.collection === collection);
    const verbs = own.map(({ verb, isExtra }) => `\`${verb}\`${isExtra ? "†" : ""}`);
    return bullet(`\`${collection}\`: ${verbs.join(", ")}`.split(" "));
  });
  if (base) bullets.unshift(`- All that \`${base}\` needs`);
  return `### ${group === COMMON ? group : `\`${group}\``}\n\n${bullets.join("\n")}`;
}

function effects(): string {
  const head = ["Without", "When", "Steady"];
  const rows = EFFECTS.map(([permission, when, outcome]) => [`\`${permission}\``, when, OUTCOMES[outcome]]);
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** The page, with what stands between each pair of its markers written anew. */
export function withPermissions(page: string): string {
  return Object.entries({ lists: GROUPS.map(listOf).join("\n\n"), effects: effects() }).reduce((text, [name, part]) => {
    const between = new RegExp(`(?<=<!-- ${name}: .* -->\\n)[^]*?(?=<!-- end -->)`);
    if (!between.test(text)) throw new Error(`docs/permissions.md has no markers for its ${name}`);
    return text.replace(between, () => `\n${part}\n\n`);
  }, page);
}

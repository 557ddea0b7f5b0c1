// The reference pages, as a fold over the declarations.
import { type Field, type Fields, zeroOf } from "../../src/core/declare/field.ts";
import type { Kind } from "../../src/core/declare/kind.ts";
import type { Method } from "../../src/core/declare/method.ts";
import type { DataSource, Resource } from "../../src/core/declare/resource.ts";
import { dataSources, resources } from "../../src/provider/catalogue.ts";

export { withPermissions } from "./permissions.ts";

const NOTICE = "<!-- Generated from the declarations by `npm run reference`. -->";

/** The pages that explain a type, by a part of its name. */
const GUIDES: [type: RegExp, link: string][] = [
  [/_instance(_from_template)?$|(compute|region)_disk$/, "[Rolling changes](../rollouts.md)"],
  [/_(instance|disk|address)$/, "[Relations](../relations.md)"],
  [/_from_template$/, "[VMs from templates](../vms-from-templates.md)"],
  [/_instance_template$/, "[Templates](../templates.md)"],
  [/_group_manager$/, "[Groups](../groups.md)"],
  [/_container_/, "[Clusters](../clusters.md)"],
  [/_cluster$/, "[Cluster settings](../cluster-settings.md)"],
];

/** By file name. */
export function referencePages(): Record<string, string> {
  return Object.fromEntries([
    ["README.md", indexPage()],
    ...resources.map((resource) => [`${resource.type}.md`, resourcePage(resource)]),
    ["data-sources.md", page("Data sources", dataSources.flatMap(dataSourceSection))],
  ]);
}

const page = (title: string, parts: string[]) => `${[NOTICE, `# ${title}`, ...parts].join("\n\n")}\n`;

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

function indexPage(): string {
  const guidesOf = (type: string) => GUIDES.flatMap(([pattern, link]) => (pattern.test(type) ? link : []));
  return page("Reference", [
    table(
      ["Resource", "What it is", "See also"],
      resources.map(({ type, doc }) => [`[\`${type}\`](${type}.md)`, doc, guidesOf(type).join(", ")]),
    ),
    table(
      ["Data source", "What it does"],
      dataSources.map(({ type, doc }) => [`[\`${type}\`](data-sources.md#${type})`, doc]),
    ),
  ]);
}

interface Entry {
  path: string;
  field: Field;
  /** The methods of the enclosing field, if it changes as a whole. */
  whole?: readonly Method[];
  /** The method that stands in for a replacement, inside a child such as a pool. */
  remake?: Method;
}

function entriesOf(fields: Fields, prefix = "", whole?: readonly Method[], remake?: Method): Entry[] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const entry = { path: prefix + name, field, whole, remake };
    if (!("fields" in field.kind) || field.role === "output") return [entry];
    const descends = field.via?.some(({ effect }) => effect === "descend") ?? true;
    const own = field.kind.shape === "block" ? field.kind.remake : field.kind.children?.remake;
    const inherited = whole ?? (descends ? undefined : field.via);
    return [entry, ...entriesOf(field.kind.fields, `${entry.path}.`, inherited, own ?? remake)];
  });
}

function resourcePage(resource: Resource): string {
  const entries = entriesOf(resource.fields);
  const argumentRows = entries
    .filter(({ field }) => field.role !== "output")
    .map((entry) => [
      named(entry),
      meaningOf(entry.field),
      spellingOf(entry.field.kind),
      unsetOf(entry.field),
      costOf(entry, resource.replacement?.isHarmless) + swapNote(entry, resource),
    ]);
  return page(resource.type, [
    `${resource.doc} [Disruption](../disruption.md) explains the levels, and [ownership](../ownership.md) what is kept.`,
    "## Arguments",
    table(["Argument", "Meaning", "Equal spellings", "When unset", "A change costs"], argumentRows),
    "## Outputs",
    outputTable(entries, true),
    "## Import ids",
    "A self link is taken too. A missing project, region or zone is the provider's.",
    resource.importIds.map((form) => `- \`${form}\``).join("\n"),
  ]);
}

/** A swap is no method of a field: it takes the place of the replacement that a method asks for. */
function swapNote({ path }: Entry, { swap }: Resource): string {
  if (!swap?.triggers.some((trigger) => trigger.join(".") === path)) return "";
  return `<br>With \`swap_${swap.field}\`, a swap on the same VM takes the place of the replacement`;
}

function outputTable(entries: Entry[], withCost = false): string {
  const rows = entries
    .filter(({ field }) => field.role === "output")
    .map((entry) => {
      const isChanged = withCost && entry.field.via?.some(({ effect }) => effect === "call");
      return [named(entry), entry.field.doc + (isChanged ? ` A change costs ${costOf(entry)}.` : "")];
    });
  return table(["Output", "Meaning"], rows);
}

function dataSourceSection({ type, doc, fields }: DataSource): string[] {
  const entries = entriesOf(fields);
  const rows = entries
    .filter(({ field }) => field.role !== "output")
    .map((entry) => [named(entry), meaningOf(entry.field)]);
  return [`## ${type}`, doc, table(["Argument", "Meaning"], rows), outputTable(entries)];
}

function typeOf(kind: Kind): string {
  if (kind.shape === "scalar") return kind.type;
  if (kind.shape === "block" || kind.shape === "blocks") return kind.shape;
  return `${kind.shape === "map" ? "map" : kind.type} of ${kind.item.type}s`;
}

function named({ path, field }: Entry): string {
  const traits = [
    typeOf(field.kind),
    field.role === "required" && "required",
    field.sensitive && "sensitive",
    field.beta && "beta API",
    field.writeOnly && "write-only",
  ];
  return `\`${path}\` (${traits.filter(Boolean).join(", ")})`;
}

function meaningOf({ doc, kind, quirk }: Field): string {
  const scalar = kind.shape === "scalar" ? kind : "item" in kind ? kind.item : undefined;
  const names = scalar?.choices?.map((choice) => `\`${choice}\``).join(", ");
  const choices = names && (scalar?.doubts ? `One of ${names}, or a newer value.` : `One of ${names}.`);
  return [doc, choices, quirk?.says].filter(Boolean).join(" ");
}

function spellingOf(kind: Kind): string {
  if (kind.shape === "scalar") return kind.spelling ?? "";
  if (kind.shape === "block") return "";
  if (kind.shape === "map") return kind.item.spelling ?? "";
  if (kind.shape === "list")
    return `${kind.ordered ? "Order counts." : "Any order."} ${kind.item.spelling ?? ""}`.trim();
  return kind.key
    ? `Any order; entries are matched by ${kind.key.map((name) => `\`${name}\``).join(", ")}.`
    : "Order counts.";
}

function unsetOf(field: Field): string {
  if (field.role === "required") return "";
  if (field.unset.says) return field.unset.says;
  const { policy, initial, basis } = field.unset;
  if (basis === "decides") return "The template's, and then the live value stands.";
  if (basis === "stands") return "The live value stands.";
  if (policy === "share") return "Entries that were declared are removed; others' are kept.";
  if (policy === "keep") return "The live value stands.";
  if (policy === "reset") return "The live value stands, or is reset if it was declared.";
  if (typeof initial === "function") return "Its default is enforced.";
  // Where false is a setting of its own, leaving the field out is not the same.
  const meansFalse = field.kind.shape === "scalar" && field.kind.type === "bool" && !field.kind.zeroCounts;
  const value = initial ?? (meansFalse ? zeroOf(field.kind) : undefined);
  return value === undefined ? "None." : `\`${JSON.stringify(value)}\``;
}

function costOf({ field, whole, remake }: Entry, isHarmless = false): string {
  const children = field.kind.shape === "blocks" && field.kind.children;
  if (children) {
    const { add, remove } = children;
    return `A new block: **${add.level}** (${add.name})<br>One that is removed: **${remove.level}** (${remove.name})<br>Otherwise: see its fields`;
  }
  const own = field.via?.filter(({ effect }) => whole === undefined || effect === "ignore") ?? [];
  const methods = [...own, ...(own.some(({ when }) => !when) ? [] : (whole ?? []))];
  if (methods.length === 0) return "See its fields.";
  const atEnd = field.kind.shape === "blocks" && field.kind.atEnd ? [field.kind.atEnd] : [];
  return [...methods.slice(0, -1), ...atEnd, ...methods.slice(-1)]
    .map((method, index) => {
      const condition = method.when ? `When ${method.when.says}: ` : index > 0 ? "Otherwise: " : "";
      if (method.effect === "descend" && field.kind.shape === "block") return `${condition}see its fields`;
      if (method.effect === "replace" && remake) return `${condition}**replace** of that pool (${remake.name})`;
      if (method.effect === "descend") return "While the number of blocks stays, see their fields";
      if (method.effect === "replace" && isHarmless) return `${condition}**live** (replaced)`;
      const isFree = method.level === "live" && method.effect !== "call";
      const upTo = method.effect === "call" && method.level === "interrupt" ? "up to " : "";
      return condition + (isFree ? method.name : `${upTo}**${method.level}** (${method.name})`);
    })
    .join("<br>");
}

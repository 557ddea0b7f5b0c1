// The core speaks of fields by their declared names. A Pulumi user should read the names in the program.
import type { Fields } from "../core/declare/field.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { membersOf } from "./names.ts";

const PHRASES: [RegExp, string][] = [
  [/(?<![\w-])-target\b/g, "--target"],
  [/\bignore_changes\b/g, "ignoreChanges"],
  [/\bprovider block\b/g, "provider's config"],
  [/\btaint the (\w+)/g, "replace the $1 with --replace"],
  [/\bApply again from this folder\b/g, "Run `pulumi up` again on this machine"],
  [
    /\bIf its block was only renamed, or its key changed, add a `moved` block/g,
    "If it was only renamed, give it an alias",
  ],
  [/\bgoog-terraform-/g, "goog-pulumi-"],
];

/** Quoted text is the user's own. A lone word is prose, unless it is a step of a path. */
const QUOTED_OR_NAME = /"[^"\n]*"|(?<![\w/-])[a-z][a-z0-9]*(?:_[a-z0-9]+)+(?![\w/-])|(?<=[\w\]]\.)[a-z]+\b/g;

export type Reword = (text: string) => string;

/** Where two fields share a name, the first of `schemas` decides. */
export function rewording(...schemas: Fields[]): Reword {
  const names = new Map<string, string>();
  const learn = (fields: Fields) => {
    for (const { name, property, field } of membersOf(fields).values()) {
      if (!names.has(name)) names.set(name, property);
      if ("fields" in field.kind) learn(field.kind.fields);
    }
  };
  schemas.forEach(learn);
  return (text) =>
    PHRASES.reduce(
      (rest, [phrase, ours]) => rest.replace(phrase, ours),
      text.replace(QUOTED_OR_NAME, (word) => names.get(word) ?? word),
    );
}

export const showDiagnostic = ({ summary, detail }: Diagnostic): string => (detail ? `${summary}\n${detail}` : summary);

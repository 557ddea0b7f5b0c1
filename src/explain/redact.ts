import { asList, asObject, at, distinct, isUnknown, type Json, type Path, type Value } from "../core/value.ts";
import type { Judgement } from "./judgement.ts";
import type { PlannedChange } from "./plan.ts";

const HIDDEN = "(sensitive)";

/** The judgement, without the values that the plan marks as sensitive. */
export function redact(judgement: Judgement, { before, after, sensitive }: PlannedChange): Judgement {
  // What is sensitive on one side is on the other too.
  const marks = [sensitive.before, sensitive.after];
  const secrets = marks.flatMap((mark) => [...marked(before, mark), ...marked(after, mark)]);
  // A sentence may quote only the name at the end of a link.
  const pieces = distinct(secrets.flatMap((secret) => [secret, secret.slice(secret.lastIndexOf("/") + 1)]))
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const scrub = (sentences: string[]) => sentences.map((sentence) => pieces.reduce(hide, sentence));
  // The keys of a sensitive map are secret too.
  const cut = (path: Path) => {
    const end = path.findIndex((_, index) => marks.some((mark) => at(mark, ...path.slice(0, index + 1)) === true));
    return end < 0 ? path : path.slice(0, end + 1);
  };
  const { causes, loses, fails, notes } = judgement;
  return {
    ...judgement,
    causes: distinct(causes.map(cut)),
    loses: scrub(loses),
    fails: scrub(fails),
    notes: scrub(notes),
  };
}

function marked(value: Value | undefined, mark: Json | undefined): string[] {
  if (!mark || value == null || typeof value === "boolean" || isUnknown(value)) return [];
  if (typeof value !== "object") return mark === true ? [String(value)] : [];
  const entries = Array.isArray(value) ? [...asList(value).entries()] : Object.entries(asObject(value));
  return entries.flatMap(([step, item]) => marked(item, mark === true || at(mark, step)));
}

/** Only whole words are hidden, since gaps within others would spell a short secret out. */
function hide(sentence: string, secret: string): string {
  if (!sentence.toLowerCase().includes(secret.toLowerCase())) return sentence;
  const literal = secret.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return sentence.replace(new RegExp(`(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`, "giu"), HIDDEN);
}

import { invalid } from "../errors.ts";

const NAME = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const LABEL_KEY = /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u;
const LABEL_VALUE = /^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u;

export function checkName(field: string, name: string | undefined): string {
  if (!name || !NAME.test(name)) throw invalid(field, name, `Must be a match of regex '${NAME.source.slice(1, -1)}'`);
  return name;
}

export function checkLabels(labels: Record<string, string> = {}): void {
  const entries = Object.entries(labels);
  if (entries.length > 64) throw invalid("resource.labels", entries.length, "At most 64 labels are allowed.");
  for (const [key, value] of entries) {
    if (!LABEL_KEY.test(key)) throw invalid("resource.labels", key, "Label key violates format constraints.");
    if (!LABEL_VALUE.test(value)) throw invalid("resource.labels", value, "Label value violates format constraints.");
  }
}

export function checkDistinct(field: string, values: (string | undefined)[]): void {
  const seen = new Set<string>();
  for (const value of values) {
    if (value === undefined) continue;
    if (seen.has(value)) throw invalid(field, value, "Must not be given twice.");
    seen.add(value);
  }
}

import type { Fields } from "../core/declare/field.ts";
import type { Kind } from "../core/declare/kind.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { type Attributes, at, equal, type Path } from "../core/value.ts";
import type { Message } from "./wire/protobuf.ts";

type Step = Message<"Step">;

/** The CLI's form of a path. It ends at a set, whose members have no index, and where it leaves the schema. */
export function encodePath(fields: Fields, path: Path): Message<"Path"> {
  return { steps: stepsInto({ shape: "block", fields, bare: true }, path) };
}

function stepsInto(kind: Kind, [step, ...rest]: Path): Step[] {
  if (typeof step === "string") {
    if (kind.shape === "map") return [{ key: step }];
    const field = kind.shape === "block" && Object.hasOwn(kind.fields, step) && kind.fields[step];
    if (!field) return [];
    return [...(kind.bare ? [] : [{ index: 0 }]), { attribute: step }, ...stepsInto(field.kind, rest)];
  }
  if (step === undefined || (kind.shape !== "list" && kind.shape !== "blocks") || kind.type === "set") return [];
  const inner = kind.shape === "blocks" ? stepsInto({ shape: "block", fields: kind.fields, bare: true }, rest) : [];
  return [{ index: step }, ...inner];
}

/**
 * The CLI drops a reason for replacement unless the old and new values differ at that very path, and would then plan
 * an update. Entries that are paired by key may have moved, so the path is cut back to where they do differ.
 */
export function replacementPath(fields: Fields, path: Path, prior: Attributes | null, planned: Attributes | null) {
  let shown = path;
  while (shown.length > 1 && equal(at(prior, ...shown), at(planned, ...shown))) shown = shown.slice(0, -1);
  return encodePath(fields, shown);
}

export const ERROR = 1;
const SEVERITIES = { error: ERROR, warning: 2 };

export function encodeDiagnostics(fields: Fields, diagnostics: readonly Diagnostic[]): Message<"Diagnostic">[] {
  return diagnostics.map(({ severity, summary, detail, path }) => {
    const encoded = path && encodePath(fields, path);
    return { severity: SEVERITIES[severity], summary, detail, path: encoded?.steps?.length ? encoded : undefined };
  });
}

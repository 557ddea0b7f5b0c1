// A plan does without many of the reads that Google refuses, and shows no trace of them. `steady compare` learns of
// them through a file with one permission a line, which ends with its run.
import { appendFileSync } from "node:fs";
import { asList, at, textAt } from "../core/value.ts";
import type { Reply } from "../google/api/errors.ts";

export const DENIALS_VARIABLE = "STEADY_DENIALS_FILE";

/** Compute quotes the permission in single quotes, and GKE in double ones. */
const REQUIRED = /Required ['"]([a-z]+\.\w+\.\w+)['"] permission/g;

function permissionsIn({ body }: Reply): string[] {
  const detailed = asList(at(body, "error", "details")).map((part) => textAt(part, "metadata", "permission"));
  const quoted = [...textAt(body, "error", "message").matchAll(REQUIRED)].map(([, permission = ""]) => permission);
  return [...detailed, ...quoted].filter((permission) => /^[\w.]+$/.test(permission));
}

export function recordDenial(file: string, reply: Reply): void {
  for (const permission of new Set(permissionsIn(reply))) appendFileSync(file, `${permission}\n`);
}

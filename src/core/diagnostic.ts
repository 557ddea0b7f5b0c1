import type { Path } from "./value.ts";

export interface Diagnostic {
  severity: "error" | "warning";
  summary: string;
  detail: string;
  path?: Path;
  /** What is said instead if the plan replaces the object. */
  ifReplaced?: Diagnostic[];
}

const diagnostic =
  (severity: Diagnostic["severity"]) =>
  (summary: string, detail: string, path?: Path): Diagnostic => ({ severity, summary, detail, ...(path && { path }) });
export const error = diagnostic("error");
export const warning = diagnostic("warning");

/** For a warning that something stays as it is. It is given before the plan knows whether the object itself stays. */
export const unlessReplaced = (given: Diagnostic, ...instead: Diagnostic[]): Diagnostic => ({
  ...given,
  ifReplaced: instead,
});

export const hasErrors = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === "error");

/** Something that the user handed us is wrong. */
export class InputError extends Error {
  constructor(
    readonly summary: string,
    detail: string,
    readonly path?: Path,
  ) {
    super(detail);
  }
}

/** The verdict on a fresh read forbids the work. */
export class Forbidden extends Error {
  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map(({ summary, detail }) => `${summary}. ${detail}`).join("\n\n"));
  }
}

export type FailureKind =
  /** The API turned the request down, so nothing happened. */
  | "refused"
  /** Refused because a fingerprint is out of date. */
  | "stale"
  /** Refused because the object is there already. */
  | "exists"
  /** Refused because the object that the request names is not there. */
  | "missing"
  /** The operation ran and ended in an error. */
  | "failed"
  /** We stopped watching, so the work may yet succeed. */
  | "lost"
  | "timeout"
  | "cancelled";

/** Work against the cloud did not succeed. */
export class Failure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
  ) {
    super(message);
  }
}

export const failedAs = (cause: unknown, ...kinds: FailureKind[]): boolean =>
  cause instanceof Failure && kinds.includes(cause.kind);

/** Whether the outcome of the work is still open. */
export const isUnsettled = (cause: unknown): boolean => failedAs(cause, "lost", "timeout", "cancelled");

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause));

/** Turns anything thrown into an error for the user. `summary` serves where the cause has none. */
export function diagnose(summary: string, cause: unknown): Diagnostic {
  return cause instanceof InputError
    ? error(cause.summary, cause.message, cause.path)
    : error(summary, messageOf(cause));
}

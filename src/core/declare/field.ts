import type { Scope } from "../scope.ts";
import { type Attributes, isEmpty, type Json, type JsonObject, type Value } from "../value.ts";
import type { Kind } from "./kind.ts";
import type { Method } from "./method.ts";

export type Fields = Readonly<Record<string, Field>>;

/** A field joins a kind to the methods that change it. Its key is its Terraform name. */
export interface Field extends FieldOptions {
  kind: Kind;
  role: "required" | "optional" | "output";
  doc: string;
  /** Whether the incumbent marks it as computed, and so leaves it alone when unset. */
  computed: boolean;
}

export interface FieldOptions {
  /** Its place in the API object: a dotted path, by default its name in camelCase. */
  api?: string | Mapping;
  /** How it changes: the first method that applies is taken. Without it, a block changes field by field. */
  via?: readonly Method[];
  /** The value of an unset field. With `unset`, only at creation. */
  default?: Value | Rule;
  /**
   * Without this, an unset field is held to its default or to its zero value. With it, the server's value stands:
   * always ("keep"), or unless the field was declared at the last apply, and then `reset` stands in for the config.
   */
  unset?: "keep" | { reset: Value | Rule };
  computed?: boolean;
  sensitive?: boolean;
  /** Zero or false is a setting of its own, not a way to say "unset". */
  zeroCounts?: boolean;
  /** Others add entries to this collection, and theirs are kept. */
  shared?: Sharing;
  /** Whether entries that a selector picked must be picked anew, given the old and the planned enclosing block. */
  redraws?(from: Attributes, to: Attributes): boolean;
  /** Rewrites the configured value into what it means. `scope.owner` holds the siblings. */
  tidy?(configured: Value, scope: Scope): Value;
  /** Plans an output from the fields declared before it. */
  derive?: Rule;
}

/** `scope` shows the fields declared earlier as planned, and the rest as configured. */
export type Rule = (scope: Scope, prior: Attributes | null) => Value;

export interface Sharing {
  /** The entries that others may add. By default, any. */
  only?(key: string, scope: Scope): boolean;
  /** The entries that only Google adds. The incumbent does not plan to remove them, and no config has declared them. */
  isGoogles?(key: string): boolean;
  /** Names an entry in the warning that it is kept although its owner is not known. By default, its key does. */
  describe?(entry: Value): string;
}

/** What `read` gives when this read could not see the value. State then keeps what it had. */
export const UNSEEN: JsonObject = Object.freeze({});

/** Without `read`, state keeps what was applied. Without `write`, nothing is sent. */
export interface Mapping {
  /** Gives undefined for the zero value, and null for "not known". `scope` shows the previous state. */
  read?: string | ((source: JsonObject, scope: Scope) => Json | undefined);
  write?: string | ((body: JsonObject, json: Json, scope: Scope) => void);
}

const declare =
  (role: Field["role"]) =>
  (kind: Kind, doc: string, options: FieldOptions = {}): Field => ({
    ...options,
    kind,
    role,
    doc,
    computed: options.computed ?? (role === "output" || options.unset !== undefined),
  });
export const required = declare("required");
export const optional = declare("optional");
export const output = declare("output");

export const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** Modules pass "", 0, [] and {} for "not set". False is a setting, and so is an empty block. */
export function isUnset(field: Field, value: Value | undefined): boolean {
  if (value == null) return true;
  if (value === false || field.kind.shape === "block" || (value === 0 && field.zeroCounts)) return false;
  return isEmpty(value);
}

export function zeroOf(kind: Kind): Value {
  if (kind.shape === "scalar") return { string: "", number: 0, bool: false }[kind.type];
  if (kind.shape === "block") return null;
  return kind.shape === "map" ? {} : [];
}

export const applyRule = (rule: Value | Rule, scope: Scope, prior: Attributes | null): Value =>
  typeof rule === "function" ? rule(scope, prior) : rule;

import { oncePerObject } from "../once.ts";
import type { Scope, Site } from "../scope.ts";
import { isEmpty, isNamed, type Json, type JsonObject, type Path, type Value } from "../value.ts";
import type { Kind, Scalar } from "./kind.ts";
import type { Method } from "./method.ts";
import { clear, type Rule, type Unset } from "./unset.ts";

export type Fields = Readonly<Record<string, Field>>;
export type Role = "required" | "optional" | "output";

/** A field as the planner and the front ends see it. Its key is its Terraform name. `part.ts` has the typed way to write one. */
export interface Field {
  kind: Kind;
  role: Role;
  doc: string;
  unset: Unset;
  /** Its place in the API object: a dotted path, by default its name in camelCase. */
  api?: string | Mapping;
  sensitive?: boolean;
  /** Only the API's beta version has it. See ../beta.ts. */
  beta?: true;
  /** No plan or state holds it, so it is never a change of its own. It must be `sensitive` too. See `write-only.ts`. */
  writeOnly?: true;
  /** Rewrites the configured value into what it means. */
  tidy?(configured: Value, scope: Scope): Value;
  /** Plans an output from the fields declared before it. */
  derive?: Rule;
  /** Whether entries that a selector picked must be picked anew, given the old and the planned enclosing block. */
  reallocates?(from: Scope, to: Scope): boolean;
  quirk?: Quirk;
  /** How it changes: the first method that applies is taken. Without it, a block changes field by field. */
  via?: readonly Method[];
  /** Set on the fields of a mounted part. It gives the part's context, from the field that mounts it. */
  contextFrom?(host: Site): unknown;
}

/** A way in which Google is known not to echo a field. Such an answer gets no warning, and an import expects it. */
export interface Quirk {
  /** For the reference pages. */
  says: string;
  /** For a list, it is asked about each entry too, with null for none. */
  explains(declared: unknown, returned: unknown): boolean;
}

declare const NOT_SEEN: unique symbol;
export type Unseen = { readonly [NOT_SEEN]: true };
/** What `read` gives when this read could not see the value. State then keeps what it had. */
export const UNSEEN = Object.freeze({}) as Unseen;

/** Without `read`, state keeps what was applied. Without `write`, nothing is sent. */
export interface Mapping {
  /** Gives undefined for the zero value, and null for "not known". `scope` shows the previous state. */
  read?: string | ((source: JsonObject, scope: Scope) => Json | Unseen | undefined);
  write?: string | ((body: JsonObject, json: Json, scope: Scope) => void);
  /** For a mounted part that is read from elsewhere than it is written to: where its methods find it. */
  source?: Path;
  /** The API may or may not return this text. If it does not, state keeps what was applied. */
  mayBeOmitted?: true;
}

export type FieldOptions = Partial<Omit<Field, "kind" | "role" | "doc">>;

export const fieldOf = (role: Role, kind: Kind, doc: string, options: FieldOptions = {}): Field => ({
  unset: clear({ computed: role === "output" }),
  ...options,
  kind,
  role,
  doc,
});

/** For the walks that every object of a plan gets. Listing the fields anew would cost as much as the walk. */
export const fieldEntries = oncePerObject((fields: Fields): readonly [string, Field][] => Object.entries(fields));

export const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

export const countsZero = ({ kind }: Field): boolean => (kind as Scalar).zeroCounts === true;

/** Modules pass "", 0, [] and {} for "not set". False is a setting, and so is an empty block. */
export function isUnset(field: Field, value: Value | undefined): boolean {
  if (value == null) return true;
  if (value === false || field.kind.shape === "block" || (value === 0 && countsZero(field))) return false;
  return isEmpty(value);
}

export function zeroOf(kind: Kind): Value {
  if (kind.shape === "scalar") return { string: "", number: 0, bool: false }[kind.type];
  if (kind.shape === "block") return null;
  return kind.shape === "map" ? {} : [];
}

/** The fields along a path of either form, up to the first that is not declared or holds no others. */
export function fieldsAlong(fields: Fields, path: Path): (Field | undefined)[] {
  const [name, ...rest] = path.filter((step): step is string => typeof step === "string" && !isNamed(step));
  if (name === undefined) return [];
  const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
  return [field, ...(field && "fields" in field.kind ? fieldsAlong(field.kind.fields, rest) : [])];
}

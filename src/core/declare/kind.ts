import type { Scope } from "../scope.ts";
import type { Json, Primitive } from "../value.ts";
import type { Fields } from "./field.ts";

/** A kind owns a value's type, validation, API encoding and equivalence. */
export type Kind = Scalar | ListKind | MapKind | BlockKind | BlocksKind;

export interface Scalar<T extends Primitive = Primitive> {
  shape: "scalar";
  type: "string" | "number" | "bool";
  /** For the reference pages: which spellings are equal. */
  spelling?: string;
  /** The values of an enum. */
  choices?: readonly string[];
  /** What would be accepted, if this value is not. */
  expects?(value: T): string | undefined;
  /** Two values are the same if their canonical forms are. */
  canonical?(value: T, scope: Scope): Primitive;
  selector?: Selector;
  /** For a value that names something: why the API says that it is not there. */
  absent?(value: T, scope: Scope): string | undefined;
  /** It names an entry of one of Google's catalogues, which no apply can create. */
  fixedByGoogle?: boolean;
  encode?(value: T, scope: Scope): Json;
  decode?(json: Json, scope: Scope): T;
}

/** Text that describes a value instead of naming it, such as an image family. */
export interface Selector {
  is(text: string): boolean;
  /** Selectors with equal meanings are one selector. */
  meaning?(text: string, scope: Scope): string;
  /** Whether the live value fits, or why that cannot be checked. */
  matches(text: string, live: string, scope: Scope): boolean | { unsure: string };
  /** Plan it as unknown, because a dependant would misuse the text. */
  hidden?: boolean;
}

export interface ListKind {
  shape: "list";
  type: "list" | "set";
  item: Scalar;
  ordered: boolean;
  max?: number;
}

export interface MapKind {
  shape: "map";
  item: Scalar;
  /** What would be accepted, if this key is not. */
  expectsKey?(key: string): string | undefined;
}

/** At most one block. An absent block and one with nothing set are the same. */
export interface BlockKind {
  shape: "block";
  fields: Fields;
  /** Terraform holds it as an object, not as a list of one. */
  bare?: boolean;
}

export interface BlocksKind {
  shape: "blocks";
  type: "list" | "set";
  fields: Fields;
  /** The fields that identify an entry. Without them, its position does. */
  key?: readonly string[];
  max?: number;
}

export const listOf = (item: Scalar, options?: Partial<Pick<ListKind, "ordered" | "max">>): ListKind => ({
  shape: "list",
  type: "list",
  item,
  ordered: false,
  ...options,
});
export const setOf = (item: Scalar): ListKind => ({ shape: "list", type: "set", item, ordered: false });
export const mapOf = (item: Scalar, expectsKey?: MapKind["expectsKey"]): MapKind => ({
  shape: "map",
  item,
  expectsKey,
});
export const block = (fields: Fields): BlockKind => ({ shape: "block", fields });
export const blocks = (fields: Fields, options?: Partial<Pick<BlocksKind, "type" | "key" | "max">>): BlocksKind => ({
  shape: "blocks",
  type: "list",
  fields,
  ...options,
});

import type { Site } from "../scope.ts";
import type { Primitive } from "../value.ts";
import type { Children } from "./children.ts";
import type { Fields } from "./field.ts";
import type { Method } from "./method.ts";

/** A kind owns a value's type, validation, API encoding and equivalence. */
export type Kind = AnyScalar | ListKind | MapKind | BlockKind | BlocksKind;
export type AnyScalar = Scalar<Primitive, unknown>;

/** `T` is its type in state, and `Api` in a request. `S` is what it needs to know of where it stands. */
export interface Scalar<T extends Primitive = Primitive, Api = T, S extends Site = Site> {
  shape: "scalar";
  type: "string" | "number" | "bool";
  /** For the reference pages: which spellings are equal. */
  spelling?: string;
  /** The values of an enum. */
  choices?: readonly string[];
  /** Zero or false is a setting of its own, not a way to say "unset". */
  zeroCounts?: boolean;
  /** The text is an integer of 64 bits, which Terraform's schema calls a number. */
  isLong?: true;
  /** What would be accepted, if this value is not. */
  expects?(value: T): string | undefined;
  /** What Steady knows of, if this value is not among that and may yet be real. */
  doubts?(value: T): string | undefined;
  /** Two values are the same if their canonical forms are. */
  canonical?(value: T, site: S): Primitive;
  selector?: Selector<S>;
  /** For a value that names something: why the API says that it is not there. */
  absent?(value: T, site: S): string | undefined;
  /** It names an entry of one of Google's catalogues, which no apply can create. */
  fixedByGoogle?: boolean;
  encode?(value: T, site: S): Api;
  decode?(json: Api, site: S): T;
}

/** Text that describes a value instead of naming it, such as an image family. */
export interface Selector<S extends Site = Site> {
  is(text: string): boolean;
  /** Selectors with equal meanings are one selector. */
  meaning?(text: string, site: S): string;
  /** Whether the live value fits, or why that cannot be checked. */
  matches(text: string, live: string, site: S): boolean | { unsure: string };
  /** Plan it as unknown, because a dependant would misuse the text. */
  hidden?: boolean;
}

export interface ListKind<Item = AnyScalar> {
  shape: "list";
  type: "list" | "set";
  item: Item;
  ordered: boolean;
  max?: number;
}

export interface MapKind<Item = AnyScalar> {
  shape: "map";
  item: Item;
  /** What would be accepted, if this key is not. */
  expectsKey?(key: string): string | undefined;
}

/** At most one block. An absent block and one with nothing set are the same. */
export interface BlockKind<F = Fields> {
  shape: "block";
  fields: F;
  /** Set if it is an object of its own in the API. This makes it anew, where a field inside says "replace". */
  remake?: Method;
  /** Terraform holds it as an object, not as a list of one. */
  bare?: boolean;
  /** The exception: being there is a setting of its own, even with nothing set. */
  presenceCounts?: true;
  /** A zero that counts is a setting in state too, so a block that holds one is not the same as none. */
  zeroCounts?: true;
}

export interface BlocksKind<F = Fields> {
  shape: "blocks";
  type: "list" | "set";
  fields: F;
  /** The fields that identify an entry. Without them, its position does. */
  key?: readonly string[];
  max?: number;
  /** Adds or removes one entry at the end of a list without keys. The entries before it then change field by field. */
  atEnd?: Method;
  /** Set if its entries are objects of their own in the API. A path leads to one by its name. */
  children?: Children;
}

export const listOf = <Item extends AnyScalar>(
  item: Item,
  options?: Partial<Pick<ListKind, "ordered" | "max">>,
): ListKind<Item> => ({ shape: "list", type: "list", item, ordered: false, ...options });

export const setOf = <Item extends AnyScalar>(item: Item): ListKind<Item> => ({
  shape: "list",
  type: "set",
  item,
  ordered: false,
});

export const mapOf = <Item extends AnyScalar>(item: Item, expectsKey?: MapKind["expectsKey"]): MapKind<Item> => ({
  shape: "map",
  item,
  expectsKey,
});

export const block = <F>(fields: F): BlockKind<F> => ({ shape: "block", fields });

export const blocks = <F>(
  fields: F,
  options?: Partial<Pick<BlocksKind, "type" | "max">> & { key?: readonly NoInfer<keyof F & string>[] },
): BlocksKind<F> => ({ shape: "blocks", type: "list", fields, ...options });

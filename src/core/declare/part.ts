// A part says what a block is: its fields, their kinds and API names, and what unset means. It does not say how they
// change, so it can stand in any resource. The compiler holds it to Google's own type for the block.
import type { Site } from "../scope.ts";
import type { Path as Steps, Unknown } from "../value.ts";
import { type Field, type FieldOptions, fieldOf, type Quirk, type Role, type Unseen } from "./field.ts";
import {
  type AnyScalar,
  type BlockKind,
  type BlocksKind,
  block,
  type Kind,
  type ListKind,
  type MapKind,
} from "./kind.ts";
import type { Known, Maybe, State, ValueOf } from "./state.ts";
import type { Rule, Unset } from "./unset.ts";

type AnyKind = AnyScalar | ListKind | MapKind | BlockKind<unknown> | BlocksKind<unknown>;

/** A value as a config may write it, with fields left out. */
type Written<V> = V extends readonly (infer Entry)[]
  ? readonly Written<Entry>[]
  : V extends Unknown
    ? V
    : V extends object
      ? { readonly [Name in keyof V]?: Written<V[Name]> }
      : V;

type EntryOf<V> = V extends readonly (infer Entry)[] ? Known<Entry> : never;

/**
 * A function among these says what it reads by the types of its parameters, such as `Site<{ zone: Maybe<string> }>`.
 * `part` then checks that its siblings, its context and the API's type have that.
 */
interface Options<K, Read, Write, S extends Site> {
  /** Its place in the API object: a dotted path, by default its name in camelCase. `{}` keeps it in state alone. */
  api?:
    | string
    | {
        /** Gives undefined for the zero value, and null for "not known". `site` shows the previous state. */
        read?: string | ((source: Read, site: S) => unknown);
        write?: string | ((body: Write, value: never, site: S) => void);
        source?: Steps;
        mayBeOmitted?: true;
      };
  unset?: Unset<Maybe<Written<ValueOf<K>>>, S, EntryOf<ValueOf<K>>>;
  sensitive?: boolean;
  /** Only the API's beta version has it. */
  beta?: true;
  /** No plan or state holds it, so it is never a change of its own. It must be `sensitive` too. */
  writeOnly?: true;
  quirk?: Quirk;
  /** Rewrites the configured value into what it means. */
  tidy?: (configured: Maybe<ValueOf<K>>, site: S) => Maybe<ValueOf<K>>;
  /** Plans an output from the fields declared before it. */
  derive?: Rule<ValueOf<K>, S>;
  /** Whether entries that a selector picked must be picked anew, given the old and the planned enclosing block. */
  reallocates?: (from: S, to: S) => boolean;
}

export interface Declared<K = unknown, R extends Role = Role, O = unknown> {
  kind: K;
  role: R;
  doc: string;
  /** Only the compiler sees this. */
  options?: O;
}

const declaring =
  <R extends Role>(role: R) =>
  <K extends AnyKind, const O extends Options<K, never, never, never> = Record<never, never>>(
    kind: K,
    doc: string,
    options?: O &
      Pick<Options<K, never, never, never>, "tidy"> &
      Record<Exclude<keyof O, keyof Options<K, never, never, never>>, never>,
  ) =>
    fieldOf(role, kind as Kind, doc, options as FieldOptions) as unknown as Declared<K, R, O>;

export const required = declaring("required");
export const optional = declaring("optional");
export const output = declaring("output");

export type Output<K, O> = Declared<
  K,
  "output",
  NonNullable<O> extends { api: infer Api } ? { api: Api } : Record<never, never>
>;

/** The same field as an output that is only read. */
export function asOutput<K, O>(declared: Declared<K, Role, O>) {
  const { kind, doc, api, beta } = declared as unknown as Field;
  return fieldOf("output", kind, doc, { api, beta }) as unknown as Output<K, O>;
}

/** The same field for an object in which its kind, or leaving it out, means something else. */
export const adapted = <K, R extends Role, O, Other = K>(
  declared: Declared<K, R, O>,
  changes: { kind?: Other; doc?: string; unset?: NoInfer<Options<Other, never, never, never>["unset"]> },
) => ({ ...declared, ...changes }) as unknown as Declared<Other, R, O>;

/** `Parent` is the API object around the part, for the few requests that need something of it. */
export interface Part<F, Api, Context = unknown, Parent = unknown> extends BlockKind<F> {
  /** Only the compiler sees this. */
  types?: [Api, Context, Parent];
}

/** `Context` is what the part needs from outside, which each mount supplies. */
export const part =
  <Api, Context = unknown, Parent = unknown>() =>
  <F>(fields: F & Checked<F, Api, Context>): Part<F, Api, Context, Parent> =>
    block<F>(fields);

/** The types of a part's context and of what it needs of its host, once it is mounted. */
export interface Mounted<Context, Host, Parent> {
  mounted: { context: Context; host: Host; parent: Parent };
}

// The rest is the check. Each problem is a sentence, which the compiler prints as a missing property.

export type Checked<F, Api, Context> = [Problems<F, Api, Api, Context>] extends [never]
  ? unknown
  : Record<Problems<F, Api, Api, Context> & string, never>;

type CamelCase<Name> = Name extends `${infer Head}_${infer Rest}`
  ? `${Head}${Capitalize<CamelCase<Rest>>}`
  : Name & string;

/** The field is not read, or not written. */
type Unused = { unused: true };
type Missing<Path> = { missing: Path };

type At<T, Path> = T extends Unused
  ? Unused
  : Path extends ""
    ? T
    : Path extends `${infer Head}.${infer Rest}`
      ? Head extends keyof T
        ? At<NonNullable<T[Head]>, Rest>
        : Missing<Path>
      : Path extends keyof T
        ? NonNullable<T[Path]>
        : Missing<Path>;

type ReadFrom<Name, O, Api> = O extends { api: infer M }
  ? M extends string
    ? At<Api, M>
    : M extends { read: infer Read }
      ? Read extends (...args: never[]) => infer Result
        ? [Exclude<Result, Unseen | null | undefined>] extends [never]
          ? Unused
          : Exclude<Result, Unseen | null | undefined>
        : At<Api, Read>
      : Unused
  : At<Api, CamelCase<Name>>;

type WrittenTo<Name, O, Api> = O extends { api: infer M }
  ? M extends string
    ? At<Api, M>
    : M extends { write: infer Write }
      ? Write extends (body: never, value: infer Value, site: never) => void
        ? unknown extends Value
          ? Unused
          : Value
        : At<Api, Write>
      : Unused
  : At<Api, CamelCase<Name>>;

type Usable<T> = T extends Unused ? never : T;
type Item<T> = T extends Unused ? Unused : T extends readonly (infer Entry)[] ? Entry : Missing<"a list">;
type Entry<T> = T extends Unused ? Unused : T extends Record<string, infer Value> ? Value : Missing<"a map">;

type Problems<F, Read, Write, Context> = {
  [Name in keyof F & string]: F[Name] extends Declared<infer K, infer R, infer O>
    ?
        | (NonNullable<O> extends Options<K, Usable<Read>, Usable<Write>, Site<State<F>, Context>>
            ? never
            : `${Name}: an option reads what its block, its context or the API does not have`)
        | (NonNullable<O> extends { api: infer Mapping extends object }
            ? `${Name}: api has no option ${Exclude<keyof Mapping & string, "read" | "write" | "source" | "mayBeOmitted">}`
            : never)
        | KindProblems<
            Name,
            K,
            ReadFrom<Name, NonNullable<O>, Read>,
            R extends "output" ? Unused : WrittenTo<Name, NonNullable<O>, Write>,
            Site<State<F>, Context>,
            Read
          >
    : `${Name} is not a field`;
}[keyof F & string];

type KindProblems<Name extends string, K, Read, Write, S extends Site, Around> = [
  Extract<Read | Write, Missing<unknown>>,
] extends [never]
  ? K extends ListKind<infer Scalar>
    ? KindProblems<Name, Scalar, Item<Read>, Item<Write>, S, Around>
    : K extends MapKind<infer Scalar>
      ? KindProblems<Name, Scalar, Entry<Read>, Entry<Write>, S, Around>
      : K extends BlockKind<infer F>
        ? `${Name}.${BlockProblems<K, F, Read, Write, S, Around>}`
        : K extends BlocksKind<infer F>
          ? [Extract<Item<Read> | Item<Write>, Missing<unknown>>] extends [never]
            ? `${Name}.${BlockProblems<K, F, Item<Read>, Item<Write>, S, Around>}`
            : `${Name} is no list in the API`
          : ScalarProblems<Name, K, Usable<Read> | Usable<Write>, S>
  : `${Name} has no such name or shape in the API`;

type BlockProblems<K, F, Read, Write, S extends Site, Around> =
  K extends Mounted<infer Context, infer Host, infer Parent>
    ?
        | (S extends Host ? never : "context: the mount reads what its host does not have")
        | ([Exclude<keyof Parent, keyof Around>] extends [never] ? never : "api: its parent in the API is another")
        | (Problems<F, Read, Write, Context> & string)
    : Problems<F, Read, Write, ReturnType<S["context"]>> & string;

type ScalarProblems<Name extends string, K, Api, S> = K extends {
  encode?(value: never, site: infer Needs): infer Encoded;
}
  ?
      | ([Api] extends [Encoded] ? never : [Encoded] extends [Api] ? never : `${Name} has another type in the API`)
      | (S extends Needs ? never : `${Name}: its kind reads what its block or its context does not have`)
  : `${Name} has no kind`;

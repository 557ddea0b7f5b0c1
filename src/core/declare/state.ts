// The types of values, inferred from the declarations, and the ways to read them.
import { type Attributes, at, type FieldPath, isObject, isUnknown, type Path, type Unknown } from "../value.ts";
import type { BlockKind, BlocksKind, ListKind, MapKind } from "./kind.ts";

/** Any value may be unset, and in a plan it may not be known yet. */
export type Maybe<T> = T | Unknown | null | undefined;
export type Known<T> = Exclude<T, Unknown | null | undefined>;

export type ValueOf<K> =
  K extends ListKind<infer Item>
    ? readonly Maybe<ValueOf<Item>>[]
    : K extends MapKind<infer Item>
      ? Readonly<Record<string, Maybe<ValueOf<Item>>>>
      : K extends BlockKind<infer F>
        ? State<F>
        : K extends BlocksKind<infer F>
          ? readonly Maybe<State<F>>[]
          : K extends { expects?(value: infer T): unknown }
            ? T
            : never;

/** The config, plan or state of a block with the fields `F`. */
export type State<F> = { readonly [Name in keyof F]: Maybe<F[Name] extends { kind: infer K } ? ValueOf<K> : never> };

/** The state of a part. */
export type StateOf<P> = P extends { fields: infer F } ? State<F> : never;

type Inside<V> = V extends readonly (infer Entry)[]
  ? readonly [] | readonly [number, ...Inside<Known<Entry>>]
  : V extends object
    ? readonly [] | PathIn<V>
    : readonly [];

/** The steps that lead to a field of `S`, or into one. */
export type PathIn<S> = string extends keyof S
  ? readonly [string]
  : { [Name in keyof S & string]: readonly [Name, ...Inside<Known<S[Name]>>] }[keyof S & string];

/** Makes paths whose steps the compiler checks. `base` is where `S` stands. */
export const pathsIn =
  <S>(base: Path = []) =>
  (...steps: PathIn<S>): FieldPath =>
    [...base, ...(steps as Path)] as Path as FieldPath;

const eachIs = (value: unknown) => new Proxy({}, { get: () => value });
const NOTHING_SET = eachIs(null);

/** The fields of a block. If it is absent each is null, and if it is unknown each is unknown. */
export const fieldsOf = <S extends object>(block: S | Unknown | null | undefined): Known<S> =>
  (isUnknown(block) ? eachIs(block) : (block ?? NOTHING_SET)) as Known<S>;

/** The items of a list. One that is unknown has none. */
export const itemsOf = <T>(list: Maybe<readonly T[]>): readonly T[] => (Array.isArray(list) ? list : []);

/** The blocks of a list, each as `fieldsOf` gives it. */
export const blocksOf = <S extends object>(list: Maybe<readonly (S | Unknown | null | undefined)[]>): Known<S>[] =>
  itemsOf(list).map((entry) => fieldsOf(entry));

/** The first block of a list that has at most one. If the list is unknown, so is each field. */
export const firstOf = <S extends object>(list: Maybe<readonly (S | Unknown | null | undefined)[]>): Known<S> =>
  fieldsOf<S>(isUnknown(list) ? list : itemsOf(list)[0]);

/** A map, whose keys are the user's. One that is unknown has none. */
export const recordOf = <T>(map: Maybe<Readonly<Record<string, T>>>): Readonly<Record<string, T>> =>
  isObject(map) ? (map as Record<string, T>) : {};

/** One entry of such a map. Only own keys count, since "constructor" is a legal one. */
export const entryOf = <T>(map: Maybe<Readonly<Record<string, T>>>, key: string): Maybe<T> =>
  isUnknown(map) ? map : map && Object.hasOwn(map, key) ? map[key] : undefined;

/** The value at a path that `pathsIn` has made for the type of `root`. */
export const valueAt = (root: object | null, path: FieldPath): unknown => at(root as Attributes | null, ...path);

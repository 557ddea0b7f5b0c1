// A mount says where a part sits, how its fields change there, and where its context comes from.

import type { Site } from "../scope.ts";
import { mapValues } from "../value.ts";
import type { Children } from "./children.ts";
import type { Field, Fields } from "./field.ts";
import { type BlockKind, type BlocksKind, block, blocks } from "./kind.ts";
import { type AnywhereMethod, byField, type Difference, type Method } from "./method.ts";
import type { Declared, Mounted, Part } from "./part.ts";
import type { State, ValueOf } from "./state.ts";
import type { Work } from "./work.ts";

/** The first method that applies is taken. */
type Via<W, D> = Method<W, D> | readonly Method<W, D>[];

type Entry<K, Owner, W, Context, V = Via<W, Difference<ValueOf<K>, Owner, Context>>> =
  | V
  | (K extends BlockKind<infer F>
      ? { fields: Table<F, W, Context> }
      : K extends BlocksKind<infer F>
        ? // While the number of blocks stays, field by field. `whole` has only the fields that it leaves alone.
          { fields: Table<F, W, Context>; otherwise: V } | { whole: V; except: Partial<Table<F, W, Context>> }
        : never);

/** A plain output follows from other changes, and a mounted part brings its own table. */
type NeedsNoEntry<D> = D extends { kind: Mounted<unknown, unknown, unknown> }
  ? true
  : D extends Declared<unknown, "output", infer O>
    ? NonNullable<O> extends { derive: unknown }
      ? false
      : true
    : false;

/** How each field changes. None can be left out. */
export type Table<F, W, Context = unknown> = {
  [Name in keyof F as NeedsNoEntry<F[Name]> extends true ? never : Name]: F[Name] extends { kind: infer K }
    ? Entry<K, State<F>, W, Context>
    : never;
};

/** What the methods of a part get. */
export type WorkOn<P> =
  P extends Part<infer F, infer Api, infer Context, infer Parent> ? Work<State<F>, Api, Context, Parent> : never;

export type TableFor<P> =
  P extends Part<infer F, unknown, infer Context, unknown> ? Table<F, WorkOn<P>, Context> : never;

type LooseEntry =
  | Via<Work, never>
  | { fields: LooseTable; otherwise?: Via<Work, never> }
  | { whole: Via<Work, never>; except: LooseTable };
type LooseTable = Record<string, LooseEntry | undefined>;

const listed = (via: Via<Work, never>) => [via].flat() as Method[];

function withEntry(field: Field, entry: LooseEntry | undefined): Field {
  const { kind } = field;
  if (!entry) return "otherwise" in kind ? { ...field, via: kind.otherwise as Method[] } : field;
  if (!("fields" in kind) || Array.isArray(entry) || "effect" in entry)
    return { ...field, via: listed(entry as Via<Work, never>) };
  if ("whole" in entry) {
    return { ...field, kind: { ...kind, fields: withTable(kind.fields, entry.except) }, via: listed(entry.whole) };
  }
  const { fields, otherwise } = entry as { fields: LooseTable; otherwise?: Via<Work, never> };
  const via = otherwise && [byField, ...listed(otherwise)];
  return { ...field, kind: { ...kind, fields: withTable(kind.fields, fields) }, via };
}

/** The fields, each with its methods. */
export const withTable = (fields: unknown, table: unknown): Fields =>
  mapValues(fields as Fields, (field, name) => withEntry(field, (table as LooseTable)[name]));

type Mounting<F, Api, Context, Parent, Host> = {
  via: NoInfer<Table<F, Work<State<F>, Api, Context, Parent>, Context>>;
} & (unknown extends Context ? { context?: never } : { context: (host: Host) => NoInfer<Context> });

function mounted({ fields }: { fields: unknown }, options: { via: unknown; context?: unknown }): Fields {
  const contextFrom = (options.context ?? (() => undefined)) as Field["contextFrom"];
  return mapValues(withTable(fields, options.via), (field) => ({ ...field, contextFrom }));
}

/** The kind of a field that holds the part once. Its `api` must be a path, which narrows the API's object for the methods. */
export const mount = <F, Api, Context, Parent, Host extends Site = Site>(
  part: Part<F, Api, Context, Parent>,
  options: Mounting<F, Api, Context, Parent, Host>,
) => block(mounted(part, options)) as unknown as BlockKind<F> & Mounted<Context, Host, Parent>;

/**
 * The same for a list, whose entries are matched by position. `otherwise` is for a change of their number, unless `atEnd`
 * applies to each entry that comes or goes.
 */
export const mountEach = <F, Api, Context, Parent, Host extends Site = Site>(
  part: Part<F, Api, Context, Parent>,
  options: Mounting<F, Api, Context, Parent, Host> & {
    otherwise: AnywhereMethod;
    atEnd?: NoInfer<Method<Work<State<F>, Api, Context, Parent>, Difference<State<F>>>>;
  },
) =>
  ({
    ...blocks(mounted(part, options)),
    otherwise: [byField, options.otherwise],
    atEnd: options.atEnd,
  }) as unknown as BlocksKind<F> & Mounted<Context, Host, Parent>;

/** A mounted part that is a child of its own. `first` is tried before its fields, with the work of what holds it. */
export const mountChild = <F, Api, Context, Parent, W, D, Host extends Site = Site>(
  part: Part<F, Api, Context, Parent>,
  options: Mounting<F, Api, Context, Parent, Host> & { first: readonly Method<W, D>[]; remake: Method<W, D> },
) =>
  ({
    ...block(mounted(part, options)),
    otherwise: [...options.first, byField],
    remake: options.remake,
  }) as unknown as BlockKind<F> & Mounted<Context, Host, Parent>;

/** A list of children. `whileUnknown` stands for all that may happen while the config does not say which there are. */
export const mountChildren = <F, Api, Context, Parent, Host extends Site = Site, Holder extends Site = Site>(
  part: Part<F, Api, Context, Parent>,
  options: Mounting<F, Api, Context, Parent, Host> & {
    children: Children<
      NoInfer<State<F>>,
      NoInfer<Work<State<F>, Api, Context, Parent>>,
      NoInfer<Difference<State<F>>>,
      Holder
    >;
    whileUnknown: AnywhereMethod;
  },
) =>
  ({
    ...blocks(mounted(part, options)),
    key: ["name"],
    otherwise: [byField, options.whileUnknown],
    children: options.children,
  }) as unknown as BlocksKind<F> & Mounted<Context, Host & Holder, Parent>;

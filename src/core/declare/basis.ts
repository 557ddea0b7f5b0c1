// An object that is made from another, as a VM is from a template. Its config only overrides that basis, so what the
// config leaves out stands as it is, until a new basis differs from the old one there.
import { decode } from "../codec.ts";
import type { Site } from "../scope.ts";
import { type Attributes, type FieldPath, type JsonObject, mapValues, type Path, put, type Value } from "../value.ts";
import type { Field, Fields } from "./field.ts";
import { withTable } from "./mount.ts";
import type { Resource } from "./resource.ts";
import type { Unset } from "./unset.ts";

/** A basis as it was read, or as its own plan foretells it. */
export interface Model<Contents = JsonObject> {
  /** What is remembered of it. It holds no secret. */
  contents: Contents;
  /** Absent if it does not exist yet. */
  createdAt?: string;
}

/** Bases in the terms of the object's own fields. */
export interface Settings<S> {
  was: Partial<S>[];
  now: Partial<S>;
  /** Why no update can get from there to here. */
  reasons: string[];
  /** Differences that have no field, and are not delivered. */
  unmodelled: string[];
}

export interface Basis<S = Attributes, M extends Model<unknown> = Model> {
  /** The argument that names it, and what messages call it. */
  field: keyof S & string;
  noun: string;
  idOf(link: string, site: Site<S>): string;
  isSame(one: string, other: string, site: Site<S>): boolean;
  /** Whether a plan knows this link even while it replaces what the link names. Such a plan follows nothing. */
  isKnownEarly(link: string): boolean;
  /** The model, or why there is none. */
  read(link: string, site: Site<S>): M | string;
  /** What this run is to create under that link, or in place of what it names. */
  foretold(link: string, site: Site<S>): M | undefined;
  /** `olds` is empty if nothing says what the object was made from. `site` is the object as it is. */
  compare(olds: readonly M["contents"][], next: M, config: S, site: Site<S>): Settings<S>;
  /** Whether the config decides this field alone. Otherwise what it sets lies over the basis, field by field. */
  hides(name: keyof S & string, config: S): boolean;
  /** The last word on the config that is planned. `now` is absent if the basis is not known. */
  complete(config: S, now: Partial<S> | undefined, prior: S): S;
}

type Standing = NonNullable<Unset["basis"]>;

function standing(field: Field, basis: Standing, inside: Standing): Field {
  const { kind, role, unset } = field;
  if (role === "output") return field;
  // Only a false that is sent can override the basis.
  const isFlag = basis === "decides" && kind.shape === "scalar" && kind.type === "bool" && !field.beta;
  const fields = "fields" in kind ? mapValues(kind.fields, (inner) => standing(inner, inside, "stands")) : undefined;
  return {
    ...field,
    kind: fields ? ({ ...kind, fields } as Field["kind"]) : kind,
    unset: { ...unset, basis, initial: unset.initial ?? (isFlag ? false : undefined) },
  };
}

const withDefault = (fields: Fields, [step, ...rest]: Path, initial: Value): Fields =>
  mapValues(fields, (field, name) => {
    const { kind, unset } = field;
    if (name !== step) return field;
    if (!("fields" in kind)) return { ...field, unset: { ...unset, initial } };
    return { ...field, kind: { ...kind, fields: withDefault(kind.fields, rest, initial) } };
  });

interface Derivation<S, Api, M extends Model<unknown>> extends Partial<Omit<Resource<S, Api>, "fields" | "basis">> {
  basis: Basis<S, M>;
  /** The fields that a basis supplies, and the blocks among them that a config overrides field by field. */
  supplied: readonly (keyof S & string)[];
  layered: readonly (keyof S & string)[];
  /** Fields that are new or declared anew, and how the new ones change. */
  fields: Record<string, object>;
  via: Record<string, unknown>;
  /** Fields of a block whose default is another here. */
  defaults: readonly [FieldPath, Value][];
  /** Other fields that keep their value when the config leaves them out. */
  standing: readonly (keyof S & string)[];
}

/** The resource for such an object, from the one whose config says everything. */
export function defineBased<S, Api, M extends Model<unknown>>(
  plain: Resource,
  { supplied, layered, fields: own, via, defaults, standing: others, ...rest }: Derivation<S, Api, M>,
): Resource {
  const has = (names: readonly string[], name: string) => names.includes(name);
  const redeclared = mapValues(withTable(own, via), (field, name) => {
    const { kind, via: usual } = plain.fields[name] ?? field;
    return { ...field, kind, via: field.via ?? usual };
  });
  const declared = defaults.reduce((all, [path, value]) => withDefault(all, path, value), {
    ...plain.fields,
    ...redeclared,
  });
  const fields = mapValues(declared, (field, name): Field => {
    if (has(others, name)) return standing(field, "stands", "stands");
    if (!has(supplied, name)) return field;
    return { ...standing(field, "decides", has(layered, name) ? "decides" : "stands"), role: "optional" };
  });
  return { ...plain, identityVersion: undefined, identitySince: undefined, ...rest, fields } as unknown as Resource;
}

/** An object of the API in the terms of some fields. `unread` supplies what no read of such an object shows. */
export const settingsIn = <S>(fields: object, api: object, unread: object, { world }: Site): Partial<S> =>
  decode(fields as Fields, { ...api, $beta: true }, unread as Attributes, world) as Partial<S>;

/** A copy of some settings that holds `value` at `path`. */
export const withValueAt = <S extends object>(settings: S, path: FieldPath, value: Value): S =>
  put(settings as Attributes, path, value) as S;

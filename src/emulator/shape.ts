import { ApiError, invalid, UnknownField } from "./errors.ts";
import type { JsonObject } from "./types.ts";

/** Checks a part of a request's body, and returns it as the API would read it. Undefined means "not set". */
export type Shape<T> = (value: unknown, field: string) => T | undefined;
export type Infer<S> = S extends Shape<infer T> ? T : never;
export type MessageShape<T> = Shape<T> & { fields: string[] };

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const MISTYPED = "Invalid value at";
// The value is left out of these messages, since it may hold a key.
const mistyped = (field: string, type: string) =>
  new ApiError(400, "invalid", `${MISTYPED} '${field}' (${type})`, { status: "INVALID_ARGUMENT" });

// A null string, list or map reads as an empty one, which is how a merge patch clears it.
export const text: Shape<string> = (value, field) => {
  if (value !== null && typeof value !== "string") throw mistyped(field, "TYPE_STRING");
  return value ?? "";
};

export const flag: Shape<boolean> = (value, field) => {
  if (value !== null && typeof value !== "boolean") throw mistyped(field, "TYPE_BOOL");
  return value ?? undefined;
};

export const int64: Shape<string> = (value, field) => {
  if (value === null) return undefined;
  if (typeof value === "object" || !/^-?\d{1,20}$/.test(String(value))) throw mistyped(field, "TYPE_INT64");
  return BigInt(String(value)).toString();
};

export const int32: Shape<number> = (value, field) => {
  const digits = int64(value, field);
  if (digits !== undefined && Math.abs(Number(digits)) >= 2 ** 31) throw mistyped(field, "TYPE_INT32");
  return digits === undefined ? undefined : Number(digits);
};

export const float: Shape<number> = (value, field) => {
  if (value === null) return undefined;
  if (typeof value === "object" || !/^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(String(value)))
    throw mistyped(field, "TYPE_FLOAT");
  return Number(value);
};

export function oneOf<const T extends string>(...names: T[]): Shape<T> {
  return (value, field) => {
    if (value === null || value === "") return undefined;
    const name = names.find((candidate) => candidate === value);
    if (!name) throw invalid(field, value, `Must be one of ${names.join(", ")}.`);
    return name;
  };
}

export function listOf<T>(item: Shape<T>): Shape<T[]> {
  return (value, field) => {
    if (value === null) return [];
    if (!Array.isArray(value)) throw mistyped(field, "list");
    return value.flatMap((entry, index) => (entry === null ? [] : (item(entry, `${field}[${index}]`) ?? [])));
  };
}

export const textMap: Shape<Record<string, string>> = (value, field) => {
  if (value === null) return {};
  if (!isRecord(value)) throw mistyped(field, "map");
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, text(entry, `${field}.${key}`) ?? ""]));
};

/** JSON of the client's own making. */
export const anyObject: Shape<JsonObject> = (value, field) => {
  if (value !== null && !isRecord(value)) throw mistyped(field, "map");
  return (value as JsonObject | null) ?? undefined;
};

/** A null entry stays, since a merge patch removes by it. */
export function mapOf<T>(item: Shape<T>): Shape<Record<string, T | null>> {
  return (value, field) => {
    const entries = Object.entries(anyObject(value, field) ?? {});
    return Object.fromEntries(entries.map(([key, entry]) => [key, item(entry, `${field}.${key}`) ?? null]));
  };
}

/**
 * Reads an object that Google printed. It may hold fields and enum values that we lack, which stay as they are, so each
 * leaf is checked alone. A leaf of the wrong type is refused, and a number takes the form that the API gives it.
 */
export function retyped<T>(shape: Shape<unknown>, object: T, field: string): T {
  const visit = (value: unknown, read: (part: unknown) => unknown): unknown => {
    if (Array.isArray(value) && value.length > 0) {
      return value.map((item) => visit(item, (part) => (read([part]) as unknown[] | undefined)?.[0]));
    }
    if (isRecord(value)) {
      const within = (key: string) => (part: unknown) => (read({ [key]: part }) as JsonObject | undefined)?.[key];
      return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, visit(entry, within(key))]));
    }
    try {
      const leaf = read(value);
      return value !== null && leaf !== undefined && typeof leaf !== typeof value ? leaf : value;
    } catch (error) {
      if (error instanceof ApiError && !error.message.startsWith(MISTYPED)) return value;
      // The leaf was checked as the only item of its lists.
      throw new Error((error as Error).message.replaceAll("[0]", "[]"));
    }
  };
  return visit(object, (part) => shape(part, field)) as T;
}

/** A field that only the server sets. A request may hold it, to no effect. */
export function output<T = string>(): Shape<NoInfer<T>> {
  return () => undefined;
}

export function message<F extends Record<string, Shape<unknown>>>(
  fields: F,
): MessageShape<{ [K in keyof F]?: Infer<F[K]> }> {
  const shape = (value: unknown, field: string) => {
    if (value === null) return undefined;
    if (!isRecord(value)) throw mistyped(field, "TYPE_MESSAGE");
    const result: Record<string, unknown> = {};
    for (const [key, entry] of Object.entries(value)) {
      if (!Object.hasOwn(fields, key)) throw new UnknownField(field, key);
      const read = entry === undefined ? undefined : fields[key]?.(entry, `${field}.${key}`);
      if (read !== undefined) result[key] = read;
    }
    return result as { [K in keyof F]?: Infer<F[K]> };
  };
  return Object.assign(shape, { fields: Object.keys(fields) });
}

/** A message as a patch: a field that is sent empty is kept, as undefined, so that spreading it clears the field. */
export function patchOf<T extends object>(whole: MessageShape<T>): MessageShape<T> {
  const shape: Shape<T> = (value, field) => {
    const read = whole(value, field);
    return read && { ...Object.fromEntries(Object.keys(value ?? {}).map((key) => [key, undefined])), ...read };
  };
  return Object.assign(shape, { fields: whole.fields });
}

/** A message with more fields, or with other shapes for some. */
export function extended<T, F extends Record<string, Shape<unknown>>>(base: MessageShape<T>, more: F) {
  const inherited = base.fields.map((name) => [
    name,
    (value: unknown, field: string) =>
      (base({ [name]: value }, field.slice(0, -name.length - 1)) as JsonObject | undefined)?.[name],
  ]);
  return message({ ...Object.fromEntries(inherited), ...more }) as MessageShape<
    Omit<T, keyof F> & { [K in keyof F]?: Infer<F[K]> }
  >;
}

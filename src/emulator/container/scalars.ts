/** GKE speaks proto3: a zero value reads as "not set" and is left out of replies, unless the field tracks presence. */
import { invalid } from "../errors.ts";
import type { Shape } from "../shape.ts";
import * as strict from "../shape.ts";

function dropping<T>(shape: Shape<T>, isZero: (value: T) => boolean): Shape<T> {
  return (value, field) => {
    const read = shape(value, field);
    return read === undefined || isZero(read) ? undefined : read;
  };
}

export const text = dropping(strict.text, (value) => value === "");
export const flag = dropping(strict.flag, (value) => !value);
export const int32 = dropping(strict.int32, (value) => value === 0);
export const int64 = dropping(strict.int64, (value) => value === "0");
export const textMap = dropping(strict.textMap, (value) => Object.keys(value).length === 0);
export const listOf = <T>(item: Shape<T>) => dropping(strict.listOf(item), (value) => value.length === 0);
export const texts = listOf(strict.text);

/** The fields that read back even when false, 0 or unspecified. */
export const kept = { flag: strict.flag, int32: strict.int32, int64: strict.int64, choice: strict.oneOf };

/** An enum. The first name is its zero. */
export const choice = (zero: string, ...names: string[]) =>
  dropping(strict.oneOf(zero, ...names), (value) => value === zero);

export const fraction: Shape<number> = (value, field) => {
  if (value === null) return undefined;
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  if (typeof number !== "number" || !Number.isFinite(number)) throw invalid(field, value, "Must be a number.");
  return number;
};

/** Seconds, which read back with 0, 3, 6 or 9 decimals. */
export const duration: Shape<string> = (value, field) => {
  if (value === null) return undefined;
  const [, seconds, decimals = ""] = /^(\d{1,12})(?:\.(\d{1,9}))?s$/.exec(strict.text(value, field) ?? "") ?? [];
  if (!seconds) throw invalid(field, value, "Illegal duration format; duration must end with 's'.");
  const nanos = decimals.padEnd(9, "0").replace(/(000)+$/, "");
  return `${Number(seconds)}${nanos && `.${nanos}`}s`;
};

import { asText } from "../value.ts";
import type { Scalar } from "./kind.ts";

export const text: Scalar<string> = { shape: "scalar", type: "string", decode: String };

export const bool: Scalar<boolean> = { shape: "scalar", type: "bool", decode: (json) => json === true };

export const integer = (min = 0, max = Number.MAX_SAFE_INTEGER): Scalar<number> => ({
  shape: "scalar",
  type: "number",
  decode: Number,
  expects(value) {
    if (Number.isInteger(value) && value >= min && value <= max) return undefined;
    return value <= max && max === Number.MAX_SAFE_INTEGER
      ? `a whole number of at least ${min}`
      : `a whole number from ${min} to ${max}`;
  },
});

/** An integer that JSON APIs carry as a string. */
export const int64 = (min?: number, max?: number): Scalar<number, string> => ({
  ...integer(min, max),
  encode: String,
  decode: Number,
});

/** A server's id. No JavaScript number holds it exactly. */
export const longId: Scalar<string> = { ...text, isLong: true };

/** The same kind, where zero or false is a setting of its own and not a way to say "unset". */
export const countingZero = <K extends Scalar<number, unknown> | Scalar<boolean>>(kind: K): K => ({
  ...kind,
  zeroCounts: true,
});

export const matching = (pattern: RegExp, expected: string): Scalar<string> => ({
  ...text,
  expects: (value) => (pattern.test(value) ? undefined : expected),
});

/** An enum whose values are spelt exactly. */
export const exactly = (...choices: string[]): Scalar<string> => ({
  ...text,
  choices,
  expects: (value) => (choices.includes(value) ? undefined : `one of ${choices.join(", ")}`),
});

/** An upper-case API enum, in any case. */
export const oneOf = (...choices: string[]): Scalar<string> => ({
  ...text,
  choices,
  spelling: "Case does not count.",
  expects: (value) => exactly(...choices).expects?.(value.toUpperCase()),
  canonical: (value) => value.toUpperCase(),
  encode: (value) => value.toUpperCase(),
  decode: (json) => (choices.includes(json) || !isUnspecified(json) ? String(json) : ""),
});

/** Google's enums have such a value, which means unset. */
const isUnspecified = (value: string) => /(^|_)UNSPECIFIED(_|$)/i.test(value);

/** The same enum, where a word that it does not list is sent with a warning, since Google adds values. */
export const orNewer = (kind: Scalar<string>): Scalar<string> => ({
  ...kind,
  expects: (value) => (/^[a-z]\w*$/i.test(value) ? undefined : kind.expects?.(value)),
  doubts: (value) => (isUnspecified(value) ? undefined : kind.expects?.(value)),
  canonical: (value, site) => (isUnspecified(value) ? "" : (kind.canonical?.(value, site) ?? value)),
});

/** The same kind, where leaving the value out means `implied`. */
export const implying = (kind: Scalar<string>, implied: string): Scalar<string> => ({
  ...kind,
  spelling: `${kind.spelling ?? ""} Unset equals \`${implied}\`.`.trim(),
  canonical(value, site) {
    const canonical = (spelt: string) => kind.canonical?.(spelt, site) ?? spelt;
    return canonical(value) === canonical(implied) ? "" : canonical(value);
  },
});

export const timestamp: Scalar<string> = {
  ...text,
  spelling: "The same instant in any offset.",
  expects: (value) =>
    /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/i.test(value) && !Number.isNaN(Date.parse(value))
      ? undefined
      : "an RFC 3339 time, such as 2030-01-02T15:04:05Z",
  canonical: (value) => Date.parse(value) || value,
};

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5 };
/** The APIs count nanoseconds in 64 bits. */
const LONGEST_MS = 2 ** 63 / 1e6;
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** Milliseconds in a duration such as `1h30m`, or undefined if it is not one. */
export function parseDuration(duration: string): number | undefined {
  if (duration === "0") return 0;
  const parts = [...duration.matchAll(DURATION_PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== duration) return undefined;
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * (UNIT_MS[asText(unit)] ?? 0), 0);
  return ms <= LONGEST_MS ? ms : undefined;
}

export const duration: Scalar<string> = {
  ...text,
  spelling: "The same length of time in any unit.",
  expects: (value) => (parseDuration(value) === undefined ? "a duration, such as 90s, 20m or 1h30m" : undefined),
  canonical: (value) => parseDuration(value) ?? value,
};

import {
  block,
  bool,
  duration,
  implying,
  oneOf,
  parseDuration,
  required,
  resetTo,
  type Scalar,
  text,
} from "../../core/declare/index.ts";
import { parseReference, relativePath } from "../../google/kinds/link.ts";
import { lastSegment } from "../../google/place.ts";

/** An API enum whose first value means the same as leaving it out. */
export const choice = (unspecified: string, ...others: string[]): Scalar<string> =>
  implying(oneOf(unspecified, ...others), unspecified);

/** A duration that the API takes only in seconds. */
export const seconds: Scalar<string> = {
  ...duration,
  canonical: (value) => parseDuration(value) || "",
  encode: (value) => `${(parseDuration(value) ?? 0) / 1000}s`,
};

/** The same kind of duration, between two limits. */
export const lasting = (kind: Scalar<string>, least: string, most: string): Scalar<string> => ({
  ...kind,
  expects(value) {
    const [ms = Number.NaN, min = 0, max = 0] = [value, least, most].map(parseDuration);
    return ms >= min && ms <= max ? undefined : `a duration from ${least} to ${most}`;
  },
});

export const anyCase: Scalar<string> = {
  ...text,
  spelling: "Case does not count.",
  canonical: (value) => value.toLowerCase(),
};

/** The API keeps it in single precision. */
export const fraction: Scalar<number> = {
  shape: "scalar",
  type: "number",
  decode: Number,
  expects: (value) => (value >= 0 && value <= 1 ? undefined : "a number from 0 to 1"),
  canonical: Math.fround,
};

const isShort = (reference: string) => !relativePath(reference).startsWith("projects/");

/** GKE seeks a bare name in the cluster's own network, which may be in another project, so no gap is filled here. */
export const clusterLink = (collection: string): Scalar<string> => ({
  ...text,
  spelling: "A path or a link. A bare name is satisfied by the one of that name which GKE chose.",
  expects(value) {
    const reference = parseReference(value);
    return reference && (reference.collection ?? collection) === collection
      ? undefined
      : `a name, or a link that ends in ${collection}/NAME`;
  },
  canonical: relativePath,
  encode: relativePath,
  selector: {
    is: (value) => isShort(value),
    matches: (value, live) => live.endsWith(`/${value}`) || lastSegment(value) === live,
  },
});

/** A block that only switches something on. */
export const toggle = block({ enabled: required(bool, "Whether it is on.") });

/** GKE may set it unasked, for some machine types, although hashicorp/google does not expect that. */
export const MAY_BE_ADDED = { unset: resetTo(null, { computed: false }) };

/** Older releases lack it, so a config that does not mention it may run a pool where someone has set it by other means. */
export const MAY_BE_SET_ELSEWHERE = MAY_BE_ADDED;

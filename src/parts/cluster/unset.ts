// What leaving a cluster's setting out means. Google changes its defaults, so none is ever enforced.
import {
  block,
  bool,
  defaultTo,
  type FieldPath,
  keepLive,
  type Maybe,
  optional,
  required,
  resetTo,
  type Scalar,
  SERVER_PICKS,
  type Site,
  valueAt,
} from "../../core/declare/index.ts";
import { type Place, placeOf } from "../../google/place.ts";

export const isAutopilot = (site: Site): boolean =>
  (placeOf(site) as Place & { enable_autopilot?: unknown }).enable_autopilot === true;

/** The value that the field has now, or the server's pick if its block is new. */
export const heldAt = <V>({ path }: Site, prior: unknown) =>
  (prior ? valueAt(prior as object, path.slice(-1) as unknown as FieldPath) : SERVER_PICKS) as Maybe<V>;

export const KEPT = { unset: keepLive() };

/** The same, where hashicorp/google does not mark the field as computed. */
export const STANDS = { unset: keepLive({ computed: false }) };

interface Standing<V> {
  initial?: V;
  computed?: boolean;
  /** The value is one that says "off", so nothing stays in force. */
  isOff?(held: unknown): boolean;
}

/** For a setting whose removal people expect to undo it. The advice says what does. */
export const standing = <const V = never>(advice: string, { isOff, ...options }: Standing<V> = {}) => ({
  unset: {
    ...keepLive<V>(options),
    onRemoval: (held: unknown) => (isOff?.(held) ? undefined : advice),
    says: "The live value stands, with a warning if it was declared.",
  },
});

export const REPLACED_THERE = "hashicorp/google would replace the cluster for the difference.";

/** For a setting that only a create takes. */
export const standingForGood = <const V extends string | boolean = never>(initial?: V) =>
  standing<V>(`Only a new cluster can be without it, so put it back. ${REPLACED_THERE}`, { initial, computed: false });

/** Emptied once the config stops declaring it. */
export const CLEARED = { unset: resetTo(null, { computed: false }) };

/** Leaving the block out is leaving out each of its fields. So a block that the server fills is nobody's. */
export const BY_FIELD = {
  unset: {
    ...defaultTo((_: Site, prior: unknown) => (prior ? {} : SERVER_PICKS), { computed: true }),
    says: "The live values stand, or are reset if they were declared.",
  },
};

/** The same, but only once a config has declared the block. For one whose fields hashicorp/google compares only then. */
export const FIELDS_RESET = { unset: resetTo({}) };

/** hashicorp/google's default: a new cluster gets it, and a removed setting returns to it. Autopilot has its own. */
export const standardDefault = <const V extends string | number | boolean>(value: V) => ({
  unset: resetTo<V>((site: Site, prior: unknown) => (isAutopilot(site) ? heldAt<V>(site, prior) : value), {
    initial: (site: Site) => (isAutopilot(site) ? null : value),
    computed: false,
  }),
});

export const OFF_WHEN_REMOVED = { unset: resetTo(false, { computed: false }) };

/** For a flag that the server would switch on, although hashicorp/google takes a block without it to say "off". */
export const OFF_UNLESS_SET = { unset: resetTo(false, { initial: false, computed: false }) };

export const flag = (doc: string) => optional(bool, doc, OFF_WHEN_REMOVED);

/** For a feature that is off unless asked for. Autopilot switches some on for good. */
export const OFF_UNLESS_AUTOPILOT = {
  unset: resetTo((site: Site, prior: unknown) => (isAutopilot(site) ? heldAt<boolean>(site, prior) : false)),
};

export const optIn = required(bool, "Whether it is on.", OFF_UNLESS_AUTOPILOT);

export const feature = (doc: string) => optional(block({ enabled: optIn }), doc, BY_FIELD);

/** A feature that Autopilot does not switch on by itself either. */
export const extra = (doc: string) =>
  optional(block({ enabled: required(bool, "Whether it is on.", { unset: resetTo(false) }) }), doc, BY_FIELD);

/** For `tidy`: Google's word for "unspecified" leaves the choice to the server, as leaving the field out does. */
export const unlessUnspecified = (value: Maybe<string>) =>
  typeof value === "string" && /(^|_)UNSPECIFIED$/i.test(value) ? null : value;

export const KEPT_ENUM = { ...KEPT, tidy: unlessUnspecified };

/** The one argument of a block. GKE may show the block without it, and a generated config then has "", which is unset. */
export const chosen = (kind: Scalar<string>, doc: string) =>
  required(
    {
      ...kind,
      expects: (value: string) => (value ? kind.expects?.(value) : undefined),
      doubts: (value: string) => (value ? kind.doubts?.(value) : undefined),
    },
    doc,
    KEPT,
  );

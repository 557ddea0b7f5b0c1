// What it means when a config leaves a field out. A field takes one of these as its option `unset`.
import type { Site } from "../scope.ts";
import type { Attributes, Unknown, Value } from "../value.ts";

/** A value that depends on other fields. `prior` is the enclosing block as it was, or null if that is new. */
export type Rule<V = Value, S extends Site = Site<Attributes>> = (
  site: S,
  prior: S["owner"] | null,
) => V | Unknown | null | undefined;

type Given<V, S extends Site> = V | Unknown | null | Rule<V, S>;

export interface Unset<V = Value, S extends Site = Site<Attributes>, Entry = unknown> {
  policy: "clear" | "default" | "keep" | "reset" | "share";
  /** What an unset field is held to ("default"), or is created with ("keep", "reset"). */
  initial?: Given<V, S>;
  /** What stands in for the config once it stops declaring the field. */
  reset?: Given<V, S>;
  sharing?: Sharing<Entry>;
  /** For the reference pages, where a rule means something else than its policy suggests. */
  says?: string;
  /** For "keep": a config that stops declaring the field is warned that its value stands, with the advice that this gives. */
  onRemoval?(held: unknown): string | undefined;
  /**
   * For "reset", on one of several alternatives of which the server picks none: whether the config has another. Then this
   * one is reset, even if it was never declared.
   */
  isDisplaced?(site: S): boolean;
  /** Whether hashicorp/google's schema marks it as computed. Its state then says nothing of what a config declared. */
  computed: boolean;
  /**
   * For an object that has a basis, where hashicorp/google marks every field as computed. Unless this is "none", the live
   * value stands until a new basis releases it. With "decides", a new object takes it from the basis.
   */
  basis?: "decides" | "stands" | "none";
}

export interface Sharing<Entry = unknown> {
  /** The entries that others may add. By default, any. */
  only?: (key: string, site: Site) => boolean;
  /** The entries that only Google adds. The incumbent does not plan to remove them, and no config has declared them. */
  isGoogles?: (key: string) => boolean;
  /** Names an entry in the warning that it is kept although its owner is not known. By default, its key does. */
  describe?: (entry: Entry) => string;
}

interface Schema {
  computed?: boolean;
}

/** It is held to its zero value. This is the choice of a field that makes none. */
export const clear = ({ computed = false }: Schema = {}): Unset<never, Site> => ({ policy: "clear", computed });

/** It is held to this value. */
export const defaultTo = <const V, S extends Site = Site>(
  initial: Given<V, S>,
  { computed = false }: Schema = {},
): Unset<NoInfer<V>, NoInfer<S>> => ({ policy: "default", initial, computed });

/** The live value stands, also if the config declared it until now. */
export const keepLive = <const V = never, S extends Site = Site>({
  initial,
  computed = true,
}: Schema & { initial?: Given<V, S> } = {}): Unset<NoInfer<V>, NoInfer<S>> => ({ policy: "keep", initial, computed });

/** The live value stands, unless the config declared it at the last apply. Then it goes back to this value. */
export const resetTo = <const V = never, S extends Site = Site>(
  reset: Given<V, S>,
  { initial, computed = true }: Schema & { initial?: NoInfer<Given<V, S>> } = {},
): Unset<NoInfer<V>, NoInfer<S>> => ({ policy: "reset", reset, initial, computed });

/** As `resetTo(null)`, for a field of an object with a basis in which that has no say. */
export const ownSetting = (): Unset<never, Site> => ({ policy: "reset", computed: true, basis: "none" });

/** Whether the schema marks it as computed. */
export const isComputed = ({ computed, basis }: Unset): boolean => computed || basis !== undefined;

/** Others add entries to this collection, and theirs are kept. The entries that the config declared are removed. */
export const shared = <Entry = unknown>({
  computed = false,
  ...sharing
}: Schema & Sharing<Entry> = {}): Unset<never, Site, Entry> => ({ policy: "share", sharing, computed });

export const applyRule = (given: Unset["initial"], site: Site<Attributes>, prior: Attributes | null): Value =>
  (typeof given === "function" ? given(site, prior) : given) ?? null;

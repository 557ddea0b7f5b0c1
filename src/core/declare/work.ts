import type { Site } from "../scope.ts";
import type { Attributes, FieldPath, JsonObject, Value } from "../value.ts";
import type { PathIn } from "./state.ts";

/** The block in the API's form. It exists only while a request is being sent. */
export interface Sending<Api = JsonObject, Parent = unknown> {
  /** As just read. */
  live: Api;
  /** `have` and `want`, encoded. */
  current: Api;
  request: Api;
  /** What holds `live` in the API's object. */
  parent: Parent;
}

declare const LATER: unique symbol;
/** A value that only an apply has. Nothing can be decided on it: it can only go into a request. */
export interface Later<T> {
  readonly [LATER]: T;
}

/** What a method builds its calls from. Its values and paths are those of the part where it is mounted. */
export interface Work<S = Attributes, Api = JsonObject, Context = unknown, Parent = unknown> {
  /** The API address of the whole object. */
  readonly address: string;
  readonly have: S;
  readonly want: S;
  /** Where they stand, each with its context. */
  readonly before: Site<S, Context>;
  readonly after: Site<S, Context>;
  /** The path of a field within the whole object. */
  readonly path: (...steps: PathIn<S>) => FieldPath;
  /** Whether the config sets the field, as opposed to the server having picked it. */
  readonly declares: (path: FieldPath) => boolean;
  /** What the config says, also where the plan ignores that. Undefined if it is not at hand. */
  readonly written: (path: FieldPath) => Value | undefined;
  /** Whether this field, or one inside it, is among the changes that chose the method. */
  readonly changes: (path: FieldPath) => boolean;
  readonly later: <T>(build: (api: Sending<Api, Parent>) => T) => Later<T>;
}

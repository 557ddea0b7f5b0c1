// All that parts and resources may use of the core. Nothing here reads a value by a string that the compiler cannot check.
import * as codec from "../codec.ts";
import * as diagnostic from "../diagnostic.ts";
import { pair } from "../equivalence.ts";
import { claim } from "../ownership.ts";
import type { Preview, Scope, Site } from "../scope.ts";
import * as validation from "../validate.ts";
import { asList, type FieldPath, isUnknown, type JsonObject } from "../value.ts";
import type { Difference, FieldDifference } from "./method.ts";

export { inBeta, observe } from "../beta.ts";
export { countOf, type Loss, loss } from "../cost/loss.ts";
export { type Diagnostic, Failure, failedAs, messageOf, unlessReplaced } from "../diagnostic.ts";
export { type Level, worstOf } from "../level.ts";
export { isOwnershipUnknown, warnOfKept } from "../ownership.ts";
export type { Blocker, Holder, Neighbour, Use } from "../relations/relation.ts";
export { isPauseRequest } from "../run/request-id.ts";
export { ifKnown, knownText, requireKnown, type Site } from "../scope.ts";
export {
  asText,
  equal,
  type FieldPath,
  filterKeys,
  hasUnknown,
  isEmpty,
  isUnknown,
  mapValues,
  named,
  SERVER_PICKS,
  showPath,
  UNKNOWN,
} from "../value.ts";
export { type Basis, defineBased, type Model, type Settings, settingsIn, withValueAt } from "./basis.ts";
export type { Children } from "./children.ts";
export { deletionPolicyField, isAbandoned } from "./controls.ts";
export { defineDataSource, defineResource } from "./define.ts";
export { type Quirk, UNSEEN } from "./field.ts";
export { type BlockKind, block, blocks, listOf, mapOf, type Scalar, setOf } from "./kind.ts";
export {
  type AnywhereMethod,
  advising,
  atCreation,
  type Call,
  type CallEffects,
  causesOfRemake,
  type Difference,
  defer,
  ignore,
  type Method,
  method,
  RANK,
  record,
  refuse,
  replace,
  unlessUnrecorded,
  wasImported,
  when,
} from "./method.ts";
export { mount, mountChild, mountChildren, mountEach, type Table, type TableFor, type WorkOn } from "./mount.ts";
export { adapted, asOutput, type Declared, type Output, optional, output, type Part, part, required } from "./part.ts";
export type { Actor, Claims, Members, Power, PowerState, Prober, Reader, RemovalWork, Unresolved } from "./resource.ts";
export type { Checks, Examinee, Group, Member, Problem, Rollout } from "./rollout.ts";
export * from "./scalars.ts";
export * from "./state.ts";
export type { Swap, SwapCalls, SwapWork } from "./swap.ts";
export { clear, defaultTo, keepLive, ownSetting, resetTo, shared } from "./unset.ts";
export type { Later, Sending, Work } from "./work.ts";

type Report = (summary: string, detail: string, path?: FieldPath) => diagnostic.Diagnostic;
export const error: Report = diagnostic.error;
export const warning: Report = diagnostic.warning;
export const invalid: (path: FieldPath, shown: string, expected: string) => diagnostic.Diagnostic = validation.invalid;
export const InputError: new (summary: string, detail: string, path?: FieldPath) => Error = diagnostic.InputError;

/** `live` with the edit from `before` to `after`, so that a write of the whole object keeps what Steady does not model. */
export const amend = <T extends object>(
  live: T | null | undefined,
  before: T | null | undefined,
  after: T | null | undefined,
) => codec.amend(live as JsonObject, before as JsonObject, after as JsonObject) as T;

/** Whether the config declared this field, or this entry of it, at the last apply. */
export const wasDeclared = ({ world }: Site, path: FieldPath, key?: string): boolean =>
  world.memory.ownership?.declared?.includes(claim({ path }, key)) === true;

/** See `World.previewOf`. `Contents` is what the `preview` of that id's resource returns. */
export const previewAt = <Contents>({ world }: Site, id: string) =>
  world.previewOf?.(id) as Preview<Contents> | undefined;

/** Where the part stands that a site belongs to. */
export const mountOf = (site: Site): FieldPath => (site as Scope).mount as FieldPath;

/** Whether the old list has every entry of the new one, in any spelling. */
export function hasEveryEntry(difference: Difference): boolean {
  const { field, from, to, ...sides } = difference as FieldDifference;
  const { kind } = field;
  if (isUnknown(to) || (kind.shape !== "list" && kind.shape !== "blocks")) return false;
  return !pair(kind, asList(to), asList(from), sides).includes(-1);
}

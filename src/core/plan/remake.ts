// A child that is made anew keeps nothing of the old one, so its plan is that of a create.
import type { Change } from "../declare/method.ts";
import type { Diagnostic } from "../diagnostic.ts";
import type { Intent } from "../memory.ts";
import { type Attributes, asObject, at, hasUnknown, put, SERVER_PICKS, startsWith } from "../value.ts";
import { type Proposal, proposeAnew } from "./propose.ts";

/** The changes that need a new object, or a new child. */
export const replacingAmong = (changes: readonly Change[]): Change[] =>
  changes.flatMap((change) => change.parts ?? change).filter(({ method }) => method.effect === "replace");

/** That a value is kept, or is used only at creation, is not true of such a child. */
export const outsideOfRemade = (remarks: readonly Diagnostic[], changes: readonly Change[]): Diagnostic[] =>
  remarks.filter(
    ({ severity, path = [] }) =>
      severity === "error" || !changes.some((change) => change.parts && startsWith(path, change.path)),
  );

export function withRemadeChildren(
  { planned, hidden }: Pick<Proposal, "planned" | "hidden">,
  changes: readonly Change[],
  config: Attributes,
): Pick<Proposal, "planned" | "hidden"> {
  let result = planned;
  const remade = changes.filter(({ parts }) => parts);
  const open: Intent["hidden"] = [];
  for (const change of remade) {
    const { path } = change;
    const fresh = proposeAnew(change, asObject(at(config, ...path)));
    result = put(result, path, fresh);
    // The apply must find the cause again, also where the config now leaves that value to the server.
    for (const cause of replacingAmong([change])) {
      const prefixes = cause.path.map((_, index) => cause.path.slice(0, index + 1));
      const left = prefixes.find((prefix) => at(result, ...prefix) === SERVER_PICKS);
      if (left) result = put(result, left, at(planned, ...left) ?? null);
    }
    // Once its values are known the child may stay, with its old spellings, which must not contradict this plan.
    const names = hasUnknown(fresh, "config") ? Object.keys(fresh).filter((name) => name !== "name") : [];
    open.push(...names.map((name) => ({ path: [...path, name], value: null })));
  }
  const others = hidden.filter((one) => !remade.some(({ path }) => startsWith(one.path, path)));
  return { planned: result, hidden: [...others, ...open] };
}

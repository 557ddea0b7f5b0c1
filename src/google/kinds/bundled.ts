import type { FieldOptions } from "../../core/declare/field.ts";
import { type Difference, ignore, type Method, when } from "../../core/declare/method.ts";
import type { Scope } from "../../core/scope.ts";
import { at, hasUnknown, isEmpty, UNKNOWN } from "../../core/value.ts";
import { addressOfLink } from "./link.ts";

/** A config cannot take away hardware that the machine type brings. `typeOf` gives the planned type's path. */
export function keepingBundled(part: "accelerators" | "bundledLocalSsds", typeOf: (scope: Scope) => string): Method {
  const holds = ({ to, after }: Difference) => {
    if (!isEmpty(to)) return false;
    const answer = after.world.ask(addressOfLink(typeOf(after)));
    return answer.status === "found" && !isEmpty(answer.body[part]);
  };
  return when("it is removed, but the machine type comes with it", holds, ignore);
}

/** A count of zero means no GPU, so an unknown count leaves the number of entries unknown. */
export const withoutZeroCounts: FieldOptions["tidy"] = (entries) => {
  if (!Array.isArray(entries)) return entries;
  if (entries.some((entry) => hasUnknown(at(entry, "count")))) return UNKNOWN;
  return entries.filter((entry) => at(entry, "count") !== 0);
};

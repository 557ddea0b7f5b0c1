// For a fixed enum that the incumbent's state holds only if it is declared. Ours must do the same, or going back would
// replace the object. So when it is first declared, the API is asked what the object has.
import {
  type AnywhereMethod,
  asText,
  type Difference,
  defer,
  Failure,
  isEmpty,
  knownText,
  type Maybe,
  record,
  replace,
  when,
} from "../../core/declare/index.ts";
import { askAbout } from "../../google/kinds/link.ts";
import { placeOf } from "../../google/place.ts";

/** What state holds: the live value only if it held one before. */
export const ifDeclared = (stored: Maybe<string>, live: string | null | undefined, unset: "" | null) =>
  isEmpty(stored) ? (stored === "" ? "" : unset) : live;

/** `valueIn` finds the value in the resource's API object. */
export function checkedWhenDeclared<Api>(valueIn: (object: Api) => string | null | undefined): AnywhereMethod[] {
  const hasIt = ({ to, before, path }: Difference) => {
    const wanted = knownText(to).toUpperCase();
    const answer = askAbout<Api>(asText(placeOf(before).id), before);
    if (answer.status !== "found") throw new Failure("refused", `Cannot check ${path.at(-1)}: ${answer.message}`);
    return (valueIn(answer.body) ?? "") === wanted;
  };
  return [
    when("it is removed", ({ to }: Difference) => knownText(to) === "", record),
    when("the object already has this value", hasIt, defer),
    replace,
  ];
}

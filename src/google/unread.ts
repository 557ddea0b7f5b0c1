import type { FieldOptions } from "../core/declare/field.ts";
import { type Difference, defer, record, replace, when } from "../core/declare/method.ts";
import { Failure } from "../core/diagnostic.ts";
import { knownText } from "../core/scope.ts";
import { asText, isEmpty, type JsonObject, textAt } from "../core/value.ts";
import { addressOfLink } from "./kinds/link.ts";

/**
 * For a fixed enum that the incumbent's state holds only if it is declared. Ours must do the same, or going back would
 * replace the object. So when it is first declared, the API is asked what the object has. `holder` finds it there.
 */
export function storedIfDeclared(
  name: string,
  unset: "" | null,
  holder: (object: JsonObject) => JsonObject | undefined = (object) => object,
): FieldOptions {
  const hasIt = ({ to, before }: Difference) => {
    const wanted = knownText(to).toUpperCase();
    const answer = before.world.ask(addressOfLink(textAt(before.root, "id")));
    if (answer.status !== "found") throw new Failure("refused", `Cannot check ${name}: ${answer.message}`);
    return asText(holder(answer.body)?.[name]) === wanted;
  };
  return {
    api: {
      read: (source, { owner }) => (isEmpty(owner[name]) ? (owner[name] === "" ? "" : unset) : source[name]),
      write: name,
    },
    via: [
      when("it is removed", ({ to }) => knownText(to) === "", record),
      when("the object already has this value", hasIt, defer),
      replace,
    ],
  };
}

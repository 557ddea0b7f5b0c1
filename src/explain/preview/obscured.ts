// What a preview hides gets the worst level that it could need.
import type { Cost } from "../../core/cost/cost.ts";
import { type Field, fieldsAlong } from "../../core/declare/field.ts";
import type { Resource } from "../../core/declare/resource.ts";
import { type Level, worstOf } from "../../core/level.ts";
import { distinct, type Path } from "../../core/value.ts";
import { toPlanPath } from "../../provider/plan-values.ts";
import type { Previewed } from "../change.ts";

const GUESSED = "The preview does not show all that changes, as with a secret, so this is the most that it can cost.";
const PARTIAL = "A secret hides a part of it, so more may be lost than is named.";

const withInner = (field: Field): Field[] => [
  field,
  ...("fields" in field.kind ? Object.values(field.kind.fields).flatMap(withInner) : []),
];

/** The provider planned an update, so no method that replaces can apply. */
function worstAt({ fields }: Resource, path: Path): Level {
  const along = fieldsAlong(fields, path).filter((field) => field !== undefined);
  const methods = [...along, ...along.slice(-1).flatMap(withInner)].flatMap(({ via = [] }) => via);
  return worstOf(methods.flatMap(({ effect, level }) => (effect === "call" ? [level] : [])));
}

export function withObscured(resource: Resource, cost: Cost, { obscured, isPartial }: Previewed): Cost {
  const level = worstOf([cost.level, ...obscured.map((path) => worstAt(resource, path))]);
  const causes = obscured
    .filter((path) => worstAt(resource, path) === level)
    .map((path) => toPlanPath(resource.fields, path));
  const isGuess = level !== "live" && causes.length > 0;
  return {
    ...cost,
    level,
    causes: distinct([...(level === cost.level ? cost.causes : []), ...causes]),
    notes: [...cost.notes, ...(isGuess ? [GUESSED] : []), ...(isPartial && level !== "live" ? [PARTIAL] : [])],
  };
}

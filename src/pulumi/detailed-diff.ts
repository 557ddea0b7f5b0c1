import { byPosition } from "../core/children.ts";
import type { Fields } from "../core/declare/field.ts";
import type { Change } from "../core/declare/method.ts";
import { asObject, at, equal, isEmpty, isUnknown, type JsonObject, type Path, type Value } from "../core/value.ts";
import { propertyPath, showPropertyPath } from "./names.ts";
import { reveal } from "./secrets.ts";

export interface PropertyChange {
  /** In the engine's syntax. */
  path: string;
  /** The top-level property that holds it. */
  property: string;
  kind: "add" | "delete" | "update";
  replaces: boolean;
  /** The engine shows the new input beside the old input if the program was edited, and else beside the state. */
  edited: boolean;
}

/** The plan's changes to inputs. The engine has no new value to show for an output. */
export function detailedDiff(fields: Fields, changes: readonly Change[], olds: JsonObject, news: JsonObject) {
  const [oldInputs, newInputs] = [reveal(olds), reveal(news)];
  return changes
    .filter(({ field }) => field.role !== "output")
    .flatMap((change) =>
      partsOf(change).map(({ path, from, to }): PropertyChange => {
        const steps = propertyPath(fields, byPosition(path, change.after.root));
        const [was, now] = [at(oldInputs, ...steps), at(newInputs, ...steps)];
        const edited = !equal(was, now);
        const [absent, gone] = edited ? [was == null, now == null] : [isAbsent(from), isAbsent(to)];
        return {
          path: showPropertyPath(steps),
          property: String(steps[0]),
          kind: absent === gone ? "update" : absent ? "add" : "delete",
          replaces: change.method.effect === "replace",
          edited,
        };
      }),
    );
}

const isAbsent = (value: Value | undefined) => value !== false && value !== 0 && isEmpty(value);

/** A map goes key by key, so that the entries of others do not look as if they were removed. */
function partsOf({ path, field, from, to }: Change): { path: Path; from?: Value; to?: Value }[] {
  const keys = field.kind.shape === "map" && !isUnknown(to) ? Object.keys({ ...asObject(from), ...asObject(to) }) : [];
  const parts = keys
    .map((key) => ({ path: [...path, key], from: at(from, key), to: at(to, key) }))
    .filter((part) => !equal(part.from, part.to));
  return parts.length > 0 ? parts : [{ path, from, to }];
}

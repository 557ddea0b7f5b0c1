import type { Fields } from "../core/declare/field.ts";
import { type Diagnostic, error } from "../core/diagnostic.ts";
import { type Attributes, at, isUnknown, showPath } from "../core/value.ts";
import { writeOnlyIn } from "../core/write-only.ts";
import type { Message } from "./wire/protobuf.ts";

const DETAIL =
  "It is write-only, and this engine would not keep it out of saved plans. Use OpenTofu 1.11 or Terraform 1.11, or later.";

/** An unknown value may prove null, as a module's variable mostly does. The engine validates again once it is known. */
export function checkWriteOnly(fields: Fields, config: Attributes, engine: Message<"Abilities"> = {}): Diagnostic[] {
  if (engine.writeOnly) return [];
  return writeOnlyIn(fields, config)
    .filter((path) => at(config, ...path) !== "" && !isUnknown(at(config, ...path)))
    .map((path) => error(`This engine cannot take ${showPath(path)}`, DETAIL, path));
}

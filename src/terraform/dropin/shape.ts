// A schema, reduced to what decides how its values travel.
import { asList, asObject, type Json, mapValues } from "../../core/value.ts";
import type { Message } from "../wire/protobuf.ts";

export type Shape = Record<string, Member>;

/** An attribute or a nested block. */
export interface Member {
  holds: "one" | "list" | "set" | "map";
  /** A shape for objects, else the type as text, such as "string". */
  of: string | Shape;
  /** A config may set it. */
  settable?: true;
  computed?: true;
  block?: true;
}

/** By the protocol's numbers. A group is a single block that is never null. */
const NESTINGS = ["one", "one", "list", "set", "map", "one"] as const;
const COLLECTIONS = ["list", "set", "map"] as const;

export function shapeOf({ attributes = [], blocks = [] }: Message<"Block"> = {}): Shape {
  const shape: Shape = {};
  for (const { name = "", type = [], required, optional, computed } of attributes) {
    const flags = { settable: required || optional || undefined, computed: computed || undefined };
    shape[name] = memberOf(JSON.parse(Buffer.from(type).toString()), flags);
  }
  for (const { name = "", block, nesting = 0 } of blocks) {
    shape[name] = { holds: NESTINGS[nesting] ?? "one", of: shapeOf(block), settable: true, block: true };
  }
  return shape;
}

function memberOf(type: Json, flags: Pick<Member, "settable" | "computed">): Member {
  const holds = COLLECTIONS.find((collection) => collection === asList(type)[0]) ?? "one";
  const item = holds === "one" ? type : asList(type)[1];
  const [form, members] = asList(item);
  if (form !== "object") return { holds, of: typeof item === "string" ? item : JSON.stringify(item), ...flags };
  return { holds, of: mapValues(asObject(members), (inner) => memberOf(inner ?? null, flags)), ...flags };
}

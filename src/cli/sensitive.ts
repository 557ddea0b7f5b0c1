import { asList, at, type Json } from "../core/value.ts";

/** A value and what is sensitive in it. Marks have the value's shape, and true covers all below. */
export type Marking = [value: Json | undefined, marks: Json | undefined];

/** The resources of a module and of those below it, as `show -json` prints them. */
export const resourcesUnder = (module: Json | undefined): Json[] => [
  ...asList(at(module, "resources")),
  ...asList(at(module, "child_modules")).flatMap(resourcesUnder),
];

// The API cannot edit a template, so nearly every change is a replacement.
import { type AnywhereMethod, mapValues, replace, unlessUnrecorded } from "../../core/declare/index.ts";

export const replacingAll = <F extends Record<string, unknown>>(fields: F) =>
  mapValues(fields, () => replace) as Record<keyof F, AnywhereMethod>;

/** For a value that a read may not show, and that state therefore lacks after an import. */
export const unreadChanges = [unlessUnrecorded, replace];

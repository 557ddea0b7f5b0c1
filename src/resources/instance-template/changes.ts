// The API cannot edit a template, so nearly every change is a replacement.
import {
  type AnywhereMethod,
  asText,
  isEmpty,
  type Maybe,
  mapValues,
  replace,
  type Site,
  UNSEEN,
  unlessUnrecorded,
} from "../../core/declare/index.ts";
import { placeOf } from "../../google/place.ts";

export const replacingAll = <F extends Record<string, unknown>>(fields: F) =>
  mapValues(fields, () => replace) as Record<keyof F, AnywhereMethod>;

/** For a value that a read may not show, and that state therefore lacks after an import. */
export const unreadChanges = [unlessUnrecorded, replace];

/**
 * hashicorp/google keeps some values in state as they were configured, whatever the API shows. A refresh does the same,
 * so that it finds no change in such a state. Only an import, which has no state yet, takes the API's.
 */
export const asApplied = <T>(held: Maybe<unknown>, live: T, site: Site) =>
  isEmpty(held) && !asText(placeOf(site).id) && !isEmpty(live) ? live : UNSEEN;

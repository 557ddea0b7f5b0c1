import { asText, isEmpty, type Maybe, type Site, UNSEEN } from "../../core/declare/index.ts";
import { placeOf } from "../../google/place.ts";

/**
 * hashicorp/google keeps some values in state as they were configured, whatever the API shows. A refresh does the same,
 * so that it finds no change in such a state. Only an import, which has no state yet, takes the API's.
 */
export const asApplied = <T>(held: Maybe<unknown>, live: T, site: Site) =>
  isEmpty(held) && !asText(placeOf(site).id) && !isEmpty(live) ? live : UNSEEN;

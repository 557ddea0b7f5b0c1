import { asText, isEmpty, type Quirk } from "../../core/declare/index.ts";

/** STANDARD is not the same as no unit, so it must be sent, but Google may leave it out of a read. */
export const STANDARD_UNIT_IS_OMITTED: Quirk = {
  says: "`STANDARD` may read back empty.",
  explains: (declared, returned) => asText(declared).toUpperCase() === "STANDARD" && isEmpty(returned),
};

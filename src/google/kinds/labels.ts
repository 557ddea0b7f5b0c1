import { mapOf } from "../../core/declare/kind.ts";
import { matching } from "../../core/declare/scalars.ts";

const LABEL_CHARACTERS = "lower-case letters, digits, hyphens and underscores";

export const labelMap = mapOf(matching(/^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u, `at most 63 ${LABEL_CHARACTERS}`), (key) =>
  /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u.test(key)
    ? undefined
    : `keys of 1 to 63 ${LABEL_CHARACTERS}, starting with a letter`,
);

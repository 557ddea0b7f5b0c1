// Names made from a prefix, so that a replacement can be created while the old object is still there.
import { randomBytes, randomInt } from "node:crypto";
import {
  asText,
  type Difference,
  defer,
  isEmpty,
  keepLive,
  knownText,
  type Maybe,
  matching,
  optional,
  replace,
  type Site,
  when,
} from "../../core/declare/index.ts";

type Named = { readonly [Name in "name" | "name_prefix"]?: Maybe<string> };

export const LETTERS = "lower-case letters, digits and hyphens, starting with a letter";
const SUFFIX = { full: 26, short: 9 };

/** `longest` is the length that the API allows a name. */
export function prefixedNames(longest: number) {
  const [roomy, most] = [longest - SUFFIX.full, longest - SUFFIX.short];
  return {
    field: optional(
      matching(
        new RegExp(`^[a-z][-a-z0-9]{0,${most - 1}}$`),
        `1 to ${most} ${LETTERS}, since at least ${SUFFIX.short} more are added`,
      ),
      `The start of a generated name. It gets ${SUFFIX.full} more characters, or ${SUFFIX.short} if it has more than ${roomy}.`,
      { api: { read: (_: unknown, { owner }: Site<Named>) => asText(owner.name_prefix) }, unset: keepLive() },
    ),
    /** As long as the incumbent's, and like those it sorts by time. After a long prefix that is only the day. */
    generate({ name, name_prefix }: Named): { name: string } | undefined {
      if (asText(name)) return undefined;
      const time = new Date().toISOString().replace(/\D/g, "");
      const prefix = asText(name_prefix) || "terraform-";
      if (prefix.length <= roomy) return { name: `${prefix}${time}0${randomBytes(4).toString("hex")}` };
      // Letters too, so that the objects of one day seldom draw the same name.
      const drawn = randomInt(36 ** 3).toString(36);
      return { name: `${prefix}${time.slice(2, 8)}${drawn.padStart(3, "0")}` };
    },
  };
}

const alreadyFits = ({ from, to, before }: Difference<string, Named>) =>
  isEmpty(from) && asText(before.owner.name).startsWith(knownText(to));

export const prefixChanges = [
  when("state has no prefix, and the name starts with this one", alreadyFits, defer),
  replace,
];

// Names for the inline pools that have none in the config.
import { createHash } from "node:crypto";
import { asText, isUnknown, UNKNOWN } from "../../../core/declare/index.ts";
import type { Pool } from "../../../parts/node-pool/fields.ts";

const NO_PREFIX = "terraform-";

/** Every run draws the same names, so one that was killed leaves no second pool behind. */
const drawn = (prefix: string, count: number) =>
  prefix + createHash("sha256").update(`${prefix}${count}`).digest("hex").slice(0, 8);

/** Each takes the name of the pool that was made for it, or else a new one. */
export function withNames(
  wanted: readonly Pool[],
  held: readonly Pool[],
  isOurs: (name: string) => boolean | undefined,
): Pool[] {
  const taken = new Set(wanted.map(({ name }) => asText(name)));
  const names = new Map<number, string>();
  const nameless = [...wanted.entries()].filter(([, { name, name_prefix }]) => !name && !isUnknown(name_prefix));
  const assign = (pick: (prefix: string, index: number) => string | undefined) => {
    for (const [index, { name_prefix }] of nameless) {
      const name = names.has(index) ? undefined : pick(asText(name_prefix) || NO_PREFIX, index);
      if (!name) continue;
      names.set(index, name);
      taken.add(name);
    }
  };
  const among = (fits: (pool: Pool, name: string, prefix: string, isInPlace: boolean) => boolean) =>
    assign(
      (prefix, index) =>
        held
          .map((pool, position) => ({ pool, name: asText(pool.name), isInPlace: position === index }))
          .find(
            ({ pool, name, isInPlace }) =>
              name.startsWith(prefix) && !taken.has(name) && fits(pool, name, prefix, isInPlace),
          )?.name,
    );

  among((pool, name, prefix) => pool.name_prefix === prefix && isOurs(name) !== false);
  among((pool, name, _, isInPlace) => !pool.name_prefix && (isOurs(name) ?? isInPlace));
  // A block that merely drops its name keeps its pool.
  assign((_, index) => {
    const name = asText(held[index]?.name);
    return !wanted[index]?.name_prefix && isOurs(name) && !taken.has(name) ? name : undefined;
  });
  assign((prefix) => {
    let count = 0;
    while (taken.has(drawn(prefix, count))) count++;
    return drawn(prefix, count);
  });
  return wanted.map((pool, index) => (pool.name ? pool : { ...pool, name: names.get(index) ?? UNKNOWN }));
}

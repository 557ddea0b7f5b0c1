// Each is far above real use: a VM with the most metadata that Google allows is under 1 MiB, with a few thousand items.

/** One request. The CLI itself sends no more. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** One config, plan, state or piece of private data. */
export const MAX_VALUE_BYTES = 8 * 2 ** 20;
/** The scalars and containers in one value. A byte can be a whole item, so the size alone would not bound memory. */
export const MAX_ITEMS = 200_000;
export const MAX_DEPTH = 64;

/** Bytes that break their format or a limit. The message never quotes them, as they may hold secrets. */
export class Malformed extends Error {}

/** Counts the items of one value as it is read. */
export class Budget {
  private items = 0;

  constructor(bytes: Uint8Array) {
    if (bytes.length > MAX_VALUE_BYTES) throw new Malformed(`it is larger than ${MAX_VALUE_BYTES / 2 ** 20} MiB`);
  }

  spend(depth: number): void {
    if (depth > MAX_DEPTH) throw new Malformed(`it is nested more than ${MAX_DEPTH} levels deep`);
    if (++this.items > MAX_ITEMS) throw new Malformed(`it has more than ${MAX_ITEMS} items`);
  }
}

/** A generator whose draws follow from its seed alone. */
export class Random {
  constructor(private state: number) {}

  /** A whole number below `limit`. A Weyl sequence, scrambled so that neighbouring seeds share nothing. */
  below(limit: number): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % limit;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  some<T>(items: readonly T[]): T[] {
    return items.filter(() => this.oneIn(2));
  }
}

// STEADY_SEED is the first seed, and STEADY_SEQUENCES says how many to run. STEADY_SOAK runs 100 times the usual.
import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { EVERY_WRITE_LAGS, MISLEADING } from "./faults.ts";
import { Random } from "./random.ts";
import type { Site, Sites } from "./site.ts";

const BATCH = 100;

interface Sequence {
  /** What has happened so far, for the report of a failure. */
  story: string[];
  /** The faults that have hit. */
  hits: string[];
  run(): Promise<void>;
}

/** Runs each sequence in a project of its own. A failure prints the command that replays its seed. */
export function testSeeds(
  file: string,
  usualCount: number,
  sites: Sites,
  begin: (site: Site, random: Random) => Sequence,
) {
  const firstSeed = Number(process.env.STEADY_SEED ?? 1);
  const count = Number(process.env.STEADY_SEQUENCES ?? usualCount * (process.env.STEADY_SOAK ? 100 : 1));
  afterAll(() => sites.close());
  const batches = Array.from({ length: Math.ceil(count / BATCH) }, (_, index) => {
    const first = firstSeed + index * BATCH;
    return [first, Math.min(first + BATCH, firstSeed + count) - 1];
  });

  test.for(batches)("seeds %i to %i", async ([first, last]) => {
    const failures: string[] = [];
    const hits = new Set<string>();
    for (let seed = first; seed <= last; seed++) {
      await sites.with(async (site) => {
        const sequence = begin(site, new Random(seed));
        await sequence.run().catch(({ message, stack }) => {
          const replay = `STEADY_SEED=${seed} STEADY_SEQUENCES=1 npx vitest run test/faults/${file}`;
          failures.push([replay, ...sequence.story, stack ?? message].join("\n  "));
        });
        for (const name of sequence.hits) hits.add(name);
      });
    }
    if (failures.length > 0) assert.fail(`${failures.length} sequences failed:\n\n${failures.join("\n\n")}`);
    if (last - first + 1 < usualCount) return;
    const missed = [...MISLEADING, EVERY_WRITE_LAGS].filter((name) => !hits.has(name));
    assert.deepEqual(missed, [], "faults never hit");
  });
}

// A set-up file: a test file fails if Steady or an emulator of its process departs from Discovery.
import { afterAll, expect, vi } from "vitest";
import { whyMissing } from "./outside.ts";
import { traffic } from "./traffic.ts";

if (!whyMissing("discovery", "discovery-beta")) {
  vi.doMock("../../../src/emulator/index.ts", async (importOriginal) => {
    const original = await importOriginal();
    return { ...original, startEmulator: traffic.watching(original.startEmulator) };
  });
  afterAll(() => expect([...traffic.problems].sort(), "departures from Google's API descriptions").toEqual([]));
}

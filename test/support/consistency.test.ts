// Every apply in the other tests leans on these checks, so they must be able to fail.
import { expect, test } from "vitest";
import { block, blocks, listOf, mapOf, setOf } from "../../src/core/declare/kind.ts";
import { optional } from "../../src/core/declare/part.ts";
import { shared } from "../../src/core/declare/unset.ts";
import { SERVER_PICKS } from "../../src/core/value.ts";
import { keepingInherited } from "../../src/parts/disk/methods.ts";
import { departures, fromEngine, revisions } from "./consistency.ts";

const text = { shape: "scalar", type: "string" } as const;
const fields = {
  name: optional(text, ""),
  link: optional({ ...text, canonical: (value) => String(value).replace("https://host/", "") }, ""),
  image: optional({ ...text, selector: { is: (value) => value.startsWith("family/"), matches: () => true } }, ""),
  tags: optional(setOf(text), ""),
  steps: optional(listOf(text, { ordered: true }), ""),
  labels: optional(mapOf(text), ""),
  disk: optional(block({ type: optional(text, "") }), ""),
  nics: optional(blocks({ ip: optional(text, "") }), ""),
  marks: optional(mapOf(text), "", { unset: shared({ only: (key) => key.startsWith("their-") }) }),
  ssds: optional(blocks({ type: optional(text, "") }), "", { unset: shared() }),
  features: optional(listOf(text, { ordered: true }), "", { via: [keepingInherited] }),
};

test.each([
  [
    { name: null, tags: null, labels: null, disk: null },
    { name: "", tags: [], labels: {}, disk: { type: "" } },
  ],
  [{ link: "a/b" }, { link: "https://host/a/b" }],
  [{ image: "family/web" }, { image: "web-1" }],
  [{ tags: ["a", "b"] }, { tags: ["b", "a"] }],
  [{ nics: [{ ip: SERVER_PICKS }] }, { nics: [{ ip: "10.0.0.2" }] }],
  [{ marks: { a: "1" } }, { marks: { a: "1", "their-b": "2" } }],
  [{ ssds: [{ type: "a" }] }, { ssds: [{ type: "a" }, { type: "b" }] }],
  [{ features: ["a"] }, { features: ["b", "a"] }],
])("a plan of %j may end as %j", (planned, applied) => {
  expect(departures(fields, planned, applied)).toEqual([]);
});

test.each([
  [{ name: "a" }, { name: "b" }, "name"],
  [{ name: null }, { name: "b" }, "name"],
  [{ name: SERVER_PICKS }, { name: SERVER_PICKS }, "name"],
  [{ link: "a/b" }, { link: "https://host/c/b" }, "link"],
  [{ image: "family/web" }, { image: "" }, "image"],
  [{ image: "web-1" }, { image: "web-2" }, "image"],
  [{ tags: ["a"] }, { tags: ["a", "b"] }, "tags"],
  [{ steps: ["a", "b"] }, { steps: ["a", "c"] }, "steps[1]"],
  [{ labels: {} }, { labels: { team: "" } }, "labels"],
  [{ disk: null }, { disk: { type: "ssd" } }, "disk.type"],
  [{ nics: [] }, { nics: [{}] }, "nics"],
  [{ nics: [{ ip: "10.0.0.2" }] }, { nics: [{ ip: "10.0.0.3" }] }, "nics[0].ip"],
  [{ marks: {} }, { marks: { b: "2" } }, "marks"],
  [{ marks: { "their-a": "1" } }, { marks: { "their-b": "1" } }, "marks"],
  [{ ssds: [{ type: "a" }] }, { ssds: [] }, "ssds"],
  [{ features: ["a"] }, { features: ["b"] }, "features"],
])("a plan of %j may not end as %j", (planned, applied, path) => {
  expect(departures(fields, planned, applied).map((problem) => problem.split(/:? /)[0])).toEqual([path]);
});

test("a second plan may fill in unknown values, and change nothing else", () => {
  const first = { link: "a/b", tags: ["a", SERVER_PICKS], nics: [{ ip: SERVER_PICKS }] };
  const second = { link: "a/b", tags: ["b", "a"], nics: [{ ip: "10.0.0.2" }] };
  expect(revisions(fields, first, second)).toEqual([]);
  for (const change of [
    { link: "https://host/a/b" },
    { link: SERVER_PICKS },
    { name: "" },
    { tags: ["b", "c"] },
    { nics: [] },
  ]) {
    expect(revisions(fields, first, { ...second, ...change })).toHaveLength(1);
  }
});

test("an engine's plan is read with its unknown values in place", () => {
  const after = { name: "a", labels: { team: "red" }, disk: [{}], nics: [{ ip: "10.0.0.2" }, {}] };
  const unknown = { link: true, labels: { id: true }, disk: [{ type: true }], nics: [{}, { ip: true }] };
  expect(fromEngine(fields, after, unknown)).toEqual({
    marks: null,
    ssds: null,
    features: null,
    name: "a",
    link: SERVER_PICKS,
    image: null,
    tags: null,
    steps: null,
    labels: { team: "red", id: SERVER_PICKS },
    disk: { type: SERVER_PICKS },
    nics: [{ ip: "10.0.0.2" }, { ip: SERVER_PICKS }],
  });
});

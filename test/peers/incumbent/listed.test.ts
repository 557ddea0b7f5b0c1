// The comparisons pass when they find nothing, so they must be able to find something.
import { expect, test } from "vitest";
import { differences, meaningOf, withoutPicks } from "./compare.ts";
import { expectExactlyListed, groupUnset, unlisted } from "./listed.ts";

const at = (path: string, incumbent, steady) => ({ address: "google_compute_address.a", path, incumbent, steady });

test("a difference that is not listed is reported, and so is a listed one that does not occur", () => {
  expect(unlisted("object", [at("ipVersion", undefined, "IPV4"), at("purpose", "A", "B")])).toEqual([
    'google_compute_address.a purpose: incumbent "A", Steady "B" (and 0 more)',
  ]);
  expect(() => expectExactlyListed("object", [])).toThrow();
});

test("null in Steady for an empty value of the incumbent's is no allowed difference", () => {
  expect(unlisted("state", [at("purpose", null, ""), at("network", "", null)].map(groupUnset))).toEqual([
    'google_compute_address.a network: incumbent "", Steady null (and 0 more)',
  ]);
});

test("another project, a declared IP and a false that counts all survive normalising", () => {
  const view = (body) => withoutPicks(meaningOf(body, "p"), '"10.0.0.9"');
  const theirs = { link: "projects/p/a", ip: "10.0.0.9", picked: "10.0.0.1", automaticRestart: false, size: 1 };
  const ours = { link: "projects/q/a", ip: "10.0.0.8", picked: "10.0.0.2", size: "1", tags: [] };
  expect(differences(view(theirs), view(ours)).map(({ path }) => path)).toEqual(["link", "ip", "automaticRestart"]);
});

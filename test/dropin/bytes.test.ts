// What is forwarded differs from what came only by Steady's own arguments.
import fc from "fast-check";
import { expect, test } from "vitest";
import { putOwn, takeOwn, takeStoredOwn } from "../../src/terraform/dropin/own-arguments.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { unwire } from "./engine.ts";

const TYPE = "google_compute_instance";

test("the cap leaves stored JSON wherever it stands, and a label of that name stays", () => {
  const decoys = [{ max_disruption: "live" }, '"max_disruption":"live",', "max_disruption", "\\", "}", [{}], 1];
  const entries = fc.uniqueArray(fc.tuple(fc.constantFrom("a", "b", "c"), fc.constantFrom(...decoys)), {
    selector: ([key]) => key,
  });
  const caps = fc.constantFrom(null, "restart", undefined);
  const rollout = [{ label: "a", ready_command: ["]", "},"] }];
  fc.assert(
    fc.property(entries, fc.nat(3), caps, fc.nat(2), (others, place, cap, indent) => {
      const stored = Object.fromEntries([
        ...others.slice(0, place),
        ["max_disruption", cap],
        ...others.slice(place),
        ["rollout", rollout],
      ]);
      const taken = takeStoredOwn({ json: Buffer.from(JSON.stringify(stored, null, indent)) });
      expect([JSON.parse(taken.rest.json.toString()), taken.own]).toEqual([
        Object.fromEntries(others),
        { max_disruption: cap, rollout },
      ]);
    }),
  );
});

test("a large integer and the facts of an unknown value keep their bytes", () => {
  const body = "a161cfffffffffffffffffa162c7030c8101c2";
  const capped = putOwn(TYPE, { msgpack: Buffer.from(`82${body}`, "hex") }, { max_disruption: "live" });
  expect(unwire(capped)).toMatchObject({ a: "18446744073709551615", max_disruption: "live" });
  const { rest, own } = takeOwn(TYPE, capped);
  expect([Buffer.from(rest.msgpack).toString("hex"), own.max_disruption]).toEqual([`df00000002${body}`, "live"]);
});

test("the fields of a later protocol are kept", () => {
  // A deferral, as field 4, and a state with a field 9 of its own.
  const reply = decodeMessage("ReadReply", Buffer.from("0a050a01c0480722020801", "hex"), true);
  expect(Buffer.from(encodeMessage("ReadReply", { ...reply })).toString("hex")).toBe("0a050a01c0480722020801");
});

// What is forwarded differs from what came only by max_disruption.
import fc from "fast-check";
import { expect, test } from "vitest";
import { putCap, takeCap, takeStoredCap } from "../../src/terraform/dropin/cap.ts";
import { decodeMessage, encodeMessage } from "../../src/terraform/wire/protobuf.ts";
import { unwire } from "./engine.ts";

test("the cap leaves stored JSON wherever it stands, and a label of that name stays", () => {
  const decoys = [{ max_disruption: "live" }, '"max_disruption":"live",', "max_disruption", "\\", "}", [{}], 1];
  const entries = fc.uniqueArray(fc.tuple(fc.constantFrom("a", "b", "c"), fc.constantFrom(...decoys)), {
    selector: ([key]) => key,
  });
  const caps = fc.constantFrom(null, "restart", undefined);
  fc.assert(
    fc.property(entries, fc.nat(3), caps, fc.nat(2), (others, place, cap, indent) => {
      const stored = Object.fromEntries([...others.slice(0, place), ["max_disruption", cap], ...others.slice(place)]);
      const taken = takeStoredCap({ json: Buffer.from(JSON.stringify(stored, null, indent)) });
      expect([JSON.parse(taken.rest.json.toString()), taken.cap]).toEqual([Object.fromEntries(others), cap ?? null]);
    }),
  );
});

test("a large integer and the facts of an unknown value keep their bytes", () => {
  const body = "a161cfffffffffffffffffa162c7030c8101c2";
  const capped = putCap({ msgpack: Buffer.from(`82${body}`, "hex") }, "live");
  expect(unwire(capped)).toMatchObject({ a: "18446744073709551615", max_disruption: "live" });
  const { rest, cap } = takeCap(capped);
  expect([Buffer.from(rest.msgpack).toString("hex"), cap]).toEqual([`df00000002${body}`, "live"]);
});

test("the fields of a later protocol are kept", () => {
  // A deferral, as field 4, and a state with a field 9 of its own.
  const reply = decodeMessage("ReadReply", Buffer.from("0a050a01c0480722020801", "hex"), true);
  expect(Buffer.from(encodeMessage("ReadReply", { ...reply })).toString("hex")).toBe("0a050a01c0480722020801");
});

import { expect, test } from "vitest";
import { encodeIdentity, identitySchemasReply, importIdOf } from "../../src/terraform/identity.ts";
import { unwire, widget, wire } from "./sample.ts";

const shelved = {
  ...widget,
  type: "sample_shelved",
  identityVersion: 2,
  importIds: ["rooms/{room}/shelves/{shelf}/widgets/{name}", "{shelf}/{name}", "{name}"],
};
const idOf = (identity, defaults = {}) => importIdOf(shelved, { data: wire(identity) }, defaults);

test("only a resource that declares an identity has one, made of the parts of its import id", () => {
  const { schemas } = identitySchemasReply([widget, shelved]);
  expect([...schemas.keys()]).toEqual([shelved.type]);
  expect(schemas.get(shelved.type)).toMatchObject({
    version: 2,
    attributes: [
      { name: "room", requiredForImport: false, optionalForImport: true },
      { name: "shelf", requiredForImport: false, optionalForImport: true },
      { name: "name", requiredForImport: true, optionalForImport: false },
    ],
  });
  const state = { room: "r", shelf: "s", name: "a", size: 1 };
  expect(unwire(encodeIdentity(shelved, state).data)).toEqual({ room: "r", shelf: "s", name: "a" });
  expect(encodeIdentity(widget, state)).toBeUndefined();
  expect(encodeIdentity(shelved, null)).toBeUndefined();
});

test("an identity to import is completed from the provider's settings, or refused by the missing part's name", () => {
  const identity = { room: "r", shelf: null, name: "a" };
  expect(idOf(identity, { room: "other", shelf: "s" })).toBe("rooms/r/shelves/s/widgets/a");
  expect(() => idOf(identity)).toThrow(
    expect.objectContaining({ message: expect.stringContaining("Set shelf in the identity or in the provider block") }),
  );
});

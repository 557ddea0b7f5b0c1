import { expect, test } from "vitest";
import { openEngine, urnOf } from "../pulumi/engine.ts";
import { addGroup, FAMILY } from "./parts.ts";

const urn = urnOf("compute:InstanceTemplate");
const inputs = (more: object) => ({
  machineType: "e2-small",
  disks: [{ sourceImage: FAMILY }],
  networkInterfaces: [{ network: "default" }],
  ...more,
});

async function editInUse(before: object, after = before) {
  const { create, change, emulator } = await openEngine({ maxDisruption: "live" });
  const held = await create(inputs(before), { urn });
  addGroup(emulator, held.id);
  return change(held, inputs({ ...after, machineType: "e2-medium" }), { urn });
}

test.for([
  [{}, {}],
  [{ namePrefix: "web-" }, { namePrefix: "web-" }],
  [{ name: "one" }, { name: "two" }],
])(
  "a template in use is replaced by one that is created first, if that gets another name: %j",
  async ([before, after]) => {
    const { deleteFirst, changes } = await editInUse(before, after);
    expect(deleteFirst).toBe(false);
    expect(changes).toContainEqual(expect.objectContaining({ path: "machineType", replaces: true }));
  },
);

test("under the same name, the preview fails", async () => {
  await expect(editInUse({ name: "web" })).rejects.toThrow('cannot be replaced while group "fleet"');
});

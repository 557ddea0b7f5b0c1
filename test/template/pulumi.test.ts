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
  const { create, change, emulator, said } = await openEngine({ maxDisruption: "live" });
  const held = await create(inputs(before), { urn });
  addGroup(emulator, held.id);
  return { ...(await change(held, inputs({ ...after, machineType: "e2-medium" }), { urn })), said };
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

test("under the same name, the preview warns of a group that is not the program's", async () => {
  const { said } = await editInUse({ name: "web" });
  expect(said("warning").join()).toContain('Unless this plan deletes or replaces group "fleet"');
});

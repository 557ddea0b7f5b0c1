// The engine deletes a group's neighbours before it plans the group's update for the second time.
import { join } from "node:path";
import { expect } from "vitest";
import { installInto, scratch } from "../../dropin/mirror.ts";
import { INCUMBENT, program, ref, succeeded, test } from "../../support/index.ts";
import { initFrom } from "../dropin/project.ts";
import { GROUP, group, MEMBER, template, vmsOf } from "./parts.ts";

const mirror = join(scratch(), "mirror");

const groups = (description: string) => ({
  ...template("web"),
  ...Object.fromEntries(
    ["scaled", "kept"].map((name) => [
      `${GROUP}.${name}`,
      { ...group("web")[`${GROUP}.web`], name, base_instance_name: name, description, update_policy: undefined },
    ]),
  ),
});

const NEIGHBOURS = {
  "google_compute_autoscaler.scaled": {
    name: "scaled",
    target: ref(`${GROUP}.scaled`, "id"),
    autoscaling_policy: { min_replicas: 3, max_replicas: 5 },
  },
  [`${MEMBER}.kept`]: {
    name: "kept-one",
    instance_group_manager: ref(`${GROUP}.kept`, "name"),
    remove_instance_on_destroy: true,
    preserved_state: { metadata: { role: "db" } },
  },
};

test("a size that the plan let stand outlasts the apply that deletes the reason for it", async ({ open }) => {
  await installInto(mirror, await program("terraform-provider-google"));
  const workspace = await open({ engine: "terraform", providers: INCUMBENT });
  const sizes = async () => {
    await workspace.emulator.idle();
    return ["scaled", "kept"].map((name) => vmsOf(workspace.emulator, name).length);
  };
  await initFrom(workspace, mirror);
  await workspace.converge({ ...groups("old"), ...NEIGHBOURS });
  expect(await sizes()).toEqual([3, 2]);

  await workspace.converge(groups("new"));
  expect(await sizes()).toEqual([3, 1]);
  succeeded(await workspace.apply());
  expect(await sizes()).toEqual([1, 1]);
});

// With user_project_override and no billing_project, each object's own project pays for every request about it.
import { expect } from "vitest";
import { PROJECT, test } from "../../support/index.ts";
import { booting, names, web } from "./parts.ts";

const provider = { user_project_override: true };
const payers = ({ calls }) => [...new Set(calls.map(({ headers }) => headers["x-goog-user-project"]))];

test.concurrent("the VM's project pays for the look-up of a public image", async ({ workspace }) => {
  const { emulator } = workspace;
  const from = (image) => ({ provider, ...web({ project: "shop", ...booting({ image }) }) });
  await workspace.converge(from("debian-cloud/debian-12"));
  expect(names(await workspace.converge(from("debian-11")))).toEqual(["delete", "insert"]);
  expect(emulator.calls.filter(({ path }) => path.includes("/debian-cloud/"))).not.toEqual([]);
  expect(payers(emulator)).toEqual(["shop"]);
});

test.concurrent("the provider's project pays for a data source in a public project", async ({ workspace }) => {
  const image = { project: "debian-cloud", family: "debian-12" };
  await workspace.write({ provider, "data.google_compute_image.os": image }).expectEmptyPlan();
  expect(payers(workspace.emulator)).toEqual([PROJECT]);
});

test.concurrent("a replacement fails its plan if the new project cannot be billed", async ({ workspace }) => {
  const { emulator } = workspace;
  await workspace.converge({ provider, ...web() });
  const message = "Caller does not have required permission to use project shop.";
  const effect = { status: 403, reason: "USER_PROJECT_DENIED", message };
  for (const target of ["moved", "debian-12"]) emulator.inject({ target, effect, times: Infinity });
  const { plan, calls } = await workspace.write({ provider, ...web({ project: "shop", name: "moved" }) }).apply();
  expect(calls).toEqual([]);
  expect(plan.errors).toMatchObject([{ detail: expect.stringContaining(message) }]);
});

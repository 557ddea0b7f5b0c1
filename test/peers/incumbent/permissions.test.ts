// The permissions page marks what the incumbent does without. Here it creates, changes and destroys every type.
import { expect } from "vitest";
import { COMMON, GROUPS, permissionsOf } from "../../../scripts/reference/permission-list.ts";
import { mapValues } from "../../../src/core/value.ts";
import { main } from "../../cluster/clusters.ts";
import { permissionFor } from "../../permissions/needs.ts";
import { type Config, INCUMBENT, succeeded, test } from "../../support/index.ts";
import { AFTER, BEFORE, surroundEdits } from "./configs/edited.ts";
import { FROM_TEMPLATE, OVERRIDES } from "./configs/from-template.ts";
import { EVERYTHING } from "./configs/index.ts";
import { surround } from "./configs/surroundings.ts";
import { UPDATED } from "./configs/updated.ts";
import { WIDE } from "./estate.ts";

const TYPES = GROUPS.filter((group) => group !== COMMON);
const FULL = "google_compute_instance.full";
/** The incumbent never settles on its monitoring unit, and fails to stop a VM with local SSDs to set that. */
const SETTLING = { [FULL]: { ...EVERYTHING[FULL], advanced_machine_features: undefined } };
const COPY = {
  [`${FROM_TEMPLATE}.bare`]: { ...OVERRIDES[`${FROM_TEMPLATE}.bare`], name: "from-template" },
  "google_compute_instance_template.bare": OVERRIDES["google_compute_instance_template.bare"],
};
const cluster = (team: string) => main({ name: "own", initial_node_count: 1, resource_labels: { team } });
/** The incumbent reads, updates and deletes a VM from a template with the code of a plain one. */
const sendersFor = (group: string) => (group === FROM_TEMPLATE ? [group, "google_compute_instance"] : [group]);
const aliasOf = (type: string) => type.replace(".", "_");

/** Each type has a provider block of its own, whose `request_reason` names the type in every request. */
const PROVIDERS = TYPES.map((type) => ({
  ...EVERYTHING.provider,
  alias: aliasOf(type),
  request_reason: type,
  poll_interval: "250ms",
}));

const byType = ({ provider: _, ...objects }: Config): Config =>
  mapValues(objects, (body, address) => ({ ...body, provider: `google.${aliasOf(address.replace(/\.[^.]+$/, ""))}` }));

test("the marked permissions are those that none of the incumbent's requests needs", async ({ open }) => {
  const workspace = await open({ engine: "terraform", providers: INCUMBENT, env: WIDE });
  const { emulator } = workspace;
  surround(emulator);
  surroundEdits(emulator);
  workspace.writeFiles({ "aliases.tf.json": JSON.stringify({ provider: { google: PROVIDERS } }) });
  await workspace.converge(byType({ ...EVERYTHING, ...BEFORE, ...SETTLING, ...COPY, ...cluster("a") }));
  await workspace.converge(byType({ ...UPDATED, ...AFTER, ...SETTLING, ...cluster("b") }));
  succeeded(await workspace.destroy());

  const needs = (group: string, permission: string) =>
    emulator.calls.some(
      (call) =>
        (group === COMMON || sendersFor(group).includes(call.headers["x-goog-request-reason"])) &&
        permissionFor(call) === permission,
    );
  const wrong = GROUPS.flatMap((group) =>
    permissionsOf(group)
      .filter(({ name, isExtra }) => isExtra === needs(group, name))
      .map(({ name, isExtra }) => `${group} ${isExtra ? "needs" : "does without"} ${name}`),
  );
  expect(wrong).toEqual([]);
});

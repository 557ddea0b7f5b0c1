// Each fault at each request of a managed group's life.
import assert from "node:assert/strict";
import { test } from "vitest";
import { GROUP, on, REGIONAL, templateAt, web } from "../group/parts.ts";
import type { Body } from "../support/index.ts";
import { recipeOf } from "./faults.ts";
import { type Recovery, sweepRecovery } from "./recovery.ts";

const ROLLING = { target_size: 1, update_policy: { type: "PROACTIVE", minimal_action: "REPLACE" } };
const EDITED = { ...ROLLING, version: [on("two")], named_port: [{ name: "http", port: 80 }] };

const changesOf = (address: string) => {
  const config = (body: Body | null) => (body ? web(body, address) : {});
  const change = (from: Body | null, to: Body | null, calls: string) => ({
    address,
    from: config(from),
    to: config(to),
    calls,
  });
  return [
    [`create ${address}, and wait`, change(null, { ...ROLLING, wait_for_instances: true }, "insert")],
    [`roll ${address}`, change(ROLLING, EDITED, "setNamedPorts patch")],
    [`replace ${address}`, change(ROLLING, { ...ROLLING, base_instance_name: "next" }, "delete insert")],
  ] as const;
};
const CHANGES = [...changesOf(GROUP), ...changesOf(REGIONAL).slice(0, process.env.STEADY_SOAK ? undefined : 1)];

const seed: Recovery["seed"] = ({ emulator, project }) => {
  for (const name of ["one", "two"]) emulator.add(templateAt(name, project));
};

test.for(CHANGES)("%s", ([title, change]) =>
  sweepRecovery(title, {
    ...change,
    seed,
    // How often a wait has to look differs from run to run.
    mayMiss: ({ call }) => change.to[change.address].wait_for_instances && !call.mutating,
    expecting:
      (site, { name }) =>
      () => {
        const { emulator } = site;
        const { id, instance_group_manager_id: number } = site.direct.state(change.address);
        assert.equal(emulator.get(id).id, number, "the state holds another group");
        assert.equal(emulator.get(id).status.versionTarget.isReached, true);
        const made = emulator.mutations().filter((call) => call.name === "insert" && call.status === 200);
        if (recipeOf(name).ends && !recipeOf(name).effect?.failOperation)
          assert.ok(new Set(made.map(({ query }) => query.requestId)).size <= 1, "the group was made twice");
      },
  }),
);

// Each fault at each request of a template's life.
import assert from "node:assert/strict";
import { test } from "vitest";
import type { Body, Config } from "../support/index.ts";
import { TEMPLATE, template } from "../template/parts.ts";
import { type Recovery, sweepRecovery } from "./recovery.ts";

const web = (more?: Body): Config => ({ [TEMPLATE]: template(more) });
const PREFIXED = { name_prefix: "web-" };

const CHANGES = {
  "create a template under a generated name": { from: {}, to: web(PREFIXED), calls: "insert" },
  "replace a template": { from: web(), to: web({ tags: ["new"] }), calls: "delete insert" },
};

const expecting: Recovery["expecting"] = (site) => () =>
  assert.deepEqual(
    site.emulator.list(`projects/${site.project}/global/instanceTemplates`).map(({ id }) => id),
    [site.direct.state(TEMPLATE).numeric_id],
    "a template is orphaned or doubled",
  );

// Without the journal a generated name cannot be found again.
const tries = ({ elsewhere }) => !elsewhere;

test.for(Object.entries(CHANGES))("%s", ([title, change]) => sweepRecovery(title, { ...change, tries, expecting }));

// How `explain` joins a group to its templates. The peers compare its verdicts with what the VMs suffer.
import { expect, test } from "vitest";
import { asPlainText } from "../../src/explain/format/text.ts";
import { MARKED, planOf, reportOn, STEADY, update, VM } from "./plans.ts";

const [TEMPLATE, GROUP] = ["google_compute_instance_template", "google_compute_instance_group_manager"];
const linkOf = (name: string) => `https://www.googleapis.com/compute/v1/projects/p/global/instanceTemplates/${name}`;
const BODY = { machine_type: "e2-small", disk: [{ source_image: "projects/p/global/images/a" }], project: "p" };
const GENTLE = { type: "PROACTIVE", minimal_action: "REFRESH", max_surge_fixed: 0, max_unavailable_fixed: 1 };
const SMALLER = { machine_type: "e2-micro" };
const NEW_IMAGE = { disk: [{ source_image: "projects/p/global/images/b" }] };

function placed(address: string, type: string) {
  const [, module_address, name] = /^(?:(module\..*)\.)?google_\w+\.(\w+)/.exec(address) ?? [];
  return { address, type, name, module_address };
}

/** The replacement of the template that is called `name` now. */
const replaced = (address: string, name: string, edits: object, change = {}, rest = {}) =>
  update(
    { ...edits, name: undefined, self_link: undefined },
    {
      actions: ["create", "delete"],
      before: { ...BODY, name, self_link: linkOf(name) },
      after_unknown: { name: true, self_link: true },
      ...MARKED,
      ...change,
    },
    { ...placed(address, TEMPLATE), ...rest },
  );

/** A group whose link to the template `name` becomes unknown. */
function following(address: string, name: string, { policy = {}, state = {}, change = {} } = {}) {
  const version = [{ instance_template: linkOf(name) }];
  const before = {
    name: `of-${name}`,
    project: "p",
    zone: "z-a",
    target_size: 7,
    version,
    update_policy: [{ ...GENTLE, ...policy }],
    ...state,
  };
  const after_unknown = { version: [{ instance_template: true }] };
  return update({ version: [{}] }, { before, after_unknown, ...MARKED, ...change }, placed(address, GROUP));
}

const refer = (...references: string[]) => ({ references });
const groupBlock = (...references: string[]) => ({
  address: `${GROUP}.g`,
  expressions: { version: [{ instance_template: refer(...references) }] },
});
const templateBlocks = (...names: string[]) => names.map((name) => ({ address: `${TEMPLATE}.${name}` }));
const toTemplate = (name: string) => [`${TEMPLATE}.${name}.id`, `${TEMPLATE}.${name}`];
const report = (root_module: object, ...changes) => reportOn({ ...planOf(...changes), configuration: { root_module } });
const entryAt = (address: string, root: object, ...changes) =>
  report(root, ...changes).changes.find((one) => one.address === address);
const [A, B, G] = [`${TEMPLATE}.a`, `${TEMPLATE}.b`, `${GROUP}.g`];
const DIRECT = { resources: [groupBlock(...toTemplate("a"))] };

test.each([
  ["hashicorp/google", {}],
  ["steady", STEADY],
])("a template of %s passes a gate of live, and the roll that it starts does not", (judged_as, provider) => {
  const plan = planOf(replaced(A, "a", SMALLER, {}, provider), following(G, "a"));
  const { changes } = reportOn({ ...plan, configuration: { root_module: DIRECT } }, "live");
  expect(changes).toMatchObject([
    { address: G, level: "restart", exceeds_max: true, causes: ["version[0].instance_template"] },
    { address: A, level: "live", exceeds_max: false, judged_as, fails: [] },
  ]);
  expect(changes[0].notes.slice(0, 2)).toEqual([
    "7 VMs will be restarted, 1 at a time.",
    "The templates differ in machine_type.",
  ]);
});

test("the link is followed through one module's output and another's variable", () => {
  const maker = { module: { outputs: { link: { expression: refer(...toTemplate("a")) } } } };
  const mig = {
    expressions: { template: refer("module.two.link", "module.two") },
    module: { resources: [groupBlock("var.template")] },
  };
  const root = { module_calls: { one: maker, two: maker, mig } };
  const changes = [replaced(`module.one.${A}`, "a", SMALLER), replaced(`module.two.${A}`, "b", NEW_IMAGE)];
  // The group leaves the first module's template for the second's, although both are replaced.
  expect(entryAt(`module.mig.${G}`, root, ...changes, following(`module.mig.${G}`, "a")).notes[0]).toMatch(
    /will be replaced/,
  );
  mig.expressions.template = refer("module.one.link", "module.one");
  expect(entryAt(`module.mig.${G}`, root, ...changes, following(`module.mig.${G}`, "a")).level).toBe("restart");
});

test("each of many groups is joined to its own instance of one template block", () => {
  const keys = Array.from({ length: 100 }, (_, index) => index);
  const changes = keys.flatMap((key) => [
    replaced(`${A}["k.${key}"]`, `t${key}`, key % 2 ? SMALLER : NEW_IMAGE),
    following(`${G}["k.${key}"]`, `t${key}`),
  ]);
  const { totals } = report({ resources: [groupBlock(A, "each.key")] }, ...changes);
  expect(totals.levels).toEqual({ live: 100, interrupt: 0, restart: 50, replace: 50 });
});

test("a local is seen through only if one template can be meant", () => {
  const root = { resources: [groupBlock("local.link"), ...templateBlocks("a", "b")] };
  const changes = [replaced(A, "a", SMALLER), following(G, "a")];
  expect(entryAt(G, root, ...changes).level).toBe("restart");
  const { level, notes } = entryAt(G, root, ...changes, replaced(B, "b", NEW_IMAGE));
  expect([level, notes.join(" ")]).toEqual([
    "replace",
    expect.stringMatching(/may be replaced.*cannot be known.*from REFRESH to REPLACE/),
  ]);
});

test.each([
  [{ type: "OPPORTUNISTIC" }, "live"],
  [{ most_disruptive_allowed_action: "REFRESH" }, "interrupt"],
  [{ most_disruptive_allowed_action: "RESTART" }, "restart"],
  [{ minimal_action: "NEWER" }, "replace"],
])("without the template's contents, the policy %o bounds the level at %s", (policy, level) => {
  expect(entryAt(G, {}, following(G, "a", { policy })).level).toBe(level);
});

test("a policy that is not known until apply counts as the worst", () => {
  const change = { after_unknown: { version: [{ instance_template: true }], update_policy: true } };
  const group = following(G, "a", { policy: { type: "OPPORTUNISTIC" }, change });
  expect(entryAt(G, DIRECT, replaced(A, "a", { labels: { a: "1" } }), group).level).toBe("replace");
});

test("a health check and spare VMs silence the two warnings", () => {
  const notesOf = (state: object) =>
    entryAt(G, DIRECT, replaced(A, "a", SMALLER), following(G, "a", { state })).notes.join(" ");
  expect(notesOf({ target_size: 1 })).toMatch(/whole group may be down.*no health check/);
  expect(notesOf({ auto_healing_policies: [{ health_check: "web" }] })).not.toMatch(/whole group|health check/);
});

test("a template that is deleted before its group lets go is expected to fail, with the remedy", () => {
  const first = replaced(A, "a", SMALLER, { actions: ["delete", "create"] });
  expect(entryAt(A, DIRECT, first, following(G, "a")).fails).toEqual([
    expect.stringMatching(/group_manager.g uses this template.*name_prefix.*create_before_destroy/),
  ]);
  expect(entryAt(A, DIRECT, first).fails).toEqual([]);
  expect(entryAt(A, DIRECT, first, following(G, "a", { change: { actions: ["delete"], after: null } })).fails).toEqual(
    [],
  );
});

test("a template that is made again unchanged, as for a provider's label, disturbs no VM under REFRESH", () => {
  const notesOf = (edits: object) => entryAt(G, DIRECT, replaced(A, "a", edits), following(G, "a"));
  expect(notesOf({})).toMatchObject({
    level: "live",
    notes: expect.arrayContaining([expect.stringMatching(/gives the same VM/)]),
  });
  expect(notesOf({ effective_labels: { team: "a" } })).toMatchObject({
    level: "live",
    notes: expect.arrayContaining(["The templates differ in labels."]),
  });
});

test.each([
  ["a new machine type", SMALLER, undefined, /differ in machine_type/],
  ["a template that is made again unchanged", {}, undefined, /gives the same VM/],
  ["a link to the beta", {}, linkOf("a").replace("/v1/", "/beta/"), /same template/],
])("a VM from a template is replaced for %s, and the entry says what really differs", (_, edits, link, note) => {
  const type = "google_compute_instance_from_template";
  const change = {
    actions: ["delete", "create"],
    before: { ...VM, source_instance_template: linkOf("a") },
    after_unknown: { source_instance_template: !link },
    replace_paths: [["source_instance_template"]],
  };
  const vm = update({ source_instance_template: link }, change, placed(`${type}.vm`, type));
  const root = {
    resources: [{ address: `${type}.vm`, expressions: { source_instance_template: refer(...toTemplate("a")) } }],
  };
  const { level, notes } = entryAt(`${type}.vm`, root, replaced(A, "a", edits), vm);
  expect([level, notes.join(" ")]).toEqual(["replace", expect.stringMatching(note)]);
});

test("no value of a template reaches the entry of its group", () => {
  const edits = { metadata: { pin: "1234" }, disk: [...BODY.disk, { device_name: "vault" }] };
  const shown = report(
    DIRECT,
    replaced(A, "a", edits, { after_sensitive: { metadata: true, disk: true } }),
    following(G, "a"),
  );
  expect(asPlainText(shown, false)).toMatch(/differ in disk, metadata/);
  expect(JSON.stringify(shown)).not.toMatch(/1234|vault|pin/);
});

test("an empty target_size beside a canary, whose diff never ends, moves no VM", () => {
  const canary = { instance_template: linkOf("b"), target_size: [{ fixed: 2, percent: 0 }] };
  const versions = (target_size: object[]) => [{ instance_template: linkOf("a"), target_size }, canary];
  const change = { after_unknown: {} };
  const group = following(G, "a", { policy: { minimal_action: "REPLACE" }, state: { version: versions([]) }, change });
  group.change.after.version = versions([{ fixed: null, percent: null }]);
  expect(entryAt(G, {}, group)).toMatchObject({ level: "live", notes: [] });
});

// A VM's state between Steady and the releases on both sides of 7.42, which gave VMs an identity. The older one is the
// real 7.33.0. The newer one is the stand-in, and its state is that of 7.33.0 with an identity added.
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { buildStandIn, HOSTS, packageIn, scratch } from "../../dropin/mirror.ts";
import { currentRelease } from "../../dropin/releases.ts";
import { VM, vm } from "../../scenarios/parts.ts";
import { BOTH, INCUMBENT, PROJECT, STEADY, succeeded, test, Workspace, ZONE } from "../../support/index.ts";
import { linkPackages, SOURCES, steadyPackage } from "../../support/providers.ts";
import { run } from "./estate.ts";

const IDENTITY = { name: "web", project: PROJECT, zone: ZONE };
const MARKED = { identity: IDENTITY, identity_schema_version: 1 };
const UNMARKED = { identity: undefined, identity_schema_version: 0 };
const REFUSAL = [{ summary: "Resource instance managed by newer provider version" }];
const config = (changes = {}) => ({ [VM]: vm("web", changes) });

const root = scratch();
const NEWER = { source: SOURCES.incumbent, version: "8.2.0", mirror: join(root, "mirror") };
let original: Workspace;
beforeAll(async () => {
  const folder = packageIn(NEWER.mirror, "google", NEWER.version, HOSTS.terraform);
  const standIn = await buildStandIn(root);
  mkdirSync(folder, { recursive: true });
  cpSync(standIn("google", NEWER.version, currentRelease()), join(folder, "terraform-provider-google"));
  original = await Workspace.create({ engine: "terraform", providers: INCUMBENT });
  await original.converge(config());
});
afterAll(() => original?.close());

function markOf(workspace: Workspace, address = VM) {
  const { identity, identity_schema_version } = workspace.instances()[address];
  return { identity, identity_schema_version };
}

function editState(workspace: Workspace, edit: (instance) => void): Workspace {
  const state = JSON.parse(readFileSync(join(workspace.dir, "terraform.tfstate"), "utf8"));
  edit(state.resources[0].instances[0]);
  return workspace.writeFiles({ "terraform.tfstate": JSON.stringify(state) });
}

/** A server for the `http` backend. */
async function remoteState(initial: string) {
  const server = createServer(async (request, response) => {
    if (request.method === "POST") remote.text = await text(request);
    response.end(remote.text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const remote = { text: initial, block: `terraform {\n backend "http" { address = "${address}" }\n}` };
  return remote;
}

const replaceProvider = (workspace: Workspace, from: string, to: string) =>
  run(workspace, "state", "replace-provider", "-auto-approve", from, to);

async function expectQuietApply(workspace: Workspace, mark: object) {
  expect((await workspace.converge()).plan.actions).toEqual({});
  expect(markOf(workspace)).toEqual(mark);
  expect(workspace.instances()[VM].provider).toContain(SOURCES.steady);
}

describe("beside 7.33.0", () => {
  test("a VM moves over and back by its provider argument", async () => {
    const workspace = await original.copy({ providers: BOTH });
    await expectQuietApply(workspace.write(config({ provider: "steady" })), UNMARKED);
    await workspace.write(config()).expectEmptyPlan();
  });

  test("it moves over and back by the source, after the lock file has dropped hashicorp/google", async () => {
    const workspace = (await original.copy()).writeFiles({ ".terraform.lock.hcl": null });
    await run(workspace.use(STEADY), "init");
    await expectQuietApply(workspace, UNMARKED);
    await run(workspace, "init");
    expect(readFileSync(join(workspace.dir, ".terraform.lock.hcl"), "utf8")).not.toContain("hashicorp/google");
    await expectQuietApply(workspace, UNMARKED);
    await run(workspace.use(INCUMBENT), "init");
    await workspace.expectEmptyPlan();
  });

  test("it moves over and back by replace-provider, with a saved plan applied elsewhere", async () => {
    const planner = await original.copy({ providers: STEADY, incumbent: false });
    await replaceProvider(planner, SOURCES.incumbent, SOURCES.steady);
    const applier = await planner.copy();
    succeeded(await applier.applyPlan(await planner.plan()));
    const back = await applier.copy({ providers: INCUMBENT, incumbent: true });
    await replaceProvider(back, SOURCES.steady, SOURCES.incumbent);
    await back.expectEmptyPlan();
  });

  test("remote state is marked only once the lock file drops it, and goes back when the mark is deleted", async () => {
    const workspace = await original.copy({ providers: { google: "steady", previous: "incumbent" } });
    const remote = await remoteState(readFileSync(join(workspace.dir, "terraform.tfstate"), "utf8"));
    const stored = (state = JSON.parse(remote.text)) => state.resources[0].instances[0];
    workspace.writeFiles({ "backend.tf": remote.block, "terraform.tfstate": null, ".terraform.lock.hcl": null });
    for (const version of [0, 1]) {
      await run(workspace, "init");
      expect(await run(workspace, "apply", "-auto-approve")).toContain("No changes.");
      expect(stored().identity_schema_version).toBe(version);
      workspace.use(STEADY);
    }

    await run(workspace.use(INCUMBENT), "init");
    expect((await workspace.plan()).errors).toMatchObject(REFUSAL);
    const state = JSON.parse(await run(workspace, "state", "pull"));
    delete stored(state).identity;
    delete stored(state).identity_schema_version;
    workspace.writeFiles({ "unmarked.json": JSON.stringify({ ...state, serial: state.serial + 1 }) });
    await run(workspace, "state", "push", "unmarked.json");
    await workspace.expectEmptyPlan();
  });
});

describe("with an identity", () => {
  async function newer() {
    const workspace = await original.copy({ providers: BOTH });
    linkPackages(workspace.dir, [steadyPackage(), NEWER]);
    return editState(workspace, (instance) => Object.assign(instance, MARKED));
  }

  test("a VM plans empty, keeps it through an update, and opens under the newer release again", async () => {
    const workspace = await newer();
    await expectQuietApply(workspace.write(config({ provider: "steady" })), MARKED);
    await workspace.converge(config({ provider: "steady", allow_stopping_for_update: true }));
    await run(workspace.write(config()), "apply", "-refresh-only", "-auto-approve");
    expect(markOf(workspace)).toEqual(MARKED);
    expect(workspace.instances()[VM].provider).toContain(SOURCES.incumbent);
  });

  test("it needs no hashicorp/google in the lock file", async () => {
    const workspace = await (await newer()).copy({ providers: STEADY, incumbent: false });
    await replaceProvider(workspace, SOURCES.incumbent, SOURCES.steady);
    await expectQuietApply(workspace, MARKED);
    await expectQuietApply(await workspace.copy({ incumbent: true }), MARKED);
    const { output } = await workspace.run(["plan", "-no-color"], { STEADY_VM_IDENTITY: "maybe" });
    expect(output).toMatch(/Invalid\s+value\s+for\s+STEADY_VM_IDENTITY/);
  });

  test("it is kept by a moved block, and taken by an import block", async () => {
    const workspace = await newer();
    const [other, moved] = [
      "google_compute_instance.other",
      `moved {\n from = ${VM}\n to = google_compute_instance.other\n}`,
    ];
    await workspace.writeFiles({ "more.tf": moved }).converge({ [other]: vm("web", { provider: "steady" }) });
    expect(markOf(workspace, other)).toEqual(MARKED);

    const imported = `import {\n to = ${other}\n provider = steady\n identity = { name = "web" }\n}`;
    expect((await workspace.writeFiles({ "more.tf": imported, "terraform.tfstate": null }).converge()).calls).toEqual(
      [],
    );
    expect(markOf(workspace, other)).toEqual(MARKED);
  });
});

test.for([
  ["terraform", [{ detail: expect.stringContaining("These have a value: turbo.") }]],
  ["tofu", []],
] as const)(
  "%s hides an attribute that Steady lacks, except for Terraform's moved blocks",
  async ([engine, warnings]) => {
    const workspace = await original.copy({ providers: BOTH, engine });
    editState(workspace, ({ attributes }) => Object.assign(attributes, { turbo: true }));
    expect(await workspace.write(config({ provider: "steady" })).expectEmptyPlan()).toEqual([]);

    workspace.writeFiles({ "moved.tf": `moved {\n from = ${VM}\n to = google_compute_instance.other\n}` });
    const plan = await workspace.write({ "google_compute_instance.other": vm("web", { provider: "steady" }) }).plan();
    expect(succeeded(plan).warnings).toMatchObject(warnings);
  },
);

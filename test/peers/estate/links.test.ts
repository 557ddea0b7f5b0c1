// What the config wants attached is attached when the apply ends, and a neighbour's safeguards count.
import { describe, expect } from "vitest";
import { BOTH, ref, test } from "../../support/index.ts";
import {
  addProvider,
  DATA,
  data,
  disksOf,
  ENGINES,
  expectRefusal,
  failed,
  holding,
  machine,
  NEW_HOST,
  reachable,
  region,
  WEB,
  warned,
  web,
  zone,
} from "./parts.ts";

const SSD = { type: "pd-ssd" };
const KEY = Buffer.alloc(32, 7).toString("base64");

describe.concurrent("a disk that is replaced", () => {
  test.for([
    ["id", "tofu", { labels: { team: "db" } }],
    ["id", "terraform", { machine_type: "e2-medium" }],
    ["name", "tofu", { machine_type: "e2-medium" }],
    ["name", "terraform", {}],
    ["self_link", "tofu", {}],
  ] as const)(
    "comes back to a VM that names it by %s under %s, beside the edit %j",
    async ([way, engine, edit], { open }) => {
      const workspace = await open({ engine });
      await workspace.converge({ ...data(), ...web(holding(way, { device_name: "store" })) });
      const { calls } = await workspace.converge({ ...data(SSD), ...web({ ...holding(way), ...edit }) });
      expect(workspace.emulator.get(`${zone}/instances/web`).disks).toMatchObject([
        { boot: true },
        { deviceName: "store" },
      ]);
      const beforeStart = calls.slice(
        0,
        calls.includes("instances.start web") ? calls.indexOf("instances.start web") : undefined,
      );
      expect(beforeStart).toContain("instances.attachDisk web");
      await workspace.expectEmptyPlan();
    },
  );

  test("comes back to a VM that only writes its name out", async ({ workspace }) => {
    await workspace.converge(data());
    const holder = web({ attached_disk: [{ source: "data" }] });
    await workspace.converge({ ...data(), ...holder });
    await workspace.converge({ ...data(SSD), ...holder });
    expect(disksOf(workspace)).toEqual(["data"]);
    await workspace.expectEmptyPlan();
  });

  test.for(["id", "name"])("is attached with its new key, by %s", async (way, { workspace }) => {
    await workspace.converge({ ...data(), ...web(holding(way)) });
    await workspace.converge({
      ...data({ disk_encryption_key: { raw_key: KEY } }),
      ...web(holding(way, { disk_encryption_key_raw: KEY })),
    });
    expect(disksOf(workspace)).toEqual(["data"]);
    await workspace.expectEmptyPlan();
  });

  test.for([{}, { labels: { team: "db" } }])(
    "by hashicorp/google comes back too, beside %j",
    async (edit, { open }) => {
      const workspace = await open({ providers: BOTH });
      await workspace.converge({ ...data(), ...web({ provider: "steady", ...holding("id") }) });
      await workspace.converge({ ...data(SSD), ...web({ provider: "steady", ...holding("id"), ...edit }) });
      expect(disksOf(workspace)).toEqual(["data"]);
    },
  );

  test.for(["id", "self_link", "name"])("obeys the cap of a VM that names it by %s", async (way, { workspace }) => {
    const holder = web({ ...holding(way), max_disruption: "live" });
    await workspace.converge({ ...data(), ...holder });
    const changed = { ...data(SSD), ...holder };
    await expectRefusal(workspace, changed, ['VM "web"', "the use of disk data", "STEADY_ALLOW=web=interrupt"]);
    workspace.env.STEADY_ALLOW = "web=interrupt";
    await workspace.converge(changed);
    expect(disksOf(workspace)).toEqual(["data"]);
  });

  test("obeys the cap of a VM under another provider configuration", async ({ workspace }) => {
    addProvider(workspace, { alias: "db", max_disruption: "live" });
    const holder = web({ ...holding("name"), provider: "google.db" });
    await workspace.converge({ ...data(), ...holder });
    await expectRefusal(workspace, { ...data(SSD), ...holder }, ['VM "web"', 'above max_disruption = "live"']);
  });
});

describe.concurrent("a boot disk with a resource of its own", () => {
  const root = (body) => data({ image: "debian-12", ...body });
  const booting = (way: string) => web({ boot_disk: { source: ref(DATA, way) } });

  test.for(ENGINES)("gets its snapshot although the VM has auto_delete, under %s", async (engine, { open }) => {
    const workspace = await open({ engine });
    await workspace.converge({ ...root({ create_snapshot_before_destroy: true }), ...booting("self_link") });
    const { id } = workspace.emulator.get(`${zone}/disks/data`);
    await workspace.converge({
      ...root({ create_snapshot_before_destroy: true, image: "debian-11" }),
      ...booting("self_link"),
    });
    expect(workspace.emulator.list(`${zone.replace(/zones.*/, "global")}/snapshots`)).toMatchObject([
      { sourceDiskId: id },
    ]);
    await workspace.expectEmptyPlan();
  });

  test.for([true, false])("survives its VM under PREVENT (attribution label: %s)", async (labelled, { workspace }) => {
    const kept = { provider: { add_terraform_attribution_label: labelled }, ...root({ deletion_policy: "PREVENT" }) };
    await workspace.converge(kept);
    await workspace.converge({ ...kept, ...booting("id") });
    const result = await workspace.converge(kept);
    expect(result.calls).toEqual(["instances.setDiskAutoDelete web", "instances.delete web"]);
    expect(warned(result)).toContain("Disk data has a resource of its own");
    expect(warned(result)).not.toContain("the boot disk");
    await workspace.expectEmptyPlan();
  });

  test("cannot be replaced under a VM that stays", async ({ workspace }) => {
    await workspace.converge({ ...root({}), ...booting("name") });
    await expectRefusal(workspace, { ...root(SSD), ...booting("name") }, ["boots from it", "by id or self_link"]);
  });
});

describe.concurrent("an attachment", () => {
  const attachment = (way = "id") => ({
    "google_compute_attached_disk.data": { instance: ref(WEB, way), disk: ref(DATA, way) },
  });

  test.for(ENGINES)(
    "can become the VM's own block, and is then the VM's to remove, under %s",
    async (engine, { open }) => {
      const workspace = await open({ engine });
      await workspace.converge({ ...data(), ...web(), ...attachment() });
      await workspace.converge({ ...data(), ...web(holding("id")) });
      expect(disksOf(workspace)).toEqual(["data"]);
      await workspace.expectEmptyPlan();
      expect((await workspace.converge({ ...data(), ...web() })).calls).toEqual(["instances.detachDisk web"]);
    },
  );

  test.for(ENGINES)(
    "is detached although its VM ignores changes to attached_disk, under %s",
    async (engine, { open }) => {
      const workspace = await open({ engine });
      const rest = { ...data(), ...web({ lifecycle: { ignore_changes: ["attached_disk"] } }) };
      await workspace.converge({ ...rest, ...attachment() });
      expect((await workspace.converge(rest)).calls).toEqual(["instances.detachDisk web"]);
    },
  );

  test("that names them by name outlives a new VM and a new disk", async ({ workspace }) => {
    await workspace.converge({ ...data(), ...web(), ...attachment("name") });
    await workspace.converge({ ...data(), ...web(NEW_HOST), ...attachment("name") });
    expect(disksOf(workspace)).toEqual(["data"]);
    await workspace.converge({ ...data(SSD), ...web(NEW_HOST), ...attachment("name") });
    expect(disksOf(workspace)).toEqual(["data"]);
    await workspace.expectEmptyPlan();
  });
});

describe.concurrent("a hand-over", () => {
  const held = (...disks: string[]) => ({ attached_disk: disks.map((source) => ({ source })) });
  const seed = ({ emulator }) => ["one", "two"].map((name) => emulator.add(`${zone}/disks/${name}`));

  test("of a disk waits for a slow giver, before the taker gives up its own", async ({ workspace, expect }) => {
    seed(workspace);
    await workspace.converge({ ...machine("giver", held("one")), ...machine("taker", held("two")) });
    const slow = workspace.emulator.inject({ method: "detachDisk", target: "giver", effect: "holdOperation" });
    const applying = workspace.converge({ ...machine("giver"), ...machine("taker", held("one")) });
    const { calls } = workspace.emulator;
    const detach = await slow.arrived;
    const looks = () => calls.slice(calls.indexOf(detach)).filter(({ target }) => target === "one").length;
    await expect.poll(looks, { timeout: 60_000 }).toBeGreaterThan(1);
    slow.release();
    expect((await applying).calls).toEqual([
      "instances.detachDisk giver",
      "instances.detachDisk taker",
      "instances.attachDisk taker",
    ]);
    expect(disksOf(workspace, "taker")).toEqual(["one"]);
  });

  test("works in both directions at once, for disks and IPs", async ({ workspace }) => {
    seed(workspace);
    const [first, second] = ["x", "y"].map((name) => workspace.emulator.add(`${region}/addresses/${name}`).address);
    await workspace.converge({
      ...machine("a", { ...held("one"), ...reachable(first) }),
      ...machine("b", { ...held("two"), ...reachable(second) }),
    });
    await workspace.converge({
      ...machine("a", { ...held("two"), ...reachable(second) }),
      ...machine("b", { ...held("one"), ...reachable(first) }),
    });
    expect([disksOf(workspace, "a"), disksOf(workspace, "b")]).toEqual([["two"], ["one"]]);
    await workspace.expectEmptyPlan();
  });

  test("that never comes fails the taker, which keeps what it has", async ({ workspace }) => {
    seed(workspace);
    await workspace.converge({ ...machine("keeper", held("one")), ...machine("taker", held("two")) });
    const impatient = machine("taker", { ...held("one"), timeouts: { update: "5s" } });
    const result = await workspace.write({ ...machine("keeper", held("one")), ...impatient }).apply();
    expect(failed(result)).toContain('VM "keeper" in us-central1-a has disk one');
    expect(result.calls).toEqual([]);
  });

  test.for(["update", "create"])(
    "names the holder if the time to %s runs out in a read",
    async (action, { direct }) => {
      seed(direct);
      const keeper = machine("keeper", held("one"));
      await direct.converge({ ...keeper, ...(action === "update" && machine("taker")) });
      const stuck = direct.emulator.inject({ method: "disks.get", nth: 20, effect: "holdAfter" });
      const impatient = machine("taker", { ...held("one"), timeouts: { [action]: "10s" } });
      const result = await direct.write({ ...keeper, ...impatient }).apply();
      expect(stuck.hits).toBe(1);
      stuck.release();
      expect(failed(result)).toMatch(/VM "keeper" in us-central1-a has disk one.*the time limit ran out/);
    },
  );

  test("lets a replacement take what another VM gives up in the same plan", async ({ workspace }) => {
    seed(workspace);
    await workspace.converge({ ...machine("giver", held("one")), ...machine("taker") });
    await workspace.converge({ ...machine("giver"), ...machine("taker", { ...NEW_HOST, ...held("one") }) });
    expect(disksOf(workspace, "taker")).toEqual(["one"]);
  });
});

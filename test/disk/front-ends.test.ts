// A write-only key under Pulumi and in drop-in mode. test/peers/estate/write-only.test.ts has the real engines.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { UNKNOWN } from "../../src/core/value.ts";
import { hashOfKey } from "../../src/parts/common/keys.ts";
import { secret } from "../../src/pulumi/secrets.ts";
import { shapeOf } from "../../src/terraform/dropin/shape.ts";
import * as dropIn from "../dropin/engine.ts";
import { buildStandIn, installInto, packageIn, scratch } from "../dropin/mirror.ts";
import { rawKey, zone } from "../properties/world.ts";
import { openEngine, urnOf } from "../pulumi/engine.ts";

const KEY = rawKey("a");
const root = scratch();

test("under Pulumi it is a secret input, and no output", async () => {
  const { create, change, refresh, emulator } = await openEngine();
  const urn = urnOf("compute:Disk", "data");
  const disk = (diskEncryptionKey) => ({ name: "data", diskEncryptionKey });
  const program = disk({ rawKeyWo: KEY, rawKeyWoVersion: "1" });
  const previewed = await create(program, { urn, preview: true });
  const held = await create(program, { urn });
  expect(held.inputs.diskEncryptionKey.rawKeyWo).toEqual(secret(KEY));
  expect(emulator.get(`${zone}/disks/data`).diskEncryptionKey.sha256).toBe(hashOfKey(KEY));
  expect((await change(held, program, { urn })).changed).toBe(false);

  const bump = await change(held, disk({ rawKeyWo: KEY, rawKeyWoVersion: "2" }), { urn });
  expect(bump.changes).toMatchObject([{ path: "diskEncryptionKey.rawKeyWoVersion", replaces: false }]);
  const bumped = await bump.update();
  expect(bumped.calls).toEqual([]);
  const outputs = [previewed, held, bumped, await refresh(bumped, urn)].map((one) => one.outputs);
  expect(JSON.stringify(outputs)).not.toContain(KEY);

  const rotation = await change(bumped, disk({ rawKeyWo: rawKey("b"), rawKeyWoVersion: "3" }), { urn });
  expect(rotation.changes).toMatchObject([{ replaces: true }]);
});

test("in drop-in mode Steady serves it if the upstream has it, and only to an engine that can take it", async () => {
  const mirror = join(root, "mirror");
  await installInto(mirror, (await buildStandIn(root))());
  const engine = await dropIn.openEngine(packageIn(mirror, "google"), root);
  onTestFinished(async () => void (await engine.close()));
  const typeName = "google_compute_disk";
  const body = (key) => ({ name: "data", disk_encryption_key: [{ raw_key_wo: key, raw_key_wo_version: "1" }] });
  const validate = async (key, abilities?) => {
    const config = dropIn.wire(dropIn.whole(shapeOf(engine.schema.resources.get(typeName).block), body(key)));
    return dropIn.summaries(await engine.call("ValidateResourceTypeConfig", { typeName, config, abilities }));
  };
  expect(await validate(KEY)).toEqual(["This engine cannot take disk_encryption_key.raw_key_wo"]);
  expect(await validate(UNKNOWN)).toEqual([]);
  expect(await validate(KEY, { writeOnly: true })).toEqual([]);

  const disk = engine.object(typeName);
  expect((await disk.plan(body(KEY))).value.disk_encryption_key[0].raw_key_wo).toBeNull();
  await disk.apply(body(KEY));
  expect(disk.state.disk_encryption_key).toMatchObject([{ raw_key_wo: null, sha256: hashOfKey(KEY) }]);
  expect(JSON.stringify(disk.privately())).not.toContain(KEY);
  expect(engine.forwarded()).toEqual([]);
});

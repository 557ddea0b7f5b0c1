import { describe, expect } from "vitest";
import type { Fields } from "../../src/core/declare/field.ts";
import { hashOfKey } from "../../src/parts/common/keys.ts";
import { resources } from "../../src/provider/catalogue.ts";
import { kmsKey, rawKey, wrappedKey, zone } from "../properties/world.ts";
import { unknown } from "../support/config.ts";
import { type Body, succeeded, test } from "../support/index.ts";

const DISK = "google_compute_disk.data";
const disk = (key: Body | undefined, more: Body = {}) => ({
  [DISK]: { name: "data", ...(key && { disk_encryption_key: key }), ...more },
});
const raw = (fill: string, version = "1") => ({ raw_key_wo: rawKey(fill), raw_key_wo_version: version });
const wrapped = (fill: string, version = "1") => ({
  rsa_encrypted_key_wo: wrappedKey(fill),
  rsa_encrypted_key_wo_version: version,
});
const said = (messages: { summary: string; detail: string }[]) =>
  messages.map(({ summary, detail }) => `${summary}\n${detail}`).join("\n");

test("every write-only field is sensitive, and none stands in a list", () => {
  const found = (fields: Fields, isListed: boolean): { sensitive?: boolean; isListed: boolean }[] =>
    Object.values(fields).flatMap(({ kind, writeOnly, sensitive }) => {
      if ("fields" in kind) return found(kind.fields, isListed || kind.shape === "blocks");
      return writeOnly ? [{ sensitive, isListed }] : [];
    });
  const all = resources.flatMap(({ fields }) => found(fields, false));
  expect(all).not.toEqual([]);
  expect(all.filter(({ sensitive, isListed }) => !sensitive || isListed)).toEqual([]);
});

test.for<[Body, string]>([
  [{ raw_key_wo: rawKey("a") }, "Missing disk_encryption_key.raw_key_wo_version"],
  [{ rsa_encrypted_key_wo_version: "1" }, "Missing disk_encryption_key.rsa_encrypted_key_wo"],
  [{ ...raw("a"), raw_key_wo: "short" }, "Invalid value for disk_encryption_key.raw_key_wo"],
  [{ ...raw("a"), raw_key: rawKey("a") }, "Conflicting arguments"],
  [{ ...raw("a"), ...wrapped("a") }, "Conflicting arguments"],
  [{ ...wrapped("a"), kms_key_self_link: kmsKey("a") }, "Conflicting arguments"],
])("a wrong key block is refused (%#)", async ([key, summary], { direct }) => {
  expect((await direct.write(disk(key)).plan()).errors.map((error) => error.summary)).toEqual([summary]);
});

test("a stored key becomes write-only without a call, and leaves the state", async ({ direct }) => {
  await direct.converge(disk({ raw_key: rawKey("a") }));
  const { plan, calls } = await direct.converge(disk(raw("a")));
  expect([plan.actions[DISK], calls]).toEqual(["update", []]);
  expect(direct.state(DISK).disk_encryption_key).toMatchObject({ raw_key_wo: null, sha256: hashOfKey(rawKey("a")) });
  expect(JSON.stringify([plan.details[DISK].planned, ...direct.stored])).not.toContain(rawKey("a"));
});

test("a version changes along with a call, and the disk stays", async ({ direct }) => {
  await direct.converge(disk(raw("a"), { size: 10 }));
  const { calls } = await direct.converge(disk(raw("a", "2"), { size: 20 }));
  expect(calls).toEqual(["disks.resize data"]);
  expect(JSON.stringify([...direct.stored])).not.toContain(rawKey("a"));
});

test("another key under the same version changes nothing, with a warning", async ({ direct }) => {
  await direct.converge(disk(raw("a")));
  expect(await direct.expectEmptyPlan()).toEqual([]);
  expect(said(await direct.write(disk(raw("b"))).expectEmptyPlan())).toContain("encrypted with another key");
});

test("an unknown key is a change only under a new version", async ({ direct }) => {
  await direct.converge(disk(raw("a")));
  const open = (version: string) => disk({ raw_key_wo: unknown(rawKey("a")), raw_key_wo_version: version });
  await direct.write(open("1")).expectEmptyPlan();
  const { actions, warnings } = await direct.write(open("2")).plan();
  expect(actions[DISK]).toBe("replace");
  expect(said(warnings)).toContain("The key is not known until apply");
});

test("a new version of a wrapped key replaces the disk, and the plan says why", async ({ direct }) => {
  await direct.converge(disk(wrapped("a")));
  const { actions, warnings } = await direct.write(disk(wrapped("a", "2"))).plan();
  expect(actions[DISK]).toBe("replace");
  expect(said(warnings)).toContain("A wrapped key cannot be compared");
});

test.for<[string, Body | undefined, Body]>([
  ["no key", undefined, raw("a")],
  ["another raw key", { raw_key: rawKey("b") }, raw("a")],
  ["another wrapped key", { rsa_encrypted_key: wrappedKey("b") }, wrapped("a")],
  ["a raw key that a wrapped one cannot be compared with", raw("a"), wrapped("a")],
])("a disk with %s does not pass for one with the write-only key", async ([, before, after], { direct }) => {
  await direct.converge(disk(before));
  expect((await direct.write(disk(after)).plan()).actions[DISK]).toBe("replace");
});

test("a create that cannot be read back stores no key", async ({ direct }) => {
  direct.emulator.inject({ method: "disks.get", effect: "permission", nth: 2, times: Number.POSITIVE_INFINITY });
  await direct.write(disk(raw("a"))).apply();
  expect(direct.state(DISK).disk_encryption_key).toMatchObject({ raw_key_wo: null, raw_key_wo_version: "1" });
  expect(JSON.stringify([...direct.stored])).not.toContain(rawKey("a"));
});

test("a replacement is attached again with its new key", async ({ direct }) => {
  await direct.converge(disk(raw("a")));
  direct.emulator.add(`${zone}/instances/user`, {
    disks: [
      { boot: true, initializeParams: { sourceImage: "projects/debian-cloud/global/images/family/debian-12" } },
      { source: `${zone}/disks/data`, diskEncryptionKey: { rawKey: rawKey("a") } },
    ],
  });
  await direct.converge(disk(raw("b", "2")));
  expect(direct.emulator.get(`${zone}/instances/user`).disks[1].diskEncryptionKey.sha256).toBe(hashOfKey(rawKey("b")));
  expect(JSON.stringify([...direct.stored])).not.toContain(rawKey("b"));
});

describe("a last snapshot, which needs the key at the delete", () => {
  const snapshotted = { create_snapshot_before_destroy: true };
  const REASON = "a delete is not given a write-only one";

  test("is warned of, stops the delete's plan, and is taken once the key is stored", async ({ direct }) => {
    expect(said((await direct.converge(disk(raw("a"), snapshotted))).warnings)).toContain(REASON);
    expect(said((await direct.write({}).plan()).errors)).toContain(REASON);
    expect((await direct.converge(disk({ raw_key: rawKey("a") }, snapshotted))).calls).toEqual([]);
    expect(succeeded(await direct.destroy()).requests.map(({ id }) => id)).toEqual([
      "compute.snapshots.insert",
      "compute.disks.delete",
    ]);
  });

  test("fails before any call if the provider asks for it", async ({ direct }) => {
    await direct.converge({ provider: { snapshot_before_delete: true }, ...disk(raw("a")) });
    const { plan, calls, errors } = await direct.destroy();
    expect([said(plan.warnings), calls, said(errors)]).toEqual([
      expect.stringContaining(REASON),
      [],
      expect.stringContaining(REASON),
    ]);
  });

  test("stops a replacement whose config has just asked for it", async ({ direct }) => {
    await direct.converge(disk(raw("a")));
    expect(said((await direct.write(disk(raw("b", "2"), snapshotted)).plan()).errors)).toContain(REASON);
  });

  test("stops -replace before any call", async ({ direct }) => {
    await direct.converge(disk(raw("a"), snapshotted));
    const { errors, calls } = await direct.apply({ replace: [DISK] });
    expect(said(errors)).toContain(REASON);
    expect(calls).toEqual([]);
  });
});

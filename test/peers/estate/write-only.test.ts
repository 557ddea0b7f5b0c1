import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";
import { expect } from "vitest";
import { explain } from "../../../src/explain/report.ts";
import { hashOfKey } from "../../../src/parts/common/keys.ts";
import { rawKey, zone } from "../../properties/world.ts";
import { test } from "../../support/index.ts";
import { SOURCES } from "../../support/providers.ts";

const DISK = "google_compute_disk.data";
const [OLD, NEW] = [rawKey("a"), rawKey("b")];

const config = (key: string) => `
  variable "key" {
    type      = string
    ephemeral = true
  }
  resource "google_compute_disk" "data" {
    name = "data"
    disk_encryption_key {
      ${key}
    }
  }`;
const explained = async (plan) => explain(await plan.json(), { steadySource: SOURCES.steady });
const writeOnly = (version: number) => config(`raw_key_wo = var.key\n raw_key_wo_version = ${version}`);

/** A saved plan is a zip archive of the plan, two states and the config. This reads its central directory. */
function filesIn(plan: string): Record<string, string> {
  const zip = readFileSync(plan);
  const files: Record<string, string> = {};
  let entry = zip.readUInt32LE(zip.lastIndexOf("PK\x05\x06") + 16);
  while (zip.toString("latin1", entry, entry + 4) === "PK\x01\x02") {
    const [name, extra, comment] = [28, 30, 32].map((offset) => zip.readUInt16LE(entry + offset));
    const header = zip.readUInt32LE(entry + 42);
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const packed = zip.subarray(start, start + zip.readUInt32LE(entry + 20));
    const bytes = zip.readUInt16LE(entry + 10) === 0 ? packed : inflateRawSync(packed);
    files[zip.toString("utf8", entry + 46, entry + 46 + name)] = bytes.toString("latin1");
    entry += 46 + name + extra + comment;
  }
  return files;
}

test.for(["tofu", "terraform"] as const)(
  "%s sends a write-only key and stores it nowhere",
  async (engine, { open }) => {
    const workspace = await open({ engine, env: { TF_VAR_key: OLD } });
    const log = join(workspace.dir, "provider.log");
    const hashOnDisk = () => workspace.emulator.get(`${zone}/disks/data`).diskEncryptionKey.sha256;
    const stored = () => {
      const bytes = Buffer.from(workspace.instances()[DISK].private, "base64");
      return `${readFileSync(join(workspace.dir, "terraform.tfstate"))}${bytes}`;
    };

    await workspace.converge(config(`raw_key = "${OLD}"`));
    expect(stored()).toContain(OLD);
    Object.assign(workspace.env, { TF_LOG_PROVIDER: "TRACE", TF_LOG_PATH: log });
    const moved = await workspace.converge(writeOnly(1));
    expect([moved.plan.actions[DISK], moved.calls]).toEqual(["update", []]);
    expect(stored()).not.toContain(OLD);
    const report = await explained(moved.plan);
    expect(report.changes).toMatchObject([{ action: "update", level: "live" }]);
    expect(await workspace.expectEmptyPlan()).toEqual([]);

    workspace.env.TF_VAR_key = NEW;
    const rotated = await workspace.converge(writeOnly(2));
    expect(rotated.calls).toEqual(["disks.delete data", "disks.insert data"]);
    expect(hashOnDisk()).toBe(hashOfKey(NEW));
    expect(workspace.state(DISK).disk_encryption_key).toMatchObject([{ raw_key_wo: null, raw_key_wo_version: "2" }]);

    const saved = filesIn(rotated.plan.file);
    expect(saved.tfstate).toContain(hashOfKey(OLD));
    const journal = join(workspace.dir, ".terraform", "steady");
    const entries = readdirSync(journal, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const everything = [
      ...Object.values(saved),
      ...entries.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")),
      stored(),
      readFileSync(log, "utf8"),
      JSON.stringify([rotated.warnings, report, await explained(rotated.plan), await rotated.plan.json()]),
    ];
    expect(everything.filter((text) => text.includes(OLD) || text.includes(NEW))).toEqual([]);
  },
);

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openJournal } from "../../src/provider/journal.ts";
import { type Direct, PROJECT, test, ZONE } from "../support/index.ts";
import { arm } from "./faults.ts";

const DISK = "google_compute_disk.store";
const PATH = `projects/${PROJECT}/zones/${ZONE}/disks/store`;
const CONFIG = { [DISK]: { name: "store", size: 10 } };
const summaries = (messages) => messages.map(({ summary }) => summary).join("\n");
const killedAtWrite = (direct: Direct, fault: "kill" | "kill before the effect" = "kill") =>
  direct.apply(arm(direct.emulator, fault, { mutating: true }).options);

test("an entry of version 1 is read, once", ({ direct }) => {
  const text = readFileSync(new URL("samples/journal-v1.json", import.meta.url), "utf8");
  const stem = createHash("sha256").update(`default\n${PATH}`).digest("hex").slice(0, 32);
  writeFileSync(join(direct.journalDir, `${stem}.json`), text);
  const journal = openJournal(direct.env, "default");
  const { requestId, request } = JSON.parse(text);
  expect(journal.read(PATH, expect.fail)).toMatchObject({ requestId, request });
  expect(journal.read(PATH, expect.fail)).toBeUndefined();
});

test.for(['{"vers', "null", '{"version":2}'])("the damaged entry %s is no evidence", async (text, { direct }) => {
  await killedAtWrite(direct.write(CONFIG));
  writeFileSync(join(direct.journalDir, readdirSync(direct.journalDir)[0]), text);
  const { warnings, errors, calls } = await direct.apply();
  expect(summaries(warnings)).toContain("Ignoring a damaged journal entry");
  expect(errors[0].detail).toContain(`id = "${PATH}"`);
  expect(calls).toEqual([]);
});

test("a folder that cannot be written gets a warning", async ({ direct }) => {
  writeFileSync(join(direct.journalDir, "file"), "");
  direct.env.STEADY_JOURNAL_DIR = join(direct.journalDir, "file", "below");
  expect(summaries((await direct.converge(CONFIG)).warnings)).toContain("Cannot write the journal");
});

test("what someone else made under a journalled name is left alone", async ({ direct }) => {
  await killedAtWrite(direct.write(CONFIG), "kill before the effect");
  direct.emulator.add(PATH, { sizeGb: "10" });
  expect(summaries((await direct.apply()).errors)).toContain("already exists");
  expect(direct.state(DISK)).toBeUndefined();
});

test("a finished create whose state was never stored is picked up", async ({ direct }) => {
  await direct.converge(CONFIG);
  direct.stored.clear();
  const { warnings, calls } = await direct.converge();
  expect(summaries(warnings)).toContain("Finishing the interrupted creation");
  expect(calls).toEqual([]);
});

test("a pool with a generated name is not doubled", async ({ direct }) => {
  const cluster = `projects/${PROJECT}/locations/${ZONE}/clusters/main`;
  direct.emulator.add(cluster);
  await killedAtWrite(direct.write({ "google_container_node_pool.work": { cluster, name_prefix: "work-" } }));
  expect((await direct.converge()).calls).toEqual([]);
  const [pool, ...others] = direct.emulator.list(`${cluster}/nodePools`);
  expect([direct.state("google_container_node_pool.work")?.name, others]).toEqual([pool.name, []]);
});

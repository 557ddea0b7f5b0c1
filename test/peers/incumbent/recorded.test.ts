// Real VMs, as Google's API returned them to other projects. The recordings are not in this repository.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../../support/index.ts";
import { outside, whyMissing } from "../evidence/outside.ts";
import { expectGeneratedConfigHolds } from "./importing.ts";

/** A log has placeholders for names. Each log gets a project of its own, as they all use the same ones. */
function bodiesIn(file: string, index: number): unknown[] {
  const text = () => readFileSync(join(outside("recordings"), file), "utf8");
  if (file.endsWith(".json")) return [JSON.parse(text())];
  if (!file.endsWith(".log") || !file.includes("/compute/")) return [];
  const filled = text()
    .replaceAll(/\$\{projectId\}/g, `recorded-${index}`)
    .replaceAll(/\$\{(\w+)\}/g, (_, name) => name.toLowerCase());
  return [...filled.matchAll(/^\{$.*?^\}$/gms)].map(([body]) => JSON.parse(body));
}

function objectsIn(json) {
  if (typeof json !== "object" || json === null) return [];
  const isWanted =
    ["compute#instance", "compute#disk", "compute#instanceTemplate", "compute#instanceGroupManager"].includes(
      json.kind,
    ) && json.selfLink;
  return isWanted ? [json] : Object.values(json).flatMap(objectsIn);
}

const pathOf = (link: string) => link.slice(link.indexOf("projects/"));

/** The last recorded form of each VM whose disks were recorded too, those disks, the templates and their groups. */
function readRecordings() {
  const files = readdirSync(outside("recordings"), { recursive: true, encoding: "utf8" }).sort();
  const objects = new Map(
    files
      .flatMap(bodiesIn)
      .flatMap(objectsIn)
      .map((object) => [pathOf(object.selfLink), object]),
  );
  const disksOf = ({ disks = [] }) => disks.flatMap(({ source }) => (source ? [objects.get(pathOf(source))] : []));
  const vms = [...objects.values()].filter((object) => object.disks && disksOf(object).every(Boolean));
  const templates = [...objects.values()].filter(({ properties }) => properties);
  // A pool's group is GKE's, and its template was not recorded.
  const groups = [...objects.values()].filter(
    ({ instanceTemplate }) => instanceTemplate && objects.has(pathOf(instanceTemplate)),
  );
  return { vms, templates, groups, disks: [...new Set(vms.flatMap(disksOf))] };
}

test.for(["terraform", "tofu"] as const)(
  "under %s, the recorded VMs, their disks, the templates and the groups import and plan empty",
  async (engine, { open, skip }) => {
    const reason = whyMissing("recordings");
    if (reason) {
      console.warn(`Skipped the recorded VMs: ${reason}`);
      skip();
    }
    const { vms, disks, templates, groups } = readRecordings();
    expect(vms.length).toBeGreaterThan(0);
    expect(templates.length).toBeGreaterThan(0);
    expect(groups.length).toBeGreaterThan(0);
    console.info(`Importing ${vms.length} recorded VMs and ${disks.length} disks.`);
    const workspace = await open({ engine });
    workspace.emulator.seed([...disks, ...vms, ...templates, ...groups]);
    const imports = [...vms, ...disks, ...templates, ...groups].map(({ kind, name, selfLink }, index) => [
      `google_compute_${kind.replace("compute#", "").replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}.${name}-${index}`,
      pathOf(selfLink),
    ]);
    await expectGeneratedConfigHolds(workspace, Object.fromEntries(imports));
  },
);

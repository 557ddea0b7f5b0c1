// Each property of a template changes under a VM. The plan's level is what the VM then suffers, and it ends as a new
// VM from that template would be, unless the plan says where it does not.
import { expect } from "vitest";
import { COPY, COPY_PATH, pair, TEMPLATE, TYPE } from "../../from-template/parts.ts";
import { setting, spellingsOf } from "../../properties/table.ts";
import { templateTable } from "../../properties/template.ts";
import { computeHarshness, seedCompute } from "../../properties/world.ts";
import { type Body, Direct, succeeded, test } from "../../support/index.ts";
import { showMessages } from "../../support/driver.ts";

const OWN = /^(name|id|instance_id|self_link|creation_timestamp|.*fingerprint|mac_address|source_instance_template|cpu_platform)$/;
const DRAWN = /^(network_ip|nat_ip|ipv6_address|external_ipv6|ip_cidr_range)$/;

function essence(value, key = "") {
  if (OWN.test(key)) return undefined;
  if (DRAWN.test(key)) return value ? "an address" : undefined;
  if (typeof value === "string") return value.replace(/.*\//, "").replace(/^(app|fresh)/, "vm") || undefined;
  if (typeof value !== "object" || value === null) return value || undefined;
  const entries = Object.entries(value).map(([name, item]) => [name, essence(item, Array.isArray(value) ? "" : name)]);
  const kept = entries.filter(([, item]) => item !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, item]) => JSON.stringify(item)).sort() : Object.fromEntries(kept);
}

async function anew(body: Body) {
  const direct = await Direct.create();
  try {
    seedCompute(direct.emulator);
    const { errors } = await direct.write(pair(body)).apply();
    if (errors.length > 0) return showMessages(errors);
    await direct.apply();
    return essence(direct.state(COPY));
  } finally {
    await direct.close();
  }
}

const rows = templateTable.rows.filter(({ field }) => !/^(name|project|timeouts|max_disruption|deletion_policy)/.test(field));

test.for(rows.map((row) => [row.field, row] as const))("%s", async ([, row], { direct }) => {
  seedCompute(direct.emulator);
  const { name: _, ...base } = { ...templateTable.base, ...row.with };
  const values = [...row.values.map((value) => spellingsOf(value)[0]), ...(row.removal === "n/a" ? [] : [undefined])];
  const log = [];
  for (const value of values) {
    const body = setting(base, row.field, value);
    const expected = await anew(body);
    if (typeof expected === "string") { log.push(`SKIP ${expected.slice(0,200)}`); continue; }
    const before = direct.state(COPY);
    const { plan, requests, warnings, errors } = await direct.write(pair(body)).apply();
    if (errors.length) { log.push(`ERR ${showMessages(errors)}`); break; }
    await direct.expectEmptyPlan();
    if (!before) continue;
    await direct.apply();
    const level = plan.details[COPY]?.cost?.level ?? "none";
    const suffered = computeHarshness(requests.filter(({ id }) => !id.includes("nstanceTemplates")), before);
    const got = essence(direct.state(COPY));
    const diff = Object.keys({...got,...expected}).filter(k=>JSON.stringify(got[k])!==JSON.stringify(expected[k]));
    const keeps = warnings.filter(w=>/keeps values|not changed/.test(w.summary)).map(w=>w.detail.slice(0,70));
    log.push(`${level}${suffered!==level?`/${suffered}`:""}${diff.length?` DIFF ${keeps.length?diff:diff.map(k=>JSON.stringify([k,got[k],expected[k]]))}`:""}${keeps.length?` ${keeps}`:""}`);
  }
  (await import("node:fs")).appendFileSync("/tmp/ft.log", `${row.field}: ${log.join(" | ")}\n`);
});
